"""The lasso, logistic or Cox's, as the baseline that a panel has to beat.

Several classes get one-versus-rest models under a group penalty, and so share their markers.
Ordered classes are a response that rises in even steps from 0 to 1.
"""

from dataclasses import dataclass

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.methods.base import Method, Problem, SolutionPath
from rocpanel.outcomes.hazards import RiskSets
from rocpanel.preprocess.screening import Screen

_PENALTY_RATIO = 0.92
_N_PENALTIES = 56  # down to a hundredth of the first
_CONVERGED = 1e-7
# Keeps the weights of unpenalised covariates finite where they separate the classes.
_RIDGE = 1e-4
_LEAST_CURVATURE = 0.02  # keeps a step short where probabilities are near 0 or 1
_LARGEST_LOGIT = 300.0  # keeps a relative hazard finite


@dataclass(frozen=True)
class Lasso(Method):
    """For each size up to `size`, the last model on the penalty path that is within it."""

    size: int
    tune: bool

    name = "lasso"

    @property
    def largest_size(self) -> int:
        return self.size

    def screen(self, n_rows: int, n_features: int) -> Screen:
        return Screen(max(500, 4 * self.size))

    def path(self, problem: Problem) -> SolutionPath:
        layout, z, candidates = problem.layout, problem.z, problem.candidates
        responses, risk_sets = layout.outcome.likelihood(layout.y, layout.batches)
        shares = layout.weights * problem.training
        fit = z, candidates, problem.n_forced, responses, risk_sets, shares / shares.sum()
        path = np.zeros((max(self.size, 1), len(candidates), len(responses)))
        penalties = np.zeros(len(path))
        _follow_path(*fit, problem.n_covariates, self.size, path, penalties)
        return SolutionPath(path, details={"penalties": penalties})

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        if not self.tune:
            return len(cv_scores) - 1
        return int(np.where(sizes > 0, cv_scores, -1).argmax())


@kernel
def _follow_path(
    z: Floats,
    candidates: Ints,
    n_forced: int,
    responses: Floats,
    risk_sets: RiskSets | None,
    shares: Floats,
    n_covariates: int,
    most_markers: int,
    path: Floats,
    penalties: Floats,
) -> None:
    """Fill in the coefficients (sizes x candidates x scores), and the penalty at each size."""
    beta, active = np.zeros(path.shape[1:]), np.zeros(len(candidates), np.bool_)
    logits, residuals = np.zeros(responses.shape), np.empty(responses.shape)
    for j in range(n_forced):
        active[j] = True
    penalty = np.inf
    for step in range(_N_PENALTIES):
        while True:
            _solve(
                z,
                candidates,
                n_forced,
                active,
                penalty,
                responses,
                risk_sets,
                shares,
                beta,
                logits,
                residuals,
            )
            steepest = _admit(z, candidates, residuals, penalty, active)
            if steepest <= penalty:
                break
        size = 0
        for j in range(n_covariates, len(candidates)):
            active[j] = active[j] and (j < n_forced or beta[j].any())
            size += active[j]
        if step and size > most_markers:
            break
        for point in range(max(size - 1, 0) if step else 0, len(path)):
            penalties[point] = penalty
            for j in range(len(beta)):
                for k in range(len(responses)):
                    path[point, j, k] = beta[j, k]
        penalty = _PENALTY_RATIO * (penalty if step else steepest)


@kernel
def _admit(z: Floats, candidates: Ints, residuals: Floats, penalty: float, active: Flags) -> float:
    """Activate the terms whose gradient exceeds the penalty. Returns the steepest newcomer's."""
    steepest = 0.0
    for j in range(len(candidates)):
        if not active[j]:
            term, squares = np.uint64(candidates[j]), 0.0
            for k in range(len(residuals)):
                slope = 0.0
                for i in range(z.shape[1]):
                    slope += z[term, i] * residuals[k, i]
                squares += slope * slope
            active[j], steepest = np.sqrt(squares) > penalty, max(steepest, squares)
    return np.sqrt(steepest)


