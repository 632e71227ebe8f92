"""What the batches alone can predict, and what the panel does within and across them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats, Ints
from rocpanel.fitting import Labels
from rocpanel.inspection.confounding import goes_with_label
from rocpanel.roc.intervals import Interval
from rocpanel.validation.statistics.intervals import (
    compare_with_baselines,
    procedure_interval,
    split_variance,
    tested_units,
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
    warning: str | None
    baselines: pd.DataFrame


def batch_effects(
    job: Job, results: dict[Trial, TrialResult], test_to_train: float
) -> BatchEffects | None:
    labels, outcome = job.labels, job.labels.outcome
    if labels.batches is None or labels.design.batches is None:
        return None
    classes, names = outcome.classes, pd.Index(labels.design.batches.names)
    counts = _cross(labels, len(names))
    codes = outcome.targets(np.arange(len(classes)))
    alone, within, left_out = [], [], np.full(len(names), np.nan)
    for trial, result in results.items():
        if trial.kind == TrialKind.BATCH_LEFT_OUT:
            left_out[trial.split] = result.auc
        elif (detail := result.detail) is not None:
            test = labels.take(detail.test)
            # A batch is scored by its classes in training, shrunk by one sample's worth.
            training = counts - _cross(test, len(names)) + counts.sum(0) / counts.sum()
            shares = training / training.sum(axis=1, keepdims=True)
            alone.append(outcome.measure(test.y, (shares @ codes.T)[labels.batches[detail.test]]))
            if not np.isnan(result.within_batch_auc):
                within.append([result.within_batch_auc, *detail.baseline_within_batch_aucs])
    # Splits x (the panel, then each baseline). With nothing to compare, each is at chance.
    known = np.array(within or [[outcome.chance] * (1 + len(job.baselines))])
    aucs = known[:, 0]
    batch_auc, within_auc = float(np.mean(alone)), float(aucs.mean())
    units = tested_units(units_within_batches(labels), len(aucs), test_to_train)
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
        within_interval=procedure_interval(
            outcome, within_auc, split_variance(aucs, test_to_train), units
        ),
        left_out=pd.Series(left_out, names.rename("batch"), name="auc"),
        warning=warning,
        baselines=compare_with_baselines(aucs, known[:, 1:], job.baselines, test_to_train),
    )


def units_within_batches(labels: Labels) -> Floats:
    """Each class's units, less the share of the labels' variance that the batches explain."""
    counts = _cross(labels)
    within = counts.sum() - (counts**2 / counts.sum(1, keepdims=True)).sum()
    overall = counts.sum() - (counts.sum(0) ** 2).sum() / counts.sum()
    return labels.units_by_class() * (within / overall)


def is_confounded(labels: Labels) -> bool:
    assert labels.batches is not None
    return goes_with_label(labels.batches, labels.strata, labels.groups)


def _cross(labels: Labels, n_batches: int | None = None) -> Ints:
    """Batches x classes."""
    assert labels.batches is not None
    shape = (n_batches or int(labels.batches.max()) + 1, len(labels.outcome.classes))
    cells = labels.batches * len(labels.outcome.classes) + labels.strata
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
