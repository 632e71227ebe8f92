"""The figure of merit for each kind of label: AUC, one-versus-rest AUC, or VUS."""

import math
from dataclasses import dataclass

import numpy as np

from rocpanel import roc
from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel
from rocpanel.roc.intervals import Interval, normal_quantile, proportion_interval

# Up to this many samples, counting every pair in compiled code is quicker than sorting.
_MOST_SAMPLES_FOR_PAIRS = 500
# At its peak, a third of the way from chance to 1, this makes the variance 2.3 times a locked
# panel's. Simulated panels of one to five true markers gave 1.7 to 2.7 there.
_SELECTION_INFLATION = 3.4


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

    def interval(
        self, value: float, variance: float, units: Floats | Ints, inflation: float = 1.0
    ) -> Interval:
        """A 95% score interval for a locked panel, on `units` independent ones of each class.

        It takes the larger of the measured `variance` and `inflation` times the modelled one.
        """
        units = np.maximum(units, 1)
        if self.ordered:
            # Like an AUC near 1, a VUS varies about half as much as a proportion of one class.
            return proportion_interval(value, variance, 2 * units.min() / inflation)
        if self.n_classes > 2:
            # Two equal classes whose labels vary as much as these do. More classes vary less.
            units = np.full(2, units.sum() - units @ units / units.sum())
        level = math.erf(normal_quantile(0.95) * math.sqrt(inflation / 2))  # z^2 times inflation
        n_controls, n_cases = units
        return roc.score_interval(
            value, n_cases, n_controls, variance=variance / inflation, level=level
        )

    def procedure_interval(self, value: float, variance: float, units: Floats) -> Interval:
        """The same for a mean over splits, where the same samples also chose the markers.

        Luck in the samples then counts twice: a marker that looks good in them is both chosen
        more often and tests better. That matters neither at chance nor at 1.
        """
        from scipy.optimize import brentq  # a slow import, which workers do not need

        def inflation(figure: float) -> float:
            headway = max(figure - self.chance, 0) / (1 - self.chance)
            return 1 + _SELECTION_INFLATION * math.sqrt(headway) * (1 - headway)

        def low_if_true(figure: float) -> float:
            factor = min(inflation(figure), inflation(value))
            return self.interval(value, variance, units, factor)[0]

        # A poor result may hide a marker that these samples missed, so the top allows for the most.
        worst = self.chance + (1 - self.chance) / 3
        high = self.interval(value, variance, units, inflation(max(value, worst)))[1]
        low = low_if_true(self.chance)
        if low > self.chance:
            low = brentq(lambda t: low_if_true(t) - t, self.chance, value, xtol=1e-10)
        return low, high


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
