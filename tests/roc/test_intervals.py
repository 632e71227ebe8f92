import numpy as np
import pytest
from scipy import stats

from rocpanel import InputError, roc


def hanley_mcneil(t, n_cases, n_controls):
    size = (n_cases + n_controls) / 2
    q1, q2 = t / (2 - t), 2 * t**2 / (1 + t)
    return (t * (1 - t) + (size - 1) * (q1 + q2 - 2 * t**2)) / (n_cases * n_controls)


def test_eighteen_of_twenty():
    assert roc.exact_interval(18, 20) == pytest.approx((0.683, 0.988), abs=5e-4)


@pytest.mark.parametrize("successes", [0, 1, 7, 13])
def test_exact_interval_agrees_with_scipy(successes):
    expected = stats.binomtest(successes, 13).proportion_ci(0.9)
    assert roc.exact_interval(successes, 13, level=0.9) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("auc", [0, 0.02, 0.5, 0.75, 0.999, 1])
@pytest.mark.parametrize("inflation", [0, 0.5, 3])
def test_score_interval_holds_the_values_that_pass_its_test(auc, inflation):
    variance = inflation * hanley_mcneil(auc, 10, 30)
    c = max(1, inflation) if variance else 1
    t = np.linspace(0, 1, 100_001)
    passing = t[(auc - t) ** 2 <= stats.chi2.ppf(0.95, 1) * c * hanley_mcneil(t, 10, 30)]
    found = roc.score_interval(auc, 10, 30, variance=variance)
    assert found == pytest.approx((passing[0], passing[-1]), abs=2e-5)


@pytest.mark.parametrize("auc", [1e-300, 1e-17, 1 - 1e-16])
def test_score_interval_is_continuous_at_the_ends(auc):
    assert roc.score_interval(auc, 9, 9) == pytest.approx(roc.score_interval(round(auc), 9, 9))


@pytest.mark.parametrize("truth", [0.5, 0.9, 0.98])
def test_the_default_interval_covers_in_a_small_study(truth):
    y = np.arange(30) % 2
    studies = np.random.default_rng(0).normal(y * 2**0.5 * stats.norm.ppf(truth), size=(400, 30))
    intervals = [roc.delong_interval(y, scores) for scores in studies]
    assert np.mean([each.low <= truth <= each.high for each in intervals]) >= 0.93


def test_impossible_values_are_refused():
    for successes in (21, -1, 0.9):
        with pytest.raises(InputError, match="counts"):
            roc.exact_interval(successes, 20)
    with pytest.raises(InputError, match="auc"):
        roc.score_interval(np.nan, 5, 5)
    with pytest.raises(InputError, match="both classes"):
        roc.score_interval(0.7, 0, 5)
    with pytest.raises(InputError, match="variance"):
        roc.score_interval(0.7, 5, 5, variance=np.nan)
