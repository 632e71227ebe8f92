"""AnnData: one layer as the values, and `obs` as the sample sheet."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import find, listing
from rocpanel.readers.cells.grid import Cells
from rocpanel.readers.files.parquet import table_of_texts
from rocpanel.readers.files.source import damaged
from rocpanel.readers.formats.arrangement import IN_ROWS, Arrangement, texts
from rocpanel.readers.formats.headings import IDS, NAMES
from rocpanel.readers.formats.identity import identify
from rocpanel.readers.limits import check_packing, check_shape
from rocpanel.readers.request import Account, Request

# In base 2, this is the log of a million million.
_LARGEST_LOG = 40


def _load(path: Path) -> Any:
    try:
        import anndata
        import h5py
    except ImportError:
        raise InputError(
            f"{path.name} is an HDF5 file. To read AnnData, install the extra: "
            "pip install 'rocpanel[anndata]'"
        ) from None
    try:
        with h5py.File(path) as file:
            if "obs" not in file or "var" not in file:
                raise InputError(f"{path.name} is HDF5 but not AnnData. Export it as h5ad or CSV.")
            sizes: list[int] = []
            file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
        check_packing(path.name, path.stat().st_size, sum(sizes))
        # It warns of old files and of repeated names, which are reported here in full.
        with warnings.catch_warnings(action="ignore"):
            return anndata.read_h5ad(path)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # anndata's error for a later format is of a private class.
        raise damaged(path, error) from None


def _as_text(values: pd.Series | pd.Index) -> np.ndarray:
    return texts(["" if pd.isna(value) else str(value).strip() for value in values])


def _could_be_logs(values: np.ndarray) -> bool:
    small = np.fmax.reduce(values, axis=None, initial=0) < _LARGEST_LOG
    return bool(small) and any((row % 1 > 0).any() for row in values)


def read(path: Path, request: Request, account: Account) -> Arrangement:
    data = _load(path)
    layers = {"X": data.X, **{name: data.layers[name] for name in data.layers if name}}
    if data.raw is not None:
        layers.setdefault("raw", data.raw.X)
    layers = {name: matrix for name, matrix in layers.items() if matrix is not None}
    place = find(request.layer or "X", list(layers), path.name)
    if place is None:
        raise InputError(
            f"{path.name} has no layer {request.layer or 'X'!r}. Give --layer one of those that "
            f"it has: {listing(layers)}."
        )
    layer = list(layers)[place]
    matrix = layers.pop(layer)
    account.notes.append(
        f"Values are from {layer!r}."
        + (f" --layer chooses {listing(layers)} instead." if layers else "")
    )
    check_shape(path.name, *matrix.shape)
    matrix = matrix.astype(np.float32 if matrix.dtype == np.float32 else np.float64, copy=False)
    values = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    annotations = {str(name): _as_text(column) for name, column in data.obs.items()}
    samples = _as_text(data.obs_names)
    if request.id and (place := find(request.id, list(annotations), path.name)) is not None:
        samples = list(annotations.values())[place]
    var = data.raw.var if layer == "raw" and layer not in data.layers else data.var
    columns = {"": var.index, **{str(name): column for name, column in var.items()}}
    features = table_of_texts(path.name, {name: _as_text(c) for name, c in columns.items()})
    own_ids = [0, *features.keyed(IDS + NAMES)]
    ids, shown = identify(features, features.columns.tolist(), own_ids, request, account)
    # Scanpy leaves its mark whichever layer it logs, so X must look logged too.
    is_logged = layer == "X" and "log1p" in data.uns and _could_be_logs(values)
    return Arrangement(
        source=path.name,
        format="AnnData",
        orientation=IN_ROWS,
        cells=Cells(values, np.zeros(values.shape, dtype=np.int8)),
        samples=samples,
        rows=np.arange(len(samples)),
        names=ids.tolist(),
        display=shown,
        has_layers=True,
        columns=np.arange(len(ids)),
        annotations=annotations,
        preprocessing={"log": False} if is_logged else {},
    )
