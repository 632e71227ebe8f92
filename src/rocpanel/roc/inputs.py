"""Labels, scores and settings, checked and turned into arrays."""

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.errors import InputError

_BINARY = "y must be 1 or True for a case and 0 or False for a control"


def as_scores(scores: ArrayLike, ndim: int = 1) -> np.ndarray:
    """Scores may be infinite, since only their order counts, but not missing."""
    try:
        values = np.asarray(scores, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Scores must be numbers: {error}.") from error
    if values.ndim != ndim:
        wanted = "one number a sample" if ndim == 1 else "samples x classes"
        raise InputError(f"Scores must be {wanted}, but have shape {values.shape}.")
    missing = np.isnan(values)
    if np.count_nonzero(missing):
        raise InputError(
            f"The score at position {missing.nonzero()[0][0]} is missing. "
            "Drop or fill the samples that have no score."
        )
    return values


def _as_labels(y: ArrayLike, n_samples: int, rule: str) -> np.ndarray:
    try:
        labels = np.asarray(y, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{rule}: {error}.") from error
    if labels.shape != (n_samples,):
        raise InputError(
            f"There are {n_samples} scores, but y has shape {labels.shape}. "
            "Give one label a sample."
        )
    return labels


def as_cases(y: ArrayLike, n_samples: int) -> np.ndarray:
    """Whether each sample is a case."""
    labels = _as_labels(y, n_samples, _BINARY)
    is_case = labels == 1
    if np.count_nonzero(is_case) != np.count_nonzero(labels):
        raise InputError(f"{_BINARY}, but holds {labels[~is_case & (labels != 0)][0]:g}.")
    return is_case


def two_classes(y: ArrayLike, scores: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Whether each sample is a case, and its score. Both classes must be present."""
    values = as_scores(scores)
    is_case = as_cases(y, len(values))
    n_cases = np.count_nonzero(is_case)
    if not 0 < n_cases < len(values):
        raise InputError(
            f"ROC statistics need both classes, but y has {n_cases} cases "
            f"and {len(values) - n_cases} controls."
        )
    return is_case, values


def as_scores_of(scores: ArrayLike, n_samples: int) -> np.ndarray:
    values = as_scores(scores)
    if len(values) != n_samples:
        raise InputError(f"There are {len(values)} values for {n_samples} samples. Give one each.")
    return values


def as_follow_up(event: ArrayLike, time: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Whether each sample had the event, and its time."""
    times = np.asarray(time, dtype=float)
    if times.ndim != 1 or not len(times) or not np.isfinite(times).all():
        raise InputError("time must be a finite number for each sample.")
    return as_cases(event, len(times)), times


def as_classes(y: ArrayLike, n_samples: int) -> np.ndarray:
    """Each sample's class as 0, 1, 2... Two classes or more must be present."""
    rule = "y must number the classes 0, 1, 2 and so on"
    labels = _as_labels(y, n_samples, rule)
    valid = np.isfinite(labels) & (labels >= 0) & (labels == np.floor(labels))
    if not valid.all():
        raise InputError(f"{rule}, but holds {labels[~valid][0]:g}.")
    if n_samples == 0 or labels.min() == labels.max():
        raise InputError("ROC statistics need samples of at least two classes.")
    return labels.astype(np.intp)


def as_codes(names: ArrayLike, n_samples: int, what: str) -> np.ndarray:
    """Groups or batches, numbered from 0."""
    values = np.asarray(names)
    if values.shape != (n_samples,):
        raise InputError(
            f"There are {n_samples} samples, but {what} has shape {values.shape}. "
            "Give one name a sample."
        )
    blank = f"{what} must name every sample, all as text or all as numbers, with no blanks."
    try:
        distinct, codes = np.unique(values, return_inverse=True)
    except TypeError as error:
        raise InputError(blank) from error
    if (distinct != distinct).any():
        raise InputError(blank)
    return codes


def check_proportion(name: str, value: float, *, ends: bool = True) -> None:
    if not (0 <= value <= 1 if ends else 0 < value < 1):
        span = "from 0 to 1" if ends else "above 0 and below 1"
        raise InputError(f"{name} must be a proportion {span}, such as 0.9, not {value}.")
