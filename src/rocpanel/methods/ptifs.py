"""Parsimonious threshold-independent feature selection (Wang et al. 2007)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.compiled import kernel, position_of_max
from rocpanel.methods.base import Method, Path, Problem
from rocpanel.methods.plateau import plateau_centre
from rocpanel.objectives import Objective, maximise
from rocpanel.objectives.marginal import direction, exponential_table, marginal_aucs
from rocpanel.objectives.maximise import combine
from rocpanel.preprocess.layout import Layout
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
        return Screen(size, pull=0.0)

    def path(self, problem: Problem) -> Path:
        panels, aucs, events = grow(
            problem.objective(),
            problem.z,
            problem.candidates,
            problem.n_forced,
            problem.n_covariates + self.max_markers,
            problem.layout,
            problem.layout.folds != problem.fit,
            self.lambda_,
            self.window,
            self.ridge / problem.z.shape[1],
        )
        best_yet = np.maximum.accumulate(aucs)
        stages = best_yet.searchsorted(np.minimum(self.thresholds, best_yet[-1] - NEGLIGIBLE_GAIN))
        details = {"aucs": aucs, "events": events, "stages": stages}
        return Path(panels[stages, :, None], self.window, details)

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        """The best threshold for the panel size at the centre of the CV curve's plateau."""
        if self.paper_cv_score:
            return int(cv_scores.argmax())
        # Many thresholds give one panel, and each size should have one say.
        by_size = np.lexsort((-cv_scores, sizes))
        points = by_size[np.diff(sizes[by_size], prepend=-1) > 0]
        centre = plateau_centre(sizes[points], cv_scores[points], n_rows)
        return int(points[np.abs(sizes[points] - centre).argmin()])


@kernel
def grow(
    objective: Objective,
    z: Floats,
    candidates: Ints,
    n_forced: int,
    most_terms: int,
    layout: Layout,
    training: Flags,
    lambda_: float,
    window: float,
    ridge: float,
) -> tuple[Floats, Floats, Ints]:
    """The coefficients and smoothed AUC at each stage, and rows of (stage, candidate, event)."""
    n_candidates, most_stages = len(candidates), 3 * most_terms
    powers = exponential_table(z, candidates, window)
    alone = helps = marginal_aucs(z, candidates, window, powers, layout, training, training)
    signs, trial = np.zeros(n_candidates), np.zeros(n_candidates)
    active, stored = np.zeros(n_candidates, np.bool_), np.zeros(n_candidates, np.bool_)
    panels, aucs = np.zeros((most_stages, n_candidates)), np.empty(most_stages)
    events = np.empty((most_stages * (_FULL_STORE + 3), 3), np.int64)
    scores, wrong = np.empty((1, z.shape[1])), np.zeros(z.shape[1], np.bool_)
    # A literal 0 would have each callee compiled a second time.
    stage = n_events = n_stored = anchor = size = int(np.int64(0))
    for j in range(n_forced):
        active[j], size = True, size + 1
        n_events = _note(events, n_events, stage, j, np.int64(FORCED))
    while stage < most_stages and n_stored < _FULL_STORE:
        # Step (iii): the inactive feature that is best alone and on the misclassified.
        new = _newcomer(
            z, candidates, layout, training, alone, helps, lambda_, signs, active, stored
        )
        if new < 0 or size >= most_terms:
            if stage:
                break
            new = n_forced - 1  # with none left, or no room, the anchor is a required feature
            signs[new] = direction(z[candidates[new]], layout, training, alone[new])
        for j in range(n_candidates):
            trial[j] = panels[stage - 1, j] if stage else 0.0
        if not stage:
            anchor, trial[new] = new, signs[new]

        # Step (iv): refit, and drop whatever has the wrong sign, until nothing has.
        members, dropped, auc = active.copy(), True, 0.0
        members[new] = True
        while dropped and members[new]:
            auc = _refit(objective, z, candidates, members, anchor, trial, window, ridge, scores)
            dropped = False
            for j in range(n_forced, n_candidates):
                if members[j] and trial[j] * signs[j] <= 0:
                    members[j], trial[j], dropped = False, 0.0, True
        if not members[new] or _was_tried(trial, panels[:stage]):
            n_events = _note(events, n_events, stage, new, CYCLE if members[new] else STORED)
            stored[new], n_stored = True, n_stored + 1
            continue
        n_events, size = _note(events, n_events, stage, new, ENTERED if stage else ANCHOR), 0
        for j in range(n_candidates):
            if active[j] and not members[j]:
                n_events = _note(events, n_events, stage, j, np.int64(LEFT))
            active[j], stored[j], panels[stage, j] = members[j], False, trial[j]
            size += members[j]
        aucs[stage], n_stored = auc, 0
        stage += 1

        # Step (ii): how each feature does on the samples that this panel gets wrong.
        if not _mark_misclassified(scores[0], layout, training, wrong):
            break
        helps = marginal_aucs(z, candidates, window, powers, layout, training, wrong)
    return panels[:stage], aucs[:stage], events[:n_events]


