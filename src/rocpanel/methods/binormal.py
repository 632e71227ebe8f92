"""The binormal AUC of a panel that grows a marker at a time.

The AUC of a panel's best weights rises with q = d' (C + ridge)^-1 d, where d is half the
difference of the class means and C the covariance within the classes. Each step adds a column to
the Cholesky factor of C + ridge, which keeps every candidate's gain in q up to date.
"""

from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.objectives import products

# A candidate that correlates more than this with a marker must differ from it by a signal.
_NEAR_COPY_CORRELATION = 0.95
# Patients differ more than controls do, and mostly in degree of disease, which is no noise. So a
# row's weight in the covariances falls by this share for each SD of its target.
_CASE_DISCOUNT = 0.3


class Search(NamedTuple):
    """A panel, and what it leaves unexplained of each candidate's d and variance."""

    z: Floats
    candidates: Ints
    batch_bounds: Ints
    row_weights: Floats
    slopes: Floats  # each candidate's slope on the target, which is no part of its noise
    differences: Floats  # candidates x scores: d
    left: Floats  # the same, less what the panel explains
    variances: Floats
    barred: Flags  # in the panel, or a near-copy of what is
    order: Ints  # the panel's candidates
    factor: Floats  # terms x candidates: the Cholesky columns
    solved: Floats  # terms x scores: d, through the factor's inverse
    centred: Floats  # room for one term


@kernel
def start_search(
    z: Floats,
    candidates: Ints,
    batch_bounds: Ints,
    shares: Floats,
    contrasts: Floats,
    most_terms: int,
) -> Search:
    """An empty panel. `contrasts` (scores x rows) times a term is its d."""
    n_candidates, n_scores = len(candidates), len(contrasts)
    row_weights, towards_target = _weigh_rows(shares, contrasts, batch_bounds)
    slopes, variances = np.empty(n_candidates), np.zeros(n_candidates)
    differences = np.empty((n_candidates, n_scores))
    for k in range(n_scores):
        products(z, candidates, contrasts[k], slopes)
        for j in range(n_candidates):
            differences[j, k] = slopes[j]
    products(z, candidates, towards_target, slopes)
    _add_variances(z, candidates, row_weights, batch_bounds, variances)
    for j in range(n_candidates):
        variances[j] = max(variances[j] - slopes[j] ** 2, 0.0)
    return Search(
        z,
        candidates,
        batch_bounds,
        row_weights,
        slopes,
        differences,
        differences.copy(),
        variances,
        np.zeros(n_candidates, np.bool_),
        np.empty(most_terms, np.int64),
        np.empty((most_terms, n_candidates)),
        np.empty((most_terms, n_scores)),
        np.empty(len(shares)),
    )


@kernel
def _weigh_rows(shares: Floats, contrasts: Floats, batch_bounds: Ints) -> tuple[Floats, Floats]:
    """Each row's weight in a covariance, and in a slope on the standardised target.

    With a score for each class, the rest that one is set against includes the spread of the other
    classes' means, so nothing is taken out of the covariances.
    """
    weights, targets, towards = shares.copy(), np.zeros(len(shares)), np.zeros(len(shares))
    if len(contrasts) == 1:
        for i in range(len(shares)):
            targets[i] = contrasts[0, i] / shares[i] if shares[i] else 0.0
            weights[i] *= 1 - _CASE_DISCOUNT * min(targets[i], 2.0)
        _centre(targets, weights, batch_bounds, towards)
        squares = 1e-300
        for i in range(len(shares)):
            squares += targets[i] * towards[i]
        for i in range(len(shares)):
            towards[i] /= np.sqrt(squares)
    return weights, towards


@kernel
def select(problem: tuple, n_forced: int, ridges: Floats, chance: float, path: Floats) -> None:
    """Start a search on these arguments and grow it, without the cost of a return to Python."""
    _grow(start_search(*problem), n_forced, ridges, chance, path)


@kernel
def _grow(search: Search, n_forced: int, ridges: Floats, chance: float, path: Floats) -> None:
    """Grow the panel. The points of `path` (points x candidates x scores) are its last steps."""
    gains, n_terms = np.empty(len(search.candidates)), len(ridges)
    weights, size = np.empty((n_terms, path.shape[2])), 0
    for step in range(n_terms):
        new = step if step < n_forced else find_gains(search, ridges[step], gains)
        if new >= 0:
            add(search, size, new, ridges[step], chance)
            size += 1
            _solve_weights(search, weights[:size])
        # Points before the last forced term repeat the panel of them all.
        point = len(path) - n_terms + step
        for repeat in range(0 if step == n_forced - 1 else max(point, 0), point + 1):
            for t in range(size):
                for k in range(path.shape[2]):
                    path[repeat, search.order[t], k] = weights[t, k]


