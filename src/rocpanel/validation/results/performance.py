"""What the results of `validate` and of `evaluate` have in common."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rocpanel import roc
from rocpanel.fitting import Labels
from rocpanel.outcomes import Outcome
from rocpanel.outcomes.prognosis import Prognosis
from rocpanel.roc.intervals import Interval
from rocpanel.validation.clinical import ClinicalColumns
from rocpanel.validation.results.display import Summarised, figure_line
from rocpanel.validation.results.verdict import Verdict
from rocpanel.validation.statistics.parts import comparison_table, pair_table, subgroup_table
from rocpanel.validation.statistics.probabilities import ProbabilityCheck, check_probabilities
from rocpanel.validation.statistics.scored import Predictions


@dataclass(frozen=True, repr=False, kw_only=True)
class Performance(Summarised):
    """How a panel did on samples that took no part in choosing it.

    Attributes
    ----------
    metric : str
        "AUC", "one-versus-rest AUC", "VUS" or "concordance". Every `auc` holds this figure.
    chance : float
        Its value for a useless score.
    auc, error : float
        The metric, and the share of samples that were called wrongly.
    sensitivity, specificity : float or None
        At the cut-off that was set in training. Two classes only.
    ppv, npv, prevalence : float or None
        The predictive values at the prevalence that was stated, or else at the study's own.
    auc_interval, sensitivity_interval, specificity_interval, ppv_interval, npv_interval
        95% confidence intervals.
    pairs : DataFrame
        With more than two classes, the AUC of each pair, the hardest first.
    comparisons, subgroups : DataFrame
        A row for each column of `compare`, and for each level of each column of `subgroup`.
    calibration : ProbabilityCheck or None
        Probabilities against what happened, where there is one for each sample.
    prognosis : Prognosis or None
        For a time to an event: figures at the horizon, and the risk groups.
    confusion : DataFrame
        True classes x called classes, over every time that a sample was tested.
    verdict : Verdict
        A list of checks, and the headline that follows from them.
    predictions : Predictions
        The truth and the predictions that all of this comes from.
    """

    predictions: Predictions
    auc: float
    auc_interval: Interval
    error: float
    calibration: ProbabilityCheck | None
    prognosis: Prognosis | None
    pairs: pd.DataFrame
    comparisons: pd.DataFrame = field(default_factory=pd.DataFrame)
    subgroups: pd.DataFrame = field(default_factory=pd.DataFrame)
    sensitivity: float | None = None
    sensitivity_interval: Interval | None = None
    specificity: float | None = None
    specificity_interval: Interval | None = None
    prevalence: float | None = None
    ppv: float | None = None
    ppv_interval: Interval | None = None
    npv: float | None = None
    npv_interval: Interval | None = None

    @classmethod
    def of(cls, predictions: Predictions, prevalence: float | None, **fields: Any) -> Self:
        """Work out what follows from the predictions alone. `prevalence` is the stated one."""
        labels, test_sets = predictions.labels, predictions.test_sets
        strata, outcome = labels.strata, labels.outcome
        rates = {name: predictions.rate(code) for name, code in outcome.rates.items()}
        for name, rate in rates.items():
            fields |= {name: rate.value, f"{name}_interval": rate.interval}
        if rates:
            found, cleared = rates["sensitivity"], rates["specificity"]
            share = prevalence or float(np.mean(strata == outcome.rates["sensitivity"]))
            test = found.value, cleared.value, share
            fields |= {"prevalence": share, **roc.predictive_values(*test)._asdict()}
            intervals = roc.predictive_intervals(*test, found.size, cleared.size)
            fields["ppv_interval"], fields["npv_interval"] = intervals
        return cls(
            predictions=predictions,
            error=float(
                np.mean([outcome.wrong_calls(labels.y[t.rows], t.calls).mean() for t in test_sets])
            ),
            calibration=check_probabilities(predictions, prevalence),
            prognosis=outcome.prognosis(
                labels.y,
                labels.groups,
                test_sets,
                predictions.interval_of,
                predictions.test_to_train is None,
            ),
            pairs=pair_table(predictions),
            **fields,
        )

    def with_clinical(self, columns: ClinicalColumns) -> Self:
        return replace(
            self,
            comparisons=comparison_table(self.predictions, columns.tests),
            subgroups=subgroup_table(self.predictions, columns.subgroups),
        )

    @property
    def labels(self) -> Labels:
        return self.predictions.labels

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
        true, called = (
            pd.Index(self.classes, name="label"),
            pd.Index(self.outcome.call_names, name="call"),
        )
        counts, tested = np.zeros((len(true), len(called)), dtype=int), self.predictions.pooled
        np.add.at(counts, (self.labels.strata[tested.rows], tested.calls), 1)
        return pd.DataFrame(counts, true, called)

    def _error_lines(self, title: str) -> list[tuple[str, str]]:
        return [] if np.isnan(self.error) else [figure_line(title, self.error)]

    def _rate_lines(self) -> list[tuple[str, str]]:
        titles = {name: name.capitalize() for name in self.outcome.rates}
        if self.prevalence:
            titles |= {name: f"{name.upper()} at {self.prevalence:.3g}" for name in ("ppv", "npv")}
        lines = [
            figure_line(title, getattr(self, name), getattr(self, f"{name}_interval"))
            for name, title in titles.items()
        ]
        if self.prognosis:
            lines += [figure_line(title, *each) for title, each in self.prognosis.titled.items()]
        return lines + [
            figure_line(f"Gain over {row.test}", row.difference, (row.low, row.high))
            for row in self.comparisons.itertuples()
        ]
