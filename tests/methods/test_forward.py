import numpy as np
import pytest

from rocpanel import PanelClassifier, roc
from rocpanel.fitting import tune


def shifted(n, p, shifts, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % 2
    X = rng.normal(size=(n, p))
    X[:, : len(shifts)] += np.outer(y, shifts)
    return X, y


def literal_path(z, y, n_features, size):
    """The rule in docs/methods.md, with a fresh linear solve for every candidate."""
    cases, controls = z[:, y == 1], z[:, y == 0]
    d = (cases.mean(axis=1) - controls.mean(axis=1)) / 2
    covariance = 0.35 * np.cov(cases, bias=True) + 0.65 * np.cov(controls, bias=True)
    n = 4 / (1 / cases.shape[1] + 1 / controls.shape[1])

    def weights(panel):
        ridges = (16 + 2 * np.arange(1, len(panel) + 1)) * np.log(n_features) / n
        return np.linalg.solve(covariance[np.ix_(panel, panel)] + np.diag(ridges), d[panel])

    panel, path = [], np.zeros((size, len(z)))
    for step in range(size):
        rivals = [[*panel, j] for j in range(len(z)) if j not in panel]
        panel = max(rivals, key=lambda rival: d[rival] @ weights(rival))
        path[step, panel] = weights(panel)
    return path


@pytest.mark.parametrize("seed", range(8))
def test_the_path_equals_the_literal_one(seed):
    X, y = shifted(71, 40, [1.5, 1, -1, 0.5], seed)
    X = (X + np.random.default_rng(9).normal(size=(71, 1))) * np.linspace(0.5, 2, 40)
    task = PanelClassifier(n_markers=6).prepare(X, y)
    fit = tune(task.matrix, np.arange(71), task.labels, task.plan, np.random.default_rng(0))
    expected = literal_path(fit.terms.z, y[fit.maker.rows], 40, 6)
    np.testing.assert_allclose(fit.path.coefficients[:, :, 0], expected, atol=1e-9)
    assert np.count_nonzero(expected[-1]) == 6


def test_a_copy_of_a_marker_is_passed_over():
    X, y = shifted(80, 50, [2.0, 0.8])
    X[:, 30] = 3 * X[:, 0] + 0.05 * X[:, 31]
    assert not {"x0", "x30"} <= set(PanelClassifier(n_markers=3).fit(X, y).markers_)


def test_markers_that_are_high_in_only_some_cases_are_found():
    sensitivities = []
    for seed in range(8):
        X, y = shifted(1100, 1000, [], seed)
        subtype = np.random.default_rng(seed).integers(10, size=len(y)) // 3
        X[:, :3] += 4 * (y[:, None] == 1) * (subtype[:, None] == np.arange(3))
        scores = PanelClassifier().fit(X[:100], y[:100]).decision_function(X[100:])
        sensitivities.append(roc.sensitivity_at(y[100:], scores, 0.95))
    assert np.mean(sensitivities) > 0.5


def test_a_plain_marker_of_a_very_large_study_is_no_subtype():
    X, y = shifted(60_000, 3, [0.9, 0.8, 0.7])
    assert np.isneginf(PanelClassifier().fit(X, y).model_.formula.transforms.limits).all()


def test_the_tuned_size_barely_moves_with_the_seed():
    X, y = shifted(200, 120, np.linspace(1.1, 0.2, 12))
    sizes = [len(PanelClassifier(random_state=seed).fit(X, y).markers_) for seed in range(12)]
    assert np.ptp(sizes) <= 2


@pytest.mark.parametrize("n_real", [1, 3, 6])
def test_the_tuned_size_is_the_true_one_given_enough_samples(n_real):
    X, y = shifted(1500, 60, [0.8] * n_real)
    assert sorted(PanelClassifier().fit(X, y).markers_) == [f"x{j}" for j in range(n_real)]


def test_a_suppressor_is_found_although_it_fails_the_first_screen():
    X, y = shifted(600, 1500, [0.7])
    nuisance = np.random.default_rng(1).normal(size=600)
    for label in (0, 1):
        nuisance[y == label] -= nuisance[y == label].mean()
    X[:, 0] = X[:, 0] + 1.5 * nuisance + 0.5 * y
    X[:, 900] = nuisance
    panel = PanelClassifier(n_markers=2).fit(X, y)
    weights = dict(zip(panel.markers_, panel.coef_, strict=True))
    assert weights["x0"] > 0 > weights["x900"]


def test_an_outlier_neither_picks_a_marker_nor_carries_a_score():
    X, y = shifted(80, 100, [1.5, 1.5])
    X[np.flatnonzero(y)[:2], 50] = 1e4
    panel = PanelClassifier(n_markers=2, log=False).fit(X, y)
    assert sorted(panel.markers_) == ["x0", "x1"]
    far, farther = np.array([[1e3, 0]]), np.array([[1e9, 0]])
    scores = [panel.model_.formula.scores(values) for values in (far, farther)]
    np.testing.assert_allclose(*scores, atol=1e-4)


def test_specificity_prefers_markers_that_no_control_mimics():
    X, y = shifted(3400, 60, [2.0] * 3 + [0.8] * 3)
    benign = (y == 0) & (np.random.default_rng(2).random(len(y)) < 0.15)
    X[benign, :3] += 3
    sensitivities = []
    for specificity in (None, 0.95):
        panel = PanelClassifier(n_markers=2, specificity=specificity).fit(X[:400], y[:400])
        sensitivities.append(roc.sensitivity_at(y[400:], panel.decision_function(X[400:]), 0.95))
    assert sensitivities[1] > sensitivities[0] + 0.15


def test_several_classes_share_one_panel_with_a_marker_for_each():
    rng = np.random.default_rng(3)
    y = np.repeat(["c", "a", "b", "d"], [40, 30, 20, 15])
    X = rng.normal(size=(len(y), 400))
    X[:, :4] += 3 * (y[:, None] == np.array(["a", "b", "c", "d"]))
    panel = PanelClassifier(n_markers=4).fit(X, y)
    assert sorted(panel.markers_) == ["x0", "x1", "x2", "x3"]
    assert panel.markers_[panel.coef_.argmax(axis=1)].tolist() == ["x0", "x1", "x2", "x3"]


def test_ordered_classes_get_markers_that_rise_in_their_order():
    rng = np.random.default_rng(4)
    stage = np.arange(150) % 3
    X = rng.normal(size=(150, 100))
    X[:, :3] += np.column_stack([1.5 * stage, -1.5 * stage, 4.0 * (stage == 1)])
    order = ["none", "early", "late"]
    panel = PanelClassifier(n_markers=2, order=order).fit(X, np.array(order)[stage])
    assert dict(zip(panel.markers_, np.sign(panel.coef_), strict=True)) == {"x0": 1, "x1": -1}
    assert np.mean(panel.predict(X) == np.array(order)[stage]) > 0.7
