"""SomaScan's ADAT: rows that describe the reagents, then a row for each well."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import require
from rocpanel.readers.files.delimited import read_delimited
from rocpanel.readers.files.parquet import table_of_texts
from rocpanel.readers.files.source import Lines, cut_off, until
from rocpanel.readers.formats.arrangement import IN_ROWS, Arrangement, texts
from rocpanel.readers.formats.identity import identify
from rocpanel.readers.request import Account, Request

_CONTROLS = ("Calibrator", "Buffer", "QC")


def recognises(first_line: str) -> bool:
    return first_line.lstrip('"').startswith(("!Checksum", "^HEADER"))


def read(lines: Lines, source: str, request: Request, account: Account) -> Arrangement:
    for _ in until(lines, r"\^TABLE_BEGIN", source, "^TABLE_BEGIN"):
        pass
    reagents: dict[str, list[str]] = {}
    for _, line in lines:
        cells = [cell.strip().strip('"') for cell in line.split("\t")]
        if cells[0]:
            break
        if any(cells):
            start = next(j for j, cell in enumerate(cells) if cell) + 1
            reagents[cells[start - 1]] = cells[start:]
    else:
        raise cut_off(source, "its samples")
    if "SeqId" not in reagents:
        raise InputError(f"{source} has no row of SeqId, which ADAT requires. Export it again.")
    # What follows the underscore is the reagent's version, which changes between assays.
    seq_ids = [re.sub(r"_\d+$", "", id) for id in reagents.pop("SeqId") if id]
    full = {name: (row + [""] * len(seq_ids))[: len(seq_ids)] for name, row in reagents.items()}
    described = table_of_texts(source, {"SeqId": seq_ids} | full)
    ids, names = identify(described, described.columns.tolist(), [0], request, account)
    # The name says so where a reagent is a control, and not a protein's.
    kinds = described.text("Type")
    names = np.where(np.isin(kinds, ("", "Protein")), names, kinds + ": " + names)
    header = "\t".join([*(cells + [""] * start)[:start], *seq_ids]) + "\n"
    table = read_delimited(
        chain([(0, header)], lines),
        source,
        account,
        names=[*request.text_columns, *filter(None, cells)],
        decimal=request.decimal,
        titles=False,
        separator="\t",
    )
    facts = {name: table.cells.text(j) for j, name in enumerate(table.header[:start]) if name}
    id_column = request.id if request.id and table.has(request.id) else "SampleId"
    samples = table.cells.text(require("--id", id_column, table.header, source))
    # A control is run several times under one id.
    is_control = np.isin(table.text("SampleType"), _CONTROLS)
    again = is_control & pd.Index(samples).duplicated(False)
    samples[again] += texts([f" (line {line})" for line in table.lines[again]])
    dropped = is_control & (table.text("SampleType") != request.qc) & ~is_control.all()
    account.drop("sample", "SomaScan control", samples[dropped].tolist())

    return Arrangement(
        source=source,
        format="SomaScan ADAT",
        orientation=IN_ROWS,
        cells=table.cells,
        samples=samples[~dropped],
        rows=table.rows[~dropped],
        names=ids.tolist(),
        columns=table.columns[start:],
        display=texts([""] * start + names.tolist()),
        annotations={name: values[~dropped] for name, values in facts.items()},
        preprocessing={"counts": False},
    )
