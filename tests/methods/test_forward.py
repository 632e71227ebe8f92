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


def literal_path(z, y, strengths, inflations, n_features, size):
    """The rule in docs/methods.md, with a fresh linear solve for every candidate."""
    cases, controls = z[:, y == 1], z[:, y == 0]
    d = (cases.mean(axis=1) - controls.mean(axis=1)) / 2
    covariance = (np.cov(cases, bias=True) + np.cov(controls, bias=True)) / 2
    n = 4 / (1 / cases.shape[1] + 1 / controls.shape[1])
    sds = np.sqrt(np.diag(covariance))
    ridges = (40 / n) ** 1.5 * inflations**2 / np.maximum(strengths, 0.25) ** 0.75

    def weights(panel):
        places, own = np.arange(1, len(panel) + 1), covariance[np.ix_(panel, panel)]
        errors = np.outer(sds[panel], sds[panel]) / np.sqrt(n)
        noise = 0.15 * np.minimum.outer(places, places).clip(max=5) * errors
        shrunk = np.sign(own) * np.maximum(np.abs(own) - noise, 0)
        np.fill_diagonal(shrunk, sds[panel] ** 2 + ridges[panel])
        return np.linalg.solve(shrunk, d[panel])

    beam, path = [(0, [])], np.zeros((size, len(z)))
    for step in range(size):
        rivals = {}
        for rank, (total, panel) in enumerate(beam):
            total -= 1e-9 * rank
            for j in set(range(len(z))) - set(panel):
                gain = d[[*panel, j]] @ weights([*panel, j]) - d[panel] @ weights(panel)
                sure = max(gain - 1.2 * np.log(max(n_features, 100)) / n, 0)
                rival = (total + sure + (gain - sure) * np.sqrt(strengths[j]), [*panel, j])
                members = frozenset(rival[1])
                rivals[members] = max(rival, rivals.get(members, rival))
        beam = sorted(rivals.values(), reverse=True)[: 4 if step < 4 else 1]
        path[step, beam[0][1]] = weights(beam[0][1])
    return path


@pytest.mark.parametrize("seed", range(8))
def test_the_path_equals_the_literal_one(seed):
    X, y = shifted(71, 40, [1.5, 1, -1, 0.5], seed)
    X = (X + np.random.default_rng(9).normal(size=(71, 1))) * np.linspace(0.5, 2, 40)
    task = PanelClassifier(n_markers=6).prepare(X, y)
    fit = tune(task.matrix, np.arange(71), task.labels, task.plan, np.random.default_rng(0))
    ranking = fit.problem.ranking
    inflations = ranking.inflation[-1] * fit.terms.spikiness**2
    expected = literal_path(fit.terms.z, y[fit.maker.rows], ranking.merit[-1], inflations, 40, 6)
    np.testing.assert_allclose(fit.path.coefficients[:, :, 0], expected, atol=1e-10)
    assert np.count_nonzero(expected[-1]) == 6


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
