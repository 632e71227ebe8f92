"""What the batches alone can predict, and what the panel does within and across them."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from rocpanel.common.arrays import Floats, Ints
from rocpanel.fitting import Labels
from rocpanel.validation.results.validation import BatchEffects
from rocpanel.validation.statistics.intervals import (
    procedure_interval,
    split_variance,
    tested_units,
)
from rocpanel.validation.trials.baselines import compare_with_baselines
from rocpanel.validation.trials.job import Job, Trial, TrialKind, TrialResult

_CONFOUNDED_BELOW_P = 0.05


def batch_effects(
    job: Job,
    outcomes: dict[Trial, TrialResult],
    test_to_train: float,
) -> BatchEffects | None:
    labels, metric = job.labels, job.labels.outcome
    if labels.batches is None or labels.design.batches is None:
        return None
    classes, names = metric.classes, pd.Index(labels.design.batches.names)
    counts = _cross(labels, len(names))
    codes = metric.targets(np.arange(len(classes)))
    alone, within, left_out = [], [], np.full(len(names), np.nan)
    for trial, outcome in outcomes.items():
        if trial.kind == TrialKind.BATCH_LEFT_OUT:
            left_out[trial.split] = outcome.auc
        elif (detail := outcome.detail) is not None:
            test = labels.take(detail.test)
            # A batch is scored by its classes in training, shrunk by one sample's worth.
            training = counts - _cross(test, len(names)) + counts.sum(0) / counts.sum()
            shares = training / training.sum(axis=1, keepdims=True)
            alone.append(metric.measure(test.y, (shares @ codes.T)[labels.batches[detail.test]]))
            if not np.isnan(outcome.within_batch_auc):
                within.append([outcome.within_batch_auc, *detail.baseline_within_batch_aucs])
    # Splits x (the panel, then each baseline). With nothing to compare, each is at chance.
    known = np.array(within or [[metric.chance] * (1 + len(job.baselines))])
    aucs = known[:, 0]
    batch_auc, within_auc = float(np.mean(alone)), float(aucs.mean())
    units = tested_units(units_within_batches(labels), len(aucs), test_to_train)
    warning = None
    if is_confounded(labels):
        warning = (
            f"Batch and label go together: the batch alone gives a held-out {metric.metric} of "
            f"{batch_auc:.2f}. Trust the figure within batches, {within_auc:.2f}, over the "
            "overall one."
        )
    return BatchEffects(
        counts=pd.DataFrame(counts, names.rename("batch"), list(classes)),
        batch_auc=batch_auc,
        within_auc=within_auc,
        within_interval=procedure_interval(
            metric, within_auc, split_variance(aucs, test_to_train), units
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
    """Pearson's test of batch against class, with replicates counted once."""
    counts = _cross(labels)
    expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    statistic = ((counts - expected) ** 2 / expected).sum()
    statistic *= labels.units_by_class().sum() / counts.sum()
    degrees = (len(counts) - 1) * (len(labels.outcome.classes) - 1)
    return bool(degrees and chdtrc(degrees, statistic) < _CONFOUNDED_BELOW_P)


def _cross(labels: Labels, n_batches: int | None = None) -> Ints:
    """Batches x classes."""
    assert labels.batches is not None
    shape = (n_batches or int(labels.batches.max()) + 1, len(labels.outcome.classes))
    cells = labels.batches * len(labels.outcome.classes) + labels.y
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
