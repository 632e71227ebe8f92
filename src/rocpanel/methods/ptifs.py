"""Parsimonious threshold-independent feature selection (Wang et al. 2007)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.methods.base import Method, Problem, SolutionPath
from rocpanel.methods.marginal import SingleFeatures
from rocpanel.methods.plateau import plateau_centre
from rocpanel.objectives import combine, products
from rocpanel.objectives.maximise import climb
from rocpanel.objectives.smoothed import evaluate
from rocpanel.preprocess.screening import Screen

# The thresholds that cross-validation chooses among, closer together near 1.
THRESHOLDS = 1 - 0.5 * np.geomspace(1, 0.004, 80)
# A threshold out of reach takes the first panel whose smoothed AUC is this near the path's best.
NEGLIGIBLE_GAIN = 0.001

ANCHOR, FORCED, ENTERED, LEFT, STORED, CYCLE = range(6)
EVENTS = (
    ("entered", "the anchor: the best single feature"),
    ("entered", "required by the user"),
    ("entered", "the best alone and on the misclassified samples"),
    ("left", "its weight no longer had the sign of its own direction"),
    ("stored", "its weight did not take the sign of its own direction"),
    ("stored", "it led back to a panel already tried"),
)
# With this many newcomers stored in a row, no inactive feature is thought able to help.
_FULL_STORE = 20
_REFIT_STEPS = 30
# Features leave as well as enter, so there can be more stages than terms.
_STAGES_PER_TERM = 3


@dataclass(frozen=True)
class PTIFS(Method):
    """The panel at which the smoothed AUC first reaches each threshold."""

    lambda_: float
    window: float
    ridge: float
    threshold: float | None
    max_markers: int
    screen_size: int | Literal["auto"] | None
    paper_cv_score: bool = False

    name = "ptifs"

    @property
    def thresholds(self) -> Floats:
        return THRESHOLDS if self.threshold is None else np.array([self.threshold])

    def screen(self, n_rows: int, n_features: int) -> Screen:
        # A few misclassified samples cannot tell many candidates apart.
        size = min(max(n_rows // 2, 50), 200) if self.screen_size == "auto" else self.screen_size
        # The method ranks by AUC, which knows nothing of scale, so the screen should not either.
        return Screen(size)

    def path(self, problem: Problem) -> SolutionPath:
        panels, aucs, events = self._grow(problem)
        best_yet = np.maximum.accumulate(aucs)
        stages = best_yet.searchsorted(np.minimum(self.thresholds, best_yet[-1] - NEGLIGIBLE_GAIN))
        details = {"aucs": aucs, "events": events, "stages": stages}
        return SolutionPath(panels[stages, :, None], self.window, details)

    def _grow(self, problem: Problem) -> tuple[Floats, Floats, Ints]:
        """Each stage's coefficients and smoothed AUC, and rows of (stage, candidate, event)."""
        most_terms, training = problem.n_covariates + self.max_markers, problem.training
        single = SingleFeatures(problem, self.window)
        alone = single.aucs(training)
        signs = single.directions(alone)
        merits = signs * (alone - 0.5) * (1 + self.lambda_)
        active, n_stored = list(range(problem.n_forced)), 0
        events = [(0, candidate, FORCED) for candidate in active]
        panels: dict[tuple[int, ...], Floats] = {}
        aucs: list[float] = []
        weights: Floats = np.zeros(len(signs))
        merits[: problem.n_forced], promising = -np.inf, np.ones(len(signs), dtype=bool)
        fit = problem.objective().parts, problem.z, problem.candidates, signs, self.window
        ridge = self.ridge / len(training) * self.window**2
        while (stage := len(aucs)) < _STAGES_PER_TERM * most_terms and n_stored < _FULL_STORE:
            # Step (iii): the inactive feature that is best alone and on the misclassified.
            new = int(merits.argmax())
            if merits[new] == -np.inf or len(active) >= most_terms:
                if stage:
                    break
                new = problem.n_forced - 1  # with none left, or no room, the anchor is a forced one
            if not stage:
                anchor, weights[new] = new, signs[new]
            members: list[int] = []
            if promising[new]:
                trial, terms = weights.copy(), np.array(sorted({*active, new}))
                kept, auc = _refit(*fit, trial, terms, new, anchor, problem.n_forced, ridge)
                members = kept.tolist()
            if new not in members or tuple(members) in panels:
                events.append((stage, new, CYCLE if new in members else STORED))
                merits[new], n_stored = -np.inf, n_stored + 1
                continue
            events.append((stage, new, ENTERED if stage else ANCHOR))
            events += [(stage, gone, LEFT) for gone in active if gone not in members]
            panels[tuple(members)], weights, active, n_stored = trial, trial, members, 0
            aucs.append(auc)

            # Step (ii): how each feature does on the samples that this panel gets wrong.
            wrong, promising = _review(*fit, weights, problem.layout.bounds, training)
            if not np.count_nonzero(wrong):
                break
            merits = signs * (alone - 0.5 + self.lambda_ * (single.aucs(wrong) - 0.5))
            merits[kept] = -np.inf
        return np.array(list(panels.values())), np.array(aucs), np.array(events)

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        """The best threshold for the panel size at the centre of the CV curve's plateau."""
        if self.paper_cv_score:
            return int(cv_scores.argmax())
        # Many thresholds give the same panel, so only the best threshold for each size counts.
        by_size = np.lexsort((-cv_scores, sizes))
        points = by_size[np.diff(sizes[by_size], prepend=-1) > 0]
        centre = plateau_centre(sizes[points], cv_scores[points], n_rows)
        return int(points[np.abs(sizes[points] - centre).argmin()])


