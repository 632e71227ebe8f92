"""Cases against controls: one score, judged by its AUC, and a cut-off."""

import math
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from rocpanel import roc
from rocpanel.common.arrays import Floats, Ints
from rocpanel.outcomes.base import Outcome, Risks
from rocpanel.outcomes.calibration import Calibration, CallRule
from rocpanel.outcomes.classes import Classes
from rocpanel.roc.intervals import Interval, inflated_score_interval

# Tuning keeps the panel whose held-out controls happened to score low. In simulations that cost
# about this many standard errors of specificity.
_TUNING_MARGIN = 0.5
_JUST_UNDER = 1e-9  # of a standardised score


class TwoClasses(Classes):
    """`classes` is (control, case)."""

    kind = "two_classes"
    metric = "AUC"
    rates: ClassVar = {"sensitivity": 1, "specificity": 0}

    def _levels(self) -> Ints:
        return np.array([[0, 1]])

    def positions_of(self, other: Outcome) -> Ints:
        """The study's case is the model's case, whatever each calls it."""
        return np.sort(super().positions_of(other))

    @property
    def case(self) -> str:
        return self.classes[1]

    def label_options(self, pools: list[list[str]]) -> dict[str, list[str]]:
        return {"control": pools[0], "case": pools[1]}

    @property
    def how_to_label(self) -> str:
        return f"Say which label is {self.case!r} with --case, and any other with --control."

    def require_two_classes(self, purpose: str, remedy: str) -> None:
        pass

    def calibrate(self, y: Ints, scores: Floats, rule: CallRule) -> Calibration:
        platt = super().calibrate(y, scores, rule)
        # Platt's softened labels make this differ a little from the share of cases.
        share = float(platt.probabilities(scores)[:, 1].mean())
        stated = platt.at_prevalence(share, rule.prevalence) if rule.prevalence else platt
        if rule.specificity is not None:
            cut_off = _upper_limit(np.sort(scores[y == 0, 0]), rule.specificity)
            words = f"specificity {rule.specificity:g}"
        elif rule.sensitivity is not None:
            cut_off = -_upper_limit(np.sort(-scores[y == 1, 0]), rule.sensitivity)
            cut_off -= _JUST_UNDER  # since a score that is on the cut-off is called a control
            words = f"sensitivity {rule.sensitivity:g}"
        elif rule.cut_off == "probability":
            cut_off, words = _even_odds(stated), "probability 0.5"
        else:
            cut_off, words = (
                _even_odds(platt.at_prevalence(share, 0.5)),
                "both classes weighing alike",
            )
        return replace(stated, cut_off=float(cut_off), rule=f"{words}, on cross-fitted scores")

    def probability_columns(self, probabilities: Floats) -> dict[str, Floats]:
        """`probability` is the case's, whichever class is called."""
        return {"probability": probabilities[:, 1]}

    def measure(self, y: Ints, scores: Floats, batches: Ints | None = None) -> float:
        if batches is None:
            return roc.auc(y, scores[:, 0])
        return roc.within_batch_auc(y, scores[:, 0], batches, by_size=True)

    def interval(
        self, value: float, variance: float, units: Floats | Ints, inflation: float = 1.0
    ) -> Interval:
        n_controls, n_cases = np.maximum(units, 1)
        return inflated_score_interval(value, n_cases, n_controls, variance, inflation)

    def cohort_interval(
        self, y: Ints, scores: Floats, groups: Ints | None, units: Floats
    ) -> Interval:
        if units.min() < 2:  # too few for DeLong's variance
            return super().cohort_interval(y, scores, groups, units)
        delong = roc.delong_interval(y, scores[:, 0], groups=groups)
        return delong.low, delong.high

    def cohort_gain(self, y: Ints, scores: Floats, rival: Floats, groups: Ints | None) -> Interval:
        test = roc.delong_test(y, scores[:, 0], rival[:, 0], groups=groups)
        return test.low, test.high

    @property
    def against_the_rest(self) -> tuple[int, ...]:
        return (1,)

    def class_pairs(self) -> dict[tuple[int, int], Floats]:
        return {}

    def risks(self, y: Ints, probabilities: Floats) -> Risks:
        return Risks(y == 1, probabilities[:, 1], np.ones(len(y)))

    def describe_markers(self, y: Ints, values: Floats) -> dict[str, Any]:
        aucs = np.array([roc.auc(y, marker) for marker in values.T])
        direction = np.where(aucs >= 0.5, "up", "down")
        return {"direction": direction, "apparent_auc": np.maximum(aucs, 1 - aucs)}

    def facts(self, counts: Ints) -> dict[str, Any]:
        control, case = self.classes
        roles = {"case": case, "control": control, "n_cases": counts[1], "n_controls": counts[0]}
        return super().facts(counts) | roles

    def tally(self, counts: Ints) -> str:
        return f"case {self.classes[1]!r} {counts[1]:,}, control {self.classes[0]!r} {counts[0]:,}"

    @property
    def task(self) -> str:
        return f"separates {self.classes[1]} from {self.classes[0]}"


def _even_odds(calibration: Calibration) -> float:
    return float((calibration.intercepts[0] - calibration.intercepts[1]) / calibration.slopes[1, 0])


def _upper_limit(ascending: Floats, share: float) -> float:
    """A score that `share` of new samples like these fall below.

    A new sample falls below the r-th lowest of m with probability r / (m + 1).
    """
    m = len(ascending)
    rank = share * (m + 1) + _TUNING_MARGIN * math.sqrt(m * share * (1 - share))
    return float(np.interp(rank, np.arange(1, m + 1), ascending))
