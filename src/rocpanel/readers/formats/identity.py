"""A stable id and a readable name for each feature, from the columns that describe it."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags
from rocpanel.common.errors import InputError
from rocpanel.common.names import fold, listing, require, spellings
from rocpanel.common.peaks import peak_id
from rocpanel.readers.cells.numbers import as_cells, matches
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats import headings
from rocpanel.readers.formats.arrangement import texts
from rocpanel.readers.request import Account, Request

_NO_NAME = r"(?i)^(|n/?a|nan|null|none|0|-+|(unknown|unidentified|noname)[ _.-]*\d*)$"
_SECONDS_IN_A_MINUTE = 60
# A filtered table has gaps in its row numbers, but Entrez ids are far sparser still.
_SPARSEST_ROW_NUMBERS = 10


class Identities(NamedTuple):
    """For each row, the id that goes into a model, and the name to show beside it or ""."""

    ids: np.ndarray
    names: np.ndarray


def _is_blank(values: np.ndarray) -> Flags:
    return matches(as_cells(values), _NO_NAME)


def _first_filled(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Each row's first real value. A gene NA keeps its name unless another column has a better."""
    chosen = columns[0]
    for column in columns[1:]:
        chosen = np.where(_is_blank(chosen) & ~_is_blank(column), column, chosen)
    return chosen


def _peaks(table: Table) -> list[np.ndarray]:
    """A column of ids made of m/z and retention time, if the table has both."""
    mass, time = table.keyed(headings.MASSES), table.keyed(headings.TIMES)
    if not mass or not time:
        return []
    values = table.cells[:, [mass[0], time[0], *table.keyed(headings.MOBILITIES)[:1]]].numbers()
    if table.keys[time[0]] in headings.SECONDS or table.keyed(["rtmax"]):
        values[:, 1] /= _SECONDS_IN_A_MINUTE
    ids = [peak_id(*row) if np.isfinite(row[0] + row[1]) else "" for row in values.tolist()]
    return [texts(ids)] if any(ids) else []


def _counts_rows(table: Table, column: int, has_peaks: bool) -> bool:
    """Whether a column numbers the features of one run."""
    values = as_cells(table.cells.text(column))
    numbered, key = matches(values, r"^\d{1,6}([.,]0+)?$"), table.keys[column]
    if key in headings.ROW_NAMES:
        highest = np.fmax.reduce(table.cells[:, column].numbers(), initial=0)
        numbered = numbered & (highest <= _SPARSEST_ROW_NUMBERS * len(values))
    elif key not in headings.COUNTERS:
        numbered = np.zeros_like(numbered)
    return bool(np.mean(numbered | (has_peaks and matches(values, headings.RUN_NAME))) > 0.5)


def _id_columns(table: Table, stable: list[int], has_peaks: bool) -> list[int]:
    """The columns of a general table that can identify a feature, the best first."""

    def varies(column: int) -> bool:
        values = table.cells.text(column)
        filled = values[~_is_blank(values)]
        return 2 * len(set(filled)) > len(filled)

    known = [j for j in table.keyed([*headings.IDS, *headings.NAMES]) if j in stable]
    numbers, words = table.cells.census(table.rows, np.array(stable, dtype=int))
    unknown = [j for j, is_text in zip(stable, words > numbers, strict=True) if is_text]
    # Numbers in the first column, such as Entrez ids, are the last resort.
    first = [0] if 0 in [*known, *unknown] else []
    if (chosen := [j for j in dict.fromkeys([*first, *known]) if varies(j)]) or has_peaks:
        return chosen
    if len(unknown := [j for j in unknown if varies(j)]) > 1:
        raise InputError(
            f"{table.name} has several columns that could identify its features: "
            f"{listing(table.header[j] for j in unknown)}. Name one with --feature-id."
        )
    if chosen := unknown or table.keyed(headings.MASSES)[:1] or [j for j in stable if j == 0]:
        return chosen
    raise InputError(
        f"{table.name} has only numbers for its features, in column {table.header[0]!r}. Another "
        "run would give them to other features, and a model would then score the wrong ones. Add "
        f"names, or m/z and retention time; or, if they are fixed, give --feature-id "
        f"{table.header[0]!r}."
    )


def _as_asked(ids: np.ndarray, others: Iterable[np.ndarray], wanted: Sequence[str]) -> np.ndarray:
    """A model's marker, or the row of labels, goes by that name in a column that has it once."""
    lacking = set(wanted) - spellings(wanted, ids).keys()
    for column in others if lacking else ():
        found = spellings(lacking, column[~pd.Index(column).duplicated(False)])
        lacking -= found.keys()
        is_free = ~pd.Index(ids).isin(wanted)
        ids = np.where(pd.Index(column).isin(found.values()) & is_free, column, ids)
    return ids


def chosen_column(table: Table, option: str, name: str | None, request: Request) -> list[int]:
    if name is None or (request.is_joined and fold(name) not in table.headings):
        return []
    return [require(option, name, table.header, table.name)]


def readable_names(table: Table, described: Sequence[int], request: Request) -> np.ndarray:
    columns = chosen_column(table, "--feature-name", request.feature_name, request) or [
        j for j in table.keyed([*headings.NAMES, *headings.DESCRIPTIONS]) if j in described
    ]
    names = _first_filled([table.text(), *map(table.cells.text, columns)])
    # A FASTA header goes on with the organism and more.
    return texts([normalize("NFC", name.partition(" OS=")[0]) for name in names])


def identify(
    table: Table,
    described: Sequence[int],
    own_ids: list[int] | None,
    request: Request,
    account: Account,
    roles: Sequence[str] = (),
) -> Identities:
    """The features in the rows of a table.

    `described` are the columns that are not samples, and `own_ids` those that the format says are
    ids. A row with no id, or with one that others share, takes the next that it has. `roles`
    are the names of rows, such as the label's, that may stand in any of the columns.
    """
    names = readable_names(table, described, request)
    if given := chosen_column(table, "--feature-id", request.feature_id, request):
        return Identities(table.cells.text(given[0]), names)
    peaks = _peaks(table)
    words = table.cells.census(table.rows, np.array(described, dtype=int))[1]
    id_headings = {0, *table.keyed([*headings.IDS, *headings.NAMES])}
    stable = [
        j
        for j, has_words in zip(described, words, strict=True)
        if (has_words or j in id_headings) and not _counts_rows(table, j, bool(peaks))
    ]
    if own_ids is None:
        columns = _id_columns(table, stable, bool(peaks))
    else:
        columns = [j for j in own_ids if not _counts_rows(table, j, bool(peaks))] or own_ids
    choices = [*map(table.cells.text, columns), *peaks] or [table.text()]
    ids = _first_filled(choices)
    for choice in choices[1:]:
        better = ~pd.Index(choice).duplicated(False) & ~_is_blank(choice)
        ids = np.where(pd.Index(ids).duplicated(False) & better, choice, ids)
    if columns[:1] != [0]:
        origin = f"the column {table.header[columns[0]]!r}" if columns else "m/z and retention time"
        account.notes.append(f"Feature ids are from {origin}.")
    ids = _as_asked(ids, chain(choices, map(table.cells.text, stable)), request.markers)
    return Identities(_as_asked(ids, map(table.cells.text, described), roles), names)
