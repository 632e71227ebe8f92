"""The logistic lasso, as the baseline that a panel has to beat.

Several classes get one-versus-rest models under a group penalty, and so share their markers.
Ordered classes are a response that rises in even steps from 0 to 1.
"""

from dataclasses import dataclass

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.compiled import kernel, row_dot, row_dots
from rocpanel.methods.base import Method, Path, Problem
from rocpanel.preprocess.screening import Screen

_PENALTY_RATIO = 0.92
_N_PENALTIES = 56  # down to a hundredth of the first
_CONVERGED = 1e-7
# Keeps the weights of unpenalised covariates finite where they separate the classes.
_RIDGE = 1e-4


@dataclass(frozen=True)
class Lasso(Method):
    """For each size up to `size`, the last model on the penalty path that is within it."""

    size: int
    tune: bool
    squash: bool = False

    name = "lasso"

    @property
    def largest_size(self) -> int:
        return self.size

    def screen(self, n_rows: int, n_features: int) -> Screen:
        return Screen(max(500, 4 * self.size), pull=0.0)

    def path(self, problem: Problem) -> Path:
        layout = problem.layout
        codes = np.tile(layout.codes, (len(layout.bounds) - 1) // layout.codes.shape[1])
        responses = np.repeat(codes / codes.max(), np.diff(layout.bounds), axis=1)
        training = layout.folds != problem.fit
        coefficients, penalties = lasso_path(
            problem.z,
            problem.candidates,
            problem.n_forced,
            problem.n_covariates,
            max(self.size, 1),
            self.size,
            responses,
            training / training.sum(),
        )
        return Path(coefficients, details={"penalties": penalties})

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        if not self.tune:
            return len(cv_scores) - 1
        return int(np.where(sizes > 0, cv_scores, -1).argmax())


@kernel
def lasso_path(
    z: Floats,
    candidates: Ints,
    n_forced: int,
    n_covariates: int,
    n_points: int,
    most_markers: int,
    responses: Floats,
    shares: Floats,
) -> tuple[Floats, Floats]:
    """Coefficients (sizes x candidates x scores), and the penalty at each size."""
    n_candidates, n_scores = len(candidates), len(responses)
    path, penalties = np.zeros((n_points, n_candidates, n_scores)), np.zeros(n_points)
    beta, logits = np.zeros((n_candidates, n_scores)), np.zeros(responses.shape)
    residuals, active = np.empty(responses.shape), np.zeros(n_candidates, np.bool_)
    for j in range(n_forced):
        active[j] = True
    slopes, penalty = np.empty((n_scores, n_candidates)), np.inf
    for step in range(_N_PENALTIES):
        violated, steepest = True, 0.0
        while violated:
            _solve(
                z, candidates, n_forced, active, penalty, responses, shares, beta, logits, residuals
            )
            violated = False
            for k in range(n_scores):
                row_dots(z, candidates, residuals[k], slopes[k])
            for j in range(n_candidates):
                if not active[j]:
                    squares = 0.0
                    for k in range(n_scores):
                        squares += slopes[k, j] ** 2
                    steepest = max(steepest, squares)
                    active[j] = squares > penalty**2
                    violated |= active[j]
        size = 0
        for j in range(n_covariates, n_candidates):
            active[j] = active[j] and (j < n_forced or row_dot(beta, j, beta[j]) > 0)
            size += active[j]
        if step and size > most_markers:
            break
        for point in range(max(size - 1, 0) if step else 0, n_points):
            penalties[point] = penalty
            for j in range(n_candidates):
                for k in range(n_scores):
                    path[point, j, k] = beta[j, k]
        penalty = _PENALTY_RATIO * (penalty if step else np.sqrt(steepest))
    return path, penalties


@kernel
def _solve(
    z: Floats,
    candidates: Ints,
    n_forced: int,
    active: Flags,
    penalty: float,
    responses: Floats,
    shares: Floats,
    beta: Floats,
    logits: Floats,
    residuals: Floats,
) -> None:
    """Coordinate descent over the active terms, on one quadratic approximation after another."""
    n_scores, n_rows = responses.shape
    curvatures, target = np.empty(n_rows), np.empty(n_scores)
    for _ in range(200):
        total = 0.0
        for i in range(n_rows):
            largest = 0.02
            for k in range(n_scores):
                p = 1 / (1 + np.exp(-logits[k, i]))
                residuals[k, i] = shares[i] * (responses[k, i] - p)
                largest = max(largest, p * (1 - p))
            curvatures[i] = shares[i] * largest
            total += curvatures[i]
        progress = 0.0
        for _ in range(3):
            for k in range(n_scores):
                shift = 0.0
                for i in range(n_rows):
                    shift += residuals[k, i] / total
                progress += total * shift**2
                for i in range(n_rows):
                    logits[k, i] += shift
                    residuals[k, i] -= shift * curvatures[i]
            for j in range(len(candidates)):
                if not active[j]:
                    continue
                term, curvature, length = candidates[j], 1e-12, 1e-300
                for i in range(n_rows):
                    curvature += curvatures[i] * z[term, i] ** 2
                for k in range(n_scores):
                    target[k] = row_dot(z, term, residuals[k]) + curvature * beta[j, k]
                    length += target[k] ** 2
                shrink = max(1 - penalty / np.sqrt(length), 0.0) / curvature
                if j < n_forced:
                    shrink = 1 / (curvature + _RIDGE)
                for k in range(n_scores):
                    change = shrink * target[k] - beta[j, k]
                    beta[j, k] = shrink * target[k]
                    progress += curvature * change**2
                    for i in range(n_rows):
                        logits[k, i] += change * z[term, i]
                        residuals[k, i] -= change * curvatures[i] * z[term, i]
        if progress < _CONVERGED:
            break