@kernel
def select_each(
    z: Floats,
    shares: Floats,
    candidates: Ints,
    differences: Floats,
    n_forced: int,
    ridges: Floats,
    chance: float,
    weights: Floats,
    lives: Ints,
) -> None:
    """`select` for each row of `candidates`, given their d, on the total covariance.

    Each of `weights` is the mean over its path, and `lives` counts the points that use a candidate.
    """
    _, n_candidates, n_scores = differences.shape
    one_batch, no_targets = np.array([0, len(shares)]), np.zeros((n_scores, len(shares)))
    for row in range(len(candidates)):
        search = start_search(z, candidates[row], one_batch, shares, no_targets, len(ridges))
        for j in range(n_candidates):
            for k in range(n_scores):
                search.differences[j, k] = search.left[j, k] = differences[row, j, k]
        path = np.zeros((len(ridges) - max(n_forced - 1, 0), n_candidates, n_scores))
        _grow(search, n_forced, ridges, chance, path)
        for j in range(n_candidates):
            for point in range(len(path) if search.barred[j] else 0):
                lives[row, j] += path[point, j, 0] != 0
                for k in range(n_scores):
                    weights[row, j, k] += path[point, j, k] / len(path)


@kernel
def find_gains(search: Search, ridge: float, gains: Floats) -> int:
    """Fill in each candidate's gain. Returns the best candidate, or -1 if none gains anything."""
    left, variances, barred = search.left, search.variances, search.barred
    best, best_gain = -1, 0.0
    for j in range(len(gains)):
        squares = 0.0
        for k in range(left.shape[1]):
            squares += left[j, k] ** 2
        gains[j] = 0.0 if barred[j] else (squares + 1e-300) / (variances[j] + ridge)
        if gains[j] > best_gain:
            best, best_gain = j, gains[j]
    return best


@kernel
def add(search: Search, size: int, new: int, ridge: float, chance: float) -> None:
    """Add candidate `new` to a panel of `size`. `chance` is the largest gain that noise gives."""
    z, slopes, left, variances = search.z, search.slopes, search.left, search.variances
    candidates, factor = search.candidates, search.factor
    pivot = np.sqrt(variances[new] + ridge)
    search.order[size], search.barred[new] = new, True
    centred, column = search.centred, factor[size]
    _centre(z[candidates[new]], search.row_weights, search.batch_bounds, centred)
    products(z, candidates, centred, column)
    _bar_near_copies(search, new, column, chance)
    for j in range(len(candidates)):
        column[j] -= slopes[j] * slopes[new]
    for earlier in range(size):
        overlap = factor[earlier, new]
        for j in range(len(candidates)):
            column[j] -= overlap * factor[earlier, j]
    for j in range(len(candidates)):
        column[j] *= 1 / pivot
        variances[j] = max(variances[j] - column[j] ** 2, 0.0)
    for k in range(left.shape[1]):
        search.solved[size, k] = explained = left[new, k] / pivot
        for j in range(len(candidates)):
            left[j, k] -= column[j] * explained
    column[new] = pivot


@kernel
def _solve_weights(search: Search, weights: Floats) -> None:
    """Fill `weights` with (C + ridge)^-1 d, by back substitution."""
    order, factor = search.order, search.factor
    for t in range(len(weights) - 1, -1, -1):
        for k in range(weights.shape[1]):
            rest = search.solved[t, k]
            for later in range(t + 1, len(weights)):
                rest -= factor[t, order[later]] * weights[later, k]
            weights[t, k] = rest / factor[t, order[t]]


@kernel
def _bar_near_copies(search: Search, new: int, covariances: Floats, chance: float) -> None:
    """Under a ridge a copy seems to help, by halving the ridge. It is no use to a panel unless
    the small way in which it differs is itself a signal."""
    z, candidates, differences = search.z, search.candidates, search.differences
    marker = np.uint64(candidates[new])
    for j in range(len(candidates)):
        if abs(covariances[j]) > covariances[new] / 2:  # which spares most candidates the rest
            term, r, apart = np.uint64(candidates[j]), 0.0, 0.0
            for i in range(z.shape[1]):
                r += z[term, i] * z[marker, i]
            r /= z.shape[1]
            for k in range(differences.shape[1]):
                apart += (differences[j, k] - r * differences[new, k]) ** 2
            if abs(r) > _NEAR_COPY_CORRELATION and apart < chance * (1.001 - r * r):
                search.barred[j] = True


@kernel
def _centre(values: Floats, weights: Floats, batch_bounds: Ints, out: Floats) -> None:
    """Weighted distances from the batch means: their product with any term is a covariance."""
    for batch in range(len(batch_bounds) - 1):
        start, stop = np.uint64(batch_bounds[batch]), np.uint64(batch_bounds[batch + 1])
        weight, total = 1e-300, 0.0
        for i in range(start, stop):
            weight += weights[i]
            total += weights[i] * values[i]
        mean = total / weight
        for i in range(start, stop):
            out[i] = weights[i] * (values[i] - mean)


@kernel
def _add_variances(
    z: Floats, terms: Ints, weights: Floats, batch_bounds: Ints, out: Floats
) -> None:
    """Each term's weighted sum of squares about its batch means."""
    for batch in range(len(batch_bounds) - 1):
        start, stop = np.uint64(batch_bounds[batch]), np.uint64(batch_bounds[batch + 1])
        weight = 1e-300
        for i in range(start, stop):
            weight += weights[i]
        for j in range(len(terms)):
            term, total, squares = np.uint64(terms[j]), 0.0, 0.0
            for i in range(start, stop):
                total += weights[i] * z[term, i]
                squares += weights[i] * z[term, i] ** 2
            out[j] += squares - total * total / weight
