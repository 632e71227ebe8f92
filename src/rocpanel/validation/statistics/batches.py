"""What the batches alone can predict, and what the panel does within and across them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats
from rocpanel.fitting import Labels
from rocpanel.inspection.confounding import goes_with_label
from rocpanel.roc.intervals import Interval
from rocpanel.validation.statistics.intervals import compare_with_baselines, mean_interval
from rocpanel.validation.statistics.scored import (
    UNKNOWN,
    Estimate,
    comparable_units,
    count_by_batch,
)
from rocpanel.validation.trials.job import Job, Trial, TrialKind, TrialResult


@dataclass(frozen=True)
class BatchEffects:
    """How far batch and label go together, and what is left of the panel without that.

    Attributes
    ----------
    counts : DataFrame
        Batches x classes.
    batch_auc : float
        Held-out, from knowing a sample's batch and nothing else.
    within_auc, within_interval : float, and tuple of float
        Held-out, comparing only samples of the same batch.
    left_out : Series
        For each batch, the AUC on it of a panel trained on the others. NaN where it lacks a class,
        or leaves too few to train on.
    most_telling, without_it : str or None, and Estimate
        The batch that does most for `left_out`, and the mean of the others' figures, weighted by
        size. None and NaN with fewer than two figures.
    warning : str or None
        A sentence where the batch predicts the label.
    baselines : DataFrame
        As the result's, but comparing only samples of the same batch. The verdict uses it.
    """

    counts: pd.DataFrame
    batch_auc: float
    within_auc: float
    within_interval: Interval
    left_out: pd.Series
    most_telling: str | None
    without_it: Estimate
    warning: str | None
    baselines: pd.DataFrame


def batch_effects(
    job: Job, results: dict[Trial, TrialResult], test_to_train: float
) -> BatchEffects | None:
    labels, outcome = job.labels, job.labels.outcome
    if labels.batches is None or labels.design.batches is None:
        return None
    classes, names = outcome.classes, pd.Index(labels.design.batches.names)
    counts = count_by_batch(labels)
    targets = outcome.targets(labels.y)
    alone, within, left_out = [], [], np.full(len(names), np.nan)
    for trial, result in results.items():
        if trial.kind == TrialKind.BATCH_LEFT_OUT:
            left_out[trial.split] = result.auc
        elif (detail := result.detail) is not None:
            test = labels.take(detail.test)
            # A batch is scored by its mean target in training, shrunk by one sample's worth.
            trained = np.delete(labels.batches, detail.test)
            sums = [
                np.bincount(trained, own, len(names)) for own in np.delete(targets, detail.test, 1)
            ]
            sizes = np.bincount(trained, minlength=len(names))
            means = (np.transpose(sums) + targets.mean(axis=1)) / (sizes[:, None] + 1)
            alone.append(outcome.measure(test.y, means[labels.batches[detail.test]]))
            if not np.isnan(result.within_batch_auc):
                within.append([result.within_batch_auc, *detail.baseline_within_batch_aucs])
    # Splits x (the panel, then each baseline). With nothing to compare, each is at chance.
    known = np.array(within or [[outcome.chance] * (1 + len(job.baselines))])
    aucs = known[:, 0]
    batch_auc, within_auc = float(np.mean(alone)), float(aucs.mean())
    units = comparable_units(labels)
    most_telling, without_it = _without_the_best(labels, left_out)
    warning = None
    if is_confounded(labels):
        warning = (
            f"Batch and label go together: the batch alone gives a held-out {outcome.metric} of "
            f"{batch_auc:.2f}. Trust the figure within batches, {within_auc:.2f}, over the "
            "overall one."
        )
    return BatchEffects(
        counts=pd.DataFrame(counts, names.rename("batch"), list(classes)),
        batch_auc=batch_auc,
        within_auc=within_auc,
        within_interval=mean_interval(outcome, aucs, units, test_to_train),
        left_out=pd.Series(left_out, names.rename("batch"), name="auc"),
        most_telling=most_telling,
        without_it=without_it,
        warning=warning,
        baselines=compare_with_baselines(outcome, known, job.baselines, units, test_to_train),
    )


def _without_the_best(labels: Labels, left_out: Floats) -> tuple[str | None, Estimate]:
    """If the others clear chance without the batch that adds most, they do without any."""
    assert labels.design.batches is not None
    outcome, tested = labels.outcome, np.flatnonzero(~np.isnan(left_out))
    if len(tested) < 2:
        return None, UNKNOWN
    weights = outcome.information(count_by_batch(labels))
    best = tested[np.argmax((weights * (left_out - outcome.chance))[tested])]
    others = tested[tested != best]
    value = min(float(np.average(left_out[others], weights=weights[others])), 1.0)
    units = comparable_units(
        labels.take(np.flatnonzero(np.isin(labels.design.batches.codes, others)))
    )
    return str(labels.design.batches.names[best]), Estimate(
        value, outcome.interval(value, 0.0, units)
    )


def is_confounded(labels: Labels) -> bool:
    assert labels.batches is not None
    return goes_with_label(labels.batches, labels.strata, labels.groups)
