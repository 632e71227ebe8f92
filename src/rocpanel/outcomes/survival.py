"""A time to an event: one score, judged by its concordance, and a risk by a horizon.

A sample's `y` is one complex number, so that it can be indexed, shuffled and held in a Series as
a class can: the real part is the time, and the imaginary part is 1 if the event was seen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from rocpanel import roc
from rocpanel.common.arguments import number_above
from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.common.names import counted, listing
from rocpanel.outcomes.base import Chains, Contrast, Likelihood, Outcome, Risks, Scored
from rocpanel.outcomes.calibration import LEAST_SLOPE, Calibration, CallRule
from rocpanel.outcomes.echoes import in_step_with, named_like_follow_up, proportional_to
from rocpanel.outcomes.hazards import SLOPE_RIDGE, HazardCalibration, RiskSets, fit_cox
from rocpanel.outcomes.prognosis import MeanInterval, Prognosis
from rocpanel.roc.columns import ColumnTests, rank_tests, score_intervals
from rocpanel.roc.concordance import ComparablePairs
from rocpanel.roc.follow_up import status_at
from rocpanel.roc.intervals import Interval, inflated_score_interval, normal_quantile

# The concordance of noise on E events has a variance of 1 / (9 E), as Kendall's tau shows, and the
# AUC of two classes of m one of 1 / (6 m).
_CLASS_SIZE_PER_EVENT = 1.5
_ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.4, 3, 3.6, 4, 5, 6, 8)  # with 12, 24 and 36, for months
_LATEST_HORIZON = 0.8  # as a quantile of the times, which leaves a fifth to compare with
_LEAST_RATIO_OF_UNITS = 6  # half of that between months and years
_HOW_TO_GIVE = "a structured array of a boolean event and then a time, as scikit-survival takes"


@dataclass(frozen=True)
class Survival(Outcome):
    """`horizon` is the time by which a risk is stated."""

    classes: tuple[str, ...] = ("censored", "event")
    horizon: float = math.inf

    kind = "survival"
    metric = "concordance"
    calibration_type: ClassVar = HazardCalibration
    classes_are_fixed = False  # who is censored depends on the length of follow-up
    lasso_name = "Cox lasso"
    risk_name = "risk by the horizon"
    probability_words = "The risk of the event by the horizon."

    # Encoding and strata

    @classmethod
    def of(cls, y: np.ndarray, horizon: float | None = None) -> Self:
        """The outcome of a training study, with a round horizon unless one is given."""
        event, time = events_and_times(y)
        if horizon is None:
            return cls(horizon=_round_horizon(event, time))
        horizon = number_above("horizon", horizon, 0)
        if not all(side.any() for side in status_at(event, time, horizon)):
            raise InputError(
                f"A horizon of {horizon:g} needs an event by then, and follow-up past it. The "
                f"first event is at {time[event].min():g} and the last time is {time.max():g}. "
                "Give --horizon between them, in the unit of the times."
            )
        return cls(horizon=horizon)

    @classmethod
    def restored(cls, classes: tuple[str, ...], horizon: float | None) -> Self:
        if horizon is None or classes != cls.classes:
            raise ValueError("`horizon` or `classes` does not agree with the rest of the file")
        return cls(horizon=horizon)

    def for_study(self, y: np.ndarray, horizon: float | None) -> Self:
        return self.of(y, horizon)

    @property
    def settings(self) -> dict[str, Any]:
        return {"horizon": self.horizon}

    def encode(self, labels: ArrayLike, n_samples: int) -> np.ndarray:
        values = np.asarray(labels)
        fields = values.dtype.names or ()
        if values.shape != (n_samples,) or not (len(fields) == 2 or values.dtype.kind == "c"):
            raise InputError(
                f"A time and an event are needed for each of the {n_samples} samples: give --time "
                f"and --event, or in Python {_HOW_TO_GIVE}."
            )
        if not fields:
            return values
        event, time = (values[field] for field in fields)
        if event.dtype.kind != "b" or time.dtype.kind not in "iuf":
            raise InputError(f"y must be {_HOW_TO_GIVE}. Its fields are {values.dtype}.")
        return follow_up(event, time, np.arange(n_samples))

    def strata(self, y: np.ndarray) -> Ints:
        return y.imag.astype(np.intp)

    @property
    def needed(self) -> list[int]:
        """A study may well have no censoring."""
        return [1]

    def echoes(self, y: np.ndarray, names: Sequence[str], values: Floats) -> Flags:
        event, time = events_and_times(y)
        by_value = proportional_to(time, values) | in_step_with(event, time, values)
        return named_like_follow_up(names) | by_value

    @property
    def call_names(self) -> tuple[str, ...]:
        return ("low risk", "high risk")

    @property
    def has_cut_off(self) -> bool:
        return True

    def label_options(self, pools: list[list[str]]) -> dict[str, Any]:
        return {}

    def require_like(self, other: Outcome) -> None:
        if not isinstance(other, Survival):
            raise InputError(self.how_to_label)

    @property
    def how_to_label(self) -> str:
        return "The model predicts a time to an event. Give --time and --event, and no --label."

    @property
    def classes_in_a_comparison(self) -> int:
        return 1

    def information(self, counts: Ints) -> Floats:
        """The events, of which each needs another sample to be compared with."""
        return counts[:, 1] * (1 - 1 / np.maximum(counts.sum(axis=1), 1))

    def require_two_classes(self, purpose: str, remedy: str) -> None:
        raise InputError(f"{purpose} is for two classes, and not for a time to an event.")

    def require_one_direction(self, purpose: str, remedy: str) -> None:
        pass

    def require_classes(self, purpose: str) -> None:
        raise InputError(f"{purpose} is for classes, and not for a time to an event.")

    # Fitting

    def targets(self, y: np.ndarray, batches: Ints | None = None) -> Floats:
        """The log-rank scores: each sample's event, less the events expected in its follow-up.

        Their covariance with a feature is Cox's score statistic, stratified by batch.
        """
        event, time = events_and_times(y)
        expected = RiskSets.of(time, batches).cumulative_hazards(event, np.ones(len(y)))
        return (event - expected)[None]

    def balance(self, y: np.ndarray, weights: Floats) -> Floats:
        """To weigh events up would let a feature that only predicts censoring pass for a marker."""
        return weights / (weights.sum(axis=-1, keepdims=True) + 1e-300)

    def informative_share(self, y: np.ndarray, shares: Floats) -> float:
        """A survival study is as large as its number of events, or as one if it has none."""
        return float(max(shares @ y.imag, shares.max()))

    def chains(self, y: np.ndarray, batches: Ints, sample_weights: Floats) -> Chains:
        """A chain for each block of comparable pairs: those who outlive, and then the events."""
        blocks = ComparablePairs(*events_and_times(y), batches).blocks()
        members = np.r_[blocks.later, blocks.earlier]
        sets = np.r_[2 * blocks.later_block, 2 * blocks.earlier_block + 1]
        n_sets = (sets.max(initial=0) | 1) + 1
        starts = np.r_[0, np.bincount(sets, minlength=n_sets).cumsum()]
        pairs = np.bincount(sets, sample_weights[members], n_sets).reshape(-1, 2).prod(axis=1)
        used = pairs.nonzero()[0] if pairs.any() else np.zeros(1, np.intp)
        weights = np.full(len(used), 1 / pairs.sum() if pairs.any() else 0.0)
        edges = starts[2 * used[:, None] + np.arange(3)]
        return Chains(members[sets.argsort(kind="stable")], edges, weights)

    def likelihood(self, y: np.ndarray, batches: Ints) -> Likelihood:
        return Likelihood(y.imag[None].copy(), RiskSets.of(y.real, batches))

    def calibrate(self, y: np.ndarray, scores: Floats, rule: CallRule) -> Calibration:
        """Cox's model on the score. The cut-off is the median, and never one that was sought."""
        (event, time), values = events_and_times(y), scores[:, 0]
        risk_sets = RiskSets.of(time)
        slope = max(fit_cox(event, risk_sets, values, SLOPE_RIDGE)[0], LEAST_SLOPE)
        baseline = risk_sets.cumulative_hazards(event, np.exp(slope * values))
        # A training set with no event by the horizon is given half of one.
        by_horizon = baseline[time <= self.horizon].max(initial=0) or 0.5 / len(y)
        return HazardCalibration(
            np.array([[0.0], [slope]]),
            np.array([0.0, math.log(by_horizon)]),
            float(np.median(values)),
            "the median of the cross-fitted scores",
        )

    # Scoring

    def predictions(self, calibration: Calibration, scores: Floats) -> dict[str, np.ndarray]:
        return {
            "score": scores[:, 0],
            "call": np.array(self.call_names, dtype=object)[calibration.calls(scores)],
            **self.probability_columns(calibration.probabilities(scores)),
        }

    def probability_columns(self, probabilities: Floats) -> dict[str, Floats]:
        """`probability` is the risk of the event by the horizon."""
        return {"probability": probabilities[:, 1]}

    def label_columns(self, y: np.ndarray) -> dict[str, Any]:
        return super().label_columns(y) | {"time": y.real}

    # Measuring

    def measure(self, y: np.ndarray, scores: Floats, batches: Ints | None = None) -> float:
        value = ComparablePairs(*events_and_times(y), batches).share_in_order(scores[:, 0])
        return self.chance if batches is None and math.isnan(value) else value

    def wrong_calls(self, y: np.ndarray, calls: Ints) -> Floats:
        return np.full(y.shape, np.nan)

    def interval(
        self, value: float, variance: float, units: Floats | Ints, inflation: float = 1.0
    ) -> Interval:
        each = _CLASS_SIZE_PER_EVENT * max(float(units[1]), 1)
        return inflated_score_interval(value, each, each, variance, inflation)

    def cohort_interval(
        self, y: np.ndarray, scores: Floats, groups: Ints | None, units: Floats
    ) -> Interval:
        pairs = ComparablePairs(*events_and_times(y))
        return self.interval(*pairs.with_variance(scores[:, 0], groups), units)

    def cohort_gain(
        self, y: np.ndarray, scores: Floats, rival: Floats, groups: Ints | None
    ) -> Interval:
        pairs = ComparablePairs(*events_and_times(y))
        gain, variance = pairs.with_variance(scores[:, 0], groups, less=rival[:, 0])
        margin = normal_quantile(0.95) * math.sqrt(variance)
        return max(gain - margin, -1.0), min(gain + margin, 1.0)

    def contrasts(self, y: np.ndarray, scores: Floats) -> list[Contrast]:
        """Those with the event by the horizon, against those who are free of it then."""
        weights, free = status_at(*events_and_times(y), self.horizon)
        known, name = (weights > 0) | free, f"event by {self.horizon:g}"
        curve = Contrast(name, ~free[known], scores[known, 0], weights[known])
        return [curve] if weights.any() and free.any() else []

    def risks(self, y: np.ndarray, probabilities: Floats) -> Risks | None:
        """Weighted so that the share with the event is the Kaplan-Meier estimate."""
        weights, free = status_at(*events_and_times(y), self.horizon, past=False)
        if not (weights.any() and free.any()):
            return None
        weights[free] = (len(y) - weights.sum()) / free.sum()
        known = weights > 0
        return Risks(~free[known], probabilities[known, 1], weights[known])

    def prognosis(
        self,
        y: np.ndarray,
        groups: Ints | None,
        test_sets: Sequence[Scored],
        interval: MeanInterval,
        is_new_cohort: bool,
    ) -> Prognosis:
        return Prognosis.of(self, y, groups, test_sets, interval, is_new_cohort)

    @property
    def against_the_rest(self) -> tuple[int, ...]:
        return ()

    def compare_features(
        self,
        y: np.ndarray,
        values: Floats,
        units: Floats,
        batches: Ints | None,
        groups: Ints | None,
    ) -> ColumnTests:
        """The concordance, and the log-rank test for a trend in the feature's ranks."""
        pairs = ComparablePairs(*events_and_times(y), batches)
        found, variances = np.array([pairs.with_variance(each, groups) for each in values.T]).T
        tests = rank_tests(values, self.targets(y, batches).T, batches, groups)
        each = np.array(_CLASS_SIZE_PER_EVENT * max(units[1], 1))
        bounds = score_intervals(found, variances, each, each)
        return ColumnTests(tests.contrast, found, *bounds, tests.p_value)

    def describe_markers(self, y: np.ndarray, values: Floats) -> dict[str, Any]:
        own = np.array([self.measure(y, marker[:, None]) for marker in values.T])
        direction = np.where(own >= 0.5, "up", "down")
        event, risk_sets = y.imag > 0, RiskSets.of(y.real)
        standard = (values / (values.std(axis=0) + 1e-300)).T
        slopes = [fit_cox(event, risk_sets, marker, SLOPE_RIDGE)[0] for marker in standard]
        return {
            "direction": direction,
            "apparent_auc": np.maximum(own, 1 - own),
            "hazard_ratio": np.exp(slopes),
        }

    # Words

    def facts(self, counts: Ints) -> dict[str, Any]:
        return super().facts(counts) | {"n_events": counts[1], "horizon": self.horizon}

    def tally(self, counts: Ints) -> str:
        return f"{counted(int(counts[1]), 'event')}, {counts[0]:,} censored"

    @property
    def a_comparison(self) -> str:
        return "an event and another sample"

    def too_few_to_compare(self, fewest: int) -> str:
        return f"fewer than {fewest} events"

    def cautions(self, y: np.ndarray, source: str) -> list[str]:
        event, time = events_and_times(y)
        usual = float(np.median(time[event])) if event.any() else 0.0
        if time.max() >= self.horizon >= usual / _LEAST_RATIO_OF_UNITS:
            return []
        return [
            f"The times of {source} run to {time.max():g}, with half of the events by {usual:g}, "
            f"and the horizon is {self.horizon:g}. Check that they are in the same unit. If not, "
            "the concordance holds but the risks do not."
        ]

    def too_few(self, counts: Ints, fewest: int, purpose: str, unit: str) -> str:
        return (
            f"Too few events: {purpose} needs at least {fewest} {unit} with one, and there are "
            f"{counts[1]}. Add {unit}, or follow them for longer."
        )

    @property
    def task(self) -> str:
        return "ranks the time to the event"


