"""The figure of merit for each kind of label: AUC, one-versus-rest AUC, or VUS."""

import math
from dataclasses import dataclass

import numpy as np

from rocpanel import roc
from rocpanel.arrays import Floats, Ints
from rocpanel.compiled import kernel
from rocpanel.validation.intervals import Interval, proportion_interval

# Up to this many samples, counting every pair in compiled code is quicker than sorting.
_MOST_SAMPLES_FOR_PAIRS = 500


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
        if not known.any():
            return np.nan
        return float(np.average(np.array(values)[known], weights=np.array(weights)[known]))

    def of_each(self, y: Ints, panels: Floats, batches: Ints | None = None) -> list[float]:
        """The figure for each of `panels` (samples x panels x scores), within any `batches`."""
        if self.n_classes == 2 and len(y) <= _MOST_SAMPLES_FOR_PAIRS:
            cells = y if batches is None else 2 * batches + y
            return _count_pairs(cells, np.array(panels[:, :, 0].T, float, order="C")).tolist()
        return [
            self(y, scores) if batches is None else self.within(y, scores, batches)
            for scores in panels.swapaxes(0, 1)
        ]

    def interval(self, value: float, variance: float, units: Ints) -> Interval:
        """A 95% score interval; `units` counts the independent samples or groups of each class."""
        if self.n_classes == 2:
            return roc.score_interval(value, int(units[1]), int(units[0]), variance=variance)
        if not self.ordered:
            # As wide as for one class of typical size against the rest, which errs on the safe side
            typical = round(units.mean())
            return roc.score_interval(value, typical, int(units.sum()) - typical, variance=variance)
        # The variance of a mean over tuples is at most that of a proportion of the smallest class.
        return proportion_interval(value, variance, int(units.min()))


@kernel
def _count_pairs(cells: Ints, scores: Floats) -> Floats:
    """The AUC of each row of `scores`. A sample's cell is twice its batch, plus 1 for a case."""
    aucs = np.empty(len(scores))
    for row in range(len(scores)):
        half_wins, pairs = 0, 0
        for i in range(len(cells)):
            if cells[i] & 1:
                for j in range(len(cells)):
                    paired = cells[j] == cells[i] - 1
                    case, control = scores[row, i], scores[row, j]
                    half_wins += paired * ((case > control) + (case >= control))
                    pairs += paired
        aucs[row] = half_wins / (2 * pairs)
    return aucs
