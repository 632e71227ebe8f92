import numpy as np
import pytest

from rocpanel import InputError, roc


def test_a_score_at_the_cutoff_is_called_a_control():
    table = roc.two_by_two([0, 0, 0, 1, 1, 1, 1], [1, 3, 5, 3, 4, 6, 7], 3)
    assert table == roc.TwoByTwo(3, 1, 1, 2)
    assert (table.sensitivity, table.specificity, table.error) == (3 / 4, 2 / 3, 2 / 7)
    assert table.sensitivity_interval == roc.exact_interval(3, 4)
    assert table.specificity_interval == roc.exact_interval(2, 3)


def test_a_cohort_of_cases_has_no_specificity():
    table = roc.two_by_two([1, 1], [0, 2], 1)
    assert table.sensitivity == 0.5
    assert np.isnan(table.specificity)
    assert table.specificity_interval == (0, 1)


def test_predictive_values_follow_the_given_prevalence():
    values = roc.predictive_values(0.9, 0.9, 0.01)
    assert values.ppv == pytest.approx(9 / 108)
    assert values.npv == pytest.approx(891 / 892)
    assert roc.predictive_values(0.8, 0.6, 0.25) == pytest.approx((0.4, 0.9))
    assert np.isnan(roc.predictive_values(0, 1, 0.1).ppv)


def test_unusable_settings_are_refused():
    with pytest.raises(InputError, match="prevalence"):
        roc.predictive_values(0.9, 0.9, 5)
    with pytest.raises(InputError, match="cut-off"):
        roc.two_by_two([0, 1], [0, 1], np.nan)
