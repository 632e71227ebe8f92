"""The binormal AUC of panels that grow a marker at a time.

The AUC of the best weights for a panel rises with q = d' (C + ridge)^-1 d, where d is half the
difference of the class means and C the mean of the class covariances. One Cholesky column a step
keeps every candidate's gain in q up to date.
"""

from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.compiled import kernel, row_dot, row_dots
from rocpanel.preprocess.layout import Layout

# Covariances with the k-th marker are shrunk toward zero by min(k, 5) x this many standard errors.
_COVARIANCE_NOISE = 0.15
_NEAR_COPY_CORRELATION = 0.95


class Moments(NamedTuple):
    """One fit's candidates. Rows are centred within cells, and weighed by `shares`."""

    z: Floats
    candidates: Ints
    shares: Floats
    cell_edges: Ints
    differences: Floats  # candidates x scores
    sds: Floats
    n_effective: float


class Panel(NamedTuple):
    """A panel, and what it leaves unexplained of each candidate's d and variance."""

    order: Ints
    factor: Floats  # terms x candidates: the Cholesky columns
    solved: Floats  # terms x scores: d, through the factor's inverse
    left: Floats
    variances: Floats
    closed: Flags  # in the panel, or a near-copy of what is


@kernel
def class_moments(z: Floats, candidates: Ints, layout: Layout, fit: int) -> Moments:
    """With one score a cell is a stratum. With a score a class it is a batch, since the rest that
    one class is set against is a mixture, whose spread includes the other classes' means."""
    bounds, folds, codes, _, stratum_shares, contrasts = layout
    n_scores, n_classes = codes.shape
    shares, responses = np.zeros(len(folds)), np.zeros((n_scores, len(folds)))
    squares = 0.0
    for s in range(len(bounds) - 1):
        for i in range(bounds[s], bounds[s + 1]):
            if folds[i] != fit:
                shares[i] = stratum_shares[fit, s]
                squares += shares[i] ** 2
                for k in range(n_scores):
                    responses[k, i] = contrasts[fit, k, s]
    cell_edges = bounds[:: n_classes if n_scores > 1 else 1].copy()
    differences, sds = np.empty((len(candidates), n_scores)), np.empty(len(candidates))
    centred = np.empty(len(folds))
    for j in range(len(candidates)):
        _centre(z[candidates[j]], shares, cell_edges, centred)
        sds[j] = np.sqrt(max(row_dot(z, candidates[j], centred), 0.0))
        for k in range(n_scores):
            differences[j, k] = row_dot(z, candidates[j], responses[k])
    return Moments(z, candidates, shares, cell_edges, differences, sds, 1 / squares)


@kernel
def empty_panel(moments: Moments, ridges: Floats) -> Panel:
    n_candidates, n_scores = moments.differences.shape
    variances = np.empty(n_candidates)
    for j in range(n_candidates):
        variances[j] = moments.sds[j] ** 2 + ridges[j]
    factor, solved = np.empty((0, n_candidates)), np.empty((0, n_scores))
    closed = np.zeros(n_candidates, np.bool_)
    return Panel(np.empty(0, np.int64), factor, solved, moments.differences, variances, closed)


@kernel
def extended(panel: Panel, new: int, moments: Moments, ridges: Floats, chance: float) -> Panel:
    """`panel` with candidate `new` added. `chance` is the largest gain that noise gives."""
    z, candidates, shares, cell_edges, _, sds, n_effective = moments
    size, (n_candidates, n_scores) = len(panel.order), panel.left.shape
    order, solved = np.empty(size + 1, np.int64), np.empty((size + 1, n_scores))
    factor = np.empty((size + 1, n_candidates))
    left, variances, closed = panel.left.copy(), panel.variances.copy(), panel.closed.copy()
    order[size], closed[new] = new, True

    centred = np.empty(len(shares))
    _centre(z[candidates[new]], shares, cell_edges, centred)
    noise = _COVARIANCE_NOISE * min(size + 1, 5) * sds[new] / np.sqrt(n_effective)
    row_dots(z, candidates, centred, factor[size])
    for j in range(n_candidates):
        covariance = factor[size, j]
        factor[size, j] = np.copysign(max(abs(covariance) - noise * sds[j], 0.0), covariance)
        if abs(covariance) > 0.7 * sds[j] * sds[new] and not closed[j]:
            closed[j] = _is_near_copy(moments, j, new, chance)
    column, pivot = factor[size], np.sqrt(variances[new])
    for t in range(size):
        order[t], earlier, kept = panel.order[t], panel.factor[t], factor[t]
        overlap = earlier[new]
        for k in range(n_scores):
            solved[t, k] = panel.solved[t, k]
        for j in range(n_candidates):
            kept[j] = earlier[j]
            column[j] -= overlap * earlier[j]
    for j in range(n_candidates):
        column[j] *= 1 / pivot
        # Thresholded covariances need not be consistent, so hold the variance above zero.
        variances[j] = max(variances[j] - column[j] ** 2, ridges[j])
    for k in range(n_scores):
        solved[size, k] = explained = left[new, k] / pivot
        for j in range(n_candidates):
            left[j, k] -= column[j] * explained
    column[new] = pivot
    return Panel(order, factor, solved, left, variances, closed)


@kernel
def solve_weights(panel: Panel, weights: Floats) -> None:
    """Fill the first rows of `weights` with (C + ridge)^-1 d, by back substitution."""
    order, factor = panel.order, panel.factor
    for t in range(len(order) - 1, -1, -1):
        for k in range(weights.shape[1]):
            rest = panel.solved[t, k]
            for later in range(t + 1, len(order)):
                rest -= factor[t, order[later]] * weights[later, k]
            weights[t, k] = rest / factor[t, order[t]]


@kernel
def _is_near_copy(moments: Moments, one: int, other: int, chance: float) -> bool:
    """Under a ridge a copy seems to help, by halving the ridge. It is no use to a panel unless
    the small way in which it differs is itself a signal."""
    z, candidates, differences = moments.z, moments.candidates, moments.differences
    r = row_dot(z, candidates[one], z[candidates[other]]) / z.shape[1]
    apart = 0.0
    for k in range(differences.shape[1]):
        apart += (differences[one, k] - r * differences[other, k]) ** 2
    return abs(r) > _NEAR_COPY_CORRELATION and apart < 2 * chance * (1.001 - r * r)


@kernel
def _centre(values: Floats, shares: Floats, cell_edges: Ints, out: Floats) -> None:
    """Weighted distances from the cell means: their product with any term is a covariance."""
    for cell in range(len(cell_edges) - 1):
        start, stop = np.uint64(cell_edges[cell]), np.uint64(cell_edges[cell + 1])
        weight, total = 1e-300, 0.0
        for i in range(start, stop):
            weight += shares[i]
            total += shares[i] * values[i]
        mean = total / weight
        for i in range(start, stop):
            out[i] = shares[i] * (values[i] - mean)
