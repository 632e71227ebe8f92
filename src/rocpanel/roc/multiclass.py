"""ROC summaries for more than two classes, numbered from 0."""

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.errors import InputError
from rocpanel.roc.area import auc
from rocpanel.roc.inputs import as_classes, as_scores


def one_versus_rest_auc(y: ArrayLike, scores: ArrayLike) -> float:
    """The AUC of column k for class k against the rest, weighted by each class's share of `y`."""
    values = as_scores(scores, ndim=2)
    classes = as_classes(y, len(values))
    if classes.max() >= values.shape[1]:
        raise InputError(
            f"y holds class {classes.max()}, but the scores have {values.shape[1]} columns. "
            "Give one column a class, with the classes numbered from 0."
        )
    present, counts = np.unique(classes, return_counts=True)
    return float(np.average([auc(classes == k, values[:, k]) for k in present], weights=counts))


def vus(y: ArrayLike, scores: ArrayLike) -> float:
    """The volume under the ROC surface: the chance that one sample a class is ranked in order.

    A run of r tied scores counts 1 / r!, so a constant score gets chance, 1 / K! for K classes.
    With two classes this is the AUC.
    """
    values = as_scores(scores)
    classes = as_classes(y, len(values))
    present = np.unique(classes)
    if present[-1] >= len(present):
        absent = np.flatnonzero(present != np.arange(len(present)))[0]
        raise InputError(f"VUS needs every class from 0 to {present[-1]}, but y has no {absent}.")
    distinct, rank = np.unique(values, return_inverse=True)

    # Chains grow a class at a time. For each distinct score, `below` is the weight of the chains
    # so far that end under it, and runs[r - 1] that of those that end on it in a run of r ties.
    below = np.ones(len(distinct))
    runs: list[np.ndarray] = []
    for k in present:
        members = rank[classes == k]
        share = np.bincount(members, minlength=len(distinct)) / len(members)
        runs = [chains * share / length for length, chains in enumerate([below, *runs], 1)]
        ending = np.sum(runs, axis=0)
        below = np.r_[0, ending.cumsum()[:-1]]
    return min(float(ending.sum()), 1.0)
