"""Choosing a cut-off. A sample is called a case where its score is above it.

The result is always a point of `roc_curve`, never one between two, and does not depend on the
order of the rows. Its sensitivity and specificity are those of the scores given, so they are
optimistic for new samples.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.errors import InputError
from rocpanel.roc.curve import RocCurve, roc_curve
from rocpanel.roc.inputs import check_proportion

# Rounding must not decide a tie, or whether 9 of 10 meets 0.9.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class OperatingPoint:
    """A cut-off, with the sensitivity and specificity that it gives."""

    cutoff: float
    sensitivity: float
    specificity: float


def youden_cutoff(y: ArrayLike, scores: ArrayLike) -> OperatingPoint:
    """The largest sensitivity + specificity. Of several, the highest cut-off."""
    return cost_cutoff(y, scores, prevalence=0.5)


def cost_cutoff(
    y: ArrayLike, scores: ArrayLike, *, prevalence: float, cost_ratio: float = 1.0
) -> OperatingPoint:
    """The lowest expected cost at a prevalence. Of several, the highest cut-off.

    Parameters
    ----------
    cost_ratio : float
        The cost of a missed case over that of a false alarm.
    """
    check_proportion("prevalence", prevalence, ends=False)
    if not 0 < cost_ratio < np.inf:
        raise InputError(f"cost_ratio must be a finite number above 0, not {cost_ratio}.")
    curve = roc_curve(y, scores)
    weight = cost_ratio * prevalence / (cost_ratio * prevalence + 1 - prevalence)
    return _best(curve, weight * curve.sensitivity + (1 - weight) * curve.specificity)


def specificity_cutoff(y: ArrayLike, scores: ArrayLike, specificity: float) -> OperatingPoint:
    """The most sensitive cut-off with at least this specificity. Of several, the most specific."""
    check_proportion("specificity", specificity)
    curve = roc_curve(y, scores)
    allowed = curve.specificity >= specificity - _ROUNDING
    return _best(curve, np.where(allowed, curve.sensitivity, -np.inf))


def sensitivity_cutoff(y: ArrayLike, scores: ArrayLike, sensitivity: float) -> OperatingPoint:
    """The most specific cut-off with at least this sensitivity. Of several, the most sensitive."""
    check_proportion("sensitivity", sensitivity)
    curve = roc_curve(y, scores)
    allowed = curve.sensitivity >= sensitivity - _ROUNDING
    return _best(curve, np.where(allowed, curve.specificity, -np.inf), highest=False)


def sensitivity_at(y: ArrayLike, scores: ArrayLike, specificity: float) -> float:
    """The best sensitivity of any cut-off with at least this specificity."""
    return specificity_cutoff(y, scores, specificity).sensitivity


def _best(curve: RocCurve, merit: np.ndarray, *, highest: bool = True) -> OperatingPoint:
    if curve.cutoffs[-2] == -np.inf:
        merit = merit[:-1]  # no cut-off calls a score of minus infinity
    if merit.max() == -np.inf:
        raise InputError("No cut-off is that sensitive: some cases score minus infinity.")
    tied = np.flatnonzero(merit >= merit.max() - _ROUNDING)
    point = tied[0] if highest else tied[-1]
    return OperatingPoint(
        float(curve.cutoffs[point]),
        float(curve.sensitivity[point]),
        float(curve.specificity[point]),
    )
