"""Intervals that keep their width at 0 and 1: for a proportion, and for an AUC."""

import math
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.roc.inputs import check_proportion

Interval = tuple[float, float]


def normal_quantile(level: float) -> float:
    """The half-width of a two-sided normal interval, in standard errors."""
    check_proportion("level", level, ends=False)
    return NormalDist().inv_cdf((1 + level) / 2)


def exact_interval(successes: int, total: int, *, level: float = 0.95) -> tuple[float, float]:
    """The Clopper-Pearson interval for a proportion; (0, 1) if `total` is 0."""
    from scipy.special import betaincinv  # a slow import, which scoring a sample does not need

    check_proportion("level", level, ends=False)
    if not 0 <= successes <= total or successes % 1 or total % 1:
        raise InputError(f"An exact interval needs counts, as in 18 of 20: {successes} of {total}.")
    tail, failures = (1 - level) / 2, total - successes
    low = betaincinv(successes, failures + 1, tail) if successes else 0
    high = betaincinv(successes + 1, failures, 1 - tail) if failures else 1
    return float(low), float(high)


def effective_size(value: float, variance: float, n_units: float) -> float:
    """How many independent units give a proportion this `variance`, but at most `n_units`."""
    return min(n_units, value * (1 - value) / variance) if variance and 0 < value < 1 else n_units


def proportion_interval(value: float, variance: float, n_units: float) -> Interval:
    """Wilson's interval, on fewer than `n_units` where the measured `variance` calls for it."""
    pull = normal_quantile(0.95) ** 2 / effective_size(value, variance, n_units)
    half = math.sqrt(pull * (value * (1 - value) + pull / 4))
    low, high = ((value + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return float(np.clip(low, 0, value)), float(np.clip(high, value, 1))


def auc_variance(auc: Any, n_cases: Any, n_controls: Any) -> Any:
    """Hanley and McNeil's, with both class-size multipliers set to n / 2 - 1. Arrays work too."""
    shared = (1 - auc) / (2 - auc) + auc / (1 + auc)
    multiplier = (n_cases + n_controls) / 2 - 1
    return auc * (1 - auc) * (1 + multiplier * shared) / (n_cases * n_controls)


def score_interval(
    auc: float, n_cases: float, n_controls: float, *, variance: float = 0.0, level: float = 0.95
) -> tuple[float, float]:
    """Every true AUC `t` from which the observed one is within z standard errors.

    The bounds solve (auc - t)^2 = z^2 c V(t). V is `auc_variance`.

    Parameters
    ----------
    variance : float
        A measured one, such as DeLong's. It can only widen: c = max(1, variance / V(auc)).
    """
    from scipy.optimize import brentq  # a slow import, which scoring a sample does not need

    check_proportion("auc", auc)
    if min(n_cases, n_controls) < 1:
        raise InputError(f"An interval needs both classes: {n_cases} cases, {n_controls} controls.")
    if not 0 <= variance < float("inf"):
        raise InputError(f"variance must be a finite number from 0 up, not {variance}.")
    model_variance = partial(auc_variance, n_cases=n_cases, n_controls=n_controls)
    inflation = max(1, variance / model_variance(auc)) if 0 < auc < 1 else 1
    reach = normal_quantile(level) ** 2 * inflation

    def lower_bound(observed: float) -> float:
        if observed == 0:
            return 0.0
        # At an AUC of 1, t = 1 is a root too; stop short of it.
        top = min(observed, 1 - 1e-15)
        return brentq(lambda t: (observed - t) ** 2 - reach * model_variance(t), 0, top, xtol=1e-14)

    # V is symmetric about 0.5, so the upper bound mirrors a lower one.
    return float(lower_bound(auc)), float(1 - lower_bound(1 - auc))


def inflated_score_interval(
    auc: float, n_cases: float, n_controls: float, variance: float, inflation: float
) -> Interval:
    """The 95% `score_interval`, with the modelled variance multiplied by `inflation`."""
    level = math.erf(normal_quantile(0.95) * math.sqrt(inflation / 2))  # z^2 times the inflation
    return score_interval(auc, n_cases, n_controls, variance=variance / inflation, level=level)
