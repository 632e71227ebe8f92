"""The default method: forward selection on the binormal AUC.

The binormal AUC of the best weights for a panel rises with q = d' (C + ridge)^-1 d, where d is the
difference of the class means and C the mean of the class covariances. One Cholesky column a step
keeps every candidate's gain in q up to date.
"""

from dataclasses import dataclass

import numpy as np

from rocpanel.arrays import Floats, Ints
from rocpanel.compiled import kernel, position_of_max, row_dot
from rocpanel.methods.base import Method, Path, Problem
from rocpanel.methods.refine import best_proposal
from rocpanel.objectives import Objective
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.screening import Screen

# The ridge weighs as much as this many samples, so it fades as a study grows.
_RIDGE_SAMPLES = 20.0
_NEAR_COPY_CORRELATION = 0.95
_FEWEST_ROWS_FOR_SUPPRESSORS = 150


@dataclass(frozen=True)
class Forward(Method):
    """Panels of 1 to `size` markers. Unless `tune`, the last is the one locked."""

    size: int
    tune: bool
    tolerance: float = 0.003

    name = "panel"
    squash = True

    def screen(self, n_rows: int, n_features: int) -> Screen:
        # Among a handful of features there is little luck to guard against.
        return Screen(max(200, 4 * self.size), 0.5 * n_features / (n_features + 30), 2.0)

    def seeks_suppressors(self, n_rows: int) -> bool:
        return n_rows >= _FEWEST_ROWS_FOR_SUPPRESSORS and self.size > 1

    def path(self, problem: Problem) -> Path:
        layout, ranking = problem.layout, problem.ranking
        plain_auc = layout.sizes.shape[1] == 2 and problem.tail == 1
        coefficients = _select(
            problem.z,
            problem.candidates,
            problem.n_forced,
            problem.n_covariates + self.size,
            max(self.size, 1),
            layout,
            problem.fit,
            problem.ranked(ranking.merit, 1.0),
            problem.ranked(ranking.inflation, 1.0),
            2 * np.log(max(ranking.merit.shape[1], 100)),
            None if plain_auc else problem.objective(),
        )
        return Path(coefficients)

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        if not self.tune:
            return len(cv_scores) - 1
        return int((cv_scores >= cv_scores.max() - self.tolerance).argmax())


@kernel
def _select(
    z: Floats,
    candidates: Ints,
    n_forced: int,
    n_terms: int,
    n_points: int,
    layout: Layout,
    fit: int,
    priors: Floats,
    inflations: Floats,
    chance_statistic: float,
    objective: Objective | None,
) -> Floats:
    n_candidates, n_scores = len(candidates), len(layout.codes)
    shares, cell_edges, left, variances = _moments(z, candidates, layout, fit)
    squares = 0.0
    for i in range(len(shares)):
        squares += shares[i] ** 2
    # 1 / squares is the effective number of samples. Noise alone seldom gains more than `chance`.
    chance = chance_statistic * squares
    ridges, merits = np.empty(n_candidates), np.empty(n_candidates)
    for j in range(n_candidates):
        # A feature that varies less than most is shrunk more, as its SD was in screening.
        ridges[j] = _RIDGE_SAMPLES * squares * inflations[j] ** 2
        variances[j] += ridges[j]
    differences = left.copy()
    factor, solved = np.empty((n_terms, n_candidates)), np.empty((n_terms, n_scores))
    weights, centred = np.zeros((n_terms, n_scores)), np.empty(len(shares))
    order, closed = np.empty(n_terms, np.int64), np.zeros(n_candidates, np.bool_)
    path = np.zeros((n_points, n_candidates, n_scores))
    for step in range(min(n_terms, n_candidates)):
        for j in range(n_candidates):
            gain = 0.0
            for k in range(n_scores):
                gain += left[j, k] ** 2 / variances[j]
            # A gain that could be luck counts in proportion to the feature's own t.
            sure = max(gain - chance * n_scores, 0.0)
            merits[j] = -1.0 if closed[j] else sure + (gain - sure) * max(priors[j], 0.0)
        if step < n_forced:
            for j in range(n_candidates):
                merits[j] = 1.0 if j == step else -1.0
        new = position_of_max(merits)
        if merits[new] < 0:
            break
        if objective is not None:
            new = best_proposal(
                objective, z, candidates, order[:step], weights, merits, priors, ridges
            )
        order[step], closed[new] = new, True

        _centre(z[candidates[new]], shares, cell_edges, centred)
        column, pivot = factor[step], np.sqrt(variances[new])
        for j in range(n_candidates):
            column[j] = row_dot(z, candidates[j], centred)
        for j in range(n_candidates):
            # Under a ridge a near-copy seems to help, by halving the ridge. It is no use to a
            # panel unless the small way in which it differs is itself a signal.
            if abs(column[j]) > 0.7 * column[new] and not closed[j]:
                r = row_dot(z, candidates[j], z[candidates[new]]) / len(shares)
                apart = 0.0
                for k in range(n_scores):
                    apart += (differences[j, k] - r * differences[new, k]) ** 2
                closed[j] = abs(r) > _NEAR_COPY_CORRELATION and apart < chance * (1.001 - r * r)
        column[new] += ridges[new]
        for earlier in range(step):
            overlap = factor[earlier, new]
            for j in range(n_candidates):
                column[j] -= overlap * factor[earlier, j]
        for k in range(n_scores):
            solved[step, k] = left[new, k] / pivot
        for j in range(n_candidates):
            column[j] /= pivot
            variances[j] -= column[j] ** 2
            for k in range(n_scores):
                left[j, k] -= column[j] * solved[step, k]

        for t in range(step, -1, -1):
            for k in range(n_scores):
                if objective is None:
                    rest = solved[t, k]
                    for later in range(t + 1, step + 1):
                        rest -= factor[t, order[later]] * weights[later, k]
                    weights[t, k] = rest / factor[t, order[t]]
                # Points before the forced terms are all in, or past the last, repeat a panel.
                first = 0 if step < n_forced else n_points - n_terms + step
                for point in range(first, n_points):
                    path[point, order[t], k] = weights[t, k]
    return path


@kernel
def _moments(
    z: Floats, candidates: Ints, layout: Layout, fit: int
) -> tuple[Floats, Ints, Floats, Floats]:
    """Each row's weight, the cells that rows are centred in, and each candidate's d and variance.

    With one score a cell is a stratum. With a score a class it is a batch, since the rest that
    one class is set against is a mixture, whose spread includes the other classes' means.
    """
    bounds, folds, codes, _, stratum_shares, contrasts = layout
    n_scores, n_classes = codes.shape
    shares, responses = np.zeros(len(folds)), np.zeros((n_scores, len(folds)))
    for s in range(len(bounds) - 1):
        for i in range(bounds[s], bounds[s + 1]):
            if folds[i] != fit:
                shares[i] = stratum_shares[fit, s]
                for k in range(n_scores):
                    responses[k, i] = contrasts[fit, k, s]
    cell_edges = bounds[:: n_classes if n_scores > 1 else 1].copy()
    differences, variances = np.empty((len(candidates), n_scores)), np.empty(len(candidates))
    centred = np.empty(len(folds))
    for j in range(len(candidates)):
        _centre(z[candidates[j]], shares, cell_edges, centred)
        variances[j] = row_dot(z, candidates[j], centred)
        for k in range(n_scores):
            differences[j, k] = row_dot(z, candidates[j], responses[k])
    return shares, cell_edges, differences, variances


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
