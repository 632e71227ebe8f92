"""A table with a row for each value, turned into samples by features without averaging."""

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import fold, require
from rocpanel.readers.labels import select
from rocpanel.readers.layout import Layout
from rocpanel.readers.limits import check_shape
from rocpanel.readers.request import Account, Request
from rocpanel.readers.table import Table

Factor = tuple[np.ndarray, np.ndarray]
# Past this many cells for each row, the columns cannot be a sample and a feature.
_MAX_CELLS_PER_ROW = 1000


def _apply_where(
    table: Table, request: Request, samples: Factor, kept: np.ndarray, account: Account
) -> list[str]:
    """Filter rows before they are spread out, so that a visit or a panel can be chosen."""
    names, of_row = samples
    filtered = []
    for name, wanted in request.where.items():
        if table.has(name):
            before = np.unique(of_row[kept])
            kept &= select(table.text(name), name, wanted, table.name)
            lost = names[np.setdiff1d(before, of_row[kept])].tolist()
            account.drop("sample", f"{name} is not {' or '.join(wanted)}", lost)
            account.notes.append(f"--where {name} leaves {kept.sum():,} rows of {table.name}.")
            filtered.append(name)
    return filtered


def spread(
    table: Table,
    sample_column: int,
    features: Factor,
    value_column: int,
    kept: np.ndarray,
    request: Request,
    account: Account,
) -> Layout:
    """The `kept` rows as a matrix. Columns with one value for each sample describe the samples."""
    samples = table.cells.factorize(sample_column)
    filtered = _apply_where(table, request, samples, kept, account)
    rows = table.rows[kept]
    down, sample_order = pd.factorize(samples[1][rows])
    across, feature_order = pd.factorize(features[1][rows])
    ids, names = samples[0][sample_order], features[0][feature_order]
    if (nameless := (ids == "")[down] | (names == "")[across]).any():
        raise InputError(
            f"{table.name}, line {table.lines[rows[nameless][0]]}, lacks its sample or its "
            "feature. Fill it in, or remove the row."
        )
    if len(ids) * len(names) > _MAX_CELLS_PER_ROW * len(rows):
        raise InputError(
            f"{table.name} has {len(rows):,} values for {len(ids):,} samples by {len(names):,} "
            "features, so nearly all would be missing. Check the columns given to --long."
        )
    check_shape(table.name, len(ids), len(names))
    row_of_cell = np.full((len(ids), len(names)), -1)
    row_of_cell[down, across] = rows
    if len(clashes := np.flatnonzero(row_of_cell[down, across] != rows)):
        sample, feature = down[clashes[0]], across[clashes[0]]
        raise InputError(
            f"{table.name}, lines {table.lines[rows[clashes[0]]]} and "
            f"{table.lines[row_of_cell[sample, feature]]}: sample {ids[sample]!r} has two values "
            f"of {names[feature]!r}, and values are never averaged. Choose one with --where, or "
            "give each replicate its own sample id."
        )
    values = table.cells.values[row_of_cell, value_column]
    values[row_of_cell < 0] = np.nan

    annotations = {}
    asked = {fold(name): option for option, name in request.roles if name not in filtered}
    last = row_of_cell.max(axis=1, initial=-1)
    for column, name in enumerate(table.header):
        if (
            column == value_column
            or not name
            or (column == sample_column and fold(name) not in asked)
        ):
            continue
        described, conflict = table.cells.one_text_for_each(column, rows, last, down)
        if conflict is None:
            annotations[name] = described
        elif fold(name) in asked:
            raise InputError(
                f"{table.name}, line {table.lines[rows[conflict]]}: sample "
                f"{ids[down[conflict]]!r} has more than one value in {name!r}, which was given as "
                f"{asked[fold(name)]}. Correct it, or put that column in --samples."
            )
    return Layout(
        source=table.name,
        format=f"long table in {table.format}",
        orientation="a row for each value",
        cells=table.cells.holding(values),
        samples=ids,
        rows=np.arange(len(ids)),
        names=names.tolist(),
        columns=np.arange(len(names)),
        annotations=annotations,
        marks=table.marks,
        filtered=tuple(filtered),
    )


def read(table: Table, request: Request, account: Account) -> Layout:
    columns = [require("--long", name, table.header, table.name) for name in request.long]
    if len(set(columns)) < 3:
        raise InputError("--long takes three different columns: sample, feature and value.")
    sample, feature, value = columns
    kept = np.ones(len(table.lines), dtype=bool)
    return spread(table, sample, table.cells.factorize(feature), value, kept, request, account)
