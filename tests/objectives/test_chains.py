from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

from rocpanel import roc
from rocpanel.objectives import Objective, maximise
from rocpanel.objectives.maximise import PARTIAL_SPREAD
from rocpanel.outcomes import outcome_of
from rocpanel.preprocess.layout import Layout

KINDS = {
    "auc": {},
    "partial": {"tail": 0.35},
    "within batches": {"n_batches": 2},
    "one versus rest": {"n_classes": 3},
    "one versus rest within batches": {"n_classes": 3, "n_batches": 2},
    "weighted": {"weighted": True, "n_batches": 2},
    "weighted volume": {"weighted": True, "n_classes": 3, "ordered": True},
    "volume": {"n_classes": 3, "ordered": True},
    "volume of four": {"n_classes": 4, "ordered": True},
}


class Case:
    """An objective on random stratum sizes, with one of three folds held out."""

    def __init__(
        self, seed, n_classes=2, ordered=False, n_batches=1, tail=1.0, weighted=False, sizes=(3, 7)
    ):
        self.rng = np.random.default_rng(seed)
        n_strata = n_classes * n_batches
        strata = np.repeat(np.arange(n_strata), self.rng.integers(*sizes, n_strata))
        self.batches, self.y = np.divmod(strata, n_classes)
        folds = np.arange(len(strata)) % 3
        self.training, self.tail = folds != 0, tail
        outcome = outcome_of("abcd"[:n_classes], ordered)
        groups = self.rng.integers(4, size=len(strata)) if weighted else None
        layout = Layout(outcome, self.y, strata, groups, self.training[None])
        self.codes, self.weights = outcome.levels, layout.weights
        self.objective = Objective(layout.chains(0), self.weights, tail if tail < 1 else None)
        self.scores = self.rng.normal(size=(len(self.codes), len(strata)))

    def fast(self, scores):
        gradient = np.empty_like(scores)
        return self.objective(scores, gradient), gradient

    def literal(self, scores):
        """Every tuple, one at a time."""
        values, prevalences = [], []
        for code, score in zip(self.codes, scores, strict=True):
            level, terms, weights = code[self.y], [], []
            for batch in np.unique(self.batches):
                rows = self.training & (self.batches == batch)
                first, *later = (np.flatnonzero(rows & (level == v)) for v in np.unique(code))
                for rank, low in enumerate(first[np.argsort(-score[first])]):
                    for rest in product(*later):
                        terms.append(expit(np.diff(score[[low, *rest]])).prod())
                        in_tail = np.clip(self.tail * len(first) - rank, 0, 1)
                        weights.append(in_tail * self.weights[[low, *rest]].prod())
            values.append(np.average(terms, weights=weights))
            prevalences.append(np.sum(self.training & (level == code.max())))
        return np.average(values, weights=prevalences)


@pytest.mark.parametrize("kind", KINDS)
@given(seed=st.integers(0, 10**6), scale=st.sampled_from([0, 1, 30, 3000]), ties=st.booleans())
def test_value_equals_the_sum_over_all_tuples(kind, seed, scale, ties):
    case = Case(seed, **KINDS[kind])
    scores = scale * (case.scores.round() if ties else case.scores)
    assert case.fast(scores)[0] == pytest.approx(case.literal(scores), abs=1e-12)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("outlier", [0, 5000])
def test_gradient_matches_finite_differences(kind, outlier):
    case = Case(1, **KINDS[kind])
    case.scores[:, np.flatnonzero(case.training)[-1]] += outlier
    expected = np.zeros_like(case.scores)
    for index in np.ndindex(expected.shape):
        nudge = np.zeros_like(expected)
        nudge[index] = 1e-5
        expected[index] = (
            case.literal(case.scores + nudge) - case.literal(case.scores - nudge)
        ) / 2e-5
    gradient = case.fast(case.scores)[1]
    np.testing.assert_allclose(gradient, expected, atol=1e-9)
    assert np.abs(gradient).max() > 1e-3
    assert not gradient[:, ~case.training].any()


@pytest.mark.parametrize(
    ("kind", "exact"),
    [
        ("auc", lambda y, s: roc.auc(y, s[0])),
        ("partial", lambda y, s: roc.partial_auc(y, s[0], 0.65) / 0.35),
        ("one versus rest", lambda y, s: roc.one_versus_rest_auc(y, s.T)),
        ("volume of four", lambda y, s: roc.vus(y, s[0])),
    ],
)
def test_a_sharp_objective_is_the_plain_statistic(kind, exact):
    case = Case(2, **KINDS[kind], sizes=(10, 20))
    scores = case.scores + case.codes[:, case.y]
    expected = exact(case.y[case.training], scores[:, case.training])
    assert case.fast(scores * 1e7)[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("scale", [0.05, 1, 20, 2000, 1e6])
def test_binned_sums_are_within_their_stated_error(scale):
    case = Case(3, sizes=(700, 900))
    scores = (case.scores + case.y).round(2) * scale
    cases, controls = (case.training & (case.y == label) for label in (1, 0))
    pairs = expit(scores[0, cases, None] - scores[0, controls])
    slopes = pairs * (1 - pairs)
    value, gradient = case.fast(scores)
    assert value == pytest.approx(pairs.mean(), abs=1e-4)
    np.testing.assert_allclose(gradient[0, cases] * cases.sum(), slopes.mean(1), atol=1.3e-4)
    np.testing.assert_allclose(gradient[0, controls] * controls.sum(), -slopes.mean(0), atol=1.3e-4)


@pytest.mark.parametrize("kind", ["auc", "one versus rest", "volume"])
def test_maximise_agrees_with_scipy_and_holds_a_term(kind):
    case = Case(4, **KINDS[kind], sizes=(15, 20))
    z = case.rng.normal(size=(3, len(case.y))) + 0.7 * case.y
    n_scores = len(case.codes)

    def loss(free):
        weights = np.vstack([np.ones(n_scores), free.reshape(2, n_scores)])
        return 0.01 * (free**2).sum() - case.fast(weights.T @ z)[0]

    weights = np.vstack([np.ones(n_scores), np.zeros((2, n_scores))])
    ridge = np.array([np.inf, 0.02, 0.02])
    _, penalised = maximise(case.objective, z, np.arange(3), weights, ridge, 50)
    best = minimize(loss, np.zeros(2 * n_scores))
    assert penalised == pytest.approx(-best.fun, abs=1e-5)
    np.testing.assert_allclose(weights[1:].ravel(), best.x, atol=0.02)
    assert (weights[0] == 1).all()


def test_a_weak_partial_auc_is_not_raised_by_shrinking_the_scores():
    case = Case(5, tail=0.1, sizes=(150, 160))
    z = case.rng.normal(size=(2, len(case.y))) + np.outer([0, 0.8], case.y - 0.5)
    weights = np.array([[1.0], [0.2]])
    value, _ = maximise(case.objective, z, np.arange(2), weights, np.full(2, 0.001), 30)
    assert value < 0.5
    assert np.sqrt(np.mean((weights.T @ z) ** 2)) == pytest.approx(PARTIAL_SPREAD, rel=0.01)
    directions = (np.array([[np.cos(a), np.sin(a)]]) @ z for a in np.linspace(0, np.pi, 200))
    best = max(case.fast(PARTIAL_SPREAD * s / np.sqrt(np.mean(s**2)))[0] for s in directions)
    assert value == pytest.approx(best, abs=2e-3)
