"""What `validate` returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel.study import Schema
from rocpanel.validation.results.display import figure_line, p_value_text
from rocpanel.validation.results.judging import judge
from rocpanel.validation.results.performance import Performance
from rocpanel.validation.results.verdict import Verdict
from rocpanel.validation.statistics.batches import BatchEffects
from rocpanel.validation.statistics.cohorts import CohortEffects


@dataclass(frozen=True, repr=False, kw_only=True)
class ValidationResult(Performance):
    """Held-out performance of a whole procedure. It has every attribute of `Performance` too.

    Figures are means over the splits, and intervals are for the procedure at the training size.

    Attributes
    ----------
    p_value : float or None
        From the permutation test, if it was run.
    given_covariates : bool
        Whether that is a test of the markers given the covariates, on a z statistic.
    detectable_auc : float
        The lowest figure whose interval would have cleared chance in this study.
    prespecified, unrestricted : bool, and ValidationResult, or None
        Where the markers came from a list: whether it was declared to be fixed in advance, and
        if not, the same validation on all the features.
    doubts, has_no_markers : tuple of str or None, and bool
        What `analyse` adds to the verdict: flaws of design, and a final fit that chose no marker.
    p_is_smallest : bool
        Whether no shuffle did as well, so that it is the smallest that this many can give.
    n_tests, adjusted_p : int, and float or None
        Where this is one of several pairs of classes: how many, and p after Holm's adjustment.
    observed_mean, permutation_means : float, and ndarray
        The test statistic on the real labels, and on each shuffle.
    refit_shuffles : bool
        Whether that is the whole procedure's figure, and not the quick test's covariance.
    split_aucs, permuted_aucs, permuted_errors : ndarray
        A value a split, and one split a permutation.
    splits : DataFrame
        A row a split: `auc`, `error`, `n_train`, `n_test`, and where they apply `sensitivity`,
        `specificity`, `within_batch_auc`, `partial_auc`, `sensitivity_at_specificity`,
        `n_markers`, `markers` (a tuple) and a column for each baseline.
    held_out : DataFrame
        A row for each test sample of each split: `split`, `sample`, `label`, `call`, `score` and
        `probability` (the case's), or with several classes `score_NAME` and `probability_NAME`.
        Scores of different splits are on different scales.
    selection_frequency : Series
        For every feature, the share of splits that chose it, highest first.
    shuffled_frequency : ndarray
        What the most chosen feature, the second and so on reach on shuffled labels.
    positive_share : Series
        For each feature ever chosen, the share of those times with a positive weight.
    stability : float or None
        Nogueira's index: 1 if every split chooses one panel, and 0 for random ones.
    size_aucs : DataFrame or None
        `auc` and its `sd` over splits, by panel size. For the default method and the lasso.
    baselines : DataFrame
        A row each: `auc` with `auc_low` and `auc_high`, and the panel's `difference` from it with
        its `low` and `high`.
    batches : BatchEffects or None
    cohorts : CohortEffects or None
        With cohorts, each split is one of them left out, and `auc` is their weighted mean.
    """

    p_value: float | None
    p_is_smallest: bool
    observed_mean: float
    permutation_means: np.ndarray
    refit_shuffles: bool
    split_aucs: np.ndarray
    permuted_aucs: np.ndarray
    permuted_errors: np.ndarray
    splits: pd.DataFrame
    held_out: pd.DataFrame
    selection_frequency: pd.Series
    positive_share: pd.Series
    stability: float | None
    size_aucs: pd.DataFrame | None
    baselines: pd.DataFrame
    batches: BatchEffects | None
    train_fraction: float
    splits_per_permutation: int
    seed: int
    schema: Schema
    given_covariates: bool
    detectable_auc: float
    shuffled_frequency: np.ndarray
    cohorts: CohortEffects | None = None
    n_tests: int = 1
    adjusted_p: float | None = None
    prespecified: bool | None = None
    unrestricted: "ValidationResult | None" = None
    doubts: tuple[str, ...] | None = None
    has_no_markers: bool = False

    @property
    def verdict(self) -> Verdict:
        return judge(self)

    @property
    def warnings(self) -> tuple[str, ...]:
        return (self.batches.warning,) if self.batches and self.batches.warning else ()

    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        rows = [
            figure_line(f"Held-out {self.metric}", self.auc, self.auc_interval),
            ("Permutation p", p_value_text(self.p_value, self.p_is_smallest)),
            *self._error_lines("Held-out error rate"),
            *self._rate_lines(),
        ]
        if found := self.batches:
            rows.append(figure_line("Within batches", found.within_auc, found.within_interval))
            rows.append(figure_line("Batch alone", found.batch_auc))
        for row in self.cohorts.left_out.itertuples() if self.cohorts else ():
            rows.append(figure_line(f"Left out: {row.Index}", row.auc, (row.auc_low, row.auc_high)))
        rows += [figure_line(str(name), auc) for name, auc in self.baselines["auc"].items()]
        often = self.selection_frequency[self.selection_frequency > 0].head(5)
        if len(often):
            rows.append(
                (
                    "Chosen most often",
                    ", ".join(f"{self.schema.label(n)} ({s:.0%})" for n, s in often.items()),
                )
            )
        return self.verdict.lines, rows