@kernel
def _refit(
    parts: tuple,
    z: Floats,
    candidates: Ints,
    signs: Floats,
    window: float,
    weights: Floats,
    members: Ints,
    new: int,
    anchor: int,
    n_forced: int,
    ridge: float,
) -> tuple[Ints, float]:
    """Step (iv): refit with `new`, and drop whatever has the wrong sign, until nothing has.

    Updates `weights`, and returns the members that are left and their smoothed AUC.
    """
    while True:
        size = len(members)
        terms, ridges, free = np.empty(size, np.int64), np.empty(size), np.empty((size, 1))
        for t, member in enumerate(members):
            terms[t], free[t, 0] = candidates[member], weights[member] / window
            ridges[t] = np.inf if member == anchor else ridge
        auc, n_left = climb(parts, z, terms, free, ridges, 0.0, np.int64(_REFIT_STEPS))[0], 0
        for t, member in enumerate(members):
            if free[t, 0] * signs[member] > 0 or member < n_forced:
                weights[member] = signs[member] if member == anchor else free[t, 0] * window
                members[n_left], n_left = member, n_left + 1
            else:
                weights[member] = 0.0
        members = members[:n_left]
        if n_left == size or (not weights[new] and new >= n_forced):
            return members, auc


@kernel
def _review(
    parts: tuple,
    z: Floats,
    candidates: Ints,
    signs: Floats,
    window: float,
    weights: Floats,
    bounds: Ints,
    training: Flags,
) -> tuple[Flags, Flags]:
    """The samples that a panel gets wrong, and the candidates that could enter with their sign.

    The panel's weights are at their best, so a newcomer's takes the sign of its slope.
    """
    scores, pull = np.empty((1, z.shape[1])), np.empty((1, z.shape[1]))
    combine(z, candidates, weights.reshape(-1, 1), scores)
    wrong = _misclassified(scores[0], bounds, training)
    for i in range(z.shape[1]):
        scores[0, i] /= window
    evaluate(*parts, scores, pull)
    slopes, promising = np.empty(len(signs)), np.empty(len(signs), np.bool_)
    products(z, candidates, pull[0], slopes)
    for j in range(len(signs)):
        promising[j] = slopes[j] * signs[j] > 0
    return wrong, promising


@kernel
def _misclassified(scores: Floats, bounds: Ints, training: Flags) -> Flags:
    """The samples that are not on their class's side of midway between the class means."""
    wrong = np.zeros(len(scores), np.bool_)
    for first in range(0, len(bounds) - 1, 2):
        cut_off = 0.0  # NaN in a batch that lacks a class, where none is then marked
        for cell in range(first, first + 2):
            total, size = 0.0, 0.0
            for i in range(bounds[cell], bounds[cell + 1]):
                total += scores[i] * training[i]
                size += training[i]
            cut_off += total / size / 2
        for i in range(bounds[first], bounds[first + 2]):
            beyond = scores[i] >= cut_off if i < bounds[first + 1] else scores[i] <= cut_off
            wrong[i] = training[i] and beyond
    return wrong
