"""Threshold gradient descent regularisation on the smoothed AUC (Ma and Huang 2005)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.common.errors import InputError
from rocpanel.methods.base import Method, Problem, SolutionPath
from rocpanel.methods.plateau import plateau_centre
from rocpanel.methods.sigma import SigmaRule, sigma_by_rule
from rocpanel.objectives import Objective, loosen, products
from rocpanel.objectives.smoothed import evaluate
from rocpanel.preprocess.screening import Screen

# A tau whose CV score is within this of the best is comparable with it.
COMPARABLE = 0.01
_VANISHED = 1e-12
_STEPS_AT_ONCE = 200  # a kernel does not hear Ctrl-C
_STEP = 5.0  # the automatic step, in units of sigma^2


class _Descent(NamedTuple):
    """One run as it goes. It is in units of sigma: the scores are z . beta / sigma."""

    z: Floats
    candidates: Ints
    anchors: Ints
    n_forced: int
    scores: Floats
    pull: Floats  # the objective's gradient with respect to the scores
    last_pull: Floats
    weights: Floats  # candidates x scores
    bounds: Floats  # on the length of each candidate's gradient
    fresh: Ints  # the candidates whose gradients are computed in a step, and their rows of z
    gradients: Floats  # theirs for each score, and in the last row their lengths

    @classmethod
    def start(cls, problem: Problem, anchors: Ints, anchor_weights: Floats) -> Self:
        z, candidates, n_scores = problem.z, problem.candidates, len(anchors)
        weights = np.zeros((len(candidates), n_scores))
        weights[anchors, np.arange(n_scores)] = anchor_weights
        scores = anchor_weights[:, None] * z[candidates[anchors]]
        return cls(
            z,
            candidates,
            anchors,
            problem.n_forced,
            scores,
            np.zeros(scores.shape),
            np.zeros(scores.shape),
            weights,
            np.full(len(candidates), np.inf),
            np.zeros((2, len(candidates)), dtype=np.int64),
            np.empty((n_scores + 1, len(candidates))),
        )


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
        n_scores, descent = len(anchors), _Descent.start(problem, anchors, signs / sigma)
        if self.step == "auto":
            objective(descent.scores, descent.pull)
            # Features that move together add up, and must share the step or overshoot.
            step = sigma**2 * n_scores * _STEP / max(_step(descent, tau, 0.0)[1], 1)
        else:
            step = self.step
        path = np.empty((len(self.steps), *descent.weights.shape))
        path[0], largest = descent.weights, np.empty(self.max_steps)
        for first in range(0, self.max_steps, _STEPS_AT_ONCE):
            _run(objective.parts, descent, tau, step / sigma**2, self.steps, path, largest, first)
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
    parts: tuple,
    descent: _Descent,
    tau: float,
    rate: float,
    checkpoints: Ints,
    path: Floats,
    largest: Floats,
    first: int,
) -> None:
    """Take some steps from the `first`. Note each one's largest gradient, and any checkpoint."""
    weights, point = descent.weights.reshape(-1), 0
    for step in range(first, min(first + _STEPS_AT_ONCE, len(largest))):
        evaluate(*parts, descent.scores, descent.pull)
        largest[step] = _step(descent, tau, rate)[0]
        while checkpoints[point] <= step:
            point += 1
        if checkpoints[point] == step + 1:
            kept = path[point].reshape(-1)
            for a in range(len(weights)):
                kept[a] = weights[a]


@kernel
def _step(descent: _Descent, tau: float, rate: float) -> tuple[float, int]:
    """Move the forced candidates, and those whose gradient is at least tau times the largest.

    Returns the largest gradient and the number moved.
    """
    z, candidates, _, n_forced, scores, pull, last_pull, weights, bounds, fresh, gradients = descent
    loosen(bounds, pull, last_pull)
    # The last leader's gradient sets a floor under the threshold.
    floor, n_fresh = tau * _refresh(descent, 1)[0], 0
    for c in range(len(bounds)):
        fresh[0, np.uint64(n_fresh)] = c  # with no branch, which would be mispredicted
        n_fresh += (bounds[c] >= floor) | (c < n_forced)
    (top, leader), n_moved = _refresh(descent, n_fresh), 0
    for f in range(n_fresh):
        c = fresh[0, f]
        if (c < n_forced or bounds[c] >= tau * top) and bounds[c] > _VANISHED:
            n_moved += 1
            for k in range(len(pull)):
                term, change = np.uint64(candidates[c]), rate * gradients[k, f]
                weights[c, k] += change
                for i in range(z.shape[1]):
                    scores[k, i] += change * z[term, i]
    fresh[0, 0] = leader
    return top, n_moved


@kernel
def _refresh(descent: _Descent, count: int) -> tuple[float, int]:
    """Compute the gradients of the first `count` in `fresh`. Returns the largest, and whose."""
    z, candidates, anchors, n_forced, _, pull, _, _, bounds, fresh, gradients = descent
    for f in range(count):
        fresh[1, f] = candidates[np.uint64(fresh[0, f])]
    for k in range(len(pull)):
        products(z, fresh[1, :count], pull[k], gradients[k])
        for f in range(count):
            gradients[k, f] = 0.0 if fresh[0, f] == anchors[k] else gradients[k, f]
            gradients[-1, f] = gradients[k, f] ** 2 + (gradients[-1, f] if k else 0.0)
    for f in range(count):
        gradients[-1, f] = np.sqrt(gradients[-1, f])
    top, leader = 0.0, 0
    for f in range(count):
        c = fresh[0, f]
        bounds[np.uint64(c)] = gradients[-1, f]
        if gradients[-1, f] > top and c >= n_forced:
            top, leader = gradients[-1, f], c
    return top, leader
