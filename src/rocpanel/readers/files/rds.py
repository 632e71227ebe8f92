"""R's rds file of one data frame or matrix, as the shared table."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from rocpanel.common.errors import InputError
from rocpanel.readers.files.parquet import table_of_columns
from rocpanel.readers.files.source import damaged, open_bytes
from rocpanel.readers.files.table import Table


def _as_dates(unit: str) -> Callable[[np.ndarray, object], np.ndarray]:
    """R holds a date as a number since 1970, which must not pass for a measurement."""
    return lambda since, _: pd.to_datetime(np.ma.filled(since * 1.0, np.nan), unit=unit).to_numpy()


def read_rds(path: Path, decimal: str | None) -> Table:
    import rdata

    with open_bytes(path) as stream:
        content = stream.read()
    try:
        # It warns of each class that it does not know, such as a tibble, and reads the list.
        with warnings.catch_warnings(action="ignore"):
            found = rdata.conversion.convert(
                rdata.parser.parse_data(content, extension=".rds"),
                {
                    **rdata.conversion.DEFAULT_CLASS_MAP,
                    "Date": _as_dates("D"),
                    "POSIXct": _as_dates("s"),
                },
            )
    except MemoryError:
        raise
    except Exception as error:  # The parser raises many kinds, assertions among them.
        raise damaged(path, error) from None
    if getattr(found, "ndim", 0) != 2 or not found.size:
        raise InputError(
            f"{path.name} holds an R object that is not a data frame or a matrix. Save its table "
            "of values, as saveRDS(assay(x), ...) or saveRDS(exprs(x), ...) does."
        )
    frame = pd.DataFrame(found.to_pandas() if hasattr(found, "to_pandas") else found)
    columns = [column for _, column in frame.items()]
    names = [str(name).strip() for name in frame.columns]
    if not np.issubdtype(np.asarray(frame.index).dtype, np.integer):
        names, columns = ["", *names], [frame.index.astype(str), *columns]
    try:
        arrays = [pa.chunked_array([pa.array(column, from_pandas=True)]) for column in columns]
    except pa.ArrowException as error:
        raise InputError(f"{path.name} has a column of lists ({error}). Save it without.") from None
    return table_of_columns(path.name, "R data", names, arrays, decimal)
