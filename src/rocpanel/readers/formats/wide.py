"""A general table of samples by features, or features by samples, and the column of its names."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import absent, fold, listing
from rocpanel.readers.files.header import is_remark
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import IN_ROWS, Arrangement, samples_in_columns, texts
from rocpanel.readers.formats.orientation import Clues, count_named, samples_are_rows
from rocpanel.readers.names import ID_HEADING, SAMPLE_HEADING
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.sheet import SampleSheet

_SUMMARY = re.compile(r"(grand )?totals?:?|sum|mean|average|median", re.IGNORECASE)
# A column with more than this share of different names is ids with a mistake in them.
_DISTINCT_IF_NAMED, _DISTINCT_IF_FIRST = 0.6, 0.7


def _id_column(clues: Clues) -> int | None:
    table, request, sheet = clues.table, clues.request, clues.sheet
    if request.id and table.has(request.id):
        return table.find(request.id)
    values = (*request.covariates, *request.markers, *request.measured)
    taken = {fold(name) for name in (request.label, *values) if name}
    free = [j for j, name in enumerate(table.headings) if name not in taken]
    named = [j for j in free if ID_HEADING.fullmatch(table.headings[j])]
    named.sort(key=lambda j: not SAMPLE_HEADING.fullmatch(table.headings[j]))
    words = [j for j in clues.text_columns if table.headings[j] not in taken]
    if sheet is not None:
        shared = [j for j in free if table.headings[j] in sheet.headings]
        matches = {j: sheet.count_matches(clues.text(j)) for j in named + shared + words + free[:1]}
        if any(matches.values()):
            return max(matches, key=matches.__getitem__)

    def distinct(j: int) -> float:
        ids = [value for value in clues.text(j) if value]
        return len(set(ids)) / len(ids) if 2 * len(ids) >= len(table.lines) else 0

    grouping = {fold(name) for _, name in request.roles}
    for j in named + [j for j in words if j == 0]:
        repeats_allowed = table.headings[j] in grouping or (request.group and j not in named[:1])
        enough = _DISTINCT_IF_NAMED if j in named else _DISTINCT_IF_FIRST
        if distinct(j) == 1 or (distinct(j) > enough and not repeats_allowed):
            return j
    unnamed = [0] if table.headings[0] in ("", "unnamed: 0") else []
    others = [j for j in (words if len(table.lines) > 2 else []) + unnamed if distinct(j) == 1]
    # Rather than number the rows, let the repeats in a column of samples be reported.
    others += [
        j
        for j in named
        if SAMPLE_HEADING.fullmatch(table.headings[j])
        and table.headings[j] not in grouping
        and distinct(j)
    ]
    return others[0] if others else None


def _sums_up(table: Table, row: int, names: np.ndarray) -> bool:
    """Whether a row is worked out from those above it: a feature may be called Total too."""
    rows = [above for above in table.rows[:row] if not _SUMMARY.fullmatch(names[above])]
    values = pd.DataFrame(table.cells[[*rows, row], :20].numbers())
    above, last = values[:-1], values.iloc[-1]
    return any(
        2 * np.isclose(last, summary, rtol=0.02).sum() >= last.count()
        for summary in (above.sum(), above.mean(), above.median())
    )


def _data_rows(
    table: Table, names: np.ndarray, heading: str, features: Sequence[str] | None, account: Account
) -> np.ndarray:
    """Which rows are data, and not units, a repeated header, a footnote or a closing total.

    `features` is None where the rows are samples, and otherwise those that are known to be real.
    """
    keep = features or ()
    extra = (names == heading) & bool(heading)
    footnotes = [
        row for row in table.rows[-10:] if is_remark(names[row]) and names[row] not in keep
    ]
    doubtful = np.union1d(table.rows[names == ""], footnotes).astype(int)
    numbers, words = table.cells.T.census(table.columns, doubtful)
    extra[doubtful] |= (numbers == 0) & ((names[doubtful] == "") | (words == 1))
    for row in table.rows[~extra][::-1]:
        if not _SUMMARY.fullmatch(names[row]) or names[row] in keep:
            break
        extra[row] = features is None or _sums_up(table, row, names)
    if extra.any():
        lines = [f"line {table.lines[row]} {names[row]}".strip() for row in table.rows[extra]]
        account.notes.append(
            f"Skipped rows of {table.name} that are headings, units, remarks or totals: "
            f"{listing(lines)}."
        )
    return ~extra


def _in_rows(clues: Clues, account: Account) -> Arrangement:
    table, columns = clues.table, clues.table.columns
    id_column = _id_column(clues)
    annotations = {}
    if id_column is None and clues.sheet is not None:
        raise InputError(
            f"{table.name} has no column of sample ids that {clues.sheet.name} has too, and they "
            "are never joined by position. Add the ids, or name their column with --id."
        )
    if id_column is None:
        account.notes.append(f"{table.name} has no column of sample ids, so its rows are numbered.")
        rows, samples = table.rows, texts([str(row + 1) for row in table.rows])
    else:
        ids, heading = clues.text(id_column), table.header[id_column]
        rows = table.rows[_data_rows(table, ids, heading, None, account)]
        samples, columns = ids[rows], np.delete(columns, id_column)
        if (samples == "").any():
            raise InputError(
                f"{table.name}, line {table.lines[rows[samples == ''][0]]}, has values and no "
                f"sample id in column {heading!r}. Fill it in, or name another column with --id."
            )
        if heading:
            account.notes.append(f"Sample ids are from the column {heading!r}.")
            if any(fold(name) == fold(heading) for _, name in clues.request.roles):
                annotations[heading] = samples
    return Arrangement(
        source=table.name,
        format=table.format,
        orientation=IN_ROWS,
        cells=table.cells,
        samples=samples,
        rows=rows,
        names=texts(table.header)[columns].tolist(),
        columns=columns,
        annotations=annotations,
    )


def _name_column(clues: Clues, described: list[int], first_is_sample: bool) -> int:
    """The column with the names that were asked for, and otherwise the first that has names."""
    table, request = clues.table, clues.request
    # R and pandas write row numbers under a blank heading, ahead of the names.
    numbered = not table.header[0] and described[:1] == [1]
    default = described[0] if described and (numbered or first_is_sample) else 0
    wanted = request.markers or [name for _, name in request.roles]
    return max([default, *described], key=lambda j: count_named(wanted, clues.text(j).tolist()))


def _in_columns(clues: Clues, account: Account) -> Arrangement:
    table, request, columns = clues.table, clues.request, clues.table.columns
    numbers, words = table.cells.census(table.rows, columns)
    is_text = words > numbers
    if is_text[1:].any():
        # Rows of labels are words in every column, and with few features they outnumber them.
        numbers_by_row, _ = table.cells.T.census(columns[1:], table.rows)
        is_text = words - (numbers_by_row == 0).sum() > numbers
    in_sheet = bool(clues.sheet and clues.sheet.count_matches(table.header[:1]))
    name_column = _name_column(clues, [j for j in clues.text_columns if is_text[j]], in_sheet)
    features, heading = clues.text(name_column), table.header[name_column]
    if name_column:
        account.notes.append(f"Feature names are from the column {heading!r}.")
    kept = _data_rows(table, features, heading, request.markers + request.measured, account)

    is_sample = ~is_text & (columns != name_column)
    is_sample[0] &= in_sheet or name_column == columns[-1]
    for j in columns[is_sample & (texts(table.header) == "")]:
        if numbers[j]:
            raise InputError(
                f"{table.name}, column {j + 1}, has values and no sample id above them. Fill it in."
            )
        is_sample[j] = False
    others = [table.header[j] for j in columns[~is_sample] if j != name_column and table.header[j]]
    account.drop("sample", "a column that describes the features", others)
    samples = {int(j): table.header[j] for j in columns[is_sample]}
    return samples_in_columns(table, table.format, samples, features, kept)


def read_wide(
    table: Table, request: Request, sheet: SampleSheet | None, account: Account
) -> Arrangement:
    if request.id and fold(request.id) not in table.headings + (sheet.headings if sheet else []):
        raise absent("--id", request.id, (sheet.header if sheet else []) + table.header, table.name)
    clues = Clues(table, request, sheet)
    arrange = _in_rows if samples_are_rows(clues, account) else _in_columns
    return arrange(clues, account)
