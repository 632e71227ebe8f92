"""The one tuning loop: screen, run a method on every fold, choose a point, and calibrate it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.fitting.cross_validation import CrossValidation, cross_validate
from rocpanel.fitting.labels import Labels
from rocpanel.fitting.plan import Plan
from rocpanel.fitting.suppressors import find_suppressors
from rocpanel.methods import Problem, SolutionPath
from rocpanel.model import Formula
from rocpanel.outcomes import Calibration, CallRule
from rocpanel.preprocess.cohorts import summarise_cohorts, survey_cohorts
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.matrix import Matrix
from rocpanel.preprocess.screening import Ranking, rank_features
from rocpanel.preprocess.survey import reading_of, survey
from rocpanel.preprocess.terms import TermMaker, Terms
from rocpanel.preprocess.values import TrainingValues

# Fewer controls than this in the top tail give too rough a target to select on.
_FEWEST_TAIL_CONTROLS = 8
_LEAST_LASTING = 0.1  # so that even a panel from noise has classes in the order of its scores


@dataclass(frozen=True)
class Fit:
    """The fit on all training rows: its path, the chosen point, and what turns it into calls."""

    maker: TermMaker
    problem: Problem
    path: SolutionPath
    cv: CrossValidation | None
    point: int
    plan: Plan

    @property
    def tuning(self) -> CrossValidation:
        assert self.cv is not None, "a plan with no folds has no held-out scores"
        return self.cv

    @cached_property
    def calibration(self) -> Calibration:
        layout, held_out = self.maker.layout, self.tuning.held_out[self.point].T
        standard = layout.outcome.calibrate(layout.y, held_out, self.plan.rule)
        return standard.unstandardised(self.score_means, self.tuning.sds[self.point])

    @cached_property
    def score_means(self) -> Floats:
        """A formula's terms are not centred, so its scores are those of `z` plus a constant."""
        offsets = (self.terms.offsets * self.terms.gains)[self.problem.candidates]
        return self.tuning.means[self.point] + offsets @ self.path.coefficients[self.point]

    @property
    def terms(self) -> Terms:
        return self.problem.terms

    @property
    def lasting_share(self) -> float:
        """How much of the classes' separation on the training scores holds in held-out ones."""
        contrasts, used = self.maker.layout.contrasts[-1], self.chosen[0]
        z = self.terms.z[self.problem.candidates[used]]
        apparent = np.vdot(contrasts, self.path.coefficients[self.point, used].T @ z)
        held_out = self.tuning.held_out[self.point] * self.tuning.sds[self.point][:, None]
        return float(np.clip(np.vdot(contrasts, held_out) / (apparent + 1e-300), _LEAST_LASTING, 1))

    def cross_fitted_scores(self) -> Floats:
        """The score each training row got while held out, on the locked panel's scale."""
        scores = self.tuning.held_out[self.point].T * self.tuning.sds[self.point] + self.score_means
        return scores[self.maker.rows.argsort()]

    @cached_property
    def chosen(self) -> tuple[Ints, Formula]:
        return self.panel(self.point)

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
    return next(tune_each(matrix, rows, labels, [plan], rng))


def tune_each(
    matrix: Matrix, rows: Ints, labels: Labels, plans: list[Plan], rng: np.random.Generator
) -> Iterator[Fit]:
    """A fit for each plan. They share what they can: the folds, the transforms and the ranking.

    Their options for the values must be the same, and so must their folds, if they have any.
    """
    makers: dict[bool, TermMaker] = {}
    rankings: dict[tuple[bool, float, bytes], Ranking] = {}
    for plan in plans:
        if plan.rule.sensitivity is not None:
            yield _tune_in_a_mirror(matrix, rows, labels, plan, rng)
            continue
        method = plan.method
        if method.shared_scale not in makers:
            folded = replace(plan, n_folds=max(each.n_folds for each in plans))
            makers[method.shared_scale] = learn_values(matrix, rows, labels, folded, rng)
        maker = makers[method.shared_scale].squashing(method.squash)
        eligible = eligible_features(maker, plan)
        screen = method.screen(len(rows), int(np.count_nonzero(eligible)))
        if (key := (method.shared_scale, screen.pull, eligible.tobytes())) not in rankings:
            rankings[key] = rank_features(maker.found, maker.layout, eligible, screen)
        yield _tune(maker, plan, rankings[key], screen.size)


def _tune(maker: TermMaker, plan: Plan, ranking: Ranking, n_screened: int | None) -> Fit:
    method, eligible = plan.method, ranking.eligible
    kept = ranking.best(n_screened)[0 if plan.n_folds else -1 :]
    for column in method.kept_columns():
        kept[:, column] = eligible[column]

    problems = _pose(maker, kept, plan, ranking)
    paths = [method.path(problem) for problem in problems]
    if method.seeks_suppressors(len(maker.rows)):
        suppressors = find_suppressors(maker, eligible & ~kept, problems, paths)
        if suppressors.any():
            del problems  # they hold the largest array
            problems = _pose(maker, kept | suppressors, plan, ranking)
            paths = [method.path(problem) for problem in problems]

    whole, path = problems[-1], paths[-1]
    if not plan.n_folds:
        return Fit(maker, whole, path, None, len(path.coefficients) - 1, plan)
    cv = cross_validate(problems, paths, method.paper_cv_score)
    point = method.choose(
        cv.scores, path.sizes(whole.n_covariates), round(maker.layout.weights.sum())
    )
    return Fit(maker, whole, path, cv, point, plan)


