"""The empirical ROC curve."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.roc.inputs import two_classes


@dataclass(frozen=True)
class RocCurve:
    """Every way to cut the scores, from calling no sample a case to calling all of them.

    Attributes
    ----------
    cutoffs : ndarray
        Falling, each midway between two neighbouring scores. The first is the highest score, and
        the last is just under the lowest. A sample above the cut-off is called a case.
    sensitivity, specificity : ndarray
        At each cut-off.
    """

    cutoffs: np.ndarray
    sensitivity: np.ndarray
    specificity: np.ndarray


def roc_curve(y: ArrayLike, scores: ArrayLike, case_weights: np.ndarray | None = None) -> RocCurve:
    """The ROC curve, with a higher score taken to mean a case. `case_weights` are as for `auc`."""
    is_case, values = two_classes(y, scores)
    distinct, rank = np.unique(values, return_inverse=True)
    cases, controls = (
        np.r_[0, np.bincount(rank, counts)[::-1].cumsum()]
        for counts in (is_case if case_weights is None else is_case * case_weights, ~is_case)
    )
    return RocCurve(
        cutoffs=_cutoffs(distinct)[::-1],
        sensitivity=cases / cases[-1],
        specificity=(controls[-1] - controls) / controls[-1],
    )


def expected_sensitivity(
    y: ArrayLike,
    scores: ArrayLike,
    false_positive_rates: ArrayLike,
    case_weights: np.ndarray | None = None,
) -> np.ndarray:
    """The sensitivity at these rates among new controls; NaN where there are too few to tell.

    A cut-off at the k-th highest of m controls lets through k / (m + 1) of new ones, not k - 1 of
    m. So the highest of 7 controls stands for a specificity of 87.5%, and not of 100%.
    """
    curve, m = roc_curve(y, scores, case_weights), np.count_nonzero(np.asarray(y) == 0)
    # The middle of each control's step, where a case that ties with it counts one half.
    heights = np.interp((np.arange(m) + 0.5) / m, 1 - curve.specificity, curve.sensitivity)
    rates = np.arange(1, m + 2) / (m + 1)
    return np.interp(
        np.asarray(false_positive_rates) + 1e-12, rates, np.r_[heights, 1], left=np.nan
    )


def _cutoffs(distinct: np.ndarray) -> np.ndarray:
    lower, upper = distinct[:-1], distinct[1:]
    with np.errstate(invalid="ignore"):
        midway = lower / 2 + upper / 2
    # No number lies midway between adjacent floats, or on the way to infinity.
    between = np.where(midway < upper, midway, lower)
    return np.r_[np.nextafter(distinct[0], -np.inf), between, distinct[-1]]
