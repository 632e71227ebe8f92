"""The quick permutation test, against one shuffle at a time done literally."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocpanel import PanelClassifier, TGDRClassifier
from rocpanel.fitting import Labels
from rocpanel.fitting.many_targets import fit_many
from rocpanel.fitting.tuning import learn_values
from rocpanel.methods import Forward
from rocpanel.options.validation import SplitOptions
from rocpanel.outcomes import outcome_of
from rocpanel.validation.effort import effort_for
from rocpanel.validation.trials.shuffles import covariances
from tests.validation.studies import run, study


def literal_panel(z, target, ridges):
    """The mean of the ridge regressions of each size, each adding the term that gains most."""
    d, covariance = z @ target / target.std() / len(target), np.cov(z, bias=True)
    shortlist, chosen, total = np.argsort(-abs(d))[: 3 * len(ridges)], [], np.zeros(len(z))

    def weights(terms):
        system = covariance[np.ix_(terms, terms)] + np.diag(ridges[: len(terms)])
        return np.linalg.solve(system, d[terms])

    for _ in ridges:
        rest = [j for j in shortlist if j not in chosen]
        chosen.append(max(rest, key=lambda j: d[[*chosen, j]] @ weights([*chosen, j])))
        total[chosen] += weights(chosen) / len(ridges)
    return total, chosen


def test_each_shuffle_gets_the_panel_that_it_would_alone(monkeypatch):
    monkeypatch.setattr("rocpanel.preprocess.values._TILE_CELLS", 1)
    task = PanelClassifier(n_markers=4).prepare(*study(n_features=200))
    rng, plan = np.random.default_rng(0), replace(task.plan, n_folds=0)
    maker = learn_values(task.matrix, np.arange(40), task.labels, plan, rng)
    targets = task.labels.y[task.labels.donors(rng, 12)][:, None] * 1.0
    panels, z = fit_many(maker, plan, targets), maker.make(np.arange(200)).z
    ridges = Forward(4, False).penalties(maker.layout, -1, 200, 0)[0]
    scores = panels.scores(panels.values(maker.rows))
    for version, (target,) in enumerate(targets):
        weights, chosen = literal_panel(z, target, ridges)
        assert panels.markers[version].tolist() == chosen
        best = np.abs(np.corrcoef(target, z)[0, 1:]).max() ** 2
        assert panels.strengths[version] == pytest.approx(best, rel=1e-5)
        np.testing.assert_allclose(scores[version, 0], weights @ z, atol=1e-5)


@given(seed=st.integers(0, 10**6), n_batches=st.integers(1, 3))
def test_the_statistic_is_the_covariance_within_batches(seed, n_batches):
    rng = np.random.default_rng(seed)
    y, batches = np.arange(30) % 2, np.r_[0, 0, rng.integers(n_batches, size=28)]
    scores = rng.normal(size=30) + y + 100 * batches
    expected = sum(
        np.cov(scores[own], y[own], bias=True)[0, 1] * own.sum()
        for own in np.unique(batches)[:, None] == batches
    )
    found = covariances(scores[None, None], y[None, None] * 1.0, batches)
    assert found == pytest.approx([expected])


def test_a_shuffle_that_repeats_the_real_labels_ties_with_them():
    result = run(*study((5, 5), shift=8), n_splits=1, n_permutations=2000)
    ties = np.isclose(result.permutation_means, result.observed_mean, rtol=1e-6, atol=0)
    better = result.permutation_means > result.observed_mean
    assert ties.sum() > 5 and result.p_value == (1 + (ties | better).sum()) / 2001


@pytest.mark.parametrize("method", [PanelClassifier, TGDRClassifier])
def test_p_is_even_on_noise_and_small_with_a_signal(method):
    options = {"n_splits": 1, "n_permutations": 19, "splits_per_permutation": 3}
    noise, signal = (
        np.array([run(*study(shift=s, seed=k), method(), **options).p_value for k in range(n)])
        for s, n in ((0, 60), (1.5, 10))
    )
    assert (noise <= 0.05).mean() < 0.12 and 0.4 < noise.mean() < 0.65
    assert (signal <= 0.05).mean() > 0.8


def test_shuffled_aucs_and_errors_are_those_of_chance():
    result = run(*study(shift=2), n_permutations=400)
    assert result.p_is_smallest and len(result.permuted_aucs) == 400
    for figures in (result.permuted_aucs, result.permuted_errors):
        assert figures.mean() == pytest.approx(0.5, abs=0.025) and figures.std() > 0.03


def test_three_splits_test_every_sample_once():
    tested = run(*study((21, 30)), n_splits=3).held_out["sample"]
    assert len(tested) == tested.nunique() == 51


def test_a_large_study_gets_few_splits_and_a_given_number_is_obeyed():
    def effort(n, n_features, **given):
        labels = Labels(outcome_of(("a", "b")), np.arange(n) % 2)
        return effort_for(SplitOptions(**given), labels, n_features, False)[:3]

    assert effort(20, 2000) == (200, 1000, 9)
    assert effort(50_000, 3000) == (9, 200, 3)
    given = {"n_splits": 2, "n_permutations": 5000, "splits_per_permutation": 20}
    assert effort(50_000, 3000, **given) == (2, 5000, 20)