def follow_up(event: Flags, time: Floats, samples: np.ndarray) -> np.ndarray:
    """`y` from events and times, which are checked. `samples` name them in a message."""
    for wrong, fault in ((~np.isfinite(time), "missing or infinite"), (time < 0, "negative")):
        if wrong.any():
            raise InputError(
                f"The time is {fault} for {counted(int(wrong.sum()), 'sample')}: "
                f"{listing(samples[wrong])}. A time runs from the start of follow-up, so it is 0 "
                "or more. Correct it, or leave those samples out."
            )
    if not event.any():
        raise InputError("There are no events: every sample is censored. Check the event column.")
    first = time[event].min()
    if not ((time > first) | (time == first) & ~event).any():
        raise InputError(
            "No sample is known to outlive an event, so there is nothing to compare. Check the "
            "column of times."
        )
    return time.astype(float) + 1j * event


def events_and_times(y: np.ndarray) -> tuple[Flags, Floats]:
    return y.imag > 0, y.real


def _round_horizon(event: Flags, time: Floats) -> float:
    """The round time nearest to the median follow-up, with an event by then and samples past it."""
    median = roc.kaplan_meier(~event, time).median  # the reverse Kaplan-Meier estimate
    first = time[event].min()
    wanted = float(max(np.fmin(median, np.quantile(time, _LATEST_HORIZON)), first)) or 1.0
    power = math.floor(math.log10(wanted))
    rounds = np.array(
        [float(f"{r}e{p}") for p in (power - 1, power, power + 1) for r in _ROUND_NUMBERS]
    )
    usable = rounds[(rounds >= first) & (rounds < time.max())]
    return float(
        min(usable, key=lambda t: abs(math.log(t / wanted)), default=first or time.max() / 2)
    )
