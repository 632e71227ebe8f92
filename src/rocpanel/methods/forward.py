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

# The ridge is 1 at this many samples, and fades as a study grows.
_RIDGE_SAMPLES = 40.0
# Covariances are shrunk toward zero by this many standard errors.
_COVARIANCE_NOISE = 0.6
_CHANCE = 1.2
_PRICE_OF_A_MARKER = 0.001
_NEAR_COPY_CORRELATION = 0.95
_FEWEST_ROWS_FOR_SUPPRESSORS = 150


@dataclass(frozen=True)
class Forward(Method):
    """Panels of 1 to `size` markers. Unless `tune`, the last is the one locked."""

    size: int
    tune: bool

    name = "panel"
    squash = True

    def screen(self, n_rows: int, n_features: int) -> Screen:
        # Among a handful of features there is little luck to guard against.
        return Screen(max(250, 4 * self.size), 0.5 * n_features / (n_features + 30), 2.0)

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
            ranking.n_eligible,
            None if plain_auc else problem.objective(),
        )
        return Path(coefficients)

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        if not self.tune:
            return len(cv_scores) - 1
        # The best CV score is often luck. Weigh each size by how likely it is to be the best, with
        # a small price on each marker, and take the smallest with even odds of being enough.
        best = cv_scores.max()
        variance = (16 * best * (1 - best) + 0.2) / n_rows
        merits = cv_scores - _PRICE_OF_A_MARKER * sizes
        odds = np.exp((merits - merits.max()) / variance).cumsum()
        return int(odds.searchsorted(odds[-1] / 2))


@kernel
def _select(
    z: Floats,
    candidates: Ints,
    n_forced: int,
    n_terms: int,
    n_points: int,
    layout: Layout,
    fit: int,
    strengths: Floats,
    inflations: Floats,
    n_features: int,
    objective: Objective | None,
) -> Floats:
    """`strengths` are the candidates' adjusted t, as shares of the largest."""
    n_candidates, n_scores = len(candidates), len(layout.codes)
    shares, cell_edges, differences, sds = _moments(z, candidates, layout, fit)
    n_effective = 0.0
    for i in range(len(shares)):
        n_effective += shares[i] ** 2
    n_effective = 1 / n_effective
    # About the most that the best of `n_features` noise features gains.
    chance = _CHANCE * np.log(max(n_features, 100)) / n_effective
    ridge = (_RIDGE_SAMPLES / n_effective) ** 1.5
    ridges, trust = np.empty(n_candidates), np.empty(n_candidates)
    variances, merits = np.empty(n_candidates), np.empty(n_candidates)
    for j in range(n_candidates):
        # A feature is shrunk more if it is weak alone, or varies less than most.
        ridges[j] = ridge * inflations[j] ** 2 / max(strengths[j], 0.25) ** 0.75
        variances[j] = sds[j] ** 2 + ridges[j]
        trust[j] = np.sqrt(max(strengths[j], 0.0))

    # `left` and `variances` are what the panel leaves unexplained of d and of C's diagonal.
    left = differences.copy()
    factor, solved = np.empty((n_terms, n_candidates)), np.empty((n_terms, n_scores))
    weights, centred = np.zeros((n_terms, n_scores)), np.empty(len(shares))
    order, closed = np.empty(n_terms, np.int64), np.zeros(n_candidates, np.bool_)
    path = np.zeros((n_points, n_candidates, n_scores))
    for step in range(min(n_terms, n_candidates)):
        for j in range(n_candidates):
            gain = row_dot(left, j, left[j]) / variances[j]
            # The part of a gain that could be luck counts for less the weaker the feature is alone.
            sure = max(gain - chance * n_scores, 0.0)
            barred = closed[j] or (step < n_forced and j != step)
            merits[j] = -1.0 if barred else sure + (gain - sure) * trust[j]
        new = position_of_max(merits)
        if merits[new] < 0:
            break
        if objective is not None:
            new = best_proposal(
                objective, z, candidates, order[:step], weights, merits, trust, ridges
            )
        order[step], closed[new] = new, True

        _centre(z[candidates[new]], shares, cell_edges, centred)
        column, pivot = factor[step], np.sqrt(variances[new])
        noise = _COVARIANCE_NOISE * sds[new] / np.sqrt(n_effective)
        for j in range(n_candidates):
            covariance = row_dot(z, candidates[j], centred)
            column[j] = np.copysign(max(abs(covariance) - noise * sds[j], 0.0), covariance)
            if j >= n_forced and abs(covariance) > 0.7 * sds[j] * sds[new]:
                closed[j] |= _is_near_copy(z, candidates, differences, j, new, chance)
        for earlier in range(step):
            overlap = factor[earlier, new]
            for j in range(n_candidates):
                column[j] -= overlap * factor[earlier, j]
        for k in range(n_scores):
            solved[step, k] = left[new, k] / pivot
        for j in range(n_candidates):
            column[j] /= pivot
            # Thresholded covariances need not be consistent, so hold the variance above zero.
            variances[j] = max(variances[j] - column[j] ** 2, ridges[j])
            for k in range(n_scores):
                left[j, k] -= column[j] * solved[step, k]
        column[new] = pivot

        # Points before the forced terms are all in, or past the last, repeat a panel.
        first_point = 0 if step < n_forced else n_points - n_terms + step
        for t in range(step, -1, -1):
            for k in range(n_scores):
                if objective is None:
                    rest = solved[t, k]
                    for later in range(t + 1, step + 1):
                        rest -= factor[t, order[later]] * weights[later, k]
                    weights[t, k] = rest / factor[t, order[t]]
                for point in range(first_point, n_points):
                    path[point, order[t], k] = weights[t, k]
    return path


@kernel
def _is_near_copy(
    z: Floats, candidates: Ints, differences: Floats, one: int, other: int, chance: float
) -> bool:
    """Under a ridge a copy seems to help, by halving the ridge. It is no use to a panel unless
    the small way in which it differs is itself a signal."""
    r = row_dot(z, candidates[one], z[candidates[other]]) / z.shape[1]
    apart = 0.0
    for k in range(differences.shape[1]):
        apart += (differences[one, k] - r * differences[other, k]) ** 2
    return abs(r) > _NEAR_COPY_CORRELATION and apart < 2 * chance * (1.001 - r * r)


@kernel
def _moments(
    z: Floats, candidates: Ints, layout: Layout, fit: int
) -> tuple[Floats, Ints, Floats, Floats]:
    """Each row's weight, the cells that rows are centred in, and each candidate's d and SD.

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
    differences, sds = np.empty((len(candidates), n_scores)), np.empty(len(candidates))
    centred = np.empty(len(folds))
    for j in range(len(candidates)):
        _centre(z[candidates[j]], shares, cell_edges, centred)
        sds[j] = np.sqrt(max(row_dot(z, candidates[j], centred), 0.0))
        for k in range(n_scores):
            differences[j, k] = row_dot(z, candidates[j], responses[k])
    return shares, cell_edges, differences, sds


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
