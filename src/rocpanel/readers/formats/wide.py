"""A general table of samples by features, or features by samples, and the column of its names."""

import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.common.names import absent, fold
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import IN_ROWS, Arrangement, texts
from rocpanel.readers.formats.columns import read_columns
from rocpanel.readers.formats.orientation import Clues, samples_are_rows
from rocpanel.readers.formats.skipped import data_rows
from rocpanel.readers.names import ID_HEADING, SAMPLE_HEADING
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.sheet import SampleSheet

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
        rows = table.rows[data_rows(table, ids, heading, None, account)]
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


def read_wide(
    table: Table, request: Request, sheet: SampleSheet | None, account: Account
) -> Arrangement:
    if request.id and fold(request.id) not in table.headings + (sheet.headings if sheet else []):
        raise absent("--id", request.id, (sheet.header if sheet else []) + table.header, table.name)
    clues = Clues(table, request, sheet)
    if not samples_are_rows(clues, account):
        return read_columns(table, request, sheet, account)
    if not request.is_joined and (request.feature_id or request.feature_name):
        raise InputError(
            f"{table.name} has its samples in rows, so its header names the features. Leave out "
            "--feature-id and --feature-name, or give --orientation columns."
        )
    return _in_rows(clues, account)
