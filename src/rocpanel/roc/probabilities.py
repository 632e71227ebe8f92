"""Statistics of predicted probabilities: their calibration, and the benefit of acting on them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.roc.inputs import check_proportion, two_classes
from rocpanel.roc.intervals import Interval, normal_quantile

_SUREST = 1e-9  # a probability nearer than this to 0 or 1 is taken to be this near
_MOST_NEWTON_STEPS = 200
_CONVERGED = 1e-9


class CalibrationLine(NamedTuple):
    """Each with its 95% interval. The ideal intercept is 0, and the ideal slope 1.

    An intercept below 0 means that the probabilities are too high, and a slope below 1 that they
    are too extreme. The slope is NaN where the probabilities part the classes completely.
    """

    intercept: float
    intercept_interval: Interval
    slope: float
    slope_interval: Interval


def calibration_line(
    y: ArrayLike,
    probabilities: ArrayLike,
    *,
    n_independent: float | None = None,
    weights: np.ndarray | None = None,
) -> CalibrationLine:
    """Logistic regressions of `y` on the log odds, which for the intercept are an offset.

    Parameters
    ----------
    n_independent : float, optional
        What the samples are worth for the intervals, where some of them repeat.
    weights : ndarray of shape (n_samples,), optional
    """
    is_case, values = two_classes(y, probabilities)
    values = values.clip(_SUREST, 1 - _SUREST)
    logits, ones = np.log(values / (1 - values)), np.ones(len(values))
    weights = ones if weights is None else weights
    # Scaled to add up to the number of equal and independent samples that they are worth.
    worth = weights * weights.sum() / (weights @ weights) * (n_independent or len(ones)) / len(ones)
    cases, controls = logits[is_case], logits[~is_case]
    slope = np.nan, (np.nan, np.nan)
    if cases.min() < controls.max() and controls.min() < cases.max():
        slope = _last_coefficient(is_case, np.c_[ones, logits], 0 * logits, worth)
    return CalibrationLine(*_last_coefficient(is_case, ones[:, None], logits, worth), *slope)


def net_benefit(
    y: ArrayLike,
    probabilities: ArrayLike,
    thresholds: ArrayLike,
    prevalence: float | None = None,
    case_weights: np.ndarray | None = None,
) -> np.ndarray:
    """A decision curve: cases found per person, less false alarms at each threshold's odds.

    Parameters
    ----------
    thresholds : array-like
        From 0 to below 1. A sample is acted on where its probability is at least this.
    prevalence : float, optional
        Where the test will be used, if that is not the share of cases in `y`.
    case_weights : ndarray of shape (n_samples,), optional
        As for `auc`.
    """
    is_case, values = two_classes(y, probabilities)
    share = float(is_case.mean()) if prevalence is None else prevalence
    check_proportion("prevalence", share)
    at = np.asarray(thresholds, dtype=float)
    order = values.argsort()
    cases = is_case if case_weights is None else is_case * case_weights
    found, alarmed = (
        1 - np.r_[0, counts[order].cumsum()][values[order].searchsorted(at)] / counts.sum()
        for counts in (cases, ~is_case)
    )
    return found * share - alarmed * (1 - share) * at / (1 - at)


def at_prevalence(probabilities: np.ndarray, old: float, new: float) -> np.ndarray:
    """Probabilities that hold where a share `old` are cases, moved to where a share `new` are."""
    cases = probabilities * new / old
    return cases / (cases + (1 - probabilities) * (1 - new) / (1 - old))


def _last_coefficient(
    is_case: np.ndarray, inputs: np.ndarray, offset: np.ndarray, worth: np.ndarray
) -> tuple[float, Interval]:
    coefficients = np.zeros(inputs.shape[1])
    for _ in range(_MOST_NEWTON_STEPS):
        fitted = (1 + np.tanh((inputs @ coefficients + offset) / 2)) / 2
        covariance = np.linalg.pinv(inputs.T * (worth * fitted * (1 - fitted)) @ inputs)
        step = covariance @ inputs.T @ (worth * (is_case - fitted))
        coefficients += step / max(np.abs(step).max(), 1.0)
        if np.abs(step).max() < _CONVERGED:
            break
    value = float(coefficients[-1])
    margin = normal_quantile(0.95) * float(np.sqrt(covariance[-1, -1]))
    return value, (value - margin, value + margin)
