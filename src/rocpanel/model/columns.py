"""Turning a table's columns into numbers, the same way in training and in scoring."""

from functools import lru_cache

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing, value_key
from rocpanel.study import Study, without_columns

# Squares of anything larger come near to overflow; no assay reports such values.
LARGEST_VALUE = 1e100
_MARKS_UNDETECTED = "marks_undetected"


def as_table(values: Study | pd.DataFrame | np.ndarray) -> pd.DataFrame:
    """A data frame with text for column names; an array's are x0, x1 and so on.

    Where a study's cell was not detected and its limit is unknown, the frame has minus infinity.
    """
    if isinstance(values, Study):
        values = _with_undetected(values)
    if not isinstance(values, pd.DataFrame):
        if np.ndim(values) != 2:
            raise InputError(
                "The values must be a table of samples x features. For one sample, give a table "
                "of one row, as X.iloc[[0]] or X[:1] does."
            )
        return pd.DataFrame(values, columns=_numbered(np.shape(values)[1]), copy=False)
    if values.columns.inferred_type == "string":
        return values
    renamed = values.copy(deep=False)
    renamed.columns = values.columns.map(str)
    return renamed


def _with_undetected(study: Study) -> pd.DataFrame:
    if study.censoring is None:
        return study.X
    features = without_columns(study.X, study.covariates)
    matrix = features.to_numpy()
    if not (undetected := (study.censoring < 0) & np.isnan(matrix)).any():
        return study.X
    table = pd.DataFrame(np.where(undetected, -np.inf, matrix), features.index, features.columns)
    for name in study.covariates:
        table[name] = study.X[name]
    table.attrs[_MARKS_UNDETECTED] = True
    return table


@lru_cache(maxsize=1)
def _numbered(count: int) -> pd.Index:
    return pd.Index([f"x{position}" for position in range(count)], dtype=object)


def numeric_values(table: pd.DataFrame) -> Floats:
    """The table as floats, with no copy where it is one block of them already."""
    values = table.to_numpy()
    if values.dtype not in (np.float32, np.float64):
        try:
            values = table.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError):
            text = table.select_dtypes(exclude=["number", "bool"]).columns
            raise InputError(
                f"Could not convert to numbers: {listing(text)}. Markers must be numeric; "
                "drop such a column, or name it as a covariate."
            ) from None
    if not table.attrs.get(_MARKS_UNDETECTED):  # a reader has refused any other infinity
        require_finite(values, table.index, table.columns)
    return values


def require_finite(values: Floats, samples: pd.Index, features: pd.Index) -> None:
    """Refuse infinities. Gaps (NaN) are fine."""
    if not values.size:
        return
    for extreme in (np.fmax, np.fmin):
        if abs(float(extreme.reduce(values, axis=None))) > LARGEST_VALUE:
            column = np.nanargmax(np.abs(extreme.reduce(values, axis=0)))
            row = np.nanargmax(np.abs(values[:, column]))
            raise InputError(
                f"Feature {str(features[column])!r} is infinite or too large for sample "
                f"{str(samples[row])!r}, often from the log of zero. Correct it, or leave it blank."
            )


def levels_of(column: pd.Series) -> pd.Series:
    """A categorical column with one spelling for each level. A blank is missing."""
    codes, values = pd.factorize(column)
    levels = np.array([*(value_key(str(value)) or None for value in values), None], dtype=object)
    return pd.Series(levels[codes], dtype=object)


def indicator(column: pd.Series, level: str) -> Floats:
    levels = levels_of(column)
    return np.where(levels.isna(), np.nan, levels == value_key(level))


def term_label(name: str, level: str | None) -> str:
    return name if level is None else f"{name} = {level}"
