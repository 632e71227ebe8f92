"""Probabilities and the cut-off, from scores that each sample got while it was held out."""

import math

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel
from rocpanel.model import Calibration

# Where cross-validation finds no signal, probabilities flatten; they never run backwards.
_LEAST_SLOPE = 0.01
# Tuning keeps the panel whose held-out controls happened to score low. In simulations that cost
# about this many standard errors of specificity.
_TUNING_MARGIN = 0.5


def calibrate(
    held_out: Floats, y: Ints, codes: Floats, means: Floats, sds: Floats, specificity: float | None
) -> Calibration:
    """Calibrate a formula whose training scores have the given `means` and `sds`.

    `held_out` is scores x samples, each standardised as its own fit's training scores were.
    The model has one slope, and an intercept a class: for two classes it is Platt scaling, and for
    ordered ones the adjacent-category model.
    """
    slope, intercepts = _fit_softmax(held_out, y, codes)
    slopes = slope * codes.T / sds
    intercepts = intercepts - slopes @ means
    if codes.shape[1] > 2:
        return Calibration(slopes, intercepts, None)
    if specificity is None:
        return Calibration(slopes, intercepts, float(-intercepts[1] / slopes[1, 0]))
    cut_off = _cut_off(np.sort(held_out[0, y == 0]), specificity)
    return Calibration(slopes, intercepts, float(cut_off * sds[0] + means[0]))


def _cut_off(controls: Floats, specificity: float) -> float:
    """A new control falls below the r-th lowest of m `controls` with probability r / (m + 1)."""
    m = len(controls)
    rank = specificity * (m + 1) + _TUNING_MARGIN * math.sqrt(m * specificity * (1 - specificity))
    return float(np.interp(rank, np.arange(1, m + 1), controls))


@kernel
def _fit_softmax(scores: Floats, y: Ints, codes: Floats) -> tuple[float, Floats]:
    """Newton's method. Parameter 0 is the slope, since class 0 needs no intercept."""
    n_scores, n_classes = codes.shape
    inputs, counts = np.zeros((len(y), n_classes)), np.zeros(n_classes)
    for i in range(len(y)):
        counts[y[i]] += 1
        for k in range(n_scores):
            for c in range(n_classes):
                inputs[i, c] += codes[k, c] * scores[k, i]
    theta, p = np.zeros(n_classes), np.empty(n_classes)
    slope_is_free = True
    for _ in range(100):
        system = np.zeros((n_classes, n_classes + 1))  # the Hessian, then the gradient
        for i in range(len(y)):
            top, total, mean_input = -np.inf, 0.0, 0.0
            for c in range(n_classes):
                p[c] = theta[0] * inputs[i, c] + (theta[c] if c else 0.0)
                top = max(top, p[c])
            for c in range(n_classes):
                p[c] = np.exp(p[c] - top)
                total += p[c]
            for c in range(n_classes):
                p[c] /= total
                mean_input += p[c] * inputs[i, c]
            # Platt's softened targets keep the slope finite where the classes separate.
            doubt = 1 / (counts[y[i]] + 2)
            for c in range(n_classes):
                target = 1 - doubt if c == y[i] else doubt / (n_classes - 1)
                spread = inputs[i, c] - mean_input
                system[0, -1] += (target - p[c]) * inputs[i, c]
                system[0, 0] += p[c] * spread**2
                if c:
                    system[c, -1] += target - p[c]
                    system[c, 0] += p[c] * spread
                    system[0, c] += p[c] * spread
                    for other in range(1, n_classes):
                        system[c, other] += p[c] * ((c == other) - p[other])
        for c in range(n_classes):
            system[c, c] += 1e-6 if c or slope_is_free else 1e30
        longest = _eliminate(system)
        for c in range(n_classes):
            theta[c] += system[c, -1] / max(longest, 1.0)
        if longest < 1e-7:
            if theta[0] >= _LEAST_SLOPE or not slope_is_free:
                break
            theta[0], slope_is_free = _LEAST_SLOPE, False
    slope, theta[0] = max(theta[0], _LEAST_SLOPE), 0.0
    return slope, theta


@kernel
def _eliminate(system: Floats) -> float:
    """Solve a positive definite system into its last column. Returns the largest magnitude."""
    for row in range(len(system)):
        for other in range(len(system)):
            ratio = system[other, row] / system[row, row] if other != row else 0.0
            for column in range(row, len(system) + 1):
                system[other, column] -= ratio * system[row, column]
    longest = 0.0
    for row in range(len(system)):
        system[row, -1] /= system[row, row]
        longest = max(longest, abs(system[row, -1]))
    return longest
