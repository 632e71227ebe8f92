"""Intervals for a mean over splits, which share their samples and so are not independent."""

import math

from scipy.special import stdtrit

from rocpanel.common.arrays import Floats, Ints
from rocpanel.roc.intervals import Interval


def split_variance(values: Floats, test_to_train: float) -> float:
    """The variance of a mean over splits that share their data (Nadeau and Bengio 2003)."""
    return float(values.var(ddof=1) * (1 / len(values) + test_to_train)) if len(values) > 1 else 0.0


def tested_units(units: Floats | Ints, n_splits: int, test_to_train: float) -> Floats:
    """What `units` are worth over few splits: one test set's for a single split, all for many."""
    return units / (1 + 1 / (test_to_train * n_splits))


def paired_interval(differences: Floats, test_to_train: float) -> Interval:
    """The corrected t interval for the mean difference of two figures on the same splits."""
    if len(differences) < 2:
        return -1.0, 1.0
    error = math.sqrt(split_variance(differences, test_to_train))
    half = stdtrit(len(differences) - 1, 0.975) * error
    return max(float(differences.mean() - half), -1.0), min(float(differences.mean() + half), 1.0)
