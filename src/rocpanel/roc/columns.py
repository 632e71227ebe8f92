"""The AUC and the rank-sum test of many features at once, within batches and by group."""

from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.roc.intervals import auc_variance, normal_quantile

_TINY = 1e-12
_LEAST_SKEW = 1e-8  # at which a gamma is as good as normal
_HALVINGS = 30  # of the range in which a bound lies


class ColumnTests(NamedTuple):
    """For each column: the contrast in which it stands out most, and its figures there."""

    contrast: Ints
    auc: Floats
    low: Floats
    high: Floats
    p_value: Floats


class RankTests(NamedTuple):
    """For each column: its most telling contrast, and there its p-value and sum of products."""

    contrast: Ints
    p_value: Floats
    products: Floats  # of the centred contrast and the centred ranks, as shares of the batch
    ranks: Floats  # samples x columns, within batches
    spread: Floats  # the centred contrast's sum of squares


def rank_tests(
    values: Floats, contrasts: Floats | Flags, batches: Ints | None, groups: Ints | None
) -> RankTests:
    """Whether the ranks of each column go with a contrast (samples x contrasts), within batches."""
    from scipy.special import gammaincc, ndtr  # a slow import

    columns = np.arange(values.shape[1])
    ranks, centred = np.empty(values.shape), np.empty(values.shape)
    targets = np.empty(contrasts.shape)
    # The variance and the third moment of each rank sum, over shuffles within the batches.
    variance, third = np.zeros((2, contrasts.shape[1], len(columns)))
    for rows in _batch_rows(batches, len(values)):
        size, ranks[rows] = len(rows), _midranks(values[rows])
        centred[rows] = own = (ranks[rows] - (size + 1) / 2) / size
        targets[rows] = target = contrasts[rows] - contrasts[rows].mean(axis=0)
        variance += np.outer((target**2).sum(axis=0), (own**2).sum(axis=0)) / max(size - 1, 1)
        cubes = np.outer((target**3).sum(axis=0), (own**2 * own).sum(axis=0))
        third += cubes * size / max((size - 1) * (size - 2), 1)
    skews = third / np.maximum(variance, _TINY) ** 1.5
    if groups is not None:
        variance = np.array(
            [_sum_of_squares(centred * target[:, None], groups) for target in targets.T]
        )
    sums = targets.T @ centred
    z = np.abs(sums) / np.sqrt(np.maximum(variance, _TINY))
    # Ties and uneven classes give the sum a long tail. With the normal tail alone, two or three
    # samples could make a discovery. The long one is that of a gamma with the same skew.
    shape = 4 / np.maximum(skews * np.sign(sums), _LEAST_SKEW) ** 2
    tails = np.maximum(ndtr(-z), gammaincc(shape, shape + z * np.sqrt(shape)))
    best = tails.argmin(axis=0)
    p_value = np.minimum(2 * len(z) * tails[best, columns], 1)
    return RankTests(best, p_value, sums[best, columns], ranks, (targets**2).sum(axis=0)[best])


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
    best, p_value, products, ranks, spread = rank_tests(values, contrasts, batches, groups)
    weight = np.maximum(spread, _TINY)
    auc = (0.5 + products / weight).clip(0, 1)
    influence, (n_cases, n_controls) = np.empty(values.shape), np.maximum(units[best].T, 2)
    for rows in _batch_rows(batches, len(values)):
        is_case = contrasts[rows][:, best]
        others_below, cases = _others_below(ranks[rows], is_case), is_case.sum(axis=0)
        of_case = (others_below - auc * (len(rows) - cases)) * np.sqrt(n_cases / (n_cases - 1))
        of_control = (cases - others_below - auc * cases) * np.sqrt(n_controls / (n_controls - 1))
        influence[rows] = np.where(is_case, of_case, of_control) / (len(rows) * weight)
    bounds = score_intervals(auc, _sum_of_squares(influence, groups), n_cases, n_controls)
    return ColumnTests(best, auc, *bounds, p_value)


def _midranks(values: Floats) -> Floats:
    """As SciPy's `rankdata` down each column, but several times quicker: no sort need be stable."""
    columns = np.ascontiguousarray(values.T)
    order = columns.argsort(axis=1) + len(values) * np.arange(len(columns))[:, None]
    ascending, is_first = columns.take(order), np.ones(columns.shape, dtype=bool)
    np.not_equal(ascending[:, 1:], ascending[:, :-1], out=is_first[:, 1:])
    firsts = np.flatnonzero(is_first)
    ties, ranks = np.diff(firsts, append=columns.size), np.empty(columns.shape)
    ranks.put(order, np.repeat(firsts % len(values) + (ties + 1) / 2, ties))
    return ranks.T


def _others_below(ranks: Floats, is_case: Flags) -> Floats:
    """How many of the other class each sample exceeds in its column, a tie counting one half."""
    size, width = ranks.shape
    # Tied samples share the whole part of their rank, and no others do.
    places = ranks.astype(np.intp) - 1 + size * (2 * np.arange(width) + is_case)
    counts = np.bincount(places.ravel("K"), minlength=2 * ranks.size).reshape(width, 2, size)
    return (counts.cumsum(axis=2) - counts / 2)[:, ::-1].take(places)


def _batch_rows(batches: Ints | None, n: int) -> list[Ints]:
    if batches is None:
        return [np.arange(n)]
    return [np.flatnonzero(batches == batch) for batch in np.unique(batches)]


def _sum_of_squares(terms: Floats, groups: Ints | None) -> Floats:
    """Of each column, once the terms of each group are added up."""
    from scipy.sparse import csr_array

    if groups is not None:
        terms = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups))))) @ terms
    return (terms**2).sum(axis=0)


def score_intervals(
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
