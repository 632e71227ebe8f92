"""Rules that take the width of TGDR's sigmoid from the anchor's training values."""

import math
from typing import Literal

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel
from rocpanel.methods.base import Problem
from rocpanel.preprocess.layout import Layout

SigmaRule = Literal["auto", "paper", "mean"]

# An anchor with next to no spread within the classes would leave no gradient.
_NARROWEST = 0.2


def sigma_by_rule(rule: SigmaRule, problem: Problem, anchors: Ints) -> float:
    """`anchors` are rows of `problem.z`, one a score."""
    layout = problem.layout
    if rule == "auto":
        return max(_within_class_sd(problem.z, anchors, layout, problem.fit), _NARROWEST)
    strata = np.arange(len(layout.bounds) - 1).repeat(np.diff(layout.bounds))
    is_control, training = strata % layout.codes.shape[1] == 0, layout.folds != problem.fit
    controls = np.sort(problem.z[anchors[0], training & is_control])
    cases = problem.z[anchors[0], training & ~is_control]
    measure = _mean_distance if rule == "mean" else _least_distance
    distance = measure(cases, controls) if len(cases) and len(controls) else 0.0
    return distance / 5 if 0 < distance < np.inf else 1.0


def _mean_distance(cases: Floats, controls: Floats) -> float:
    """The mean |case - control|, from sorted `controls`."""
    below, sums = controls.searchsorted(cases), np.concatenate([[0], controls.cumsum()])
    totals = cases * (2 * below - len(controls)) + sums[-1] - 2 * sums[below]
    return float(totals.mean() / len(controls))


def _least_distance(cases: Floats, controls: Floats) -> float:
    """The smallest non-zero |case - control|, from sorted `controls`."""
    padded = np.concatenate([[-np.inf], controls, [np.inf]])
    below = padded[controls.searchsorted(cases)]
    above = padded[controls.searchsorted(cases, side="right") + 1]
    return float(np.minimum(cases - below, above - cases).min())


@kernel
def _within_class_sd(z: Floats, terms: Ints, layout: Layout, fit: int) -> float:
    """Pooled over the terms and the strata. It is 1 where no stratum has two rows."""
    squares, degrees = 0.0, 0.0
    for term in terms:
        for s in range(len(layout.bounds) - 1):
            count, total = 0.0, 0.0
            for i in range(layout.bounds[s], layout.bounds[s + 1]):
                if layout.folds[i] != fit:
                    count += 1
                    total += z[term, i]
                    squares += z[term, i] ** 2
            if count:
                squares -= total * total / count
                degrees += count - 1
    return math.sqrt(abs(squares) / degrees) if degrees else 1.0
