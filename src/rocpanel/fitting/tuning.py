"""The one tuning loop: screen, run a method on every fold, choose a point, and calibrate it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.fitting.cross_validation import CrossValidation, cross_validate
from rocpanel.fitting.labels import Labels
from rocpanel.fitting.plan import Plan
from rocpanel.fitting.suppressors import find_suppressors
from rocpanel.methods import Path, Problem
from rocpanel.model import Formula
from rocpanel.outcomes import Calibration
from rocpanel.preprocess.layout import Layout, lay_out
from rocpanel.preprocess.matrix import Matrix, read_only
from rocpanel.preprocess.screening import Ranking, rank_features
from rocpanel.preprocess.survey import survey
from rocpanel.preprocess.terms import TermMaker, Terms

# Fewer controls than this in the top tail give too rough a target to select on.
_FEWEST_TAIL_CONTROLS = 8


@dataclass(frozen=True)
class Fit:
    """The fit on all training rows: its path, the chosen point, and what turns it into calls."""

    maker: TermMaker
    problem: Problem
    path: Path
    cv: CrossValidation
    point: int
    labels: Labels
    plan: Plan

    @cached_property
    def calibration(self) -> Calibration:
        held_out = self.cv.held_out[self.point].T
        standard = self.labels.outcome.calibrate(self.labels.y, held_out, self.plan.specificity)
        return standard.unstandardised(self.score_means, self.cv.sds[self.point])

    @property
    def score_means(self) -> Floats:
        """A formula's terms are not centred, so its scores are those of `z` plus a constant."""
        offsets = (self.terms.offsets * self.terms.gains)[self.problem.candidates]
        return self.cv.means[self.point] + offsets @ self.path.coefficients[self.point]

    @property
    def terms(self) -> Terms:
        return self.problem.terms

    def cross_fitted_scores(self) -> Floats:
        """The score each training row got while held out, on the locked panel's scale."""
        scores = self.cv.held_out[self.point].T * self.cv.sds[self.point] + self.score_means
        return scores[self.maker.rows.argsort()]

    def panel(self, points: int | slice) -> tuple[Ints, Formula]:
        """The candidates used at `points`, weightiest first, and one formula for them all."""
        coefficients = self.path.coefficients[points]
        rows = coefficients.swapaxes(-1, -2).reshape(-1, len(self.problem.candidates))
        strength = np.abs(rows).max(axis=0)
        used = strength.nonzero()[0]
        used = used[(-strength[used]).argsort(kind="stable")]
        return used, self.maker.formula(self.terms, self.problem.candidates[used], rows[:, used])


def tune(matrix: Matrix, rows: Ints, labels: Labels, plan: Plan, rng: np.random.Generator) -> Fit:
    """Fit on `rows` of `matrix`, whose labels are `labels`. No other row is read."""
    method = plan.method
    order, layout = _arrange(labels, plan.n_folds, rng)
    rows, labels = rows[order], labels.take(order)
    features = read_only(matrix.features)
    found = survey(features, rows, plan.scale)
    eligible = _eligible(found.usable, plan)
    screen = method.screen(len(rows), int(np.count_nonzero(eligible)))
    ranking = rank_features(features, rows, found, layout, eligible, screen)
    kept = ranking.best(screen.size)
    for column in method.kept_columns():
        kept[:, column] = eligible[column]

    shares = layout.shares[-1].repeat(layout.bounds[1:] - layout.bounds[:-1])
    maker = TermMaker(matrix, rows, found, shares, method.squash)
    tail = 1.0
    if plan.specificity is not None:
        tail = min(
            max(1 - plan.specificity, _FEWEST_TAIL_CONTROLS / np.count_nonzero(labels.y == 0)), 1.0
        )
    problems = _pose(maker, kept, plan, layout, ranking, tail)
    paths = [method.path(problem) for problem in problems]
    if method.seeks_suppressors(len(rows)):
        suppressors = find_suppressors(maker, eligible & ~kept, problems, paths)
        if suppressors.any():
            del problems  # they hold the largest array
            problems = _pose(maker, kept | suppressors, plan, layout, ranking, tail)
            paths = [method.path(problem) for problem in problems]

    whole, path = problems[-1], paths[-1]
    cv = cross_validate(problems, paths, method.paper_cv_score)
    point = method.choose(cv.scores, path.sizes(whole.n_covariates), len(rows))
    return Fit(maker, whole, path, cv, point, labels, plan)


def _arrange(labels: Labels, n_folds: int, rng: np.random.Generator) -> tuple[Ints, Layout]:
    """The order that sorts the rows into strata, and their layout in it."""
    strata, n_strata = labels.strata, len(labels.outcome.classes)
    if labels.batches is not None:
        present, batches = np.unique(labels.batches, return_inverse=True)
        strata, n_strata = batches * n_strata + strata, len(present) * n_strata
    order = strata.argsort(kind="stable")
    codes = np.ascontiguousarray(labels.outcome.targets(np.arange(len(labels.outcome.classes))))
    return order, lay_out(
        strata[order], n_strata, labels.folds(n_folds, rng)[order], n_folds, codes
    )


def _eligible(usable: Flags, plan: Plan) -> Flags:
    if plan.allowed is None:
        return usable
    eligible = usable & plan.allowed
    if not eligible.any():
        raise InputError("None of the allowed candidates varies among the training samples.")
    return eligible


def _pose(
    maker: TermMaker, kept: Flags, plan: Plan, layout: Layout, ranking: Ranking, tail: float
) -> list[Problem]:
    """Terms for every fit's candidates together, and each fit's problem on them."""
    n_features, n_clinical = maker.matrix.n_features, maker.matrix.clinical.shape[1]
    covariates = np.arange(n_features, n_features + n_clinical * plan.use_covariates)
    included = np.array(plan.include, dtype=np.int64)
    wanted = np.logical_or.reduce(kept)
    wanted[included] = True
    measured = wanted.nonzero()[0]
    terms = maker.make(np.concatenate([measured, covariates]))
    forced = terms.columns.searchsorted(np.concatenate([covariates, included]))
    forced = forced[terms.gains[forced] > 0]
    n_covariates = int(np.count_nonzero(forced >= len(measured)))
    varies = terms.gains[: len(measured)] > 0  # a feature can be constant once it is per million
    free = kept[:, measured] & varies
    if not free.any(axis=1).all():
        raise InputError("No feature varies among the training samples once it is normalised.")
    free[:, measured.searchsorted(included)] = False
    problems = []
    for fit, row in enumerate(free):
        candidates = np.concatenate([forced, row.nonzero()[0]])
        columns = terms.columns[candidates]
        problems.append(
            Problem(
                terms, candidates, columns, len(forced), n_covariates, layout, ranking, fit, tail
            )
        )
    return problems
