"""What the results of a time to an event show beside the concordance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rocpanel import roc
from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.outcomes.base import Estimate, Outcome, Scored
from rocpanel.outcomes.hazards import RiskSets, fit_cox
from rocpanel.outcomes.two_classes import TwoClasses
from rocpanel.roc.follow_up import status_at
from rocpanel.roc.intervals import Interval, normal_quantile

if TYPE_CHECKING:
    from rocpanel.outcomes.survival import Survival

# The interval for the mean of a figure over the test sets, on so many units of each class.
MeanInterval = Callable[[Outcome, Floats, Floats], Interval]

_UNKNOWN = Estimate(np.nan, (np.nan, np.nan))


@dataclass(frozen=True)
class Prognosis:
    """Figures at the horizon, and the two risk groups. Each has a 95% interval, or NaN.

    A sample that was tested several times is in the group that it was put in most often.

    Attributes
    ----------
    uno_concordance, horizon_auc : Estimate
        Uno's concordance up to the horizon, and the time-dependent AUC at it.
    hazard_ratio : Estimate
        Of the high-risk group to the low. Only a new cohort's has an interval, since held-out
        calls depend on one another's outcomes.
    risk_groups : DataFrame
        A row a group: `n` patients, `events`, `median_time`, and the `predicted` and the
        `observed` risk by the horizon, that with its `low` and `high`.
    curves : dict of str to SurvivalCurve
        Each group's Kaplan-Meier curve.
    """

    horizon: float
    uno_concordance: Estimate
    horizon_auc: Estimate
    hazard_ratio: Estimate
    risk_groups: pd.DataFrame
    curves: dict[str, roc.SurvivalCurve]

    @classmethod
    def of(
        cls,
        outcome: "Survival",
        y: np.ndarray,
        groups: Ints | None,
        test_sets: Sequence[Scored],
        interval: MeanInterval,
        is_new_cohort: bool,
    ) -> Self:
        event, time, horizon = y.imag > 0, y.real, outcome.horizon
        shares = np.ones(len(y)) if groups is None else 1 / np.bincount(groups)[groups]
        uno, aucs = [], []
        for rows, scores, *_ in test_sets:
            uno.append(roc.uno_concordance(event[rows], time[rows], scores[:, 0], horizon))
            for curve in outcome.contrasts(y[rows], scores):
                aucs.append(roc.auc(curve.is_case, curve.scores, curve.weights))

        def estimate(judged_as: Outcome, figures: list[float], *units: float) -> Estimate:
            known = np.array(figures)[~np.isnan(figures)]
            if not len(known):
                return _UNKNOWN
            return Estimate(float(known.mean()), interval(judged_as, known, np.array(units)))

        cases, free = status_at(event, time, horizon)
        tested, high, risks = _usual_predictions(test_sets)
        event, time, own_shares = event[tested], time[tested], shares[tested]
        table, curves = {}, {}
        for name, own in zip(outcome.call_names, (~high, high), strict=True):
            if own.any():
                curves[name] = roc.kaplan_meier(event[own], time[own], own_shares[own])
                predicted = float(np.average(risks[own], weights=own_shares[own]))
                table[name] = _describe_group(curves[name], predicted, horizon)
        ratio = _hazard_ratio(event, time, high, own_shares.mean())
        return cls(
            horizon,
            estimate(outcome, uno, 0, _worth(cases, shares)),
            estimate(TwoClasses(outcome.classes), aucs, shares[free].sum(), _worth(cases, shares)),
            ratio if is_new_cohort else _UNKNOWN._replace(value=ratio.value),
            pd.DataFrame.from_dict(table, "index").rename_axis("group"),
            curves,
        )

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Under their names in summary.json."""
        return {name: part for name, part in vars(self).items() if isinstance(part, Estimate)}

    @property
    def titled(self) -> dict[str, Estimate]:
        """Those that are known, under their names in a summary."""
        titles = (
            f"Uno's, to {self.horizon:g}",
            f"AUC at {self.horizon:g}",
            "Hazard ratio, high to low",
        )
        named = zip(titles, self.estimates.values(), strict=True)
        return {title: estimate for title, estimate in named if not np.isnan(estimate.value)}


def _usual_predictions(test_sets: Sequence[Scored]) -> tuple[Ints, Flags, Floats]:
    """The samples that were tested, whether each was mostly called high, and its mean risk."""
    rows, _, calls, probabilities = map(np.concatenate, zip(*test_sets, strict=True))
    tested, places, counts = np.unique(rows, return_inverse=True, return_counts=True)
    high = 2 * np.bincount(places, calls) > counts
    return tested, high, np.bincount(places, probabilities[:, 1]) / counts


def _describe_group(curve: roc.SurvivalCurve, predicted: float, horizon: float) -> dict[str, Any]:
    free, (low, high) = curve.at(horizon)
    return {
        "n": round(curve.at_risk[0]),
        "events": round(curve.events.sum()),
        "median_time": curve.median,
        "predicted": predicted,
        "observed": 1 - free,
        "low": 1 - high,
        "high": 1 - low,
    }


def _hazard_ratio(event: Flags, time: Floats, high: Flags, units_per_sample: float) -> Estimate:
    """There is none unless each group has an event while the other is still followed."""
    if not all((event & own & (time <= time[~own].max(initial=-1))).any() for own in (high, ~high)):
        return _UNKNOWN
    slope, variance = fit_cox(event, RiskSets.of(time), high * 1.0)
    margin = normal_quantile(0.95) * np.sqrt(variance / units_per_sample)
    return Estimate(float(np.exp(slope)), (np.exp(slope - margin), np.exp(slope + margin)))


def _worth(weights: Floats, shares: Floats) -> float:
    """How many equal patients the weighted samples are worth (Kish)."""
    return float((weights @ shares) ** 2 / (weights**2 @ shares + 1e-300))
