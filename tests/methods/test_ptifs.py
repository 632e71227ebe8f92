from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rocpanel import PTIFSClassifier
from rocpanel.methods.marginal import SingleFeatures
from rocpanel.methods.ptifs import EVENTS, NEGLIGIBLE_GAIN
from rocpanel.objectives import maximise
from rocpanel.simulate import shifted_normal
from tests.methods import paper_references as literal


def study(seed, n=30, n_features=20):
    """Features that share one strong factor, so that some are redundant and change sign."""
    X, y, _ = shifted_normal(n + 4, n, n_features, fraction=0.5, shift=0.4, random_state=seed)
    return X + np.random.default_rng([seed, 1]).normal(0.7 * y, 1)[:, None], y


def assert_literal(X, y, held_out=5, **options):
    """Returns the kinds of event that were compared."""
    fit, method, Z, y = literal.tuned(
        PTIFSClassifier(log=False, normalise="no", max_markers=8, **options), X, y
    )
    problem = replace(fit.problem, fold=held_out)
    path = method.path(problem)
    rows, forced = problem.training, range(problem.n_forced)
    window, ridge = method.window, method.ridge / len(y)

    def refit(start, active, anchor):
        members, beta = np.array(sorted(active)), np.zeros(len(start))
        weights = start[members, None] / window
        ridges = np.where(members == anchor, np.inf, ridge * window**2)
        terms = problem.candidates[members]
        maximise(problem.objective(), problem.z, terms, weights, ridges, 30)
        beta[members] = weights[:, 0] * window
        assert literal.room_to_improve(Z[rows], y[rows], beta, anchor, window, ridge) < 1e-4
        return beta

    panels, aucs, events = literal.ptifs(Z[rows], y[rows], method.lambda_, window, refit, 8, forced)
    assert [(EVENTS[event][0], k) for _, k, event in path.details["events"]] == events
    assert_allclose(path.details["aucs"], aucs, atol=1e-9)
    for threshold, coefficients in zip(method.thresholds, path.coefficients, strict=True):
        stage = np.flatnonzero(aucs >= min(threshold, aucs.max() - NEGLIGIBLE_GAIN))[0]
        assert_allclose(coefficients[:, 0], panels[stage], atol=1e-9)
    return {event for event, _ in events}


def test_path_is_the_literal_one():
    seen = [assert_literal(*study(seed), held_out=seed % 6) for seed in range(20)]
    assert set.union(*seen) == {"entered", "left", "stored"}


@pytest.mark.parametrize(
    "options",
    [{"misclassified_weight": 0}, {"misclassified_weight": 4}, {"window": 1}, {"include": [17]}],
)
def test_path_with_other_options(options):
    assert_literal(*study(10), **options)


def test_path_on_peaks_that_are_mostly_zero():
    X, y = study(11)
    X = np.maximum(X - 1.8, 0)
    assert not np.median(X[y == 1], axis=0).any()
    assert_literal(X, y)


def test_path_until_the_classes_separate():
    X, y, _ = shifted_normal(25, 25, 20, fraction=0.5, shift=1.5, random_state=12)
    assert_literal(X, y)


def test_paper_cv_score_is_the_literal_one():
    fit, method, Z, y = literal.tuned(
        PTIFSClassifier(log=False, normalise="no", cv_score="paper"), *study(0)
    )
    paths = [method.path(replace(fit.problem, fold=fold)).coefficients for fold in range(5)]
    for point in (0, 15, -1):
        betas = [path[point, :, 0] for path in paths]
        expected = literal.paper_cv_score(
            Z, y, fit.problem.layout.training.argmin(axis=0), betas, method.window
        )
        assert fit.tuning.scores[point] == pytest.approx(expected, abs=1e-9)
    assert fit.point == fit.tuning.scores.argmax()


@pytest.mark.parametrize(
    ("n", "window", "tolerance"),
    [(30, 0.35, 1e-12), (120, 0.35, 1e-12), (400, 2.0, 1e-4), (400, 1e-4, 1e-4)],
)
def test_single_feature_aucs_within_batches(n, window, tolerance):
    X, y = study(13, 2 * n, 6)
    X[:, 0], X[0, 1], X[:, 2] = X[:, 0].round(), 50, np.maximum(X[:, 2] - 1, 0)
    batches = np.arange(len(y)) % 2
    fit, _, Z, y = literal.tuned(PTIFSClassifier(log=False, normalise="no"), X, y, batches=batches)
    batches, problem = batches[fit.maker.rows], fit.problem
    aucs = SingleFeatures(problem, window).aucs(np.ones(len(y), dtype=bool))
    # The two batches have as many pairs as each other.
    expected = [
        [
            literal.smoothed_auc(z[(batches == b) & (y == 1)], z[(batches == b) & (y == 0)], window)
            for z in Z.T
        ]
        for b in range(2)
    ]
    assert_allclose(aucs, np.mean(expected, axis=0), rtol=0, atol=tolerance)


def test_a_size_counts_once_however_many_thresholds_give_it():
    method = literal.tuned(PTIFSClassifier(), *study(0))[1]
    sizes = np.array([1, 2, 3, 3, 4, *[5] * 30])
    scores = np.array([0.8, 0.8, 0.79, 0.8, 0.8, *[0.8] * 30])
    assert method.choose(scores, sizes, 50) == 3
