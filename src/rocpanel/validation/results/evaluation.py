"""What `evaluate` returns."""

from dataclasses import dataclass

import pandas as pd

from rocpanel.model import LockedPanel
from rocpanel.roc.intervals import Interval
from rocpanel.study import Study
from rocpanel.validation.results import checks
from rocpanel.validation.results.display import figure_line
from rocpanel.validation.results.performance import Performance
from rocpanel.validation.results.verdict import SIGNIFICANCE, Finding, Verdict, conclude
from rocpanel.validation.statistics.scored import Estimate

_NO_EVIDENCE = "There is no evidence that the panel works in this cohort."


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
    added_value_p, clinical_auc : float or None
        With covariates: the one-sided test of the markers given them, and the figure that the
        covariates' part of the score reaches alone.
    doubts : tuple of str
        Flaws in the cohort's design, which make the verdict conditional.
    notes, warnings : tuple of str
        How the cohort was read and matched to the model, and what needs a second look.
    """

    model: LockedPanel
    study: Study
    scores: pd.DataFrame
    markers: pd.DataFrame
    within_batch_auc: float | None
    within_batch_interval: Interval | None
    added_value_p: float | None
    clinical_auc: float | None
    doubts: tuple[str, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def verdict(self) -> Verdict:
        estimate = Estimate(self.auc, self.auc_interval)
        if self.within_batch_auc is not None and self.within_batch_interval is not None:
            estimate = Estimate(self.within_batch_auc, self.within_batch_interval)
        claim = f"{checks.separation(self.outcome, estimate.interval)} in this cohort"
        findings = [
            checks.beats_chance(self, estimate, _NO_EVIDENCE),
            self._adds_to_covariates(),
            checks.parts_every_pair(self),
            checks.sound_design(self.doubts, claim),
            checks.calls_both_classes(self),
        ]
        return conclude(claim, findings)

    def _adds_to_covariates(self) -> Finding | None:
        if self.added_value_p is None or self.clinical_auc is None:
            return None
        detail = (
            f"p = {self.added_value_p:.2g}. The {self.metric} is {self.clinical_auc:.2f} without "
            f"the markers, and {self.auc:.2f} with them."
        )
        passed = self.added_value_p <= SIGNIFICANCE and self.auc > self.clinical_auc
        return checks.added_value(passed, detail, self.model.covariates)

    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        counts = ", ".join(f"{n} {name}" for name, n in self.confusion.sum(axis=1).items())
        rows = [("Samples", counts), figure_line(self.metric, self.auc, self.auc_interval)]
        rows += self._rate_lines()
        if self.within_batch_auc is not None:
            within = self.within_batch_auc, self.within_batch_interval
            rows.append(figure_line("Within batches", *within))
        rows.append(figure_line("Error rate", self.error))
        return self.verdict.lines, rows
