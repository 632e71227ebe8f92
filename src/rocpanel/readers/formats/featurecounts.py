"""featureCounts: six columns that place each gene, then a column for each alignment file."""

from rocpanel.readers.files.table import Table
from rocpanel.readers.formats.arrangement import Arrangement, samples_in_columns
from rocpanel.readers.names import run_stems
from rocpanel.readers.request import Account, Request

_PLACE = ["geneid", "chr", "start", "end", "strand", "length"]


def recognises(table: Table) -> bool:
    return table.headings[: len(_PLACE)] == _PLACE


def read(table: Table, request: Request, account: Account) -> Arrangement:
    # --extraAttributes puts columns of text between the length and the counts.
    numbers, words = table.cells.census(table.rows, table.columns)
    runs = [int(j) for j in table.columns[len(_PLACE) :] if numbers[j] > words[j]]
    samples = dict(zip(runs, run_stems([table.header[run] for run in runs]), strict=True))
    known = {"counts": True, "zero_is_missing": False}
    return samples_in_columns(table, "featureCounts", samples, table.cells.text(0), None, known)
