"""The default method: a beam search, one marker at a time, on the binormal AUC."""

from dataclasses import dataclass

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel, position_of_max
from rocpanel.methods.base import Method, Path, Problem
from rocpanel.methods.binormal import Panel, class_moments, empty_panel, extended, solve_weights
from rocpanel.methods.refine import best_proposal
from rocpanel.objectives import Objective
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.screening import Screen

# The ridge is 1 at this many samples, and fades as a study grows.
_RIDGE_SAMPLES = 40.0
_CHANCE = 1.2
_PRICE_OF_A_MARKER = 0.001
# Keeping a few rival panels pays for the first few markers; past them the search is greedy.
_BEAM_WIDTH = 4
_BEAM_DEPTH = 4
_FEWEST_ROWS_FOR_SUPPRESSORS = 150


@dataclass(frozen=True)
class Forward(Method):
    """Panels of 1 to `size` markers. Unless `tune`, the last is the one locked."""

    size: int
    tune: bool

    name = "panel"
    squash = True

    @property
    def largest_size(self) -> int:
        return self.size

    def screen(self, n_rows: int, n_features: int) -> Screen:
        # Among a handful of features there is little luck to guard against.
        return Screen(max(250, 4 * self.size), 0.5 * n_features / (n_features + 30), 2.0)

    def seeks_suppressors(self, n_rows: int) -> bool:
        return n_rows >= _FEWEST_ROWS_FOR_SUPPRESSORS and self.size > 1

    def path(self, problem: Problem) -> Path:
        layout, ranking = problem.layout, problem.ranking
        plain_auc = layout.sizes.shape[1] == 2 and problem.tail == 1
        coefficients = _select(
            problem.z,
            problem.candidates,
            problem.n_forced,
            problem.n_covariates + self.size,
            max(self.size, 1),
            layout,
            problem.fit,
            problem.ranked(ranking.merit, 1.0),
            problem.ranked(ranking.inflation, 1.0)
            * problem.terms.spikiness[problem.candidates] ** 2,
            ranking.n_eligible,
            None if plain_auc else problem.objective(),
        )
        return Path(coefficients)

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        if not self.tune:
            return len(cv_scores) - 1
        # The best CV score is often luck. Weigh each size by how likely it is to be the best, with
        # a small price on each marker, and take the smallest with even odds of being enough.
        best = cv_scores.max()
        variance = (16 * best * (1 - best) + 0.2) / n_rows
        merits = cv_scores - _PRICE_OF_A_MARKER * sizes
        odds = np.exp((merits - merits.max()) / variance).cumsum()
        return int(odds.searchsorted(odds[-1] / 2))


@kernel
def _select(
    z: Floats,
    candidates: Ints,
    n_forced: int,
    n_terms: int,
    n_points: int,
    layout: Layout,
    fit: int,
    strengths: Floats,
    inflations: Floats,
    n_features: int,
    objective: Objective | None,
) -> Floats:
    """`strengths` are the candidates' adjusted t, as shares of the largest."""
    n_candidates, n_scores = len(candidates), len(layout.codes)
    moments = class_moments(z, candidates, layout, fit)
    # About the most that the best of `n_features` noise features gains.
    chance = _CHANCE * np.log(max(n_features, 100)) / moments.n_effective
    ridge = (_RIDGE_SAMPLES / moments.n_effective) ** 1.5
    ridges, trust = np.empty(n_candidates), np.empty(n_candidates)
    for j in range(n_candidates):
        # A feature is shrunk more if it is weak alone, varies less than most, or is spiky.
        ridges[j] = ridge * inflations[j] ** 2 / max(strengths[j], 0.25) ** 0.75
        trust[j] = np.sqrt(max(strengths[j], 0.0))

    path, weights = np.zeros((n_points, n_candidates, n_scores)), np.zeros((n_terms, n_scores))
    beam, totals = [empty_panel(moments, ridges)], np.zeros(_BEAM_WIDTH)
    merits = np.empty((_BEAM_WIDTH, n_candidates))
    for step in range(min(n_terms, n_candidates)):
        for b in range(len(beam)):
            left, variances, closed = beam[b].left, beam[b].variances, beam[b].closed
            for j in range(n_candidates):
                gain = 0.0
                for k in range(n_scores):
                    gain += left[j, k] ** 2 / variances[j]
                # The part of a gain that could be luck counts less the weaker the feature is alone.
                sure = max(gain - chance * n_scores, 0.0)
                barred = j != step if step < n_forced else closed[j]
                merits[b, j] = -1.0 if barred else totals[b] + sure + (gain - sure) * trust[j]

        width = _BEAM_WIDTH if objective is None and step < n_forced + _BEAM_DEPTH else 1
        parents, beam = beam, beam[:0]
        open_merits = merits.reshape(merits.size)[: len(parents) * n_candidates]
        while len(beam) < width:
            b, new = divmod(position_of_max(open_merits), n_candidates)
            if merits[b, new] < 0:
                break
            if objective is not None:
                new = best_proposal(
                    objective, z, candidates, parents[b].order, weights, merits[b], trust, ridges
                )
            if not _is_in(beam, parents[b].order, new):
                # Two orders of the same markers can tie; the better parent wins, not rounding.
                totals[len(beam)] = max(merits[b, new] - 1e-9 * len(beam), 0.0)
                beam.append(extended(parents[b], new, moments, ridges, chance))
            merits[b, new] = -1.0
        if not beam:
            break

        if objective is None:
            solve_weights(beam[0], weights)
        # Points before the forced terms are all in, or past the last, repeat a panel.
        for point in range(0 if step < n_forced else n_points - n_terms + step, n_points):
            for k in range(n_scores):
                for member in parents[0].order:
                    path[point, member, k] = 0.0
                for t, member in enumerate(beam[0].order):
                    path[point, member, k] = weights[t, k]
    return path


@kernel
def _is_in(beam: list[Panel], members: Ints, new: int) -> bool:
    """Whether a panel of the beam has these same markers, in any order."""
    for panel in beam:
        shared = 0
        for marker in panel.order:
            shared += marker == new
            for member in members:
                shared += marker == member
        if shared == len(panel.order):
            return True
    return False
