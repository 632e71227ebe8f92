"""Intervals for a mean over splits, which share their samples and so are not independent."""

import math
from collections.abc import Iterable, Sequence

import pandas as pd
from scipy.special import stdtrit

from rocpanel.common.arrays import Floats, Ints
from rocpanel.outcomes import Outcome
from rocpanel.roc.intervals import Interval

# At its peak, a third of the way from chance to 1, this makes the variance 2.3 times a locked
# panel's. Simulated panels of one to five true markers gave 1.7 to 2.7 there.
_SELECTION_INFLATION = 3.4


def split_variance(values: Floats, test_to_train: float) -> float:
    """The variance of a mean over splits that share their data (Nadeau and Bengio 2003)."""
    return float(values.var(ddof=1) * (1 / len(values) + test_to_train)) if len(values) > 1 else 0.0


def tested_units(units: Floats | Ints, n_splits: int, test_to_train: float) -> Floats:
    """What `units` are worth over few splits: one test set's for a single split, all for many."""
    return units / (1 + 1 / (test_to_train * n_splits))


def procedure_interval(outcome: Outcome, value: float, variance: float, units: Floats) -> Interval:
    """The 95% interval for a mean over splits, where the same samples also chose the markers.

    Luck in the samples then counts twice: a marker that looks good in them is both chosen more
    often and tests better. That matters neither at chance nor at 1.
    """
    from scipy.optimize import brentq  # a slow import, which workers do not need

    chance = outcome.chance

    def inflation(figure: float) -> float:
        headway = max(figure - chance, 0) / (1 - chance)
        return 1 + _SELECTION_INFLATION * math.sqrt(headway) * (1 - headway)

    def low_if_true(figure: float) -> float:
        factor = min(inflation(figure), inflation(value))
        return outcome.interval(value, variance, units, factor)[0]

    # A poor result may hide a marker that these samples missed, so the top allows for the most.
    worst = chance + (1 - chance) / 3
    high = outcome.interval(value, variance, units, inflation(max(value, worst)))[1]
    low = low_if_true(chance)
    if low > chance:
        low = brentq(lambda t: low_if_true(t) - t, chance, value, xtol=1e-10)
    return low, high


def mean_interval(
    outcome: Outcome, values: Floats, units: Floats | Ints, test_to_train: float
) -> Interval:
    """The interval for the mean of a figure over splits, in a study of `units` in each class."""
    return procedure_interval(outcome, *_evidence(values, units, test_to_train))


def smallest_detectable(
    outcome: Outcome, values: Floats, units: Floats | Ints, test_to_train: float
) -> float:
    """The lowest mean whose interval would have cleared chance, given this spread over splits."""
    from scipy.optimize import brentq  # a slow import, which workers do not need

    mean, variance, worth = _evidence(values, units, test_to_train)
    seen = max(mean, outcome.chance)

    def margin(figure: float) -> float:
        # The spread must shrink as the figure nears 1, as that of a proportion does.
        scaled = variance * figure * (1 - figure) / (seen * (1 - seen) + 1e-12)
        return outcome.interval(figure, min(variance, scaled), worth)[0] - outcome.chance

    return float(brentq(margin, outcome.chance, 1)) if margin(1) > 0 else 1.0


def _evidence(
    values: Floats, units: Floats | Ints, test_to_train: float
) -> tuple[float, float, Floats]:
    """The mean over the splits, its variance, and what the units are worth."""
    worth = tested_units(units, len(values), test_to_train)
    return float(values.mean()), split_variance(values, test_to_train), worth


def paired_interval(differences: Floats, test_to_train: float) -> Interval:
    """The corrected t interval for the mean difference of two figures on the same splits."""
    if len(differences) < 2:
        return -1.0, 1.0
    error = math.sqrt(split_variance(differences, test_to_train))
    half = stdtrit(len(differences) - 1, 0.975) * error
    return max(float(differences.mean() - half), -1.0), min(float(differences.mean() + half), 1.0)


def compare_with_baselines(
    outcome: Outcome, aucs: Floats, names: Iterable[str], units: Floats | Ints, test_to_train: float
) -> pd.DataFrame:
    """A row a baseline. `aucs` is splits x (the panel, then each baseline)."""
    own, *rivals = aucs.T
    rows = [
        (
            rival.mean(),
            (own - rival).mean(),
            *paired_interval(own - rival, test_to_train),
            *mean_interval(outcome, rival, units, test_to_train),
        )
        for rival in rivals
    ]
    return baseline_table(rows, names)


def baseline_table(rows: Sequence[tuple[float, ...]], names: Iterable[str]) -> pd.DataFrame:
    columns = ["auc", "difference", "low", "high", "auc_low", "auc_high"]
    return pd.DataFrame(rows, pd.Index(list(names), name="baseline"), columns, dtype=float)
