"""The AUC and the rank-sum test of many features at once, within batches and by group."""

from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.roc.intervals import auc_variance, normal_quantile

_TINY = 1e-12
_HALVINGS = 30  # of the range in which a bound lies


class ColumnTests(NamedTuple):
    """For each column: the contrast in which it stands out most, and its figures there."""

    contrast: Ints
    auc: Floats
    low: Floats
    high: Floats
    p_value: Floats


def compare_columns(
    values: Floats,
    contrasts: Flags,
    units: Floats,
    batches: Ints | None = None,
    groups: Ints | None = None,
) -> ColumnTests:
    """Wilcoxon's test, or with batches van Elteren's, and the interval of `delong_interval`.

    Parameters
    ----------
    values : ndarray of shape (n_samples, n_columns)
    contrasts : ndarray of shape (n_samples, n_contrasts)
        Who is a case in each. The p-value has Bonferroni's correction for their number.
    units : ndarray of shape (n_contrasts, 2)
        How many independent cases, and controls, each has.
    """
    from scipy.sparse import csr_array
    from scipy.stats import norm, pearson3, rankdata  # a slow import

    n, columns = len(values), np.arange(values.shape[1])
    parts = (
        [np.arange(n)]
        if batches is None
        else [np.flatnonzero(batches == b) for b in np.unique(batches)]
    )
    adding = None if groups is None else csr_array((np.ones(n), (groups, np.arange(n))))

    def sum_of_squares(terms: Floats) -> Floats:
        return ((terms if adding is None else adding @ terms) ** 2).sum(axis=0)

    ranks, centred = np.empty(values.shape), np.empty(values.shape)
    targets = np.empty(contrasts.shape)
    # The variance and the third moment of each rank sum, over shuffles within the batches.
    variance, third = np.zeros((2, contrasts.shape[1], len(columns)))
    for rows in parts:
        size, ranks[rows] = len(rows), rankdata(values[rows], axis=0)
        centred[rows] = own = (ranks[rows] - (size + 1) / 2) / size
        targets[rows] = target = contrasts[rows] - contrasts[rows].mean(axis=0)
        variance += np.outer((target**2).sum(axis=0), (own**2).sum(axis=0)) / max(size - 1, 1)
        cubes = np.outer((target**3).sum(axis=0), (own**2 * own).sum(axis=0))
        third += cubes * size / max((size - 1) * (size - 2), 1)
    skews = third / np.maximum(variance, _TINY) ** 1.5
    if groups is not None:
        variance = np.array([sum_of_squares(centred * target[:, None]) for target in targets.T])
    sums = targets.T @ centred
    z = np.abs(sums) / np.sqrt(np.maximum(variance, _TINY))
    # Ties and uneven classes give the sum a long tail. With the normal tail alone, two or three
    # samples could make a discovery.
    long_tail = pearson3.sf(z, np.maximum(skews * np.sign(sums), 0))
    tails = np.maximum(norm.sf(z), long_tail)
    best = tails.argmin(axis=0)
    p_value = np.minimum(2 * len(z) * tails[best, columns], 1)

    weight = np.maximum((targets**2).sum(axis=0)[best], _TINY)
    auc = (0.5 + sums[best, columns] / weight).clip(0, 1)
    influence, (n_cases, n_controls) = np.empty(values.shape), np.maximum(units[best].T, 2)
    for rows in parts:
        is_case = contrasts[rows][:, best]
        among = [
            rankdata(np.where(side, values[rows], np.inf), axis=0) for side in (is_case, ~is_case)
        ]
        others_below, cases = ranks[rows] - np.where(is_case, *among), is_case.sum(axis=0)
        of_case = (others_below - auc * (len(rows) - cases)) * np.sqrt(n_cases / (n_cases - 1))
        of_control = (cases - others_below - auc * cases) * np.sqrt(n_controls / (n_controls - 1))
        influence[rows] = np.where(is_case, of_case, of_control) / (len(rows) * weight)
    bounds = _score_intervals(auc, sum_of_squares(influence), n_cases, n_controls)
    return ColumnTests(best, auc, *bounds, p_value)


def _score_intervals(
    auc: Floats, variance: Floats, n_cases: Floats, n_controls: Floats
) -> tuple[Floats, Floats]:
    """`score_interval` for many AUCs, by bisection."""
    modelled = auc_variance(auc, n_cases, n_controls)
    inflation = np.divide(variance, modelled, out=np.ones_like(auc), where=modelled > 0).clip(1)
    reach = normal_quantile(0.95) ** 2 * inflation
    inside, outside = np.array([auc, auc]), np.array([np.zeros_like(auc), np.ones_like(auc)])
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        holds = (auc - middle) ** 2 <= reach * auc_variance(middle, n_cases, n_controls)
        inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
    return inside[0], inside[1]
