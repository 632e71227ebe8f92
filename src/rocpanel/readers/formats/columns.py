"""A table with a row for each feature: which of its columns are samples, and which annotation."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags
from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, fold, listing
from rocpanel.readers.cells.numbers import as_cells, matches
from rocpanel.readers.cells.words import TEXT
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import Arrangement, samples_in_columns, texts
from rocpanel.readers.formats.headings import COUNTERS, DESCRIPTIONS, ROW_NAMES, describes_features
from rocpanel.readers.formats.identity import identify
from rocpanel.readers.formats.skipped import data_rows
from rocpanel.readers.formats.tools import Tool, meets
from rocpanel.readers.names import RUN_ENDING, run_stems
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.sheet import SampleSheet


def _text_columns(table: Table, features: Flags) -> Flags:
    numbers, words = table.cells.census(table.rows[features], table.columns)
    if (words > numbers)[1:].any():
        # Rows of labels are words in every column, and with few features they outnumber them.
        numbers_by_row, _ = table.cells.T.census(table.columns[1:], table.rows[features])
        words[1:] -= (numbers_by_row == 0).sum()
    return words > numbers


def _sample_columns(
    table: Table, features: Flags, sheet: SampleSheet | None, request: Request
) -> Flags:
    """The columns of numbers, less those whose heading or place says that they are annotation."""
    is_text = _text_columns(table, features)
    listed = sheet.lists(table.header) if sheet else np.zeros(len(table.header), dtype=bool)
    chosen = {fold(name) for name in (request.feature_id, request.feature_name) if name is not None}
    is_named = np.array([describes_features(key) for key in table.keys])
    is_sample = ~is_text & (listed | ~is_named) & [name not in chosen for name in table.headings]
    # The first column holds the ids, unless they follow the samples.
    end = np.flatnonzero(is_sample).max(initial=0)
    naming = [j for j in np.flatnonzero(is_text) if table.keys[j] not in DESCRIPTIONS]
    ids_are_last = min(naming, default=0) > end
    is_sample[0] &= listed[0] or (ids_are_last and table.keys[0] not in ROW_NAMES + COUNTERS)
    # Annotation comes first, so numbers before some of its text are part of it, unless they are
    # named like the samples after it.
    before = np.cumsum(is_sample)
    last = np.flatnonzero(is_text & (2 * before < before[-1])).max(initial=0)
    if before[last]:
        shapes = [re.sub(r"\d+", "0", name) for name in table.header]
        is_sample[:last] &= listed[:last] | pd.Index(shapes[:last]).isin(shapes[last:])
    is_file = matches(as_cells(table.header), f"(?i){RUN_ENDING.pattern}")
    if 2 * (is_file & is_sample).sum() > is_sample.sum():
        is_sample[: is_file.argmax()] &= listed[: is_file.argmax()]

    unnamed = table.columns[is_sample & (texts(table.header) == "")]
    for column in unnamed[table.cells.census(table.rows, unnamed)[0] > 0]:
        raise InputError(
            f"{table.name}, column {column + 1}, has values and no sample id above them. "
            "Fill it in."
        )
    is_sample[unnamed] = False
    return is_sample


def _facts_above(table: Table, samples: dict[int, str]) -> dict[str, np.ndarray]:
    """MS-DIAL's rows of class, type and batch, whose titles stand just before the samples."""
    title = min(samples, default=0) - 1
    rows = [
        row for row in table.above if len(row) > max(samples, default=0) and not any(row[:title])
    ]
    return {
        row[title]: texts([row[j] for j in samples]) for row in rows if title > 0 and row[title]
    }


def _summaries(table: Table, columns: np.ndarray) -> Flags:
    """The columns that are about whole classes: MS-DIAL's means and XCMS's counts of peaks."""
    found = np.zeros(len(columns), dtype=bool)
    for row in table.above:
        found |= np.isin(columns, [j for j, cell in enumerate(row) if cell in ("Average", "Stdev")])
    for total in table.keyed(["npeaks"]):
        values, peaks = table.cells[:, columns].numbers(), table.cells[:, [total]].numbers()
        found |= ((values == np.rint(values)) & (values <= peaks)).all(axis=0) & values.any(axis=0)
    return found


def _tool_samples(
    table: Table, tool: Tool, kept: Flags, request: Request, account: Account
) -> dict[int, str]:
    if tool.layers:
        samples = tool.chosen_layer(table, request, account)
    else:
        columns = table.columns[_sample_columns(table, kept, None, request)]
        samples = {int(j): table.header[j] for j in columns[~_summaries(table, columns)]}
    after = max(table.keyed(tool.after.split()), default=-1)
    later = [j for j in samples if j > after]
    return dict(zip(later, run_stems([samples[j] for j in later]), strict=True))


def read_tool(table: Table, tool: Tool, request: Request, account: Account) -> Arrangement:
    """A program's table, with the rows that are not real dropped."""
    unreal = {reason: meets(table, *rules) for reason, rules in tool.dropped.items()}
    kept = ~np.any([np.zeros(len(table.lines), dtype=bool), *unreal.values()], axis=0)
    samples = _tool_samples(table, tool, kept, request, account)
    described = [j for j in table.columns.tolist() if j not in samples]
    roles = [name for _, name in request.roles if not request.samples]
    ids, names = identify(table, described, table.keyed(tool.ids.split()), request, account, roles)
    seen = np.zeros(len(ids), dtype=bool)
    for reason, rows in unreal.items():
        account.drop("feature", reason, [id for id in ids[rows & ~seen] if id])
        seen |= rows
    for reason, rules in tool.flagged.items():
        if (rows := kept & meets(table, *rules)).any():
            account.warnings.append(
                f"{table.name} marks {counted(rows.sum(), 'feature')} as {reason}: "
                f"{listing(ids[rows])}. They are kept, and their names say so. To leave one out, "
                "give --exclude."
            )
            ids = np.where(rows & pd.Index(ids).duplicated(False), ids + f" ({reason})", ids)
            names[rows] = [f"{reason}: {name}".strip(": ") for name in names[rows]]
    annotations = _facts_above(table, samples)
    return replace(
        samples_in_columns(table, tool.name, samples, ids, names, kept),
        annotations=annotations,
        own_label="Class" if "Class" in annotations else None,
        preprocessing=dict(tool.known),
        has_layers=bool(tool.layers),
    )


def read_columns(
    table: Table, request: Request, sheet: SampleSheet | None, account: Account
) -> Arrangement:
    """A general table whose samples are columns."""
    is_sample = _sample_columns(table, np.ones(len(table.lines), dtype=bool), sheet, request)
    described = table.columns[~is_sample].tolist()
    roles = [name for _, name in request.roles if not sheet or fold(name) not in sheet.headings]
    ids, names = identify(table, described, None, request, account, roles)
    own = next((j for j in described if (table.cells.text(j) == ids).any()), 0)
    # A total or a footnote is written in the first column, even where that is the row numbers.
    written = table.cells.contents[:, 0] == TEXT
    titles = np.where(written & (written.mean() < 0.5), table.cells.text(0), ids)
    kept = data_rows(table, titles, table.header[own], request.markers + request.measured, account)
    others = [table.header[j] for j in described if j != own and table.header[j]]
    account.drop("sample", "a column that describes the features", others)
    samples = {int(j): table.header[j] for j in table.columns[is_sample]}
    return samples_in_columns(table, table.format, samples, ids, names, kept)
