"""Parquet as the shared table, in single precision where that is what it stores."""

from json import JSONDecodeError
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rocpanel.common.errors import InputError
from rocpanel.readers.cells.grid import CellReader
from rocpanel.readers.cells.numbers import Marks
from rocpanel.readers.files.source import damaged
from rocpanel.readers.files.table import Table
from rocpanel.readers.limits import check_packing, check_shape

# Larger whole numbers may be ids, which single precision or an exponent would change.
_EXACT_INTEGERS = 1 << 24


def _load(path: Path) -> tuple[pa.Table, list[object]]:
    """The table, and the names of the columns that were the index of a pandas frame."""
    try:
        with pq.ParquetFile(path) as file:
            height, width = file.metadata.num_rows, file.metadata.num_columns
            check_shape(path.name, height, width)
            check_packing(path.name, path.stat().st_size, height * width)
            data = file.read()
        index = (data.schema.pandas_metadata or {}).get("index_columns", [])
    except (pa.ArrowException, OSError, JSONDecodeError, UnicodeError) as error:
        raise damaged(path, error) from None
    if not height or not width:
        raise InputError(f"{path.name} has no rows. Export it again.")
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
    numeric = [_is_numeric(column) for column in columns]
    floats = {column.type for column in columns if pa.types.is_floating(column.type)}
    few_words = numeric.count(False) * data.num_rows < _EXACT_INTEGERS
    dtype = np.float32 if floats == {pa.float32()} and few_words else np.float64

    values: np.ndarray = np.empty((data.num_rows, len(names)), dtype=dtype, order="F")
    contents, reader = np.empty_like(values, dtype=np.int8), CellReader()
    for place, j in enumerate(order):
        if numeric[j]:
            values[:, place], contents[:, place] = reader.stored(columns[j].to_numpy())
            continue
        try:
            cells = columns[j].cast(pa.string()).fill_null("")
        except pa.ArrowException:
            raise InputError(
                f"{path.name}: column {names[j]!r} holds {columns[j].type}, which is neither "
                "numbers nor text. Export the table without it."
            ) from None
        values[:, place], contents[:, place] = reader.read(cells.combine_chunks(), verbatim=True)
    header = ["" if names[j].startswith("__index_level_") else names[j].strip() for j in order]
    del data, columns
    pa.default_memory_pool().release_unused()
    grid = reader.cells(values, contents, Marks.proved(reader.proofs, decimal))
    return Table(path.name, "Parquet", header, grid, np.arange(len(values)) + 1)
