"""Which columns are measurements, and what they are called."""

import re
from fnmatch import translate
from itertools import product
from unicodedata import normalize

import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, fold, listing, repeated
from rocpanel.readers.assembly.values import not_a_number
from rocpanel.readers.cells.numbers import as_cells, matches
from rocpanel.readers.cells.words import ABOVE, BELOW, TEXT
from rocpanel.readers.formats.arrangement import IN_ROWS, Arrangement, texts
from rocpanel.readers.names import TALLY_OF_READS
from rocpanel.readers.request import Account, Request

# More than this many set-aside columns are a block of features, and not facts about samples.
_MAX_ANNOTATIONS = 1000
_QUANTITY = re.compile(
    r"[$\u20ac\u00a3(]? ?[-+]?\d+([.,]\d+)*(-|\)| ?[%$\u20ac\u00a3]| ?[^\W\d]+/\w+| [^\W\d]{1,5})?"
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d|\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d\d", re.IGNORECASE)


def _excluded(arranged: Arrangement, patterns: tuple[str, ...], account: Account) -> np.ndarray:
    """The columns whose ids match a pattern; or, where none does, whose names do."""
    chosen = np.zeros(len(arranged.names), dtype=bool)
    shown = [] if arranged.display is None else arranged.display[arranged.columns].tolist()
    for pattern in patterns:
        # The name itself comes first, since `conc [mg/l]` is not meant as a pattern.
        expression = f"{re.escape(pattern.strip())}\\Z|{translate(pattern.strip())}"
        for names, flags in product((arranged.names, shown), (0, re.IGNORECASE)):
            found = list(map(bool, map(re.compile(expression, flags).match, names)))
            if any(found):
                chosen |= found
                break
        else:
            account.notes.append(f"--exclude {pattern!r} matches no column of values.")
    return chosen


def _is_text(arranged: Arrangement, position: int, numbers: int) -> bool:
    """Whether a column with more words than numbers is text, and not a marker with remarks."""
    values = arranged.text(position)
    contents = arranged.cells.contents[arranged.rows, arranged.columns[position]]
    distinct = set(values[contents == TEXT] if numbers else values) - {""}
    quantities = sorted(word for word in distinct if _QUANTITY.fullmatch(word))
    varied = len(quantities) > 10 or any(re.search(r"\d[.,]\d", word) for word in quantities)
    if varied and 2 * len(quantities) > len(distinct) and not numbers:
        raise not_a_number(arranged.source, f"column {arranged.names[position]!r}", quantities[0])
    return not numbers or len(distinct) > 2 or any(re.search(r"\d", word) for word in distinct)


def choose_features(
    arranged: Arrangement, roles: set[int], request: Request, account: Account
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The positions in `arranged.names` of the features, and the other columns as text."""
    names = texts(arranged.names)
    free = np.ones(len(names), dtype=bool)
    free[list(roles)] = False
    numbers, words = arranged.cells.census(arranged.rows, arranged.columns)
    unnamed = free & ((names == "") | (names == "Unnamed: 0"))
    for column in arranged.columns[unnamed & (numbers > 0)]:
        # The first is the row numbers that R and pandas write.
        if column and arranged.orientation == IN_ROWS:
            raise InputError(
                f"{arranged.source}, column {column + 1}, has numbers and no name above them. "
                "Give each column its name, all in one row."
            )
    places = [
        f"number {column + 1}" for column in arranged.columns[unnamed & (numbers + words > 0)]
    ]
    account.drop("feature", "no name", places)
    excluded = free & ~unnamed & _excluded(arranged, request.exclude, account)
    account.drop("feature", "matched --exclude", names[excluded].tolist())
    free &= ~unnamed & ~excluded
    tallies = free & matches(as_cells(names), TALLY_OF_READS)
    account.drop("feature", "a count of reads that belong to no gene", names[tallies].tolist())
    free &= ~tallies

    needed = {fold(name) for name in request.markers + request.measured}
    is_text = np.zeros(len(names), dtype=bool)
    for j in np.flatnonzero(free & (words > numbers)).tolist():
        is_text[j] = fold(names[j]) not in needed and _is_text(arranged, j, numbers[j])
    # `<65` and `>=65`, with no number between them, are two categories.
    for j in np.flatnonzero(free & (numbers == 0) & ~is_text).tolist():
        contents = arranged.cells.contents[arranged.rows, arranged.columns[j]]
        is_text[j] = BELOW in contents and ABOVE in contents and fold(names[j]) not in needed
    account.drop("feature", "text, not numbers", names[is_text].tolist())
    aside = [*np.flatnonzero(is_text), *np.flatnonzero(excluded)][:_MAX_ANNOTATIONS]
    return np.flatnonzero(free & ~is_text), {names[j]: arranged.text(j) for j in sorted(aside)}


def name_features(arranged: Arrangement, positions: np.ndarray, account: Account) -> list[str]:
    # A Mac writes an accent apart from its letter, which would not match the name from a PC.
    names = [normalize("NFC", name) for name in texts(arranged.names)[positions]]
    if arranged.cells.marks.decimal == ",":
        names = [re.sub(r"^(\d+),(\d+)$", r"\1.\2", name) for name in names]
    if dates := list(filter(_DATE.fullmatch, names)):
        account.warnings.append(
            f"{arranged.source} has dates for the names of {counted(len(dates), 'feature')}: "
            f"{listing(dates)}. A spreadsheet does this to genes such as SEPT2 and MARCH1. "
            "They are kept under these names; restore the real ones from the source."
        )
    if twice := repeated(names):
        account.warnings.append(
            f"{arranged.source} has several features named {listing(twice)}. Each is kept, with "
            ".1, .2 after the repeats, so a file to be scored must have them in the same order."
        )
    return names
