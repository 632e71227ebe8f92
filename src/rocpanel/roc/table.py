"""The 2x2 table at a cut-off, and what a call means at a given prevalence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.errors import InputError
from rocpanel.roc.inputs import as_cases, as_scores, check_proportion
from rocpanel.roc.intervals import Interval, exact_interval, normal_quantile


class PredictiveValues(NamedTuple):
    """The chance that a positive call is right, and that a negative one is."""

    ppv: float
    npv: float


@dataclass(frozen=True)
class TwoByTwo:
    """Calls against labels. A rate is NaN where its class is absent.

    The intervals are exact at 95%, and take the samples to be independent.
    """

    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int

    @property
    def n_cases(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def n_controls(self) -> int:
        return self.true_negatives + self.false_positives

    @property
    def sensitivity(self) -> float:
        return _share(self.true_positives, self.n_cases)

    @property
    def specificity(self) -> float:
        return _share(self.true_negatives, self.n_controls)

    @property
    def error(self) -> float:
        return _share(self.false_negatives + self.false_positives, self.n_cases + self.n_controls)

    @property
    def sensitivity_interval(self) -> tuple[float, float]:
        return exact_interval(self.true_positives, self.n_cases)

    @property
    def specificity_interval(self) -> tuple[float, float]:
        return exact_interval(self.true_negatives, self.n_controls)


def two_by_two(y: ArrayLike, scores: ArrayLike, cutoff: float) -> TwoByTwo:
    """The table when a sample is called a case where its score is above `cutoff`."""
    if np.isnan(cutoff):
        raise InputError("The cut-off must be a number, not NaN.")
    called = as_scores(scores) > cutoff
    is_case = as_cases(y, len(called))
    return TwoByTwo(
        true_positives=int(np.sum(is_case & called)),
        false_negatives=int(np.sum(is_case & ~called)),
        false_positives=int(np.sum(~is_case & called)),
        true_negatives=int(np.sum(~is_case & ~called)),
    )


def predictive_values(
    sensitivity: float, specificity: float, prevalence: float
) -> PredictiveValues:
    """PPV and NPV where the test will be used; NaN for a call that is never made.

    A case-control study sets its own share of cases, so `prevalence` has no default.
    """
    check_proportion("sensitivity", sensitivity)
    check_proportion("specificity", specificity)
    check_proportion("prevalence", prevalence)
    found, missed = sensitivity * prevalence, (1 - sensitivity) * prevalence
    cleared, alarmed = specificity * (1 - prevalence), (1 - specificity) * (1 - prevalence)
    return PredictiveValues(_share(found, found + alarmed), _share(cleared, cleared + missed))


def predictive_intervals(
    sensitivity: float, specificity: float, prevalence: float, n_cases: float, n_controls: float
) -> tuple[Interval, Interval]:
    """The 95% intervals of the PPV and of the NPV.

    They follow from those of the likelihood ratios, on the log scale with half a sample added to
    each count, so that they have width at a rate of 1.
    """

    def interval(
        right: float, n: float, wrong: float, m: float, prior: float, value: float
    ) -> Interval:
        counts, totals = np.array([right * n, wrong * m]) + 0.5, np.array([n, m]) + 0.5
        logs, error = np.log(counts / totals), np.sqrt((1 / counts - 1 / totals).sum())
        margins = normal_quantile(0.95) * error * np.array([-1, 1])
        odds = prior / (1 - prior) * np.exp(logs[0] - logs[1] + margins)
        low, high = odds / (1 + odds)
        return float(np.fmin(low, value)), float(np.fmax(high, value))

    check_proportion("prevalence", prevalence, ends=False)
    ppv, npv = predictive_values(sensitivity, specificity, prevalence)
    return (
        interval(sensitivity, n_cases, 1 - specificity, n_controls, prevalence, ppv),
        interval(specificity, n_controls, 1 - sensitivity, n_cases, 1 - prevalence, npv),
    )


def _share(part: float, whole: float) -> float:
    return part / whole if whole else float("nan")
