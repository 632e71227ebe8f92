"""A forward step for objectives other than plain AUC: try a few proposals on the real thing."""

import numpy as np

from rocpanel.arrays import Floats, Ints
from rocpanel.compiled import kernel, position_of_max, row_dot
from rocpanel.objectives import Objective, evaluate, maximise
from rocpanel.objectives.maximise import combine

_PROPOSALS = 6
_TRIAL_STEPS = 3
_FINAL_STEPS = 12
# The ridge on the smoothed objective, as a share of that on the binormal one.
_RIDGE_SHARE = 0.05


@kernel
def best_proposal(
    objective: Objective,
    z: Floats,
    candidates: Ints,
    panel: Ints,
    weights: Floats,
    merits: Floats,
    priors: Floats,
    ridges: Floats,
) -> int:
    """The candidate to add to `panel`. Refits `weights`, with the newcomer's last.

    Half the proposals are the best by `merits`, which come from class moments and are negative
    for closed candidates. The others have the steepest gradients, which can see what moments do
    not, such as a marker that is high in a few cases and in no control.
    """
    size, n_scores = len(panel), weights.shape[1]
    terms, penalties = np.empty(size + 1, np.int64), np.empty(size + 1)
    for t in range(size):
        terms[t], penalties[t] = candidates[panel[t]], _RIDGE_SHARE * ridges[panel[t]] / n_scores
    scores, pull = np.empty((n_scores, z.shape[1])), np.empty((n_scores, z.shape[1]))
    combine(z, terms[:size], weights, scores)
    before = evaluate(objective, scores, pull)
    for t in range(size):
        for k in range(n_scores):
            before -= 0.5 * penalties[t] * weights[t, k] ** 2
    slopes, steepness = np.zeros((len(candidates), n_scores)), np.zeros(len(candidates))
    for j in range(len(candidates)):
        for k in range(n_scores):
            slopes[j, k] = row_dot(z, candidates[j], pull[k])
            steepness[j] += slopes[j, k] ** 2 * max(priors[j], 0.0)
        if merits[j] < 0:
            steepness[j] = -1.0

    best, best_gain = -1, -np.inf
    trial, kept = np.empty((size + 1, n_scores)), np.empty((size + 1, n_scores))
    for proposal in range(_PROPOSALS):
        j = position_of_max(steepness if proposal % 2 else merits)
        if merits[j] < 0:
            break
        merits[j] = steepness[j] = -1.0
        terms[size], penalties[size] = candidates[j], _RIDGE_SHARE * ridges[j] / n_scores
        for k in range(n_scores):
            trial[size, k] = slopes[j, k] / (0.03 / n_scores + penalties[size])
            for t in range(size):
                trial[t, k] = weights[t, k]
        gain = maximise(objective, z, terms, trial, penalties, np.int64(_TRIAL_STEPS))[1] - before
        gain *= np.sqrt(max(priors[j], 0.0))
        if gain > best_gain:
            best, best_gain = j, gain
            trial, kept = kept, trial
    terms[size], penalties[size] = candidates[best], _RIDGE_SHARE * ridges[best] / n_scores
    maximise(objective, z, terms, kept, penalties, np.int64(_FINAL_STEPS))
    for t in range(size + 1):
        for k in range(n_scores):
            weights[t, k] = kept[t, k]
    return best
