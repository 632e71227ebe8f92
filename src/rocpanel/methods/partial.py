"""Forward selection for a partial AUC, which has no closed form: each step tries a few markers."""

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.methods.base import Problem
from rocpanel.methods.binormal import Search, add, find_gains
from rocpanel.objectives import Objective, maximise
from rocpanel.objectives.maximise import PARTIAL_SPREAD, TYPICAL_CURVATURE

_PROPOSALS_OF_EACH_KIND = 2
_TRIAL_STEPS, _FINAL_STEPS = 4, 5
# The ridge on the smoothed objective, as a share of that on the binormal one.
_RIDGE_SHARE = 0.03


def select_for_partial_auc(
    search: Search, problem: Problem, ridges: Floats, chance: float, path: Floats
) -> None:
    """As `binormal.select`, but with each choice and all weights from the objective itself."""
    objective, z, candidates = problem.objective(), problem.z, problem.candidates
    gains, weights = np.empty(len(candidates)), np.empty((0, 1))
    for step, ridge in enumerate(ridges[: len(candidates)]):
        if find_gains(search, ridge, gains) < 0 and step >= problem.n_forced:
            break
        panel, penalties = search.order[:step], _RIDGE_SHARE * ridges[: step + 1]
        starts, promise = _first_weights(objective, z, candidates, panel, weights, penalties[-1])
        proposals = [step] if step < problem.n_forced else _propose(gains, promise)
        trials = {new: np.append(weights, starts[new])[:, None] for new in proposals}
        terms = {new: candidates[np.append(panel, new)] for new in proposals}
        reached = [
            maximise(objective, z, terms[new], trial, penalties, _TRIAL_STEPS)[1]
            for new, trial in trials.items()
        ]
        new = proposals[int(np.argmax(reached))]
        weights = trials[new]
        maximise(objective, z, terms[new], weights, penalties, _FINAL_STEPS)
        add(search, step, new, ridge, chance)
        first_point = 0 if step < problem.n_forced else len(path) - len(ridges) + step
        path[first_point:, search.order[: step + 1]] = weights


def _first_weights(
    objective: Objective, z: Floats, candidates: Ints, panel: Ints, weights: Floats, penalty: float
) -> tuple[Floats, Floats]:
    """For each candidate, the weight at which to start it, and how much it promises."""
    scores = weights.T @ z[candidates[panel]]
    pull = np.empty_like(scores)
    objective(scores, pull)
    slopes = (z @ pull[0])[candidates]
    if len(panel):
        return slopes / (TYPICAL_CURVATURE + penalty), np.abs(slopes)
    # Equal scores have no top tail to take a gradient on, so try each candidate outright.
    starts = np.copysign(PARTIAL_SPREAD, slopes)
    return starts, objective.values((starts[:, None] * z[candidates])[:, None])


def _propose(gains: Floats, promise: Floats) -> list[int]:
    """The best by class means, and the best by the objective, which can see what means do not."""
    remaining = np.flatnonzero(gains > 0)
    by_means = remaining[np.argsort(-gains[remaining], kind="stable")]
    rest = by_means[_PROPOSALS_OF_EACH_KIND:]
    by_objective = rest[np.argsort(-promise[rest], kind="stable")]
    return [*by_means[:_PROPOSALS_OF_EACH_KIND], *by_objective[:_PROPOSALS_OF_EACH_KIND]]
