"""Agreement with statsmodels 0.15.0 and dcurves 1.1.7, on the table of the test against pROC."""

import numpy as np
import pytest
from scipy.special import expit, logit

from rocpanel import roc
from rocpanel.roc.probabilities import at_prevalence
from tests.roc.test_proc_agreement import SCORES, Y

PROBABILITIES = expit(2 * SCORES["rounded"] - 1.5)


def test_the_calibration_line_is_that_of_a_binomial_glm():
    line = roc.calibration_line(Y, PROBABILITIES)
    assert [line.intercept, *line.intercept_interval] == pytest.approx(
        [-0.875481598, -1.827447016, 0.07648382], abs=1e-6
    )
    assert [line.slope, *line.slope_interval] == pytest.approx(
        [0.840787349, 0.240888508, 1.440686191], abs=1e-6
    )
    again = roc.calibration_line(Y.repeat(3), PROBABILITIES.repeat(3), n_independent=30)
    assert again.slope_interval == pytest.approx(line.slope_interval)


def test_classes_that_are_parted_completely_have_no_slope():
    line = roc.calibration_line([0, 0, 1, 1], [0, 0.2, 0.8, 1])
    assert np.isnan(line.slope) and line.intercept == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("prevalence", "expected"),
    [
        (None, [0.405263158, 0.341666667, 0.233333333, -0.166666667]),
        (0.05, [0.002941176, -0.103676471, -0.233257919, -0.643665158]),
    ],
)
def test_net_benefit_is_that_of_dca(prevalence, expected):
    found = roc.net_benefit(Y, PROBABILITIES, [0.05, 0.2, 0.5, 0.8], prevalence)
    assert found == pytest.approx(expected, abs=1e-8)


def test_predictive_values_have_the_log_adjusted_intervals_of_their_likelihood_ratios():
    ppv, npv = np.array(roc.predictive_intervals(45 / 50, 72 / 80, 0.1, 50, 80))
    assert ppv / (1 - ppv) * 9 == pytest.approx([4.488908566, 16.220087288], abs=1e-7)
    assert npv / (1 - npv) / 9 == pytest.approx([3.744599317, 18.261492781], abs=1e-7)
    low, high = roc.predictive_intervals(1, 1, 0.1, 20, 20)[0]
    assert low < 0.3 and high == 1


def test_another_prevalence_moves_the_log_odds_by_a_constant():
    moved = logit(at_prevalence(PROBABILITIES, 0.4, 0.01)) - logit(PROBABILITIES)
    assert moved == pytest.approx(logit(0.01) - logit(0.4))
