"""Threshold gradient descent regularisation on the smoothed AUC (Ma and Huang 2005)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.common.errors import InputError
from rocpanel.methods.base import Method, Problem, SolutionPath
from rocpanel.methods.plateau import plateau_centre
from rocpanel.methods.sigma import SigmaRule, sigma_by_rule
from rocpanel.objectives import Objective
from rocpanel.objectives.smoothed import evaluate
from rocpanel.preprocess.screening import Screen

# A tau whose CV score is within this of the best is comparable with it.
COMPARABLE = 0.01
_VANISHED = 1e-12
_SCORES, _PULL, _LAST_PULL = range(3)  # "pull" is the gradient with respect to the scores
_STEP = 5.0  # the automatic step, in units of sigma^2


@dataclass(frozen=True)
class TGDR(Method):
    """One run of `max_steps` for each tau, each sampled at `steps`. `anchor` is a column."""

    taus: tuple[float, ...]
    sigma: float | SigmaRule
    step: float | Literal["auto"]
    max_steps: int
    n_checkpoints: int | None
    screen_size: int | None
    anchor: int | None
    paper_cv_score: bool = False

    name = "tgdr"
    shared_scale = True

    @cached_property
    def steps(self) -> Ints:
        """The steps at which the path is kept: closer together early, where it moves fastest."""
        if self.n_checkpoints is None or self.n_checkpoints > self.max_steps:
            return np.arange(self.max_steps + 1)
        spaced = np.linspace(0, 1, self.n_checkpoints) ** 2 * self.max_steps
        return np.unique(spaced.round().astype(np.int64))

    def screen(self, n_rows: int, n_features: int) -> Screen:
        return Screen(self.screen_size, pull=0.5)

    def kept_columns(self) -> tuple[int, ...]:
        return () if self.anchor is None else (self.anchor,)

    def path(self, problem: Problem) -> SolutionPath:
        anchors, signs = self._anchors(problem)
        sigma = self.sigma
        if isinstance(sigma, str):
            sigma = sigma_by_rule(sigma, problem, problem.candidates[anchors])
        objective = problem.objective()
        runs = [self._descend(problem, objective, anchors, signs, tau, sigma) for tau in self.taus]
        coefficients = runs[0][0] if len(runs) == 1 else np.concatenate([run[0] for run in runs])
        details = {
            "anchors": anchors,
            "largest_gradient": np.array([run[1] for run in runs]),
            "step": np.array([run[2] for run in runs]),
        }
        return SolutionPath(coefficients, sigma, details)

    def _descend(
        self,
        problem: Problem,
        objective: Objective,
        anchors: Ints,
        signs: Floats,
        tau: float,
        sigma: float,
    ) -> tuple[Floats, Floats, float]:
        """The coefficients at each checkpoint, the largest gradient at each step, and the step.

        Score k holds candidate `anchors[k]` at `signs[k]`. Several scores share one panel, as the
        threshold is on the length of a candidate's gradient over all of them.
        """
        z, candidates, n_forced = problem.z, problem.candidates, problem.n_forced
        n_scores = len(anchors)
        # The search is in units of sigma: the scores are z . beta / sigma.
        weights = np.zeros((len(candidates), n_scores))
        weights[anchors, np.arange(n_scores)] = signs / sigma
        by_row = np.zeros((3, n_scores, z.shape[1]))
        scores, pull = by_row[_SCORES], by_row[_PULL]
        scores[:] = signs[:, None] / sigma * z[candidates[anchors]]
        state = z, candidates, anchors, by_row, weights, np.full(len(candidates), np.inf), n_forced
        if self.step == "auto":
            objective(scores, pull)
            # Features that move together add up, and must share the step or overshoot.
            step = sigma**2 * n_scores * _STEP / max(_step(*state, tau, 0.0)[1], 1)
        else:
            step = self.step
        path, largest = np.empty((len(self.steps), *weights.shape)), np.empty(self.max_steps)
        _run(objective.parts, state, tau, step / sigma**2, self.steps, path, largest)
        coefficients = sigma * path
        coefficients[:, anchors, np.arange(n_scores)] = signs  # exactly, and not as rounded
        return coefficients, largest / sigma, step

    def best_points(self, cv_scores: Floats, n_rows: int) -> Ints:
        """For each tau, the centre of its CV curve's plateau; with the paper's score, the top."""
        places = np.arange(len(self.steps))
        chosen = [
            curve.argmax() if self.paper_cv_score else round(plateau_centre(places, curve, n_rows))
            for curve in cv_scores.reshape(len(self.taus), -1)
        ]
        return np.arange(0, len(cv_scores), len(places)) + np.array(chosen)

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        points = self.best_points(cv_scores, n_rows)
        comparable = points[cv_scores[points] >= cv_scores[points].max() - COMPARABLE]
        return int(min(comparable, key=lambda point: (sizes[point], -cv_scores[point])))

    def _anchors(self, problem: Problem) -> tuple[Ints, Floats]:
        """Each score's anchor among the candidates, and its sign."""
        t = problem.ranking.t[problem.fold].take(problem.columns, axis=1, mode="clip")
        if self.anchor is None:
            anchors = problem.n_covariates + np.abs(t[:, problem.n_covariates :]).argmax(axis=1)
        else:
            anchors = np.flatnonzero(problem.columns == self.anchor).repeat(len(t))
            if not len(anchors):
                raise InputError(
                    "The anchor is constant or mostly missing among the training samples, or is "
                    "not a candidate. Name another, or leave it to be chosen."
                )
        return anchors, np.where(t[np.arange(len(t)), anchors] < 0, -1.0, 1.0)