@kernel
def _newcomer(
    z: Floats,
    candidates: Ints,
    layout: Layout,
    training: Flags,
    alone: Floats,
    helps: Floats,
    lambda_: float,
    signs: Floats,
    active: Flags,
    stored: Flags,
) -> int:
    """The inactive candidate with the largest R + lambda M, or -1. Fills in `signs` as needed."""
    merits = np.empty(len(signs))
    while True:
        # A direction costs two medians, so a feature is given the better of its two until it leads.
        for j in range(len(signs)):
            rise = alone[j] - 0.5 + lambda_ * (helps[j] - 0.5)
            merit = rise * signs[j] if signs[j] else abs(rise)
            merits[j] = -np.inf if active[j] or stored[j] else merit
        best = position_of_max(merits)
        if merits[best] == -np.inf:
            return -1
        if signs[best]:
            return best
        signs[best] = direction(z[candidates[best]], layout, training, alone[best])


@kernel
def _refit(
    objective: Objective,
    z: Floats,
    candidates: Ints,
    members: Flags,
    anchor: int,
    coefficients: Floats,
    window: float,
    ridge: float,
    scores: Floats,
) -> float:
    """Maximise over `members` with the anchor held. Updates `coefficients` and `scores`."""
    places, terms = np.empty(len(members), np.int64), np.empty(len(members), np.int64)
    weights, ridges = np.empty((len(members), 1)), np.empty(len(members))
    size = 0
    for j in range(len(members)):
        if members[j]:
            places[size], terms[size], weights[size, 0] = j, candidates[j], coefficients[j] / window
            ridges[size] = np.inf if j == anchor else ridge * window**2
            size += 1
    auc = maximise(objective, z, terms[:size], weights, ridges, np.int64(_REFIT_STEPS))[0]
    combine(z, terms[:size], weights, scores)
    for t in range(size):
        if places[t] != anchor:
            coefficients[places[t]] = weights[t, 0] * window
    return auc


@kernel
def _was_tried(trial: Floats, panels: Floats) -> bool:
    for stage in range(len(panels)):
        differences = 0
        for j in range(len(trial)):
            differences += (panels[stage, j] != 0) != (trial[j] != 0)
        if not differences:
            return True
    return False


@kernel
def _mark_misclassified(scores: Floats, layout: Layout, training: Flags, wrong: Flags) -> int:
    """Mark, and count, those not on their class's side of midway between the class means."""
    bounds, count = layout.bounds, 0
    for first in range(0, len(bounds) - 1, 2):
        cut_off = 0.0  # NaN in a batch that lacks a class, where none is then marked
        for s in range(first, first + 2):
            total, size = 0.0, 0.0
            for i in range(bounds[s], bounds[s + 1]):
                total += scores[i] * training[i]
                size += training[i]
            cut_off += total / size / 2
        for i in range(bounds[first], bounds[first + 2]):
            beyond = scores[i] >= cut_off if i < bounds[first + 1] else scores[i] <= cut_off
            wrong[i] = training[i] and beyond
            count += wrong[i]
    return count


@kernel
def _note(events: Ints, count: int, stage: int, candidate: int, event: int) -> int:
    events[count, 0], events[count, 1], events[count, 2] = stage, candidate, event
    return count + 1
