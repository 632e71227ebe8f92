"""What `evaluate` returns."""

from dataclasses import dataclass

import pandas as pd

from rocpanel.model import LockedPanel
from rocpanel.roc.intervals import Interval
from rocpanel.study import Study
from rocpanel.validation.results.display import figure_line
from rocpanel.validation.results.performance import Performance
from rocpanel.validation.results.verdict import Verdict, judge_cohort


@dataclass(frozen=True, repr=False, kw_only=True)
class Evaluation(Performance):
    """How a locked panel did on a new cohort. It has every attribute of `Performance` too.

    Attributes
    ----------
    model, study : LockedPanel, and Study
        The panel, and the cohort with its labels as the model's classes.
    scores : DataFrame
        What `LockedPanel.score` gives, with each sample's `label`.
    markers : DataFrame
        A row a marker: its `shift` from the training mean in training SDs, its `sd_ratio` and the
        number `missing`. With one score, also its `weight`, and its own `auc` in that direction.
    within_batch_auc, within_batch_interval : float, and tuple of float, or None
        With batches the verdict rests on these. They are at chance if no batch holds samples to
        compare.
    notes, warnings : tuple of str
        How the cohort was read and matched to the model, and what needs a second look.
    """

    model: LockedPanel
    study: Study
    scores: pd.DataFrame
    markers: pd.DataFrame
    within_batch_auc: float | None
    within_batch_interval: Interval | None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def verdict(self) -> Verdict:
        within = self.within_batch_interval
        return judge_cohort(self.outcome, within or self.auc_interval, within is not None)

    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        counts = ", ".join(f"{n} {name}" for name, n in self.confusion.sum(axis=1).items())
        rows = [("Samples", counts), figure_line(self.metric, self.auc, self.auc_interval)]
        rows += self._rate_lines()
        if self.within_batch_auc is not None:
            within = self.within_batch_auc, self.within_batch_interval
            rows.append(figure_line("Within batches", *within))
        rows.append(figure_line("Error rate", self.error))
        return [self.verdict.headline, *self.verdict.details], rows
