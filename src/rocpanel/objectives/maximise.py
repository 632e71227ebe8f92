"""The best weights for a few given terms, by BFGS on any objective."""

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel, row_dot
from rocpanel.objectives.chains import Objective, evaluate

# About the curvature of a smoothed AUC along one standardised term: the first step's scale.
TYPICAL_CURVATURE = 0.05
# A partial AUC under 1/2 would gain by shrinking every score to zero, where each pair counts 1/2.
# So its scores are held at this root mean square, in units of sigma.
PARTIAL_SPREAD = 3.0


@kernel
def combine(z: Floats, terms: Ints, weights: Floats, scores: Floats) -> None:
    """Fill `scores` with the sums of the given rows of `z`; `weights` is terms x scores."""
    for k in range(len(scores)):
        for i in range(scores.shape[1]):
            scores[k, i] = 0.0
        for t in range(len(terms)):
            weight, term = weights[t, k], terms[t]
            if weight:
                for i in range(scores.shape[1]):
                    scores[k, i] += weight * z[term, i]


@kernel
def maximise(
    objective: Objective, z: Floats, terms: Ints, weights: Floats, ridge: Floats, most_steps: int
) -> tuple[float, float]:
    """Maximise the objective less sum(ridge x weight^2) / 2, updating `weights` in place.

    `weights` is terms x scores, in units of sigma. A term with an infinite ridge is held where it
    is. Returns the objective without the penalty, and with it.
    """
    n_scores = weights.shape[1]
    size = len(terms) * n_scores
    flat = weights.reshape(weights.size)
    scores, pull = np.empty((n_scores, z.shape[1])), np.empty((n_scores, z.shape[1]))
    inverse = np.zeros((size, size))
    work = np.zeros((4, size))
    slope, move, change, bent = work[0], work[1], work[2], work[3]
    spread = PARTIAL_SPREAD if objective.tail < 1 else 0.0
    for a in range(size):
        inverse[a, a] = 1 / (TYPICAL_CURVATURE / n_scores + ridge[a // n_scores])
        if ridge[a // n_scores] == np.inf:
            spread = 0.0  # a held term fixes the scale already
    plain, best, promised = 0.0, -np.inf, 0.0
    for step in range(most_steps + 1):
        combine(z, terms, weights, scores)
        if spread:
            scale = spread / np.sqrt(row_dot(scores, 0, scores[0]) / z.shape[1] + 1e-300)
            for a in range(size):
                move[a] += (scale - 1) * flat[a]
                flat[a] *= scale
            for i in range(z.shape[1]):
                scores[0, i] *= scale
        value = penalised = evaluate(objective, scores, pull)
        for a in range(size):
            penalty = ridge[a // n_scores]
            penalised -= 0.5 * penalty * flat[a] ** 2 if penalty < np.inf else 0.0
        if penalised < best + 1e-4 * promised:
            # Too far: take half the move back, or at the last step all of it.
            kept = 0.5 if step < most_steps else 0.0
            promised *= kept
            for a in range(size):
                flat[a] -= (1 - kept) * move[a]
                move[a] *= kept
            continue
        plain, best, curvature = value, penalised, 0.0
        if step == most_steps:
            break
        if spread:
            # Leave out the part of the gradient that would only change the spread.
            outward = row_dot(pull, 0, scores[0]) - 2 * (value - penalised)
            for i in range(z.shape[1]):
                pull[0, i] -= outward * scores[0, i] / (z.shape[1] * spread**2)
        for a in range(size):
            t, new = a // n_scores, 0.0
            if ridge[t] < np.inf:
                new = row_dot(z, terms[t], pull[a % n_scores]) - ridge[t] * flat[a]
            change[a], slope[a] = slope[a] - new, new
            curvature += change[a] * move[a]
        if curvature > 1e-14:
            stretch = 1.0
            for a in range(size):
                bent[a] = row_dot(inverse, a, change) / curvature
                stretch += change[a] * bent[a]
            for a in range(size):
                for b in range(size):
                    inverse[a, b] += (
                        stretch / curvature * move[a] * move[b]
                        - bent[a] * move[b]
                        - move[a] * bent[b]
                    )
        promised = 0.0
        for a in range(size):
            move[a] = row_dot(inverse, a, slope)
            promised += move[a] * slope[a]
        if promised < 1e-6:
            break
        for a in range(size):
            flat[a] += move[a]
    return plain, best
