"""Parquet as the shared table, in single precision where that is what it stores."""

from json import JSONDecodeError
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rocpanel.common.errors import InputError
from rocpanel.readers.cells import Vocabulary, word_capacity
from rocpanel.readers.limits import check_packing, check_shape
from rocpanel.readers.numbers import Marks
from rocpanel.readers.source import damaged
from rocpanel.readers.table import Table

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
    few_words = numeric.count(False) * data.num_rows < word_capacity(np.dtype(np.float32))
    dtype = np.float32 if floats == {pa.float32()} and few_words else np.float64

    values = np.empty((data.num_rows, len(names)), dtype=dtype, order="F")
    marks, vocabulary = Marks(decimal or ".", grouped=bool(decimal)), Vocabulary()
    rows = np.arange(data.num_rows)
    for place, j in enumerate(order):
        if numeric[j]:
            numbers = columns[j].to_numpy()
            values[:, place] = numbers
            values[np.isnan(numbers), place] = np.nan
            continue
        try:
            cells = columns[j].cast(pa.large_string()).fill_null("")
        except pa.ArrowException:
            raise InputError(
                f"{path.name}: column {names[j]!r} holds {columns[j].type}, which is neither "
                "numbers nor text. Export the table without it."
            ) from None
        values[:, place] = vocabulary.encode(pa.concat_arrays(cells.chunks), marks, rows, dtype)
    header = ["" if names[j].startswith("__index_level_") else names[j].strip() for j in order]
    del data, columns
    pa.default_memory_pool().release_unused()
    return Table(path.name, "Parquet", header, vocabulary.cells(values), rows + 1, marks)
