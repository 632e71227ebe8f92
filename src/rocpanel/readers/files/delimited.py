"""Delimited text of any shape, read in blocks at a cost that depends only on its size.

`pyarrow.csv` and pandas make an object of each column, which takes four times as long on 50,000
columns. So the `csv` module reads what is quoted, and pyarrow splits a block of lines into one flat
array of cells, however many of them are on a line.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, listing
from rocpanel.readers.cells.grid import CellReader
from rocpanel.readers.cells.numbers import Marks, as_cells
from rocpanel.readers.files.header import (
    HEAD_ROWS,
    find_header,
    is_remark,
    rows_to_keep,
    usual_length,
)
from rocpanel.readers.files.source import Lines
from rocpanel.readers.files.table import Table, Verbatim
from rocpanel.readers.limits import check_shape
from rocpanel.readers.request import Account

_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_BLOCK_CHARACTERS = 1 << 20
_QUOTED = re.compile(r'"[^"]*"')
# ASCII's unit separator, which stands between the cells of a row once its quotes are gone.
_JOINT = "\x1f"


class HeaderOnly(InputError):
    """A table with no rows, for which a format may know a better remedy."""


def _take(lines: Lines, max_lines: int, min_lines: int = 1) -> list[tuple[int, str]]:
    """The next lines, up to a block's worth of characters."""
    taken, size = [], 0
    for line in lines:
        taken.append(line)
        size += len(line[1])
        if len(taken) >= max_lines or (size >= _BLOCK_CHARACTERS and len(taken) >= min_lines):
            break
    return taken


