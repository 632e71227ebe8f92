"""The figure of merit for each kind of label: AUC, one-versus-rest AUC, or VUS."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from rocpanel import roc
from rocpanel.arrays import Floats, Ints

Interval = tuple[float, float]
_Z = 1.959964


@dataclass(frozen=True)
class Metric:
    n_classes: int
    ordered: bool

    @property
    def name(self) -> str:
        return "AUC" if self.n_classes == 2 else "VUS" if self.ordered else "one-versus-rest AUC"

    @property
    def chance(self) -> float:
        return 1 / math.factorial(self.n_classes) if self.ordered else 0.5

    def __call__(self, y: Ints, scores: Floats) -> float:
        """`scores` is samples x scores."""
        if self.n_classes == 2:
            return roc.auc(y, scores[:, 0])
        return roc.vus(y, scores[:, 0]) if self.ordered else roc.one_versus_rest_auc(y, scores)

    def within(self, y: Ints, scores: Floats, batches: Ints) -> float:
        """The same from comparisons within a batch alone; NaN if there are none."""
        if self.n_classes == 2:
            return roc.within_batch_auc(y, scores[:, 0], batches)
        if self.ordered:
            parts = [batches == batch for batch in np.unique(batches)]
            weights = [np.bincount(y[p], minlength=self.n_classes).prod(dtype=float) for p in parts]
            values = [
                self(y[p], scores[p]) if w else np.nan for p, w in zip(parts, weights, strict=True)
            ]
        else:
            weights = np.bincount(y, minlength=self.n_classes).tolist()
            values = [roc.within_batch_auc(y == c, s, batches) for c, s in enumerate(scores.T)]
        known = ~np.isnan(values)
        return (
            float(np.average(np.array(values)[known], weights=np.array(weights)[known]))
            if known.any()
            else np.nan
        )

    def interval(self, value: float, variance: float, units: Ints) -> Interval:
        """A 95% score interval; `units` counts the independent samples or groups of each class."""
        if self.n_classes == 2:
            return roc.score_interval(value, int(units[1]), int(units[0]), variance=variance)
        if not self.ordered:
            # As wide as for one class of typical size against the rest, which errs on the safe side.
            typical = round(units.mean())
            return roc.score_interval(value, typical, int(units.sum()) - typical, variance=variance)
        # The variance of a mean over tuples is at most that of a proportion of the smallest class.
        return proportion_interval(value, variance, int(units.min()))


def proportion_interval(value: float, variance: float, n_units: int) -> Interval:
    """Wilson's interval, on fewer than `n_units` where the measured `variance` calls for it."""
    n = float(n_units)
    if variance and 0 < value < 1:
        n = min(n, value * (1 - value) / variance)
    pull = _Z**2 / n
    half = math.sqrt(pull * (value * (1 - value) + pull / 4))
    low, high = ((value + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def split_variance(values: Floats, test_to_train: float) -> float:
    """The variance of a mean over splits that share their data (Nadeau and Bengio 2003)."""
    return float(values.var(ddof=1) * (1 / len(values) + test_to_train)) if len(values) > 1 else 0.0


def paired_interval(differences: Floats, test_to_train: float) -> Interval:
    if len(differences) < 2:
        return -1.0, 1.0
    half = stdtrit(len(differences) - 1, 0.975) * math.sqrt(
        split_variance(differences, test_to_train)
    )
    return float(differences.mean() - half), float(differences.mean() + half)
