"""Areas under the ROC curve. A tie counts one half, and the direction is never flipped."""

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.errors import InputError
from rocpanel.roc.curve import roc_curve
from rocpanel.roc.inputs import as_cases, as_codes, as_scores, check_proportion, two_classes


def count_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value, how many of `others` are lower, a tie counting one half."""
    ordered = np.sort(others)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2


def auc(y: ArrayLike, scores: ArrayLike, case_weights: np.ndarray | None = None) -> float:
    """The share of case-control pairs in which the case scores higher.

    `y` is 1 or True for a case. A score that runs the other way gets less than 0.5.
    `case_weights` has an entry for each sample, and a pair has that of its case.
    """
    is_case, values = two_classes(y, scores)
    cases, controls = values[is_case], values[~is_case]
    if case_weights is not None:
        mean = np.average(count_below(cases, controls), weights=case_weights[is_case])
        return min(float(mean) / len(controls), 1.0)
    return float(count_below(cases, controls).sum()) / (len(cases) * len(controls))


def partial_auc(
    y: ArrayLike, scores: ArrayLike, specificity: float, *, mcclish: bool = False
) -> float:
    """The area under the curve between `specificity` and 1, so at most 1 - `specificity`.

    Parameters
    ----------
    mcclish : bool
        Rescale it so that chance is 0.5 and a perfect score is 1.
    """
    check_proportion("specificity", specificity)
    width = 1 - specificity
    if width == 0:
        raise InputError("A partial AUC needs a specificity below 1, such as 0.9.")
    curve = roc_curve(y, scores)
    false_positive, height = 1 - curve.specificity, curve.sensitivity
    inside = false_positive.searchsorted(width)
    crossing = slice(inside - 1, inside + 1)
    at_edge = np.interp(width, false_positive[crossing], height[crossing])
    area = np.trapezoid(np.r_[height[:inside], at_edge], np.r_[false_positive[:inside], width])
    if not mcclish:
        return float(area)
    chance = width**2 / 2
    return float(1 + (area - chance) / (width - chance)) / 2


def within_batch_auc(
    y: ArrayLike, scores: ArrayLike, batches: ArrayLike, *, by_size: bool = False
) -> float:
    """The AUC over case-control pairs from the same batch, or NaN if there are none.

    Parameters
    ----------
    by_size : bool
        Weigh a batch by its pairs over its samples (van Elteren), which grows as its size does.
        Otherwise every pair counts alike, so a batch twice as large weighs four times as much.
    """
    values = as_scores(scores)
    is_case = as_cases(y, len(values))
    batch = as_codes(batches, len(values), "batches")
    # Sorted by this key, each batch is a block, so one search serves all batches.
    key = batch * len(values) + np.unique(values, return_inverse=True)[1]
    controls = np.bincount(batch[~is_case], minlength=len(values))
    weights = 1 / np.bincount(batch)[batch[is_case]] if by_size else np.ones(is_case.sum())
    n_pairs = controls[batch[is_case]] @ weights
    if n_pairs == 0:
        return float("nan")
    in_earlier_batches = (controls.cumsum() - controls)[batch[is_case]]
    in_order = count_below(key[is_case], key[~is_case]) - in_earlier_batches
    return min(float(in_order @ weights / n_pairs), 1.0)
