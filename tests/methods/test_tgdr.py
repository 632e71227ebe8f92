from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rocpanel import TGDRClassifier
from rocpanel.methods.plateau import plateau_centre
from rocpanel.simulate import shifted_normal
from tests.methods import paper_references as literal

STEPS = 80
TAUS = (0, 0.5, 1)


def study(seed=0):
    return shifted_normal(19, 14, 40, fraction=0.1, shift=1, correlation=0.4, random_state=seed)[:2]


def every_step(**options):
    return TGDRClassifier(max_steps=STEPS, n_checkpoints=None, log=False, normalise="no", **options)


def assert_literal(X, y, tau, **options):
    """Compare the fit on all rows and one that holds a fold out. Returns the first's scores."""
    fit, method, Z, y = literal.tuned(every_step(tau=tau, **options), X, y)
    for problem in (replace(fit.problem, fold=0), fit.problem):
        path, rows = method.path(problem), problem.training
        anchors, step = path.details["anchors"], path.details["step"][0]
        expected, largest = literal.tgdr(
            Z[rows], y[rows], anchors, tau, path.sigma, step, STEPS, problem.n_forced
        )
        assert np.abs(expected[-1] - expected[0]).max() > 1e-4
        assert_allclose(path.coefficients, expected, rtol=0, atol=1e-9)
        assert_allclose(path.details["largest_gradient"][0], largest, rtol=0, atol=1e-9)
    return Z @ expected[-1] / path.sigma


@pytest.mark.parametrize("tau", TAUS)
@pytest.mark.parametrize("options", [{}, {"sigma": 0.3, "step": 0.01}])
def test_path_is_the_literal_one(tau, options):
    assert_literal(*study(), tau, **options)


@pytest.mark.parametrize("tau", TAUS)
def test_path_with_tied_values_and_twin_features(tau):
    X, y = study(1)
    assert_literal(np.hstack([X, X[:, :10]]).round(), y, tau)


@pytest.mark.parametrize("tau", TAUS)
def test_path_with_scores_that_would_overflow_an_exponential(tau):
    X, y = study(2)
    scores = assert_literal(X.round(1), y, tau, sigma=0.002)
    assert np.ptp(scores) > 2 * np.log(np.finfo(float).max)


@pytest.mark.parametrize("tau", TAUS)
def test_path_with_forced_features(tau):
    assert_literal(*study(3), tau, covariates=[30], include=[20, 21])


@pytest.mark.parametrize("tau", TAUS)
def test_path_with_a_score_for_each_class(tau):
    y = np.repeat([0, 1, 2], [9, 12, 15])
    X = np.random.default_rng(4).normal(size=(36, 25)) + 1.5 * np.eye(3, 25)[y]
    assert assert_literal(X, y, tau).shape == (36, 3)


@pytest.mark.parametrize("tau", TAUS)
def test_automatic_step_climbs_even_where_features_are_nearly_one(tau):
    X, y = study(5)
    X = X + 3 * np.random.default_rng(5).normal(y, 1)[:, None]
    fit, _, Z, y = literal.tuned(every_step(tau=tau), X, y)
    aucs = [
        literal.smoothed_auc(Z[y == 1] @ beta, Z[y == 0] @ beta, fit.path.sigma)
        for beta in fit.path.coefficients[:, :, 0]
    ]
    assert np.diff(aucs).min() > 0


def test_checkpoints_are_points_of_the_full_path():
    X, y = study()
    full = literal.tuned(every_step(), X, y)[0].path.coefficients
    fit, method, _, _ = literal.tuned(TGDRClassifier(max_steps=STEPS, n_checkpoints=9), X, y)
    assert (method.steps[0], method.steps[-1], len(method.steps)) == (0, STEPS, 9)
    assert_allclose(fit.path.coefficients, full[method.steps], atol=1e-12)


def test_paper_cv_score_is_the_literal_one():
    options = {"anchor": 0, "sigma": 0.5, "step": 0.4, "cv_score": "paper"}
    fit, _, Z, y = literal.tuned(every_step(**options), *study())
    folds = fit.problem.layout.training.argmin(axis=0)
    paths = [literal.tgdr(Z[folds != v], y[folds != v], [0], 1, 0.5, 0.4, STEPS) for v in range(5)]
    for k in (0, 7, STEPS):
        expected = literal.paper_cv_score(Z, y, folds, [path[k, :, 0] for path, _ in paths], 0.5)
        assert fit.tuning.scores[k] == pytest.approx(expected, abs=1e-9)
    assert fit.point == fit.tuning.scores.argmax()


def test_anchor_has_the_largest_adjusted_t():
    X, y = study(6)
    X = X * np.random.default_rng(6).lognormal(size=40)
    cases, controls = X[y == 1], X[y == 0]
    se = np.sqrt(cases.var(axis=0) * len(cases) + controls.var(axis=0) * len(controls))
    difference = np.abs(cases.mean(axis=0) - controls.mean(axis=0))
    ranked = np.argsort(-difference / (se + np.median(se)))
    assert ranked[0] != np.argmax(difference / se)
    fit = literal.tuned(every_step(screen=12), X, y)[0]
    assert set(fit.problem.columns) == set(ranked[:12])
    assert fit.problem.columns[fit.path.details["anchors"]] == ranked[0]


@pytest.mark.parametrize("rule", ["auto", "paper", "mean"])
def test_sigma_rules(rule):
    X, y = study()
    fit, _, Z, y = literal.tuned(every_step(sigma=rule, anchor=1), X.round(1), y)
    cases, controls = Z[y == 1, 1], Z[y == 0, 1]
    distances = np.abs(np.subtract.outer(cases, controls))
    assert distances.min() == 0
    squares = cases.var() * len(cases) + controls.var() * len(controls)
    expected = {
        "auto": np.sqrt(squares / (len(y) - 2)),
        "paper": distances[distances > 0].min() / 5,
        "mean": distances.mean() / 5,
    }
    assert fit.path.sigma == pytest.approx(expected[rule])


def test_plateau_centre_ignores_a_lucky_peak_only_in_a_small_study():
    curve = np.array([0.5, 0.81, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8, 0.5])
    assert round(plateau_centre(np.arange(9), curve, 40)) == 4
    assert round(plateau_centre(np.arange(9), curve, 4000)) == 1


def test_sparsest_comparable_tau_is_chosen():
    method = literal.tuned(TGDRClassifier(tau=TAUS, max_steps=1), *study())[1]
    sizes = np.array([1, 40, 1, 12, 1, 2])
    assert method.choose(np.array([0.5, 0.9, 0.5, 0.895, 0.5, 0.85]), sizes, 100) == 3
    assert method.choose(np.array([0.5, 0.9, 0.5, 0.895, 0.5, 0.892]), sizes, 100) == 5
