"""The best weights for a few given terms, by BFGS on any objective.

A fit takes hundreds of steps of a few microseconds each, which SciPy's overhead would dwarf.
"""

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.objectives.linear import combine
from rocpanel.objectives.smoothed import Objective, evaluate

# About the curvature of a smoothed AUC along one standardised term: the first step's scale.
TYPICAL_CURVATURE = 0.05
# A partial AUC under 1/2 would gain by shrinking every score to zero, where each pair counts 1/2.
# So its scores are held at this root mean square, in units of sigma.
PARTIAL_SPREAD = 3.0
_SUFFICIENT_RISE = 1e-4  # Armijo's: the share of the promised rise that a step must deliver
_CONVERGED = 1e-6
_SLOPE, _MOVE, _RIDGE, _INVERSE = range(4)  # the rows of a search; the inverse Hessian comes last


def maximise(
    objective: Objective, z: Floats, terms: Ints, weights: Floats, ridge: Floats, most_steps: int
) -> tuple[float, float]:
    """Maximise the objective less sum(ridge x weight^2) / 2, updating `weights` in place.

    `weights` is terms x scores, in units of sigma. A term with an infinite ridge is held where it
    is. Returns the objective without the penalty, and with it.
    """
    # A held term fixes the scale already.
    spread = PARTIAL_SPREAD if objective.tail and ridge.max() < np.inf else 0.0
    return climb(objective.parts, z, terms, weights, ridge, spread, most_steps)


@kernel
def climb(
    parts: tuple, z: Floats, terms: Ints, weights: Floats, ridge: Floats, spread: float, steps: int
) -> tuple[float, float]:
    """`maximise`, for a kernel to call with an objective's `parts`."""
    shape, flat = (weights.shape[1], z.shape[1]), weights.reshape(weights.size)
    scores, pull, search = np.empty(shape), np.empty(shape), _new_search(ridge, shape[0])
    plain, best, promised = 0.0, -np.inf, 0.0
    for step in range(steps + 1):
        penalty = _score(z, terms, weights, search, spread, scores)
        value = evaluate(*parts, scores, pull)
        if value - penalty < best + _SUFFICIENT_RISE * promised:
            # Too far: take half the move back, or at the last step all of it.
            kept = 0.5 if step < steps else 0.0
            for a in range(len(flat)):
                flat[a] -= (1 - kept) * search[_MOVE, a]
                search[_MOVE, a] *= kept
            promised *= kept
            continue
        plain, best = value, value - penalty
        if step == steps:
            break
        if spread:  # leave out the part of the gradient that would only change the spread
            outwards = -2 * penalty
            for i in range(shape[1]):
                outwards += pull[0, i] * scores[0, i]
            for i in range(shape[1]):
                pull[0, i] -= scores[0, i] * outwards / (shape[1] * spread**2)
        promised = _advance(z, terms, weights, search, pull)
        if promised < _CONVERGED:
            break
    return plain, best


@kernel
def _new_search(ridge: Floats, n_scores: int) -> Floats:
    size = len(ridge) * n_scores
    search = np.zeros((_INVERSE + size, size))
    for a in range(size):
        search[_RIDGE, a] = ridge[a // n_scores]
        search[_INVERSE + a, a] = 1 / (TYPICAL_CURVATURE / n_scores + search[_RIDGE, a])
    return search


@kernel
def _score(
    z: Floats, terms: Ints, weights: Floats, search: Floats, spread: float, scores: Floats
) -> float:
    """Fill in `scores`, scaling them and the weights to any `spread`. Returns the penalty."""
    combine(z, terms, weights, scores)
    scale, squares, penalty = 1.0, 1e-300, 0.0
    if spread:
        for score in scores[0]:
            squares += score * score / scores.shape[1]
        scale = spread / np.sqrt(squares)
        for i in range(scores.shape[1]):
            scores[0, i] *= scale
    flat = weights.reshape(weights.size)
    for a in range(len(flat)):
        search[_MOVE, a] += (scale - 1) * flat[a]
        flat[a] *= scale
        penalty += search[_RIDGE, a] * flat[a] ** 2 / 2 if search[_RIDGE, a] < np.inf else 0.0
    return penalty


@kernel
def _advance(z: Floats, terms: Ints, weights: Floats, search: Floats, pull: Floats) -> float:
    """Learn from the last move and make the next. Returns the rise that its slope promises."""
    flat, n_scores = weights.reshape(weights.size), len(pull)
    slope, move, inverse = search[_SLOPE], search[_MOVE], search[_INVERSE:]
    change = np.empty(len(flat))
    for a in range(len(flat)):
        new = 0.0
        if search[_RIDGE, a] < np.inf:
            term, k, new = terms[a // n_scores], a % n_scores, -search[_RIDGE, a] * flat[a]
            for i in range(z.shape[1]):
                new += z[term, i] * pull[k, i]
        change[a], slope[a] = slope[a] - new, new
    _update_inverse(inverse, move, change)
    promised = 0.0
    for a in range(len(flat)):
        move[a] = 0.0
        for b in range(len(flat)):
            move[a] += inverse[a, b] * slope[b]
        promised += move[a] * slope[a]
    for a in range(len(flat) if promised >= _CONVERGED else 0):
        flat[a] += move[a]
    return promised


@kernel
def _update_inverse(inverse: Floats, move: Floats, change: Floats) -> None:
    """The BFGS update, from a move and the fall in the slope that came with it."""
    curvature, stretch, bent = 0.0, 1.0, np.zeros(len(move))
    for a in range(len(move)):
        curvature += change[a] * move[a]
    if curvature <= 1e-14:
        return
    for a in range(len(move)):
        for b in range(len(move)):
            bent[a] += inverse[a, b] * change[b] / curvature
        stretch += change[a] * bent[a]
    for a in range(len(move)):
        for b in range(len(move)):
            crossed = bent[a] * move[b] + move[a] * bent[b]
            inverse[a, b] += stretch / curvature * move[a] * move[b] - crossed
