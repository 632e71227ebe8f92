"""Statistics of a time to an event. Arguments come as `(event, time, scores)`.

`event` is True where the event was seen at `time`, and False where the sample was censored then.
A higher score means an earlier event. Ties are treated as scikit-survival treats them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Flags, Floats
from rocpanel.roc.area import auc
from rocpanel.roc.inputs import as_follow_up, as_scores_of
from rocpanel.roc.intervals import Interval, normal_quantile


@dataclass(frozen=True)
class SurvivalCurve:
    """The Kaplan-Meier estimate.

    Attributes
    ----------
    times : ndarray
        Each distinct time, of an event or a censoring.
    at_risk, events : ndarray
        How many were followed to each time, and how many had the event at it.
    """

    times: Floats
    at_risk: Floats
    events: Floats

    @property
    def survival(self) -> Floats:
        """The share that is free of the event just after each time."""
        return np.cumprod(1 - self.events / self.at_risk)

    @property
    def median(self) -> float:
        """The first time at which the curve is at or below one half; NaN if there is none."""
        reached = self.times[self.survival <= 0.5 + 1e-12]
        return float(reached[0]) if len(reached) else np.nan

    def at(self, time: float) -> tuple[float, Interval]:
        """The survival, with Greenwood's 95% interval on the log-log scale. NaN past the data."""
        passed = self.times.searchsorted(time, "right")
        value = float(np.r_[1.0, self.survival][passed])
        if time > self.times[-1] and value > 0:
            value = np.nan
        if not 0 < value < 1:
            return value, (np.nan, np.nan)
        at_risk, events = self.at_risk[:passed], self.events[:passed]
        error = np.sqrt((events / (at_risk * (at_risk - events))).sum()) / -np.log(value)
        reach = float(np.exp(normal_quantile(0.95) * error))
        return value, (value**reach, value ** (1 / reach))

    def followed_to(self, times: ArrayLike) -> Floats:
        """The number at risk at each of `times`."""
        return np.r_[self.at_risk, 0][self.times.searchsorted(np.asarray(times))]


def kaplan_meier(
    event: ArrayLike, time: ArrayLike, weights: ArrayLike | None = None
) -> SurvivalCurve:
    """The survival curve. A sample counts as `weights` of a patient, or as one."""
    event, time = as_follow_up(event, time)
    counts = np.ones(len(time)) if weights is None else as_scores_of(weights, len(time))
    times, places = np.unique(time, return_inverse=True)
    at_risk = np.bincount(places, counts)[::-1].cumsum()[::-1]
    return SurvivalCurve(times, at_risk, np.bincount(places, counts * event).astype(float))


def censoring_weights(event: Flags, time: Floats, *, past: bool = True) -> Floats:
    """One over the chance of being followed `past` each sample's time, or else up to it."""
    curve = kaplan_meier(~event, time)
    # An event comes before a censoring at the same time, and so is not at risk of it.
    at_risk = np.r_[curve.at_risk[1:], 0] + curve.events
    # Nobody is followed past the last time, so the chance of reaching it stands in.
    followed = np.cumprod(np.r_[1, 1 - curve.events[:-1] / at_risk[:-1], 1])
    return 1 / followed[curve.times.searchsorted(time) + past]


def status_at(
    event: Flags, time: Floats, horizon: float, *, past: bool = True
) -> tuple[Floats, Flags]:
    """The weight of each sample that had the event by `horizon`, and who is free of it then.

    The weights make up for those who were censored before the horizon, and are 0 for all others.
    """
    free = time > horizon
    if not free.any():  # a study that ends at the horizon
        free = (time == horizon) & ~event
    return censoring_weights(event, time, past=past) * (event & (time <= horizon)), free


def time_dependent_auc(
    event: ArrayLike, time: ArrayLike, scores: ArrayLike, horizon: float
) -> float:
    """The AUC of those with the event by `horizon` against those who are free of it then."""
    event, time = as_follow_up(event, time)
    cases, free = status_at(event, time, horizon)
    known = (cases > 0) | free
    return auc(~free[known], as_scores_of(scores, len(time))[known], cases[known])
