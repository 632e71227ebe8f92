import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rocpanel.outcomes import outcome_of
from rocpanel.roc.intervals import proportion_interval
from rocpanel.validation.statistics.intervals import procedure_interval

METRICS = [outcome_of("ab"), outcome_of("abc"), outcome_of("abc", True)]


def test_the_volume_within_batches_counts_triples_of_one_batch():
    rng = np.random.default_rng(0)
    y, batches, scores = np.arange(24) % 3, rng.integers(3, size=24), rng.random(24)
    triples = itertools.product(*(np.flatnonzero(y == c) for c in range(3)))
    in_order = [
        scores[i] < scores[j] < scores[k]
        for i, j, k in triples
        if batches[i] == batches[j] == batches[k]
    ]
    assert outcome_of("abc", True).measure(y, scores[:, None], batches) == pytest.approx(
        np.mean(in_order)
    )


@given(st.sampled_from(METRICS), st.integers(0, 1000), st.floats(0, 0.05), st.floats(0.2, 5000))
def test_selection_widens_an_interval_but_never_across_chance(metric, value, variance, n):
    value, units = value / 1000, np.full(len(metric.classes), n)
    locked = metric.interval(value, variance, units)
    low, high = procedure_interval(metric, value, variance, units)
    assert 0 <= low <= locked[0] + 1e-8
    assert locked[0] <= value <= locked[1] <= high + 1e-8
    assert low < high <= 1
    assert (low > metric.chance) == (locked[0] > metric.chance)


def test_in_a_large_study_the_variance_is_inflated_as_documented():
    units, value = np.array([1e5, 1e5]), 2 / 3
    locked = outcome_of("ab").interval(value, 0, units)
    widened = procedure_interval(outcome_of("ab"), value, 0, units)
    assert (np.ptp(widened) / np.ptp(locked)) ** 2 == pytest.approx(2.31, abs=0.01)


@pytest.mark.parametrize("right", [0, 13, 20])
def test_a_proportion_gets_wilsons_interval(right):
    expected = stats.binomtest(right, 20).proportion_ci(method="wilson")
    assert proportion_interval(right / 20, 0, 20) == pytest.approx(tuple(expected))


def test_a_measured_variance_can_only_widen_it():
    assert proportion_interval(0.5, 0.25 / 10, 20) == proportion_interval(0.5, 0, 10)
    assert proportion_interval(0.5, 0.25 / 40, 20) == proportion_interval(0.5, 0, 20)
