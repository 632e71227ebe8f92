"""A table with a row for each value, turned into samples by features without averaging."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, fold, require
from rocpanel.readers.cells.words import MISSING
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import Arrangement
from rocpanel.readers.formats.identity import Identities, chosen_column, readable_names
from rocpanel.readers.formats.tools import Tool, meets
from rocpanel.readers.limits import check_shape
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.labels import select

# Past this many cells for each row, the columns cannot be a sample and a feature.
_MAX_CELLS_PER_ROW = 1000


def _apply_where(
    table: Table, request: Request, samples: np.ndarray, kept: np.ndarray, account: Account
) -> list[str]:
    """Filter rows before they are spread out, so that a visit or a panel can be chosen."""
    filtered = []
    for name, wanted in request.where.items():
        if table.has(name):
            before = pd.unique(samples[kept])
            kept &= select(table.text(name), name, wanted, table.name)
            lost = before[~pd.Index(before).isin(samples[kept])].tolist()
            account.drop("sample", f"{name} is not {' or '.join(wanted)}", lost)
            account.notes.append(f"--where {name} leaves {kept.sum():,} rows of {table.name}.")
            filtered.append(name)
    return filtered


def spread(
    table: Table,
    sample_column: int,
    features: Identities,
    value_column: int,
    kept: np.ndarray,
    request: Request,
    account: Account,
) -> Arrangement:
    """The `kept` rows as a matrix. Columns with one value for each sample describe the samples."""
    samples = table.cells.text(sample_column)
    filtered = _apply_where(table, request, samples, kept, account)
    rows = table.rows[kept]
    (down, ids), (across, names) = pd.factorize(samples[rows]), pd.factorize(features.ids[rows])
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
    # A report with a row for each peptide repeats its protein's value on every one.
    values = table.cells[:, [value_column]].numbers()[:, 0]
    own, kept_value = values[rows], values[row_of_cell[down, across]]
    if len(
        clashes := np.flatnonzero((own != kept_value) & ~(np.isnan(own) & np.isnan(kept_value)))
    ):
        sample, feature = down[clashes[0]], across[clashes[0]]
        raise InputError(
            f"{table.name}, lines {table.lines[rows[clashes[0]]]} and "
            f"{table.lines[row_of_cell[sample, feature]]}: sample {ids[sample]!r} has two values "
            f"of {names[feature]!r}, and values are never averaged. Choose one with --where, or "
            "give each replicate its own sample id."
        )
    cells = table.cells[row_of_cell, value_column]
    cells.values[row_of_cell < 0], cells.contents[row_of_cell < 0] = 0, MISSING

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
        one, other = table.cells[rows, column], table.cells[last[down], column]
        differing = np.flatnonzero((one.values != other.values) | (one.contents != other.contents))
        if not len(differing):
            annotations[name] = table.cells[last].text(column)
        elif fold(name) in asked:
            raise InputError(
                f"{table.name}, line {table.lines[rows[differing[0]]]}: sample "
                f"{ids[down[differing[0]]]!r} has more than one value in {name!r}, which was "
                f"given as {asked[fold(name)]}. Correct it, or put that column in --samples."
            )
    return Arrangement(
        source=table.name,
        format=f"long table in {table.format}",
        orientation="a row for each value",
        cells=cells,
        samples=ids,
        rows=np.arange(len(ids)),
        names=names.tolist(),
        columns=np.arange(len(names)),
        display=features.names[row_of_cell.max(axis=0, initial=-1)],
        annotations=annotations,
        filtered=tuple(filtered),
    )


def read(table: Table, request: Request, account: Account) -> Arrangement:
    columns = [require("--long", name, table.header, table.name) for name in request.long]
    if len(set(columns)) < 3:
        raise InputError("--long takes three different columns: sample, feature and value.")
    sample, feature, value = columns
    kept = np.ones(len(table.lines), dtype=bool)
    names = readable_names(table, [], request)
    features = Identities(table.cells.text(feature), names)
    return spread(table, sample, features, value, kept, request, account)


def read_tool(table: Table, tool: Tool, request: Request, account: Account) -> Arrangement:
    """A program's report, without the rows that are decoys or were not found with confidence."""
    value, *_ = tool.chosen_layer(table, request, account)
    given = chosen_column(table, "--feature-id", request.feature_id, request)
    ids = table.cells.text([*given, *table.keyed(tool.ids.split())][0])
    kept = ~meets(table, *chain(*tool.dropped.values())) & (ids != "")
    for key, highest in tool.at_most.items():
        for column in table.keyed([key]):
            kept &= ~(table.cells[:, column].numbers() > highest)
    if not kept.all():
        account.notes.append(
            f"Skipped {counted((~kept).sum(), 'row')} of {table.name} with a decoy, no "
            "protein or too high a q-value."
        )
    features = Identities(ids, readable_names(table, table.columns.tolist(), request))
    sample = table.keyed(tool.run.split())[0]
    arranged = spread(table, sample, features, value, kept, request, account)
    return replace(arranged, format=tool.name, preprocessing=dict(tool.known), has_layers=True)
