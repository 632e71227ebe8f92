"""Parquet as the shared table, in single precision where that is what it stores."""

import io
from collections.abc import Iterable, Mapping
from json import JSONDecodeError
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rocpanel.common.errors import InputError
from rocpanel.readers.cells.grid import CellReader
from rocpanel.readers.cells.numbers import Marks, as_cells
from rocpanel.readers.files.source import container, damaged, open_bytes
from rocpanel.readers.files.table import Table
from rocpanel.readers.limits import check_packing, check_shape

# Larger whole numbers may be ids, which single precision or an exponent would change.
_EXACT_INTEGERS = 1 << 24
_A_LITTLE_AT_A_TIME = {"pre_buffer": False, "buffer_size": 1 << 16}  # which halves the memory
_CELLS_BETWEEN_RELEASES = 1 << 23


def _seekable(path: Path) -> IO[bytes]:
    if container(path) == "plain":
        return path.open("rb")
    with open_bytes(path) as stream:
        return io.BytesIO(stream.read())


def _load(path: Path) -> tuple[pa.Table, list[object]]:
    """The table, and the names of the columns that were the index of a pandas frame."""
    try:
        with _seekable(path) as stream, pq.ParquetFile(stream, **_A_LITTLE_AT_A_TIME) as file:
            height, width = file.metadata.num_rows, file.metadata.num_columns
            check_shape(path.name, height, width)
            check_packing(path.name, path.stat().st_size, height * width)
            data = file.read()
        index = (data.schema.pandas_metadata or {}).get("index_columns", [])
    except (pa.ArrowException, OSError, JSONDecodeError, UnicodeError) as error:
        raise damaged(path, error) from None
    return data, index


def _is_numeric(column: pa.ChunkedArray) -> bool:
    if pa.types.is_integer(column.type):
        ends = pc.min_max(column).as_py().values()
        return all(abs(end or 0) <= _EXACT_INTEGERS for end in ends)
    return pa.types.is_floating(column.type)


def read_parquet(path: Path, decimal: str | None) -> Table:
    data, index = _load(path)
    names, columns = data.column_names, data.columns
    # pandas stores its index, which is where the ids are, after the other columns.
    order = sorted(range(len(names)), key=lambda j: names[j] not in index)
    header = ["" if names[j].startswith("__index_level_") else names[j].strip() for j in order]
    columns = [columns[j] for j in order]
    del data
    table = table_of_columns(path.name, "Parquet", header, columns, decimal)
    pa.default_memory_pool().release_unused()
    return table


def table_of_texts(source: str, columns: Mapping[str, Iterable[str]]) -> Table:
    arrays = [pa.chunked_array([as_cells(list(column))]) for column in columns.values()]
    return table_of_columns(source, "table", list(columns), arrays, None)


def table_of_columns(
    source: str, format: str, names: list[str], columns: list[pa.ChunkedArray], decimal: str | None
) -> Table:
    """Columns that already have their types, as the shared table.

    The list is emptied on the way, so that a large table is never held twice.
    """
    if not columns or not (height := len(columns[0])):
        raise InputError(f"{source} has no rows. Export it again.")
    numeric = [_is_numeric(column) for column in columns]
    floats = {column.type for column in columns if pa.types.is_floating(column.type)}
    few_words = numeric.count(False) * height < _EXACT_INTEGERS
    dtype = np.float32 if floats == {pa.float32()} and few_words else np.float64

    values: np.ndarray = np.empty((height, len(names)), dtype=dtype, order="F")
    contents, reader = np.empty_like(values, dtype=np.int8), CellReader()
    columns.reverse()
    for j in range(len(names)):
        column = columns.pop()
        if j and not j % (_CELLS_BETWEEN_RELEASES // height + 1):
            pa.default_memory_pool().release_unused()
        if numeric[j]:
            values[:, j], contents[:, j] = reader.stored(column.to_numpy())
            continue
        try:
            cells = column.cast(pa.string()).fill_null("")
        except pa.ArrowException:
            raise InputError(
                f"{source}: column {names[j]!r} holds {column.type}, which is neither "
                "numbers nor text. Export the table without it."
            ) from None
        values[:, j], contents[:, j] = reader.read(cells.combine_chunks(), verbatim=True)
    grid = reader.cells(values, contents, Marks.proved(reader.proofs, decimal))
    return Table(source, format, names, grid, np.arange(len(values)) + 1)
