"""Fitting class probabilities to scores, by Newton's method."""

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.outcomes.calibration import CONVERGED, LEAST_SLOPE, MOST_NEWTON_STEPS


def fit_softmax(inputs: Floats, y: Ints) -> tuple[float, Floats]:
    """One slope, and an intercept for each class, such that logits are slope x input + intercept.

    `inputs` is samples x classes. For two classes this is Platt scaling, and for ordered ones the
    adjacent-category model.
    """
    # Platt's softened targets keep the slope finite where the classes separate.
    data = np.ascontiguousarray(inputs), np.array(y, dtype=np.int64), 1 / (np.bincount(y) + 2)
    fitted = _newton(data, np.zeros(inputs.shape[1]), free=slice(0, None))
    if fitted[0] < LEAST_SLOPE:
        fitted[0] = LEAST_SLOPE
        fitted = _newton(data, fitted, free=slice(1, None))
    slope, fitted[0] = float(fitted[0]), 0.0
    return slope, fitted


def _newton(data: tuple[Floats, Ints, Floats], parameters: Floats, free: slice) -> Floats:
    """Maximise the likelihood. Parameter 0 is the slope, since class 0 needs no intercept."""
    for _ in range(MOST_NEWTON_STEPS):
        gradient, hessian = _derivatives(*data, parameters)
        step = np.linalg.solve(hessian[free, free], gradient[free])
        length = max(map(abs, step.tolist()))
        parameters[free] += step / max(length, 1.0)
        if length < CONVERGED:
            break
    return parameters


@kernel
def _derivatives(
    inputs: Floats, y: Ints, doubts: Floats, parameters: Floats
) -> tuple[Floats, Floats]:
    """The log likelihood's gradient, and minus its Hessian."""
    size = len(parameters)
    gradient, hessian, p = np.zeros(size), np.zeros((size, size)), np.empty(size)
    for i in range(len(y)):
        largest, total, expected = -np.inf, 0.0, 0.0
        for c in range(size):
            p[c] = parameters[0] * inputs[i, c] + (parameters[c] if c else 0.0)
            largest = max(largest, p[c])
        for c in range(size):
            p[c] = np.exp(p[c] - largest)
            total += p[c]
        for c in range(size):
            p[c] /= total
            expected += p[c] * inputs[i, c]
        for c in range(size):
            target = 1 - doubts[y[i]] if c == y[i] else doubts[y[i]] / (size - 1)
            away = inputs[i, c] - expected
            gradient[0] += (target - p[c]) * inputs[i, c]
            hessian[0, 0] += p[c] * away * away
            if c:
                gradient[c] += target - p[c]
                hessian[c, 0] = hessian[0, c] = hessian[0, c] + p[c] * away
                for other in range(1, size):
                    hessian[c, other] += p[c] * ((c == other) - p[other])
    for c in range(size):
        hessian[c, c] += 1e-6
    return gradient, hessian