def _tune_in_a_mirror(
    matrix: Matrix, rows: Ints, labels: Labels, plan: Plan, rng: np.random.Generator
) -> Fit:
    """A sensitivity is the specificity of the opposite score, with cases and controls exchanged."""
    mirrored = replace(plan, rule=CallRule(specificity=plan.rule.sensitivity))
    fit = tune(matrix, rows, replace(labels, y=1 - labels.y), mirrored, rng)
    layout = replace(fit.maker.layout, y=1 - fit.maker.layout.y)
    return replace(
        fit,
        maker=replace(fit.maker, layout=layout),
        path=replace(fit.path, coefficients=-fit.path.coefficients),
        cv=replace(fit.tuning, held_out=-fit.tuning.held_out, means=-fit.tuning.means),
        plan=plan,
    )


def learn_values(
    matrix: Matrix, rows: Ints, labels: Labels, plan: Plan, rng: np.random.Generator
) -> TermMaker:
    """Put the training rows in order, deal them into folds, and learn every transform."""
    values = TrainingValues(matrix.features, rows, reading_of(plan.scale))
    cohorts = labels.design.cohorts
    summary, row_keys = summarise_cohorts(values, cohorts) if cohorts else values.summarise()
    # Folds are dealt in an order that comes from the values, so a file's order changes nothing.
    by_key = np.lexsort((labels.strata, row_keys))
    labels = labels.reordered(by_key)
    batches = 0 if labels.batches is None else labels.batches
    cells = batches * len(labels.outcome.classes) + labels.strata
    folds = labels.folds(plan.n_folds, rng) if plan.n_folds else np.full(len(rows), -1)
    by_cell = cells.argsort(kind="stable")
    labels, training = labels.take(by_cell), folds[by_cell] != np.arange(plan.n_folds + 1)[:, None]
    layout = Layout(labels.outcome, labels.y, cells[by_cell], labels.groups, training)
    values = values.reordered(by_key[by_cell])
    asked, squash = (plan.scale, plan.method.shared_scale), plan.method.squash
    if isinstance(summary, dict):
        assert labels.design.cohorts is not None
        return survey_cohorts(
            matrix, values, summary, layout, labels.design.cohorts, *asked, squash
        )
    return TermMaker(matrix, survey(values, summary, matrix, layout, *asked), layout, squash)


def eligible_features(maker: TermMaker, plan: Plan) -> Flags:
    eligible = plan.choosable(maker.found.usable, maker.matrix)
    if not eligible.any():
        raise InputError("None of the allowed candidates varies among the training samples.")
    return eligible


def forced_columns(maker: TermMaker, plan: Plan) -> tuple[Ints, Ints]:
    """The covariates' columns, and those of the features that must be in the panel."""
    n_features, n_clinical = maker.matrix.n_features, maker.matrix.clinical.shape[1]
    included = np.array(plan.include, dtype=np.int64)
    covariates = np.arange(n_features, n_features + n_clinical * plan.use_covariates)
    return covariates, included[maker.found.usable[included]]


def _tail(layout: Layout, specificity: float | None) -> float | None:
    """The share of controls, from the top, on which to select; None for them all."""
    if specificity is None:
        return None
    tail = max(1 - specificity, _FEWEST_TAIL_CONTROLS / layout.weights[layout.y == 0].sum())
    return float(tail) if tail < 1 else None


def _pose(maker: TermMaker, kept: Flags, plan: Plan, ranking: Ranking) -> list[Problem]:
    """Terms for every fit's candidates together, and each fit's problem on them."""
    covariates, included = forced_columns(maker, plan)
    wanted = np.logical_or.reduce(kept)
    wanted[included] = True
    measured = wanted.nonzero()[0]
    terms = maker.make(np.concatenate([measured, covariates]))
    forced = terms.columns.searchsorted(np.concatenate([covariates, included]))
    forced = forced[terms.gains[forced] > 0]
    n_covariates = int(np.count_nonzero(forced >= len(measured)))
    varies = terms.gains[: len(measured)] > 0  # a feature can be constant once it is normalised
    free = kept[:, measured] & varies
    if not free.any(axis=1).all():
        raise InputError("No feature varies among the training samples once it is normalised.")
    free[:, measured.searchsorted(included)] = False
    shared = len(forced), n_covariates, maker.layout, ranking
    tail = _tail(maker.layout, plan.rule.specificity)
    return [
        Problem(terms, np.concatenate([forced, row.nonzero()[0]]), *shared, fold, tail)
        for fold, row in enumerate(free, len(maker.layout.training) - len(free))
    ]
