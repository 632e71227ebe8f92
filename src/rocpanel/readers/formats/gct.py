"""GCT 1.2 and 1.3: a version, the counts, then features by samples with their descriptions."""

import re
from dataclasses import replace

from rocpanel.common.errors import InputError
from rocpanel.readers.cells.words import MISSING
from rocpanel.readers.files.delimited import read_delimited
from rocpanel.readers.files.source import Lines
from rocpanel.readers.formats.arrangement import Arrangement, samples_in_columns
from rocpanel.readers.formats.identity import identify
from rocpanel.readers.limits import check_shape
from rocpanel.readers.request import Account, Request

_VERSION = re.compile(r'"?#(1\.[23])["\s,;]*')
# What the Connectivity Map's tools write for a blank in a sample's description.
_BLANK = "-666"


def recognises(first_line: str) -> bool:
    return bool(_VERSION.fullmatch(first_line))


def read(lines: Lines, source: str, request: Request, account: Account) -> Arrangement:
    version = _VERSION.sub(r"\1", next(lines)[1])
    number, line = next(lines, (2, ""))
    counts = re.findall(r"[^\s,;\"]+", line)
    if len(counts) != (2 if version == "1.2" else 4) or not all(
        re.fullmatch(r"[0-9]{1,30}", count) for count in counts
    ):
        raise InputError(
            f"{source}, line {number}, should have the numbers of rows and columns, as GCT "
            f"{version} requires. Correct it, or export the file again."
        )
    height, width, described_by, annotated_by = [*map(int, counts), 1, 0][:4]
    check_shape(source, height + annotated_by, width + described_by)
    table = read_delimited(
        lines, source, account, names=request.text_columns, decimal=request.decimal, titles=False
    )
    first = 1 + described_by
    found = (len(table.lines) - annotated_by, len(table.header) - first)
    if found != (height, width):
        raise InputError(
            f"{source}, line {number}, promises {height:,} features by {width:,} samples, but the "
            f"table has {found[0]:,} by {found[1]:,}. If it was cut off, copy it again; if it was "
            "edited, correct that line."
        )
    names = table.cells.text(0)
    annotations = {names[row]: table.cells.T.text(row)[first:] for row in range(annotated_by)}
    for values in annotations.values():
        values[values == _BLANK] = ""
    # A value can be blank in the same way.
    body = table.cells[annotated_by:, first:]
    blank = body.numbers() == float(_BLANK) if version == "1.3" else False
    body.values[blank], body.contents[blank] = 0, MISSING
    ids, shown = identify(table, range(first), [0], request, account)
    samples = dict(enumerate(table.header[first:], first))
    kept = table.rows >= annotated_by
    arranged = samples_in_columns(table, f"GCT {version}", samples, ids, shown, kept)
    return replace(arranged, annotations=annotations)
