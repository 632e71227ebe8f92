from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocpanel import InputError, roc

Y = [0, 0, 0, 0, 1, 1, 1, 1]
A = [1, 2, 3, 5, 3, 4, 6, 7]

tied_scores = st.lists(st.integers(0, 8), min_size=4, max_size=20)


def every_point(scores):
    """Labels, and (sensitivity, specificity) at every cut-off."""
    y, scores = np.arange(len(scores)) % 3 == 0, np.array(scores)
    return y, [(np.mean(scores[y] > c), np.mean(scores[~y] <= c)) for c in range(-1, 9)]


def test_the_highest_of_tied_cutoffs_wins_in_any_row_order():
    rows = [(0, 1), (1, 2), (0, 3), (1, 4), (0, 5), (1, 6)]
    found = {roc.youden_cutoff(*zip(*order, strict=True)) for order in permutations(rows)}
    assert found == {roc.OperatingPoint(5.5, 1 / 3, 1.0)}


def test_a_required_specificity_gives_a_real_cutoff():
    assert roc.specificity_cutoff(Y, A, 0.6) == roc.OperatingPoint(3.5, 0.75, 0.75)
    assert roc.sensitivity_at(Y, A, 0.6) == 0.75


def test_rounding_does_not_miss_a_requirement():
    y, scores = [0] * 10 + [1], [*range(10), 2.5]
    assert roc.sensitivity_at(y, scores, 0.1 + 0.2) == 1


@given(tied_scores, st.sampled_from([0, 0.3, 0.5, 0.9, 1]))
def test_a_requirement_is_met_at_the_least_loss(scores, required):
    y, points = every_point(scores)
    found = roc.specificity_cutoff(y, scores, required)
    assert (found.sensitivity, found.specificity) == max(p for p in points if p[1] >= required)
    found = roc.sensitivity_cutoff(y, scores, required)
    expected = max(p[::-1] for p in points if p[0] >= required)
    assert (found.specificity, found.sensitivity) == expected


@given(tied_scores, st.floats(0.01, 0.99), st.floats(0.1, 50))
def test_no_cutoff_costs_less(scores, prevalence, cost_ratio):
    def cost(sensitivity, specificity):
        return cost_ratio * prevalence * (1 - sensitivity) + (1 - prevalence) * (1 - specificity)

    y, points = every_point(scores)
    found = roc.cost_cutoff(y, scores, prevalence=prevalence, cost_ratio=cost_ratio)
    lowest = min(cost(*point) for point in points)
    assert cost(found.sensitivity, found.specificity) == pytest.approx(lowest)


def test_minus_infinity_is_never_called():
    y, scores = [1, 0, 1], [-np.inf, 0, 1]
    assert roc.cost_cutoff(y, scores, prevalence=0.99).sensitivity == 0.5
    with pytest.raises(InputError, match="minus infinity"):
        roc.sensitivity_cutoff(y, scores, 1)


def test_impossible_settings_are_refused():
    with pytest.raises(InputError, match="prevalence"):
        roc.cost_cutoff(Y, A, prevalence=0)
    with pytest.raises(InputError, match="cost_ratio"):
        roc.cost_cutoff(Y, A, prevalence=0.1, cost_ratio=-1)
    with pytest.raises(InputError, match="not 95"):
        roc.specificity_cutoff(Y, A, 95)
