"""What `evaluate` returns."""

import math
from dataclasses import dataclass

import pandas as pd

from rocpanel.model import LockedPanel
from rocpanel.roc.intervals import Interval, normal_quantile
from rocpanel.study import Study
from rocpanel.validation.results import checks
from rocpanel.validation.results.display import figure_line
from rocpanel.validation.results.performance import Performance
from rocpanel.validation.results.verdict import SIGNIFICANCE, Finding, Verdict, conclude
from rocpanel.validation.statistics.scored import Estimate

_ONE_SIDED = normal_quantile(0.9) / normal_quantile(0.95)  # only a fall is looked for
_CARRY_OVER = "Cut-off carries over"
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
    is_off_scale : bool
        Whether the markers as a whole are on another scale than in training.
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
    is_off_scale: bool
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
            self._calls_carry_over(),
            checks.calls_both_classes(self),
            self._is_as_expected(),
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

    def _calls_carry_over(self) -> Finding:
        """A shift of the values lowers one rate and spares the other; a weak panel lowers both."""
        expected = self.model.record.expected if self.model.record else {}
        rates = [name for name in self.outcome.rates if name in expected]
        fallen = [name for name in rates if self._falls_short(name)]
        spared = [name for name in rates if getattr(self, name) >= expected[name].low]
        passed = not (self.is_off_scale or (fallen and spared))
        compared = (
            f"{n} {getattr(self, n):.0%}, against {expected[n].value:.0%} in its run" for n in rates
        )
        detail = (
            "; ".join(compared).capitalize() + "."
            if rates
            else "The model has no rates to compare."
        )
        if passed:
            return checks.check("transfer", _CARRY_OVER, True if rates else None, detail)
        detail = "The values are on another scale." if self.is_off_scale else detail
        remedy = (
            " Put the values on the training scale, or adapt the model with `rocpanel transfer`."
        )
        headline = "The ranking holds in this cohort, but the calls do not."
        return checks.check(
            "transfer", _CARRY_OVER, False, detail + remedy, "ranking_only", headline
        )

    def _is_as_expected(self) -> Finding | None:
        if self.model.record is None or not self.model.record.expected:
            return None
        found = self.model.record.expected["auc"].value
        detail = f"Its run found a held-out {self.metric} of {found:.2f}."
        passed, caveat = not self._falls_short("auc"), "not as well as its run found"
        return checks.check("expected", "As good as expected", passed, detail, words=caveat)

    def _falls_short(self, name: str) -> bool:
        """Whether a figure is below the run's by more than both intervals allow (Newcombe 1998)."""
        assert self.model.record is not None
        expected, value = self.model.record.expected[name], getattr(self, name)
        high = getattr(self, f"{name}_interval")[1]
        margin = math.hypot(expected.value - expected.low, high - value)
        return expected.value - value > _ONE_SIDED * margin

    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        counts = ", ".join(f"{n} {name}" for name, n in self.confusion.sum(axis=1).items())
        rows = [("Samples", counts), figure_line(self.metric, self.auc, self.auc_interval)]
        rows += self._rate_lines()
        if self.within_batch_auc is not None:
            within = self.within_batch_auc, self.within_batch_interval
            rows.append(figure_line("Within batches", *within))
        rows += self._error_lines("Error rate")
        return self.verdict.lines, rows
