"""Classes from least to most diseased: one score, judged by the volume under the ROC surface."""

import math
from typing import Any

import numpy as np

from rocpanel import roc
from rocpanel.common.arrays import Floats, Ints
from rocpanel.outcomes.base import Outcome
from rocpanel.outcomes.classes import Classes, weighted_mean
from rocpanel.roc.intervals import Interval, proportion_interval


class OrderedClasses(Classes):
    kind = "ordered"
    metric = "VUS"

    def _levels(self) -> Ints:
        return np.arange(len(self.classes))[None]

    def positions_of(self, other: Outcome) -> Ints:
        """An order that the user gave is followed, whatever the classes are called."""
        positions = super().positions_of(other)
        return np.sort(positions) if isinstance(other, OrderedClasses) else positions

    @property
    def classes_in_a_comparison(self) -> int:
        return len(self.classes)

    @property
    def chance(self) -> float:
        return 1 / math.factorial(len(self.classes))

    def measure(self, y: Ints, scores: Floats, batches: Ints | None = None) -> float:
        if batches is None:
            return roc.vus(y, scores[:, 0])
        volumes, sizes = [], []
        for batch in np.unique(batches):
            own = batches == batch
            counts = np.bincount(y[own], minlength=len(self.classes))
            # A batch weighs by the harmonic mean of its classes' sizes, as it does for an AUC.
            sizes.append(1 / (1 / counts).sum() if counts.all() else 0.0)
            volumes.append(roc.vus(y[own], scores[own, 0]) if counts.all() else np.nan)
        return weighted_mean(volumes, sizes)

    def interval(
        self, value: float, variance: float, units: Floats | Ints, inflation: float = 1.0
    ) -> Interval:
        """Like an AUC near 1, a VUS varies about half as much as a proportion of one class."""
        return proportion_interval(value, variance, 2 * max(units.min(), 1) / inflation)

    def facts(self, counts: Ints) -> dict[str, Any]:
        return super().facts(counts) | {"ordered": True}

    def tally(self, counts: Ints) -> str:
        return f"{super().tally(counts)} (least to most diseased)"

    @property
    def task(self) -> str:
        return f"orders the {len(self.classes)} classes"
