"""Delimited text of any shape, read in blocks at a cost that depends only on its size.

Readers that make an object of each column slow down badly on 50,000 columns. Here a block of lines
becomes one flat array of cells, however many of them are on a line.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pyarrow as pa

from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, listing
from rocpanel.readers.cells import GrowingGrid, Vocabulary
from rocpanel.readers.numbers import find_marks
from rocpanel.readers.request import Account
from rocpanel.readers.source import Lines
from rocpanel.readers.table import (
    HEAD_ROWS,
    Table,
    Verbatim,
    find_header,
    is_remark,
    rows_to_keep,
    usual_length,
)

_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_BLOCK_CHARACTERS = 1 << 21
_QUOTED = re.compile(r'"[^"]*"')
# Stands in for a separator inside a quoted cell until the cells are apart.
_ESCAPED = "\x1f"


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
    """Non-empty rows without their quotes, so that every separator left ends a cell."""
    joint = "\t" if separator == " " else separator
    for number, line in lines:
        if separator == " ":
            line = line.strip() if '"' in line else "\t".join(line.split())
        last_quote = line.rfind('"')
        if last_quote >= 0:
            # Most files quote only the names, so the numbers after them are left as they are.
            runs_on = line.count('"', 0, last_quote) % 2 == 0
            end = -1 if runs_on or separator == " " else line.find(separator, last_quote)
            quoted, rest = (line, "") if end < 0 else (line[:end], line[end:])
            text = chain([quoted], (line for _, line in lines)) if runs_on else [quoted]
            try:
                cells = next(
                    csv.reader(text, delimiter=separator, skipinitialspace=True, strict=runs_on)
                )
            except csv.Error as error:
                raise InputError(
                    f"{source}, line {number}, has a quote that is not closed ({error}). "
                    "Correct the line, or export the file again if it was cut off."
                ) from None
            cells = [cell.replace(joint, _ESCAPED).replace("\n", " ") for cell in cells]
            line = joint.join(cells) + rest
        if line.lstrip(f"{joint} \n\x1a"):
            yield number, line if line.endswith("\n") else line + "\n"


def _split(record: str, separator: str) -> list[str]:
    return [cell.replace(_ESCAPED, separator).strip() for cell in record.split(separator)]


def _tokenize(records: Sequence[tuple[int, str]], separator: str) -> tuple[pa.Array, np.ndarray]:
    """Every cell of a block in one array, and the number of cells in each record."""
    data = "".join([record for _, record in records]).encode()
    characters = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero((characters == ord(separator)) | (characters == ord("\n")))
    lengths = np.diff(np.flatnonzero(characters[ends] == ord("\n")), prepend=-1)
    offsets = np.zeros(len(ends) + 1, dtype=np.int64)
    np.subtract(ends, np.arange(len(ends)), out=offsets[1:])
    restore = bytes.maketrans(_ESCAPED.encode(), separator.encode())
    text = data.translate(restore, delete=f"{separator}\n".encode())
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_string(), len(ends), buffers), lengths


def _even_out(
    records: Sequence[tuple[int, str]],
    separator: str,
    width: int,
    trimmed_from: int,
    source: str,
    remarks: list[str],
) -> Iterator[tuple[int, str]]:
    """Records without stray trailing separators. Any other misfit would shift or lose values."""
    for number, record in records:
        cells = record.rstrip("\n").split(separator)
        if trimmed_from < len(cells) < width:
            cells += [""] * (width - len(cells))
        if len(cells) >= width and not "".join(cells[width:]).strip():
            yield number, separator.join(cells[:width]) + "\n"
        elif record.startswith("#") or (len(cells) == 1 and is_remark(record)):
            remarks.append(record.strip())
        else:
            remedy = (
                "The file may be cut off: export it again, or fill in the row"
                if len(cells) < width
                else "Put quotes round any cell that holds the separator"
            )
            raise InputError(
                f"{source}, line {number}, has {counted(len(cells), 'cell')} where the header "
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
    names: Sequence[str],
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
    separator = "\t" if separator == " " else separator

    head = _take(records, HEAD_ROWS, 4)
    if not head:
        raise HeaderOnly(f"{source} has no table in it. Copy or export it again.")
    rows = [_split(record, separator) for _, record in head]
    start = find_header(rows, names) if titles else 0
    above = [head[place] for place in rows_to_keep(rows[:start], names, source, account)]
    header = _fit_header(rows[start], rows[start + 1 :])
    records = chain(above, head[start + 1 :], records)
    del first, head, rows

    width = len(header)
    # MaxQuant leaves out empty cells at the end of a row, after its own numbering of the rows.
    trimmed_from = header.index("id") if {"id", "Peptide IDs"} <= set(header) else width
    verbatim = Verbatim(header, None if all_text else names)
    vocabulary, grid = Vocabulary(), GrowingGrid(source, width)
    marks, numbers, remarks = None, [np.zeros(0, dtype=int)], list[str]()

    def next_block() -> tuple[list[tuple[int, str]], pa.Array] | None:
        while block := _take(records, _BLOCK_CHARACTERS):
            cells, lengths = _tokenize(block, separator)
            if (lengths == width).all():
                return block, cells
            if block := list(_even_out(block, separator, width, trimmed_from, source, remarks)):
                return block, _tokenize(block, separator)[0]
        return None

    # The next block is read and cut into cells while this one is turned into numbers.
    with ThreadPoolExecutor(1) as reader:
        pending = reader.submit(next_block)
        while ready := pending.result():
            pending = reader.submit(next_block)
            block, cells = ready
            marks = marks or find_marks(cells, decimal, separator, source)
            row_names = cells.take(np.arange(0, len(cells), width)).to_pylist()
            values = vocabulary.encode(cells, marks, verbatim.positions(row_names))
            grid.append(values.reshape(-1, width))
            numbers.append(np.array([number for number, _ in block]))
    if remarks:
        account.notes.append(f"Skipped remarks in {source}: {listing(remarks, 2)}.")
    if marks is None:
        raise HeaderOnly(f"{source} has a header and no rows under it. Copy or export it again.")
    if marks.decimal == ",":
        format += " with decimal commas"
    cells = vocabulary.cells(grid.finish())
    return Table(source, format, header, cells, np.concatenate(numbers), marks)


class HeaderOnly(InputError):
    """A table with no rows, for which a format may know a better remedy."""