def find_separator(lines: Iterable[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    bare = [_QUOTED.sub("q", line) for line in lines if line.strip()]
    bare = [line for line in bare if not line.startswith("#")] or bare

    def agreement(separator: str) -> float:
        counts = [
            len(line.split()) - 1 if separator == " " else line.count(separator) for line in bare
        ]
        usual = Counter(count for count in counts if count).most_common(1)
        if not usual:
            return 0
        count, lines = usual[0]
        # R writes a header one cell short.
        return lines + 0.5 * (count - 1 in counts[: counts.index(count)][-1:])

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    spaces = scores.pop(" ")
    best = max(scores, key=scores.__getitem__)
    if bare[1:] and all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in bare[1:]):
        return best if best in bare[0] else "\t"
    decimals = best == "," and not any(re.search(r",(?!\d)|(?<!\d),", line) for line in bare)
    unlikely = decimals or scores[best] <= len(bare) / 2
    return " " if unlikely and spaces > max(scores[best], len(bare) / 2) else best


def _records(lines: Lines, separator: str, source: str) -> Lines:
    """The rows that are not empty, without their quotes and with `_JOINT` between their cells."""
    for number, line in lines:
        if '"' not in line:
            record = (
                _JOINT.join(line.split()) if separator == " " else line.replace(separator, _JOINT)
            )
        else:
            runs_on = line.count('"') % 2 == 1
            # Most files quote only the names, so the numbers after them are left as they are.
            end = -1 if runs_on or separator == " " else line.find(separator, line.rfind('"'))
            quoted, rest = (line, "") if end < 0 else (line[:end], line[end:])
            text = (
                chain([quoted], (line for _, line in lines)) if runs_on else [quoted.strip(" \n")]
            )
            try:
                cells = next(
                    csv.reader(text, delimiter=separator, skipinitialspace=True, strict=runs_on)
                )
            except csv.Error as error:
                raise InputError(
                    f"{source}, line {number}, has a quote that is not closed ({error}). "
                    "Correct the line, or export the file again if it was cut off."
                ) from None
            # A ditto mark opens a quote that the next one closes, and whole rows are lost in it.
            if any(
                "\n" in cell and cell.count(separator) >= max(2, len(cells) - 1) for cell in cells
            ):
                raise InputError(
                    f'{source}, line {number}, has a quote (") that takes in the rows below it. '
                    "If it is a ditto mark or stands for inches, write that out."
                )
            record = _JOINT.join(cells).replace("\n", " ") + rest.replace(separator, _JOINT)
        if record.lstrip(f"{_JOINT} \n\x1a"):
            yield number, record.rstrip("\n")


def _split(records: Iterable[tuple[int, str]]) -> pa.ListArray:
    return pc.split_pattern(as_cells([record for _, record in records]), _JOINT)


def _at_width(records: Lines, header: list[str], source: str, remarks: list[str]) -> Lines:
    """Records without stray trailing separators. Any other misfit would shift or lose values."""
    width = len(header)
    # MaxQuant leaves out empty cells at the end of a row, after its own numbering of the rows.
    fewest = header.index("id") + 1 if {"id", "Peptide IDs"} <= set(header) else width
    for number, record in records:
        length = record.count(_JOINT) + 1
        if fewest <= length <= width:
            yield number, record + _JOINT * (width - length)
        elif length > width and not record.split(_JOINT, width)[-1].strip():
            yield number, record.rsplit(_JOINT, length - width)[0]
        elif record.startswith("#") or (length == 1 and is_remark(record)):
            remarks.append(record.replace(_JOINT, " ").strip())
        else:
            remedy = (
                "The file may be cut off: export it again, or fill in the row"
                if length < width
                else "Put quotes round any cell that holds the separator"
            )
            raise InputError(
                f"{source}, line {number}, has {counted(length, 'cell')} where the header "
                f"has {width:,}. {remedy}."
            )


def _fit_header(header: list[str], body: list[list[str]]) -> list[str]:
    """The header at the width of the rows: R leaves out the cell above the row names."""
    length = usual_length(body) if body else len(header)
    if length == len(header) + 1 and len(body[0]) == length and any(row[-1] for row in body):
        return ["", *header]
    while len(header) > length and not header[-1]:
        header = header[:-1]
    return header


def read_delimited(
    lines: Lines,
    source: str,
    account: Account,
    *,
    names: Sequence[str] = (),
    decimal: str | None,
    all_text: bool = False,
    titles: bool = True,
    separator: str | None = None,
) -> Table:
    """Read a table. Without `titles`, its first row is the header.

    `names` are columns that the user named: they help to find the header, and stay text.
    """
    first = _take((line for line in lines if not line[1].isspace()), HEAD_ROWS, 4)
    if first and (declared := re.match(r'"?sep=(.)"?\W*$', first[0][1], re.IGNORECASE)):
        separator, first = declared[1], first[1:]
    if separator not in _SEPARATORS:
        separator = find_separator(line for _, line in first)
    format = f"{_SEPARATORS[separator]}-separated text"
    records = _records(chain(first, lines), separator, source)
    head = _take(records, HEAD_ROWS, 4)
    if not head:
        raise HeaderOnly(f"{source} has no table in it. Copy or export it again.")
    rows = [[cell.strip() for cell in record.split(_JOINT)] for _, record in head]
    start = find_header(rows, names) if titles else 0
    above = [head[place] for place in rows_to_keep(rows, start, names, source, account)]
    header, remarks = _fit_header(rows[start], rows[start + 1 :]), list[str]()
    records = chain(above, head[start + 1 :], records)
    facts = rows[:start]
    del first, head, rows

    reader, verbatim = CellReader(), Verbatim(header, None if all_text else names)
    # These grow in place, so the grid is never in memory twice.
    values, contents, numbers = bytearray(), bytearray(), bytearray()
    while block := _take(records, _BLOCK_CHARACTERS):
        split = _split(block)
        if (np.asarray(split.value_lengths()) != len(header)).any():
            block = list(_at_width(iter(block), header, source, remarks))
            split = _split(block)
        cells = split.flatten()
        read, held = reader.read(cells, verbatim.among(cells[:: len(header)].to_pylist()))
        values += read.data
        contents += held.data
        numbers += np.array([number for number, _ in block], dtype=np.int64).data
        check_shape(source, len(contents) // len(header), len(header))
    if remarks:
        account.notes.append(f"Skipped remarks in {source}: {listing(remarks, 2)}.")
    if not numbers:
        raise HeaderOnly(f"{source} has a header and no rows under it. Copy or export it again.")
    # 1.234 beside 987 may be counts with thousands points, but not between commas.
    is_open = separator == ";" or (separator in "\t|" and reader.proofs["hundreds"])
    marks = Marks.proved(reader.proofs, decimal, otherwise="" if is_open else ".")
    if marks.decimal == ",":
        format += " with decimal commas"
    shape = (-1, len(header))
    grid = np.frombuffer(values).reshape(shape), np.frombuffer(contents, np.int8).reshape(shape)
    return Table(
        source, format, header, reader.cells(*grid, marks), np.frombuffer(numbers, np.int64), facts
    )
