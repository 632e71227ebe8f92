"""What the results of `validate` and of `evaluate` have in common."""

from abc import abstractmethod
from dataclasses import dataclass

import pandas as pd

from rocpanel.fitting import Labels
from rocpanel.outcomes import Outcome
from rocpanel.roc.intervals import Interval
from rocpanel.validation.results.display import Summarised, figure_line
from rocpanel.validation.results.verdict import Verdict
from rocpanel.validation.statistics.probabilities import ProbabilityCheck
from rocpanel.validation.statistics.scored import Scored, count_calls, pooled


@dataclass(frozen=True, repr=False, kw_only=True)
class Performance(Summarised):
    """How a panel did on samples that took no part in choosing it.

    Attributes
    ----------
    metric : str
        "AUC", "one-versus-rest AUC" or "VUS". Every attribute named `auc` holds this figure.
    chance : float
        Its value for a useless score.
    auc, error : float
        The metric, and the share of samples that were called wrongly.
    sensitivity, specificity : float or None
        At the cut-off that was set in training. Two classes only.
    auc_interval, sensitivity_interval, specificity_interval : tuple of float, or None
        95% confidence intervals.
    calibration : ProbabilityCheck or None
        Probabilities against what happened. Two classes only.
    confusion : DataFrame
        True classes x called classes, over every time that a sample was tested.
    verdict : Verdict
        The result in words.
    labels, test_sets : Labels, and tuple of Scored
        The truth and the predictions that all of this comes from.
    """

    labels: Labels
    test_sets: tuple[Scored, ...]
    auc: float
    auc_interval: Interval
    error: float
    calibration: ProbabilityCheck | None
    sensitivity: float | None = None
    sensitivity_interval: Interval | None = None
    specificity: float | None = None
    specificity_interval: Interval | None = None

    @property
    @abstractmethod
    def verdict(self) -> Verdict: ...

    @property
    def outcome(self) -> Outcome:
        return self.labels.outcome

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outcome.classes

    @property
    def metric(self) -> str:
        return self.outcome.metric

    @property
    def chance(self) -> float:
        return self.outcome.chance

    @property
    def confusion(self) -> pd.DataFrame:
        true, called = (pd.Index(self.classes, name=name) for name in ("label", "call"))
        return pd.DataFrame(count_calls(self.labels, pooled(self.test_sets)), true, called)

    def _rate_lines(self) -> list[tuple[str, str]]:
        return [
            figure_line(name.capitalize(), getattr(self, name), getattr(self, f"{name}_interval"))
            for name in self.outcome.rates
        ]
