"""Parsimonious threshold-independent feature selection (Wang et al. 2007)."""

from dataclasses import dataclass

import numpy as np

from rocpanel.arrays import Flags, Floats, Ints
from rocpanel.compiled import kernel, kth_smallest, position_of_max
from rocpanel.methods.base import Method, Path, Problem
from rocpanel.objectives import Objective, maximise
from rocpanel.objectives.marginal import exponential_table, marginal_aucs
from rocpanel.objectives.maximise import combine
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.screening import Screen

# The thresholds that cross-validation chooses among, closer together near 1.
THRESHOLDS = 1 - 0.5 * np.geomspace(1, 0.004, 40)

ANCHOR, FORCED, ENTERED, LEFT, STORED, CYCLE = range(6)
EVENTS = (
    ("entered", "the anchor: the best single feature"),
    ("entered", "required by the user"),
    ("entered", "the best alone and on the misclassified samples"),
    ("left", "its weight took the opposite sign to its own direction"),
    ("stored", "its weight took the opposite sign to its own direction"),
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
    screen_size: int | None
    paper_cv_score: bool = False

    name = "ptifs"

    @property
    def thresholds(self) -> Floats:
        return THRESHOLDS if self.threshold is None else np.array([self.threshold])

    def screen(self, n_rows: int, n_features: int) -> Screen:
        # The method ranks by AUC, which knows nothing of scale, so the screen should not either.
        return Screen(self.screen_size, pull=0.0)

    def path(self, problem: Problem) -> Path:
        panels, aucs, events = grow(
            problem.objective(),
            problem.z,
            problem.candidates,
            problem.n_forced,
            problem.n_covariates + self.max_markers,
            problem.layout,
            problem.fit,
            self.lambda_,
            self.window,
            self.ridge,
        )
        reached = np.searchsorted(np.maximum.accumulate(aucs), self.thresholds)
        stages = np.minimum(reached, aucs.argmax())
        details = {"aucs": aucs, "events": events, "stages": stages}
        return Path(panels[stages, :, None], self.window, details)


@kernel
def grow(
    objective: Objective,
    z: Floats,
    candidates: Ints,
    n_forced: int,
    most_terms: int,
    layout: Layout,
    fit: int,
    lambda_: float,
    window: float,
    ridge: float,
) -> tuple[Floats, Floats, Ints]:
    """The coefficients and smoothed AUC at each stage, and rows of (stage, candidate, event)."""
    n_candidates, most_stages = len(candidates), 3 * most_terms
    cases, controls = _rows_of(layout, fit, np.int64(1)), _rows_of(layout, fit, np.int64(0))
    powers = exponential_table(z, candidates, window)
    alone = marginal_aucs(z, candidates, window, powers, cases, controls)
    helps = alone
    signs, merits = np.zeros(n_candidates), np.empty(n_candidates)
    active, stored = np.zeros(n_candidates, np.bool_), np.zeros(n_candidates, np.bool_)
    panels, aucs = np.zeros((most_stages, n_candidates)), np.empty(most_stages)
    events = np.empty((most_stages * (_FULL_STORE + 3), 3), np.int64)
    trial, scores = np.zeros(n_candidates), np.empty((1, z.shape[1]))
    stage = n_events = n_stored = anchor = np.int64(0)
    for j in range(n_forced):
        active[j] = True
        n_events = _note(events, n_events, stage, j, np.int64(FORCED))
    while stage < most_stages and n_stored < _FULL_STORE:
        # A direction costs two medians, so a feature is given the better of its two until it leads.
        for j in range(n_candidates):
            rise = alone[j] - 0.5 + lambda_ * (helps[j] - 0.5)
            merits[j] = (
                -np.inf if active[j] or stored[j] else rise * signs[j] if signs[j] else abs(rise)
            )
        new = position_of_max(merits)
        while not signs[new]:
            signs[new] = _direction(z[candidates[new]], cases, controls, alone[new])
            if merits[new] > -np.inf:
                merits[new] = signs[new] * (alone[new] - 0.5 + lambda_ * (helps[new] - 0.5))
            new = position_of_max(merits)
        if stage and merits[new] == -np.inf:
            break
        size = 0
        for j in range(n_candidates):
            trial[j] = panels[stage - 1, j] if stage else 0.0
            size += active[j]
        if not stage:
            # With no room, or no feature left, the anchor is a required feature.
            if size >= most_terms or merits[new] == -np.inf:
                new = n_forced - 1
                signs[new] = _direction(z[candidates[new]], cases, controls, alone[new])
            anchor, trial[new] = new, signs[new]
        elif size >= most_terms:
            break

        # Refit, and drop whatever has the wrong sign, until nothing has.
        members, event = active.copy(), np.int64(ENTERED if stage else ANCHOR)
        members[new], dropped, auc = True, True, 0.0
        while dropped and members[new]:
            auc = _refit(objective, z, candidates, members, anchor, trial, window, ridge, scores)
            dropped = False
            for j in range(n_forced, n_candidates):
                if members[j] and trial[j] * signs[j] <= 0:
                    members[j], trial[j], dropped = False, 0.0, True
        for earlier in range(stage):
            differences = 0
            for j in range(n_candidates):
                differences += (panels[earlier, j] != 0) != (trial[j] != 0)
            event = event if differences else CYCLE
        event = event if members[new] else STORED
        n_events = _note(events, n_events, stage, new, event)
        if event in (STORED, CYCLE):
            stored[new] = True
            n_stored += 1
            continue

        for j in range(n_candidates):
            if active[j] and not members[j]:
                n_events = _note(events, n_events, stage, j, np.int64(LEFT))
            active[j], stored[j], panels[stage, j] = members[j], False, trial[j]
        aucs[stage], n_stored = auc, 0
        stage += 1
        cut_off = (_mean(scores[0], cases) + _mean(scores[0], controls)) / 2
        missed = _beyond(scores[0], cases, cut_off, -1.0)
        alarms = _beyond(scores[0], controls, cut_off, 1.0)
        if not len(missed) and not len(alarms):
            break
        # Errors of one class alone are set against the whole of the other.
        highs, lows = missed if len(missed) else cases, alarms if len(alarms) else controls
        helps = marginal_aucs(z, candidates, window, powers, highs, lows)
    return panels[:stage], aucs[:stage], events[:n_events]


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
def _direction(values: Floats, cases: Ints, controls: Ints, auc: float) -> float:
    """+1 if the cases' median is the higher. Peaks that are mostly zero tie, and go by AUC."""
    difference = _median(values, cases) - _median(values, controls)
    return 1.0 if difference > 0 or (difference == 0 and auc >= 0.5) else -1.0


@kernel
def _median(values: Floats, rows: Ints) -> float:
    if not len(rows):
        return 0.0
    picked = np.empty(len(rows))
    for i in range(len(rows)):
        picked[i] = values[rows[i]]
    return (kth_smallest(picked, len(rows) // 2) + kth_smallest(picked, (len(rows) - 1) // 2)) / 2


@kernel
def _mean(values: Floats, rows: Ints) -> float:
    total = 0.0
    for row in rows:
        total += values[row]
    return total / max(len(rows), 1)


@kernel
def _beyond(values: Floats, rows: Ints, cut_off: float, side: float) -> Ints:
    found, count = np.empty(len(rows), np.int64), 0
    for row in rows:
        found[count] = row
        count += (values[row] - cut_off) * side >= 0
    return found[:count]


@kernel
def _rows_of(layout: Layout, fit: int, label: int) -> Ints:
    rows, count = np.empty(len(layout.folds), np.int64), 0
    for s in range(label, len(layout.bounds) - 1, 2):
        for i in range(layout.bounds[s], layout.bounds[s + 1]):
            rows[count] = i
            count += layout.folds[i] != fit
    return rows[:count]


@kernel
def _note(events: Ints, count: int, stage: int, candidate: int, event: int) -> int:
    events[count, 0], events[count, 1], events[count, 2] = stage, candidate, event
    return count + 1
