"""Whether predicted probabilities match what happened, and what acting on them would gain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel import roc
from rocpanel.roc.intervals import Interval
from rocpanel.roc.probabilities import at_prevalence
from rocpanel.validation.statistics.scored import Predictions

_SAMPLES_PER_BIN = 12  # enough for a share to mean something
_N_THRESHOLDS = 50
# A decision curve runs to the threshold whose odds are this many times the prevalence's.
_WIDEST_ODDS_RATIO = 10


@dataclass(frozen=True)
class ProbabilityCheck:
    """The calibration of the probabilities at the study's own share of cases, and their use.

    Attributes
    ----------
    bins : DataFrame
        Of equal size, each with its `predicted` and `observed` share of cases, and `n`.
    intercept, slope : float
        As `roc.calibration_line` gives them, each with its `_interval`.
    decision_curve : DataFrame
        By `threshold`, the net benefit of the `panel` and of acting on `everyone`.
    """

    bins: pd.DataFrame
    brier: float
    mean_predicted: float
    mean_observed: float
    intercept: float
    intercept_interval: Interval
    slope: float
    slope_interval: Interval
    decision_curve: pd.DataFrame


def check_probabilities(
    predictions: Predictions, prevalence: float | None
) -> ProbabilityCheck | None:
    """`prevalence` is the one that the probabilities were stated for, if any was."""
    labels, tested = predictions.labels, predictions.pooled
    given = tested.probabilities
    risks = None if given is None else labels.outcome.risks(labels.y[tested.rows], given)
    if risks is None:
        return None
    y, stated, weights = risks
    observed = float(np.average(y, weights=weights))
    share = prevalence or observed
    here = at_prevalence(stated, prevalence, observed) if prevalence else stated
    n_units = labels.take(np.unique(tested.rows)).units_by_class().sum()
    n_independent = n_units * len(y) / len(tested.rows)
    n_bins = int(np.clip(n_independent // _SAMPLES_PER_BIN, 2, 10))
    bins = np.searchsorted(np.quantile(here, np.arange(1, n_bins) / n_bins), here)
    by_bin = (
        pd.DataFrame({"predicted": here, "observed": y, "n": 1.0})
        .mul(weights, axis=0)
        .groupby(bins)
        .sum()
    )
    odds = _WIDEST_ODDS_RATIO * share / (1 - share)
    thresholds = np.linspace(0, odds / (1 + odds), _N_THRESHOLDS + 1)
    benefits = {
        "threshold": thresholds,
        "panel": roc.net_benefit(y, stated, thresholds, share, weights),
        "everyone": roc.net_benefit(y, np.ones(len(y)), thresholds, share),
    }
    return ProbabilityCheck(
        by_bin.div(by_bin["n"], axis=0)
        .assign(n=by_bin["n"].round().astype(int))
        .reset_index(drop=True),
        float(np.average((here - y) ** 2, weights=weights)),
        float(np.average(here, weights=weights)),
        observed,
        *roc.calibration_line(y, here, n_independent=n_independent, weights=weights),
        pd.DataFrame(benefits),
    )
