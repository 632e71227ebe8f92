"""A forward step for objectives other than plain AUC: try a few proposals on the real thing."""

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel, position_of_max, row_dot
from rocpanel.objectives import Objective, evaluate, maximise
from rocpanel.objectives.maximise import PARTIAL_SPREAD, TYPICAL_CURVATURE, combine

_PROPOSALS = 4
# One Newton step is a fair trial of a proposal, except on the much rougher partial AUC.
_PARTIAL_TRIAL_STEPS = 4
_FINAL_STEPS = 5
# The ridge on the smoothed objective, as a share of that on the binormal one.
_RIDGE_SHARE = 0.03


@kernel
def best_proposal(
    objective: Objective,
    z: Floats,
    candidates: Ints,
    panel: Ints,
    weights: Floats,
    merits: Floats,
    trust: Floats,
    ridges: Floats,
) -> int:
    """The candidate to add to `panel`. Refits `weights`, with the newcomer's last.

    Half the proposals are the best by `merits`, which come from class moments and are negative
    for closed candidates. The others have the steepest gradients, which can see what moments do
    not, such as a marker that is high in a few cases and in no control.
    """
    size, n_scores = len(panel), weights.shape[1]
    partial = objective.tail < 1
    terms, penalties = np.empty(size + 1, np.int64), np.empty(size + 1)
    for t in range(size):
        terms[t], penalties[t] = candidates[panel[t]], _RIDGE_SHARE * ridges[panel[t]] / n_scores
    scores, pull = np.empty((n_scores, z.shape[1])), np.empty((n_scores, z.shape[1]))
    combine(z, terms[:size], weights, scores)
    before = evaluate(objective, scores, pull)
    for t in range(size):
        before -= 0.5 * penalties[t] * row_dot(weights, t, weights[t])
    slopes, steepness = np.empty((len(candidates), n_scores)), np.empty(len(candidates))
    for j in range(len(candidates)):
        for k in range(n_scores):
            slopes[j, k] = row_dot(z, candidates[j], pull[k])
        steepness[j] = -1.0 if merits[j] < 0 else row_dot(slopes, j, slopes[j]) * trust[j]
    if partial and not size:
        # Equal scores have no top tail to take a gradient on, so try each candidate outright.
        before = 0.0
        for j in range(len(candidates)):
            if merits[j] >= 0:
                for i in range(z.shape[1]):
                    scores[0, i] = np.copysign(PARTIAL_SPREAD, slopes[j, 0]) * z[candidates[j], i]
                steepness[j] = evaluate(objective, scores, pull) * trust[j]

    best, best_gain = -1, -np.inf
    trial, kept = np.empty((size + 1, n_scores)), np.empty((size + 1, n_scores))
    for proposal in range(_PROPOSALS):
        j = position_of_max(steepness if proposal % 2 else merits)
        if merits[j] < 0:
            break
        merits[j] = steepness[j] = -1.0
        terms[size], penalties[size] = candidates[j], _RIDGE_SHARE * ridges[j] / n_scores
        for k in range(n_scores):
            trial[size, k] = slopes[j, k] / (TYPICAL_CURVATURE / n_scores + penalties[size])
            for t in range(size):
                trial[t, k] = weights[t, k]
        if partial and not size:
            trial[0, 0] = np.copysign(PARTIAL_SPREAD, slopes[j, 0])
        steps = _PARTIAL_TRIAL_STEPS * partial
        gain = maximise(objective, z, terms, trial, penalties, steps)[1] - before
        gain = gain * trust[j] if gain > 0 else gain
        if gain > best_gain:
            best, best_gain = j, gain
            trial, kept = kept, trial
    terms[size], penalties[size] = candidates[best], _RIDGE_SHARE * ridges[best] / n_scores
    maximise(objective, z, terms, kept, penalties, np.int64(_FINAL_STEPS))
    for t in range(size + 1):
        for k in range(n_scores):
            weights[t, k] = kept[t, k]
    return best
