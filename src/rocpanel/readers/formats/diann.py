"""DIA-NN's matrices of protein groups, genes or precursors, with a column for each run's file."""

from rocpanel.common.names import fold
from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import Arrangement, samples_in_columns
from rocpanel.readers.names import run_stem, run_stems
from rocpanel.readers.request import Account, Request

# The finest one present names the rows.
_IDS = ("Precursor.Id", "Protein.Group", "Genes")
_DESCRIPTIONS = {
    fold(name)
    for name in (
        *_IDS,
        "Protein.Ids",
        "Protein.Names",
        "First.Protein.Description",
        "N.Sequences",
        "N.Proteotypic.Sequences",
        "Proteotypic",
        "Stripped.Sequence",
        "Modified.Sequence",
        "Precursor.Charge",
    )
}


def recognises(table: Table) -> bool:
    first, last = table.headings[0], table.header[-1]
    if table.has("Run"):  # The main report, which is a long table.
        return False
    if first == "genes":
        return table.has("N.Sequences") or run_stem(last) != last
    return first in ("protein.group", "precursor.id")


def read(table: Table, request: Request, account: Account) -> Arrangement:
    _, words = table.cells.census(table.rows, table.columns)
    runs = [
        column
        for column, name in enumerate(table.headings)
        if name and name not in _DESCRIPTIONS and 2 * words[column] <= len(table.lines)
    ]
    samples = dict(zip(runs, run_stems([table.header[run] for run in runs]), strict=True))
    known = {"zero_is_missing": True, "counts": False}
    return samples_in_columns(table, "DIA-NN matrix", samples, table.text(*_IDS), None, known)
