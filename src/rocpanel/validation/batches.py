"""What the batches alone can predict, and what the panel does within and across them."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from rocpanel.arrays import Ints
from rocpanel.preprocess.layout import class_codes
from rocpanel.validation.job import Job, Kind, Outcome, Trial
from rocpanel.validation.metric import split_variance
from rocpanel.validation.result import BatchEffects


def batch_effects(
    job: Job,
    outcomes: dict[Trial, Outcome],
    classes: tuple[str, ...],
    names: pd.Index,
    test_to_train: float,
) -> BatchEffects | None:
    labels, metric = job.labels, job.metric
    if labels.batches is None:
        return None
    counts = _cross(labels.batches, labels.y, len(names), len(classes))
    codes = class_codes(len(classes), labels.ordered)
    alone, within, left_out = [], [], np.full(len(names), np.nan)
    for trial, outcome in outcomes.items():
        if trial.kind == Kind.BATCH_LEFT_OUT:
            left_out[trial.split] = outcome.auc
        elif outcome.detail is not None:
            y, batches = labels.y[outcome.detail.test], labels.batches[outcome.detail.test]
            training = counts - _cross(batches, y, *counts.shape) + counts.sum(0) / counts.sum()
            shares = training / training.sum(axis=1, keepdims=True)
            alone.append(metric(y, (shares @ codes.T)[batches]))
            within.append(outcome.within_batch_auc)
    known = np.array(within)[~np.isnan(within)]
    within_auc = float(known.mean()) if len(known) else metric.chance
    # A batch is worth as much as a balanced one with the same variance of a difference.
    expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    worth = (counts.sum() - (counts**2 / counts.sum(1, keepdims=True)).sum()) / (
        counts.sum() - (counts.sum(0) ** 2).sum() / counts.sum()
    )
    units = np.maximum((labels.units_by_class() * worth).round().astype(int), 2)
    interval = metric.interval(within_auc, split_variance(known, test_to_train), units)

    batch_auc, warning = float(np.mean(alone)), None
    degrees = (len(names) - 1) * (len(classes) - 1)
    if degrees and chdtrc(degrees, ((counts - expected) ** 2 / expected).sum()) < 0.05:
        warning = (
            f"Batch and label go together: the batch alone gives a held-out {metric.name} of "
            f"{batch_auc:.2f}. Trust the figure within batches, {within_auc:.2f}, over the overall one."
        )
    return BatchEffects(
        counts=pd.DataFrame(counts, names.rename("batch"), list(classes)),
        batch_auc=batch_auc,
        within_auc=within_auc,
        within_interval=interval,
        left_out=pd.Series(left_out, names.rename("batch"), name="auc"),
        warning=warning,
    )


def _cross(batches: Ints, y: Ints, n_batches: int, n_classes: int) -> Ints:
    cells = np.bincount(batches * n_classes + y, minlength=n_batches * n_classes)
    return cells.reshape(n_batches, n_classes)