@kernel
def _solve(
    z: Floats,
    candidates: Ints,
    n_forced: int,
    active: Flags,
    penalty: float,
    responses: Floats,
    risk_sets: RiskSets | None,
    shares: Floats,
    beta: Floats,
    logits: Floats,
    residuals: Floats,
) -> None:
    """Coordinate descent over the active terms, on one quadratic approximation after another."""
    curvatures, ones = np.empty(len(shares)), np.ones(len(shares))
    for _ in range(200):
        if risk_sets is None:
            _logistic_step(responses, shares, logits, residuals, curvatures)
        else:
            _cox_step(responses[0], risk_sets, shares, logits[0], residuals[0], curvatures)
        progress = 0.0
        for _ in range(3):
            # The intercept is kept in the logits alone, so each of its moves starts from zero.
            intercept = np.zeros(len(responses))
            progress += _move(ones, intercept, 0.0, 0.0, curvatures, logits, residuals)
            for j in range(len(candidates)):
                if active[j]:
                    lasso, ridge = (0.0, _RIDGE) if j < n_forced else (penalty, 0.0)
                    term = z[candidates[j]]
                    progress += _move(term, beta[j], lasso, ridge, curvatures, logits, residuals)
        if progress < _CONVERGED:
            break


@kernel
def _logistic_step(
    responses: Floats, shares: Floats, logits: Floats, residuals: Floats, curvatures: Floats
) -> None:
    """Fill in the log likelihood's slope and curvature along each sample's logit."""
    for i in range(len(shares)):
        largest = _LEAST_CURVATURE
        for k in range(len(responses)):
            p = 1 / (1 + np.exp(-logits[k, i]))
            residuals[k, i] = shares[i] * (responses[k, i] - p)
            largest = max(largest, p * (1 - p))
        curvatures[i] = shares[i] * largest


@kernel
def _cox_step(
    events: Floats,
    risk_sets: RiskSets,
    shares: Floats,
    logits: Floats,
    residuals: Floats,
    curvatures: Floats,
) -> None:
    """The same for Cox's model, where a sample's curvature is the events expected of it."""
    steps, starts = risk_sets
    at_risk, hazards = np.zeros(len(starts)), np.zeros(len(starts))
    for i, step in enumerate(steps):
        curvatures[i] = shares[i] * np.exp(min(logits[i], _LARGEST_LOGIT))
        at_risk[step] += curvatures[i]
        hazards[step] += shares[i] * events[i]
    for step in range(len(starts) - 1, 0, -1):
        at_risk[step - 1] += 0.0 if starts[step] else at_risk[step]
    for step in range(len(starts)):
        hazards[step] /= at_risk[step] + 1e-300
        hazards[step] += 0.0 if starts[step] else hazards[step - 1]
    for i, step in enumerate(steps):
        expected = curvatures[i] * hazards[step]
        residuals[i] = shares[i] * events[i] - expected
        curvatures[i] = max(expected, shares[i] * _LEAST_CURVATURE)


@kernel
def _move(
    term: Floats,
    beta: Floats,
    lasso: float,
    ridge: float,
    curvatures: Floats,
    logits: Floats,
    residuals: Floats,
) -> float:
    """Give one term its best coefficients. Returns how far the fit moved."""
    curvature, squares, progress = 1e-12, 1e-300, 0.0
    for i in range(len(term)):
        curvature += curvatures[i] * term[i] ** 2
    targets = np.empty(len(beta))
    for k in range(len(beta)):
        target = curvature * beta[k]
        for i in range(len(term)):
            target += term[i] * residuals[k, i]
        targets[k], squares = target, squares + target * target
    shrink = max(1 - lasso / np.sqrt(squares), 0.0) / (curvature + ridge)
    for k in range(len(beta)):
        change, beta[k] = shrink * targets[k] - beta[k], shrink * targets[k]
        progress += curvature * change**2
        for i in range(len(term)):
            logits[k, i] += change * term[i]
            residuals[k, i] -= change * curvatures[i] * term[i]
    return progress
