"""Threshold gradient descent regularisation on the smoothed AUC (Ma and Huang 2005)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.compiled import kernel, row_dot, row_dots
from rocpanel.methods.base import Method, Path, Problem
from rocpanel.methods.plateau import plateau_centre
from rocpanel.methods.sigma import SigmaRule, sigma_by_rule
from rocpanel.objectives import Objective, evaluate
from rocpanel.preprocess.screening import Screen

# A tau whose CV score is within this of the best is comparable with it.
COMPARABLE = 0.01
_VANISHED = 1e-12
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

    @cached_property
    def steps(self) -> Ints:
        """The steps at which the path is kept: closer together early, where it moves fastest."""
        if self.n_checkpoints is None or self.n_checkpoints > self.max_steps:
            return np.arange(self.max_steps + 1)
        spaced = np.linspace(0, 1, self.n_checkpoints) ** 2 * self.max_steps
        return np.unique(spaced.round().astype(np.int64))

    def screen(self, n_rows: int, n_features: int) -> Screen:
        return Screen(self.screen_size)

    def kept_columns(self) -> tuple[int, ...]:
        return () if self.anchor is None else (self.anchor,)

    def path(self, problem: Problem) -> Path:
        anchors, signs = self._anchors(problem)
        sigma = self.sigma
        if isinstance(sigma, str):
            sigma = sigma_by_rule(sigma, problem, problem.candidates[anchors])
        objective = problem.objective()
        runs = [
            descend(
                objective,
                problem.z,
                problem.candidates,
                problem.n_forced,
                anchors,
                signs,
                tau,
                sigma,
                0.0 if self.step == "auto" else self.step,
                self.steps,
            )
            for tau in self.taus
        ]
        coefficients = runs[0][0] if len(runs) == 1 else np.concatenate([run[0] for run in runs])
        details = {
            "anchors": anchors,
            "largest_gradient": np.array([run[1] for run in runs]),
            "step": np.array([run[2] for run in runs]),
        }
        return Path(coefficients, sigma, details)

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
        t = problem.ranked(problem.ranking.t, 0.0)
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
def descend(
    objective: Objective,
    z: Floats,
    candidates: Ints,
    n_forced: int,
    anchors: Ints,
    signs: Floats,
    tau: float,
    sigma: float,
    step: float,
    checkpoints: Ints,
) -> tuple[Floats, Floats, float]:
    """The coefficients at each checkpoint, the largest gradient at each step, and the step size.

    Score k holds candidate `anchors[k]` at `signs[k]`. Several scores share one panel, as the
    threshold is on the length of a candidate's gradient over all of them. Forced candidates move
    at every step. A `step` of 0 is chosen from the first gradient.

    A gradient is z_j . w, so it has changed by at most |z_j| times the distance that w has
    travelled since it was last computed. While that leaves it under the threshold it is skipped,
    and the path is the same.
    """
    n_candidates, n_scores, n_rows = len(candidates), len(anchors), z.shape[1]
    path = np.zeros((len(checkpoints), n_candidates, n_scores))
    largest = np.zeros(checkpoints[-1])
    beta, gradient = np.zeros((n_candidates, n_scores)), np.zeros((n_candidates, n_scores))
    scores, pull = np.empty((n_scores, n_rows)), np.empty((n_scores, n_rows))
    last_pull = np.zeros((n_scores, n_rows))
    # A candidate's gradient is at most its `ceiling` plus the distance travelled so far.
    lengths, ceilings = np.zeros(n_candidates), np.empty(n_candidates)
    fresh, terms = np.empty(n_candidates + 1, np.int64), np.empty(n_candidates, np.int64)
    products, norm = np.empty(n_candidates), 0.0
    for c in range(n_candidates):
        ceilings[c] = np.inf
        norm = max(norm, np.sqrt(row_dot(z, candidates[c], z[candidates[c]])))
    for k in range(n_scores):
        beta[anchors[k], k] = signs[k]
        for i in range(n_rows):
            scores[k, i] = signs[k] * z[candidates[anchors[k]], i] / sigma
    travelled, point, leader, runner_up = 0.0, 0, 0, 0
    for iteration in range(checkpoints[-1] + 1):
        if iteration == checkpoints[point]:
            flat, kept = beta.reshape(beta.size), path[point].reshape(beta.size)
            for a in range(len(flat)):
                kept[a] = flat[a]
            point += 1
            if point == len(checkpoints):
                break
        evaluate(objective, scores, pull)
        moved = 0.0
        for k in range(n_scores):
            for i in range(n_rows):
                moved += (pull[k, i] - last_pull[k, i]) ** 2
                last_pull[k, i] = pull[k, i]
        travelled += norm * np.sqrt(moved) / sigma

        # The last two leaders set a floor under the threshold; then all that could pass it.
        top, n_fresh, done = 0.0, 1 + (runner_up != leader), 0
        fresh[0], fresh[n_fresh - 1] = runner_up, leader
        for sweep in range(2):
            for f in range(done, n_fresh):
                terms[f], lengths[fresh[f]] = candidates[fresh[f]], 0.0
            for k in range(n_scores):
                row_dots(z, terms[done:n_fresh], pull[k], products[done:])
                for f in range(done, n_fresh):
                    j = np.uint64(fresh[f])
                    gradient[j, k] = 0.0 if fresh[f] == anchors[k] else products[f] * (1 / sigma)
                    lengths[j] += gradient[j, k] ** 2
            for f in range(done, n_fresh):
                j = np.uint64(fresh[f])
                lengths[j], ceilings[j] = np.sqrt(lengths[j]), -np.inf
                if lengths[j] > top and fresh[f] >= n_forced:
                    top = lengths[j]
                    if fresh[f] != leader:
                        leader, runner_up = fresh[f], leader
            done = n_fresh
            if sweep == 0:
                floor = tau * top - travelled * (1 + 1e-9)
                for c in range(n_candidates):
                    fresh[np.uint64(n_fresh)] = c  # with no branch, which would be mispredicted
                    n_fresh += ceilings[c] >= floor
        largest[iteration] = top

        n_moving = 0
        for f in range(n_fresh):
            c = fresh[f]
            ceilings[c] = np.inf if c < n_forced else lengths[c] - travelled
            if (c < n_forced or lengths[c] >= tau * top) and lengths[c] * sigma > _VANISHED:
                fresh[n_moving] = c
                n_moving += 1
        if not step:
            # Features that move together add up, and must share the step or overshoot.
            step = sigma**2 * n_scores * _STEP / max(n_moving, 1)
        for f in range(n_moving):
            c = fresh[f]
            for k in range(n_scores):
                change, term = step * gradient[c, k], candidates[c]
                beta[c, k] += change
                for i in range(n_rows):
                    scores[k, i] += change / sigma * z[term, i]
    return path, largest, step