@kernel
def _run(
    parts: tuple, state: tuple, tau: float, rate: float, steps: Ints, path: Floats, largest: Floats
) -> None:
    """Fill in the weights at each of `steps`, and the largest gradient at every step."""
    by_row, weights, done = state[3], state[4], 0
    for point in range(len(steps)):
        while done < steps[point]:
            evaluate(*parts, by_row[_SCORES], by_row[_PULL])
            largest[done] = _step(*state, tau, rate)[0]
            done += 1
        for c in range(len(weights)):
            for k in range(weights.shape[1]):
                path[point, c, k] = weights[c, k]


@kernel
def _limits_of_growth(pull: Floats, last: Floats, n_rows: int) -> tuple[float, float]:
    """The a and b with which no gradient exceeds a times its last, plus b. Updates `last`."""
    along, length, moved = 1e-300, 1e-300, 0.0
    for i in range(len(pull)):
        along += pull[i] * last[i]
        length += last[i] ** 2
    kept = max(along / length, 1e-3)
    for i in range(len(pull)):
        moved += (pull[i] - kept * last[i]) ** 2
        last[i] = pull[i]
    return kept * (1 + 1e-12), np.sqrt(moved * n_rows) * (1 + 1e-9)  # a term is up to sqrt(n) long


@kernel
def _step(
    z: Floats,
    candidates: Ints,
    anchors: Ints,
    by_row: Floats,
    weights: Floats,
    bounds: Floats,
    n_forced: int,
    tau: float,
    rate: float,
) -> tuple[float, int]:
    """Move the forced candidates, and those whose gradient is at least tau times the largest.

    Returns the largest gradient and the number moved. A gradient is z_j . pull, so the change in
    the pull limits its growth. `bounds` keeps that limit for each candidate. While it stays under
    the threshold, the gradient need not be computed, and the path is the same.
    """
    pull, leader = by_row[_PULL], bounds.argmax()
    kept, growth = _limits_of_growth(pull.reshape(-1), by_row[_LAST_PULL].reshape(-1), z.shape[1])
    gradient, fresh = np.empty(weights.shape), np.empty(len(bounds), np.int64)
    top, n_fresh, n_moved = 0.0, 0, 0
    for visit in range(len(bounds)):
        # The likeliest leader goes first, so that the threshold is high from the start.
        c = leader if not visit else 0 if visit == leader else visit
        bounds[c] = kept * bounds[c] + growth
        if bounds[c] >= tau * top or c < n_forced:
            squares = 0.0
            for k in range(len(pull)):
                term, slope = np.uint64(candidates[c]), 0.0
                for i in range(z.shape[1]):
                    slope += z[term, i] * pull[k, i]
                gradient[c, k] = 0.0 if c == anchors[k] else slope
                squares += gradient[c, k] ** 2
            bounds[c], fresh[n_fresh], n_fresh = np.sqrt(squares), c, n_fresh + 1
            top = max(top, bounds[c]) if c >= n_forced else top
    for c in fresh[:n_fresh]:
        if (c < n_forced or bounds[c] >= tau * top) and bounds[c] > _VANISHED:
            n_moved += 1
            for k in range(len(pull)):
                term, change = np.uint64(candidates[c]), rate * gradient[c, k]
                weights[c, k] += change
                for i in range(z.shape[1]):
                    by_row[_SCORES, k, i] += change * z[term, i]
    return top, n_moved
