"""Rules that take the width of TGDR's sigmoid from the anchor's training values."""

import math
from typing import Literal

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.methods.base import Problem
from rocpanel.preprocess.layout import Layout

SigmaRule = Literal["auto", "paper", "mean"]

# An anchor with next to no spread within the classes would leave no gradient.
_NARROWEST = 0.2


def sigma_by_rule(rule: SigmaRule, problem: Problem, anchors: Ints) -> float:
    """`anchors` are rows of `problem.z`, one a score."""
    layout, training = problem.layout, problem.training
    if rule == "auto":
        return max(_within_cell_sd(problem.z[anchors], layout, training), _NARROWEST)
    is_control = layout.cells % len(layout.outcome.classes) == 0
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


def _within_cell_sd(values: Floats, layout: Layout, training: Flags) -> float:
    """Pooled over the terms and the cells. It is 1 where no cell has two rows."""
    sizes, values = np.bincount(layout.cells, training), values * training
    between = sum(
        np.bincount(layout.cells, term) ** 2 @ (1 / np.maximum(sizes, 1)) for term in values
    )
    degrees = len(values) * (np.count_nonzero(training) - np.count_nonzero(sizes))
    return math.sqrt(abs(np.vdot(values, values) - between) / degrees) if degrees else 1.0
