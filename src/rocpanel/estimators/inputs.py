"""What scikit-learn users pass as X and y."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from rocpanel.common.errors import InputError
from rocpanel.common.names import listing
from rocpanel.model.columns import as_table


def check_table(X: Any) -> pd.DataFrame:
    """X as a data frame with unique text names. Nothing is copied that need not be."""
    is_ready = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype == float
    if not is_ready and not isinstance(X, pd.DataFrame):
        names = getattr(X, "columns", None)
        X = check_array(X, dtype=(np.float64, np.float32), ensure_all_finite=False)
        X = X if names is None else pd.DataFrame(X, columns=list(names), copy=False)
    table = as_table(X)
    if not table.columns.is_unique:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"More than one column is named {listing(repeated)}. Make them differ.")
    return table


def check_labels(y: Any, table: pd.DataFrame) -> np.ndarray:
    if y is None:
        raise InputError("A classifier requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.shape != (len(table),):
        labels = column_or_1d(y, warn=True)
        check_consistent_length(table, labels)
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise InputError("A label is infinite. Correct it, or drop that sample.")
    # Whole numbers and text are always classes, and missing labels get their own message.
    if labels.dtype.kind not in "biuU" and not pd.isna(labels).any():
        check_classification_targets(labels)
    return labels
