"""Which columns are measurements, and their values, with every cell that is not one counted."""

import re
from fnmatch import translate
from unicodedata import normalize

import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, fold, listing, repeated, shorten
from rocpanel.readers.layout import IN_ROWS, Layout, texts
from rocpanel.readers.names import make_unique
from rocpanel.readers.numbers import ABOVE_RANGE
from rocpanel.readers.request import Account, Request

# More than this many set-aside columns are a block of features, and not facts about samples.
_MAX_ANNOTATIONS = 1000
_QUANTITY = re.compile(
    r"[$\u20ac\u00a3(]? ?[-+]?\d+([.,]\d+)*(-|\)| ?[%$\u20ac\u00a3]| ?[^\W\d]+/\w+| [^\W\d]{1,5})?"
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d|\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d\d", re.IGNORECASE)


def _excluded(names: list[str], patterns: tuple[str, ...], account: Account) -> np.ndarray:
    chosen = np.zeros(len(names), dtype=bool)
    for pattern in patterns:
        # The name itself comes first, since `conc [mg/l]` is not meant as a pattern.
        expression = f"{re.escape(pattern.strip())}\\Z|{translate(pattern.strip())}"
        for flags in (0, re.IGNORECASE):
            matches = list(map(bool, map(re.compile(expression, flags).match, names)))
            if any(matches):
                chosen |= matches
                break
        else:
            account.notes.append(f"--exclude {pattern!r} matches no column of values.")
    return chosen


def _is_text(layout: Layout, position: int, numbers: int) -> bool:
    """Whether a column with more words than numbers is text, and not a marker with remarks."""
    values = layout.text(position)
    known = layout.cells.words[layout.cells.word_is_text] if numbers else values
    distinct = set(values).intersection(known) - {""}
    quantities = sorted(word for word in distinct if _QUANTITY.fullmatch(word))
    varied = len(quantities) > 10 or any(re.search(r"\d[.,]\d", word) for word in quantities)
    if varied and 2 * len(quantities) > len(distinct) and not numbers:
        raise _not_a_number(layout, f"column {layout.names[position]!r}", quantities[0])
    return not numbers or len(distinct) > 2 or any(re.search(r"\d", word) for word in distinct)


def _not_a_number(layout: Layout, place: str, word: str) -> InputError:
    if re.fullmatch(r"[-+]?\d+[.,]\d{3}", word):
        return InputError(
            f"{layout.source}, {place}: the mark in {word!r} may be for decimals or for thousands. "
            "Give --decimal '.' or --decimal ','."
        )
    return InputError(
        f"{layout.source}, {place}: {shorten(word)!r} is not a plain number. Correct or empty the "
        "cell, or leave the column out with --exclude."
    )


def choose_features(
    layout: Layout, roles: set[int], request: Request, account: Account
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The positions in `layout.names` of the features, and the other columns as text."""
    names = texts(layout.names)
    free = np.ones(len(names), dtype=bool)
    free[list(roles)] = False
    numbers, words = layout.cells.census(layout.rows, layout.columns)
    unnamed = free & ((names == "") | (names == "Unnamed: 0"))
    for column in layout.columns[unnamed & (numbers > 0)]:
        # The first is the row numbers that R and pandas write.
        if column and layout.orientation == IN_ROWS:
            raise InputError(
                f"{layout.source}, column {column + 1}, has numbers and no name above them. "
                "Give each column its name, all in one row."
            )
    places = [f"number {column + 1}" for column in layout.columns[unnamed & (numbers + words > 0)]]
    account.drop("feature", "no name", places)
    excluded = free & ~unnamed & _excluded(layout.names, request.exclude, account)
    account.drop("feature", "matched --exclude", names[excluded].tolist())
    free &= ~unnamed & ~excluded

    needed = {fold(name) for name in request.markers + request.measured}
    is_text = np.zeros(len(names), dtype=bool)
    for j in np.flatnonzero(free & (words > numbers)).tolist():
        is_text[j] = fold(names[j]) not in needed and _is_text(layout, j, numbers[j])
    account.drop("feature", "text, not numbers", names[is_text].tolist())
    aside = [*np.flatnonzero(is_text), *np.flatnonzero(excluded)][:_MAX_ANNOTATIONS]
    return np.flatnonzero(free & ~is_text), {names[j]: layout.text(j) for j in sorted(aside)}


def name_features(layout: Layout, positions: np.ndarray, account: Account) -> list[str]:
    # A Mac writes an accent apart from its letter, which would not match the name from a PC.
    names = [normalize("NFC", name) for name in texts(layout.names)[positions]]
    if layout.marks.decimal == ",":
        names = [re.sub(r"^(\d+),(\d+)$", r"\1.\2", name) for name in names]
    if dates := list(filter(_DATE.fullmatch, names)):
        account.warnings.append(
            f"{layout.source} has dates for the names of {counted(len(dates), 'feature')}: "
            f"{listing(dates)}. A spreadsheet does this to genes such as SEPT2 and MARCH1. "
            "They are kept under these names; restore the real ones from the source."
        )
    if len(set(names)) == len(names):
        return names
    account.warnings.append(
        f"{layout.source} has several features named {listing(repeated(names))}. Each is kept, "
        "with .1, .2 after the repeats, so a file to be scored must have them in the same order."
    )
    return make_unique(names)


def extract_values(
    layout: Layout, kept: np.ndarray, positions: np.ndarray, account: Account
) -> np.ndarray:
    """The matrix of the `kept` samples, after a check of every word that stood in it."""
    cells, rows, columns = layout.cells, layout.rows[kept], layout.columns[positions]
    matrix, uses = cells.numbers(rows, columns)

    def place(row: int, column: int) -> str:
        return f"sample {layout.samples[kept][row]!r}, feature {layout.names[positions[column]]!r}"

    def counts(codes: list[int]) -> str:
        codes = sorted(codes, key=lambda code: -uses[code])
        shown = [f"{shorten(cells.words[code])!r} ({uses[code]:,})" for code in codes[:8]]
        return ", ".join(shown + ["others"] * (len(codes) > 8))

    gaps = [int(code) for code in np.flatnonzero((uses > 0) & np.isnan(cells.word_numbers)) if code]
    unknown = [code for code in gaps if cells.word_is_text[code]]
    for code in unknown:
        if re.search(r"\d", cells.words[code]):
            where = place(*cells.locate(code, rows, columns))
            raise _not_a_number(layout, where, cells.words[code])
    if gaps:
        account.notes.append(f"Read as missing: {counts(gaps)}.")
    if unknown:
        account.warnings.append(
            f"{layout.source} has text among its numbers, which was read as missing: "
            f"{counts(unknown)}. See {place(*cells.locate(unknown[0], rows, columns))}."
        )
    if high := [code for code in gaps if ABOVE_RANGE.fullmatch(cells.words[code])]:
        account.warnings.append(
            f"Values above the assay's range were read as missing: {counts(high)}. "
            "Put the upper limit in their place if they should count as high."
        )
    for row, values in enumerate(matrix):
        if layout.preprocessing.get("zero_is_missing"):
            values[values == 0] = np.nan
        if np.isinf(values).any():
            raise InputError(
                f"{layout.source}, {place(row, int(np.isinf(values).argmax()))}: the value is "
                "infinite, as the log of 0 is. Empty the cell, or give the values before the log."
            )
    return matrix
