import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from rocpanel.outcomes import CallRule, outcome_of


def calibrated(scores, y, specificity=None, mean=0.0, sd=1.0):
    scale = np.array([mean]), np.array([sd])
    standard = outcome_of("ab").calibrate(
        y, np.array(scores, float)[:, None], CallRule("probability", specificity)
    )
    return standard.unstandardised(*scale)


@pytest.mark.parametrize("shift", [1, 30])
@pytest.mark.parametrize(("n_classes", "ordered"), [(2, False), (3, False), (4, True)])
def test_probabilities_maximise_the_likelihood_of_platts_targets(n_classes, ordered, shift):
    y = np.repeat(np.arange(n_classes), 10 * np.arange(1, n_classes + 1))
    outcome = outcome_of("abcd"[:n_classes], ordered)
    codes = outcome.levels
    scores = np.random.default_rng(0).standard_normal((len(codes), len(y))) + shift * codes[:, y]
    scores = (scores - scores.mean()) / scores.std()
    doubt = 1 / (np.bincount(y)[y, None] + 2)
    targets = np.where(np.eye(n_classes)[y], 1 - doubt, doubt / (n_classes - 1))

    def logits(theta):
        return theta[0] * scores.T @ codes + np.r_[0, theta[1:]]

    best = minimize(lambda t: -(targets * log_softmax(logits(t), 1)).sum(), np.zeros(n_classes))
    means, sds = np.arange(len(codes)) + 5.0, np.arange(len(codes)) + 2.0
    calibration = outcome.calibrate(y, scores.T, CallRule()).unstandardised(means, sds)
    found = calibration.probabilities(scores.T * sds + means)
    np.testing.assert_allclose(found, softmax(logits(best.x), 1), atol=1e-5)


def test_the_default_cut_off_is_at_probability_one_half():
    y = np.repeat([0, 1], [30, 10])
    calibration = calibrated(np.random.default_rng(0).standard_normal(40) + y, y, mean=3, sd=2)
    assert calibration.probabilities(np.array([[calibration.cut_off]]))[0] == pytest.approx(0.5)


@pytest.mark.parametrize("slope", [0, -1])
def test_without_signal_probabilities_flatten_and_never_run_backwards(slope):
    y = np.repeat([0, 1], [30, 10])
    low, high = calibrated(slope * (y - 0.25), y).probabilities(np.array([[-2.0], [2.0]]))[:, 1]
    assert 0.23 < low < high < 0.27


@pytest.mark.parametrize(("n_controls", "rank"), [(5, 5), (9, 9), (25, 24.15), (100, 92.4)])
def test_a_specificity_sets_the_rank_among_controls_with_a_margin(n_controls, rank):
    y = np.repeat([0, 1], [n_controls, 5])
    scores = np.r_[np.arange(n_controls, 0, -1), np.full(5, 120)] / 10
    assert calibrated(scores, y, 0.9, mean=1, sd=10).cut_off == pytest.approx(rank + 1)
