"""The lasso, logistic or Cox's, as the baseline that a panel has to beat.

Several classes get one-versus-rest models under a group penalty, and so share their markers.
Ordered classes are a response that rises in even steps from 0 to 1.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.methods.base import Method, Problem, SolutionPath
from rocpanel.objectives import loosen
from rocpanel.outcomes.hazards import RiskSets
from rocpanel.preprocess.screening import Screen

# The folds' candidates together can be thrice one fold's, so a very tall study keeps fewer.
_MOST_SCREENED, _FEWEST_SCREENED, _MOST_CELLS = 500, 200, 2**23
_PENALTY_RATIO = 0.92
_N_PENALTIES = 56  # down to a hundredth of the first
_CONVERGED = 1e-7
_SWEEPS = 3  # over the terms, for each quadratic approximation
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
        affordable = min(max(_MOST_CELLS // n_rows, _FEWEST_SCREENED), _MOST_SCREENED)
        return Screen(max(affordable, 4 * self.size))

    def path(self, problem: Problem) -> SolutionPath:
        layout, z, candidates = problem.layout, problem.z, problem.candidates
        responses, risk_sets = layout.outcome.likelihood(layout.y, layout.batches)
        shares = layout.weights * problem.training
        path = np.zeros((max(self.size, 1), len(candidates), len(responses)))
        penalties = np.zeros(len(path))
        by_row, bounds = np.zeros((3, *responses.shape)), np.full(len(candidates), np.inf)
        start = np.zeros(path.shape[1:]), by_row[0], by_row[1], by_row[2], bounds
        model = _Model(z, candidates, problem.n_forced, responses, shares / shares.sum(), *start)
        _follow_path(model, risk_sets, problem.n_covariates, self.size, path, penalties)
        return SolutionPath(path, details={"penalties": penalties})

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        if not self.tune:
            return len(cv_scores) - 1
        return int(np.where(sizes > 0, cv_scores, -1).argmax())


class _Model(NamedTuple):
    """What is fitted, and the fit so far."""

    z: Floats
    candidates: Ints
    n_forced: int
    responses: Floats
    shares: Floats
    beta: Floats  # candidates x scores
    logits: Floats
    residuals: Floats
    last_residuals: Floats
    bounds: Floats  # on the length of each candidate's gradient


@kernel
def _follow_path(
    model: _Model,
    risk_sets: RiskSets | None,
    n_covariates: int,
    most_markers: int,
    path: Floats,
    penalties: Floats,
) -> None:
    """Fill in the coefficients (sizes x candidates x scores), and the penalty at each size."""
    beta, active = model.beta, np.arange(len(model.candidates))  # the first `n_active` count
    n_active, penalty = model.n_forced, np.inf
    for step in range(_N_PENALTIES):
        while True:
            _solve(model, risk_sets, active[:n_active], penalty)
            n_solved, n_active = n_active, _admit(model, active, n_active, penalty)
            if n_active == n_solved:
                break
        for place in range(n_active - 1, model.n_forced - 1, -1):
            if not beta[active[place]].any():
                n_active -= 1
                active[place], active[n_active] = active[n_active], active[place]
        size = n_active - n_covariates
        if step and size > most_markers:
            break
        for point in range(max(size - 1, 0) if step else 0, len(path)):
            penalties[point] = penalty
            path[point].fill(0.0)
            for j in active[:n_active]:
                for k in range(beta.shape[1]):
                    path[point, j, k] = beta[j, k]
        if not step:  # when every bound is the gradient itself
            penalty = 0.0
            for j in active[n_active:]:
                penalty = max(penalty, model.bounds[j])
        penalty *= _PENALTY_RATIO


@kernel
def _admit(model: _Model, active: Ints, n_active: int, penalty: float) -> int:
    """Activate the terms whose gradient exceeds the penalty. Returns how many are now active."""
    z, candidates, residuals, bounds = model.z, model.candidates, model.residuals, model.bounds
    loosen(bounds, residuals, model.last_residuals)
    places, n_fresh = np.empty(len(active), np.int64), 0
    for place in range(n_active, len(active)):
        places[np.uint64(n_fresh)] = place  # with no branch, which would be mispredicted
        n_fresh += bounds[np.uint64(active[place])] >= penalty
    for place in places[:n_fresh]:
        j, squares = active[place], 0.0
        for k in range(len(residuals)):
            term, slope = np.uint64(candidates[j]), 0.0
            for i in range(z.shape[1]):
                slope += z[term, i] * residuals[k, i]
            squares += slope * slope
        bounds[j] = np.sqrt(squares)
        if bounds[j] > penalty:
            active[place], active[n_active] = active[n_active], j
            n_active += 1
    return n_active


@kernel
def _solve(model: _Model, risk_sets: RiskSets | None, active: Ints, penalty: float) -> None:
    """Coordinate descent over the active terms, on one quadratic approximation after another."""
    z, candidates, n_forced, responses, shares, beta, logits, residuals, _, _ = model
    (n_scores, n_rows), curvatures = logits.shape, np.empty(len(shares))
    # The intercept comes first. It is kept in the logits alone, so each move starts from zero.
    terms, own = np.ones((len(active) + 1, n_rows)), np.zeros((len(active) + 1, n_scores))
    lassos, ridges = np.zeros(len(terms)), np.zeros(len(terms))
    for t, j in enumerate(active, 1):
        lassos[t], ridges[t] = (0.0, _RIDGE) if j < n_forced else (penalty, 0.0)
        for i in range(n_rows):
            terms[t, i] = z[candidates[j], i]
        for k in range(n_scores):
            own[t, k] = beta[j, k]
    for _ in range(200):
        if risk_sets is None:
            _logistic_step(responses, shares, logits, residuals, curvatures)
        else:
            _cox_step(responses[0], risk_sets, shares, logits[0], residuals[0], curvatures)
        if _sweep(terms, own, lassos, ridges, curvatures, logits, residuals) < _CONVERGED:
            break
    for t, j in enumerate(active, 1):
        for k in range(n_scores):
            beta[j, k] = own[t, k]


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
def _sweep(
    terms: Floats,
    beta: Floats,
    lassos: Floats,
    ridges: Floats,
    curvatures: Floats,
    logits: Floats,
    residuals: Floats,
) -> float:
    """Give each term its best coefficients in turn, a few times. Returns how far the fit moved."""
    (n_scores, n_rows), progress = logits.shape, 0.0
    targets, bends = np.empty(n_scores), np.empty(len(terms))
    for t in range(len(terms)):
        bend = 1e-12
        for i in range(n_rows):
            bend += curvatures[i] * terms[t, i] ** 2
        bends[t] = bend
    for _ in range(_SWEEPS):
        for t in range(len(terms)):
            squares = 1e-300
            for k in range(n_scores):
                target = bends[t] * beta[t, k]
                for i in range(n_rows):
                    target += terms[t, i] * residuals[k, i]
                targets[k], squares = target, squares + target * target
            shrink = max(1 - lassos[t] / np.sqrt(squares), 0.0) / (bends[t] + ridges[t])
            for k in range(n_scores):
                change = shrink * targets[k] - beta[t, k]
                beta[t, k] = shrink * targets[k] if t else 0.0
                progress += bends[t] * change**2
                for i in range(n_rows if change else 0):
                    logits[k, i] += change * terms[t, i]
                    residuals[k, i] -= change * curvatures[i] * terms[t, i]
    return progress
