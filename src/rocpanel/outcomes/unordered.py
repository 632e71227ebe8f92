"""Several classes with no order: a score for each against the rest, on one shared panel."""

import numpy as np

from rocpanel import roc
from rocpanel.common.arrays import Floats, Ints
from rocpanel.outcomes.base import Contrast
from rocpanel.outcomes.classes import Classes, weighted_mean
from rocpanel.roc.intervals import Interval, inflated_score_interval


class UnorderedClasses(Classes):
    kind = "unordered"
    metric = "one-versus-rest AUC"

    def _levels(self) -> Ints:
        return np.eye(len(self.classes), dtype=np.int64)

    @property
    def score_names(self) -> tuple[str, ...]:
        return self.classes

    def measure(self, y: Ints, scores: Floats, batches: Ints | None = None) -> float:
        if batches is None:
            return roc.one_versus_rest_auc(y, scores)
        aucs = [
            roc.within_batch_auc(y == code, own, batches, by_size=True)
            for code, own in enumerate(scores.T)
        ]
        return weighted_mean(aucs, np.bincount(y, minlength=len(self.classes)))

    def interval(
        self, value: float, variance: float, units: Floats | Ints, inflation: float = 1.0
    ) -> Interval:
        """That of two equal classes whose labels vary as much as these do."""
        units = np.maximum(units, 1)
        each = units.sum() - units @ units / units.sum()
        return inflated_score_interval(value, each, each, variance, inflation)

    def contrasts(self, y: Ints, scores: Floats) -> list[Contrast]:
        return [Contrast(name, y == c, scores[:, c]) for c, name in enumerate(self.classes)]

    @property
    def task(self) -> str:
        return f"tells apart the {len(self.classes)} classes"
