"""Proportional hazards on one score: from scores to the risk of the event by a horizon."""

from typing import NamedTuple, Self

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.outcomes.calibration import CONVERGED, MOST_NEWTON_STEPS, Calibration

# Worth less than one event's information. It keeps a slope finite where the order is perfect.
SLOPE_RIDGE = 0.25
_LARGEST_LOG_HAZARD = 50.0  # far past where a risk rounds to 1


class HazardCalibration(Calibration):
    """The second logit is the log of the cumulative hazard at the horizon."""

    spreadsheet = "1 - EXP(-EXP({}))"

    def probabilities(self, scores: Floats) -> Floats:
        """Of being free of the event at the horizon, and of having had it."""
        hazards = np.exp(self.logits(scores)[:, 1].clip(max=_LARGEST_LOG_HAZARD))
        return np.c_[np.exp(-hazards), -np.expm1(-hazards)]


class RiskSets(NamedTuple):
    """Who is at risk when: the samples of one batch and time share a step, and steps rise in time.

    `starts` marks the first step of each batch.
    """

    steps: Ints
    starts: Flags

    @classmethod
    def of(cls, time: Floats, batches: Ints | None = None) -> Self:
        ranks = np.unique(time, return_inverse=True)[1]
        if batches is None:
            return cls(ranks, np.arange(ranks.max() + 1) == 0)
        keys, steps = np.unique(batches * len(time) + ranks, return_inverse=True)
        return cls(steps, np.diff(keys // len(time), prepend=-1) > 0)

    def at_risk(self, values: Floats) -> Floats:
        """For each step, the sum of `values` over the samples that are followed to it."""
        by_batch = self._by_batch(np.bincount(self.steps, values))
        return np.concatenate([part[::-1].cumsum()[::-1] for part in by_batch])

    def cumulative_hazards(self, event: Flags, relative: Floats) -> Floats:
        """Breslow's baseline at each sample's time, given each sample's relative hazard."""
        jumps = np.bincount(self.steps, event) / self.at_risk(relative)
        return np.concatenate([part.cumsum() for part in self._by_batch(jumps)])[self.steps]

    def _by_batch(self, by_step: np.ndarray) -> list[Floats]:
        return np.split(by_step, self.starts.nonzero()[0][1:])


def fit_cox(
    event: Flags, risk_sets: RiskSets, values: Floats, ridge: float = 0.0
) -> tuple[float, float]:
    """The log hazard ratio for a unit of `values`, and its variance. Ties are by Breslow's rule."""
    values, slope, information = values - values.mean(), 0.0, 0.0
    events, reach = np.bincount(risk_sets.steps, event), np.abs(values).max() + 1e-300
    for _ in range(MOST_NEWTON_STEPS):
        relative = np.exp(slope * values)
        total, first, second = (risk_sets.at_risk(relative * values**power) for power in range(3))
        means = first / total
        information = float(events @ (second / total - means**2)) + ridge + 1e-12
        step = float(values @ event - events @ means - ridge * slope) / information
        slope += step / max(abs(step) * reach / 2, 1.0)  # no hazard moves more than e^2-fold
        if abs(step) * reach < CONVERGED:
            break
    return slope, 1 / information
