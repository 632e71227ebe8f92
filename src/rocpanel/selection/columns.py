"""The ways in which an option may name columns."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing, spellings
from rocpanel.options.classifiers import Columns


def locate(columns: pd.Index, wanted: Columns, option: str) -> Ints:
    """The positions of columns given by position or by name, in any letter case if need be."""
    if wanted is None:
        return np.empty(0, dtype=np.intp)
    items: list[Any] = [wanted] if isinstance(wanted, str | int | Integral) else list(wanted)
    positions = columns.get_indexer([str(item) for item in items])
    for place, item in enumerate(items):
        if isinstance(item, Integral) and 0 <= int(item) < len(columns):
            positions[place] = item
    if (positions < 0).any():
        known = spellings(map(str, items), columns)
        respelled = columns.get_indexer([known.get(str(item)) for item in items])
        positions = np.where(positions < 0, respelled, positions)
    if absent := [item for item, position in zip(items, positions, strict=True) if position < 0]:
        raise InputError(f"{option} names what is not among the features: {listing(absent)}.")
    return pd.unique(positions)
