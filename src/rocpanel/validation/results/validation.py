"""What `validate` returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel.roc.intervals import Interval
from rocpanel.validation.results.display import Summarised, figure_line, p_value_text
from rocpanel.validation.results.verdict import Verdict
from rocpanel.validation.statistics.probabilities import ProbabilityCheck


@dataclass(frozen=True)
class BatchEffects:
    """How far batch and label go together, and what is left of the panel without that.

    Attributes
    ----------
    counts : batches x classes.
    batch_auc : held-out, from knowing a sample's batch and nothing else.
    within_auc, within_interval : held-out, comparing only samples of the same batch.
    left_out : for each batch, the AUC on it of a panel trained on the others. NaN where it lacks
        a class, or leaves too few to train on.
    baselines : as the result's, but comparing only samples of the same batch. The verdict uses it.
    warning : a sentence where the batch predicts the label, else None.
    """

    counts: pd.DataFrame
    batch_auc: float
    within_auc: float
    within_interval: Interval
    left_out: pd.Series
    warning: str | None
    baselines: pd.DataFrame


@dataclass(frozen=True, repr=False)
class ValidationResult(Summarised):
    """Held-out performance of a whole procedure. With several classes, "auc" is the `metric`.

    Attributes
    ----------
    metric, chance : "AUC", "one-versus-rest AUC" or "VUS", and its value for a useless score.
    auc, auc_interval, error : means over the splits; the 95% interval is for the procedure at the
        training size.
    p_value, p_is_smallest : None if skipped; whether no shuffle did as well, so that it is the
        smallest that this many permutations can give.
    observed_mean, permutation_means : the test statistic on the real labels, and on each shuffle.
    split_aucs, permuted_aucs, permuted_errors : a value a split, and one split a permutation.
    splits : a row a split: `auc`, `error`, `n_train`, `n_test`, and where they apply `sensitivity`,
        `specificity`, `within_batch_auc`, `partial_auc`, `sensitivity_at_specificity`,
        `n_markers`, `markers` (a tuple) and a column for each baseline.
    held_out : a row for each test sample of each split: `split`, `sample`, `label`, `call`, and
        `score` and `probability` (the case's), or with several classes one of each a class, as
        `score_NAME` and `probability_NAME`. Scores of different splits are on different scales.
    sensitivity, specificity and their intervals : at each split's own cut-off; two classes only.
    calibration : held-out probabilities against outcomes; two classes only.
    selection_frequency : for every feature, the share of splits that chose it, highest first.
    positive_share : for each feature ever chosen, the share of those times with a positive weight.
    stability : Nogueira's index: 1 if every split chooses one panel, 0 for random ones.
    size_aucs : `auc` and its `sd` over splits by panel size; the default method and lasso only.
    baselines : a row each: `auc`, and the panel's `difference` from it with its `low` and `high`.
    """

    classes: tuple[str, ...]
    metric: str
    chance: float
    verdict: Verdict
    auc: float
    auc_interval: Interval
    error: float
    p_value: float | None
    p_is_smallest: bool
    observed_mean: float
    permutation_means: np.ndarray
    split_aucs: np.ndarray
    permuted_aucs: np.ndarray
    permuted_errors: np.ndarray
    splits: pd.DataFrame
    held_out: pd.DataFrame
    sensitivity: float | None
    sensitivity_interval: Interval | None
    specificity: float | None
    specificity_interval: Interval | None
    calibration: ProbabilityCheck | None
    selection_frequency: pd.Series
    positive_share: pd.Series
    stability: float | None
    size_aucs: pd.DataFrame | None
    baselines: pd.DataFrame
    batches: BatchEffects | None
    train_fraction: float
    splits_per_permutation: int
    seed: int

    @property
    def warnings(self) -> tuple[str, ...]:
        return (self.batches.warning,) if self.batches and self.batches.warning else ()

    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        rows = [
            figure_line(f"Held-out {self.metric}", self.auc, self.auc_interval),
            ("Permutation p", p_value_text(self.p_value, self.p_is_smallest)),
            figure_line("Held-out error rate", self.error),
        ]
        if self.sensitivity is not None and self.specificity is not None:
            rows.append(figure_line("Sensitivity", self.sensitivity, self.sensitivity_interval))
            rows.append(figure_line("Specificity", self.specificity, self.specificity_interval))
        sentences = [self.verdict.headline, *self.verdict.details]
        if found := self.batches:
            rows.append(figure_line("Within batches", found.within_auc, found.within_interval))
            rows.append(figure_line("Batch alone", found.batch_auc))
        rows += [figure_line(str(name), auc) for name, auc in self.baselines["auc"].items()]
        often = self.selection_frequency[self.selection_frequency > 0].head(5)
        if len(often):
            rows.append(
                ("Chosen most often", ", ".join(f"{n} ({s:.0%})" for n, s in often.items()))
            )
        return sentences, rows
