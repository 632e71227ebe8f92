import numpy as np
import pytest
from scipy import stats

from rocpanel import roc
from rocpanel.roc.columns import compare_columns
from rocpanel.roc.curve import expected_sensitivity

Y = np.arange(60) % 3 == 0
VALUES = (np.random.default_rng(0).normal(size=(60, 8)) + np.outer(Y, np.linspace(-2, 6, 8))).round(
    1
)


def compared(values, y=Y, units=(20, 40), **design):
    return compare_columns(values, y[:, None], np.array([units]), **design)


def test_each_column_is_as_scipy_and_delong_have_it():
    found = compared(VALUES)
    expected = stats.mannwhitneyu(VALUES[Y], VALUES[~Y], use_continuity=False, method="asymptotic")
    np.testing.assert_allclose(found.p_value, expected.pvalue, rtol=0.05)  # the rest is for skew
    for j, column in enumerate(VALUES.T):
        alone = roc.delong_interval(Y, column)
        assert (found.auc[j], found.low[j], found.high[j]) == pytest.approx(
            (alone.auc, alone.low, alone.high)
        )


def test_a_batch_effect_changes_nothing():
    batches = 1 * (np.arange(60) < 15) | Y & (np.arange(60) % 2 == 0)
    plain, shifted = (compared(VALUES + k * batches[:, None], batches=batches) for k in (0, 64))
    np.testing.assert_allclose(plain, shifted)
    assert plain.auc[2] == pytest.approx(
        roc.within_batch_auc(Y, VALUES[:, 2], batches, by_size=True)
    )


def test_replicates_add_no_evidence():
    once = compared(VALUES, groups=np.arange(60))
    np.testing.assert_allclose(
        once, compared(VALUES.repeat(3, 0), Y.repeat(3), groups=np.arange(180) // 3), rtol=0.01
    )


def test_two_samples_cannot_make_a_discovery():
    y, values = np.arange(110) < 10, 1.0 * (np.arange(110) < 2)[:, None]
    assert stats.mannwhitneyu(values[y], values[~y]).pvalue < 1e-5
    exact = stats.fisher_exact([[2, 8], [0, 100]]).pvalue
    assert compared(values, y, (10, 100)).p_value == pytest.approx(exact, rel=0.5)


def test_of_several_classes_the_one_that_stands_out_is_reported():
    classes = np.arange(60)[:, None] % 3 == [1, 0, 2]
    found = compare_columns(VALUES[:, -1:], classes, np.array([[20, 40]] * 3))
    assert found.contrast == 1 and found.p_value == pytest.approx(3 * compared(VALUES).p_value[-1])


def test_the_sensitivity_from_seven_controls_is_that_on_new_ones():
    rng, y = np.random.default_rng(0), np.arange(21) >= 7
    curves = [
        expected_sensitivity(y, rng.normal(size=21) + y, [0.1, 0.125, 0.5]) for _ in range(500)
    ]
    beyond, *found = np.mean(curves, axis=0)
    assert np.isnan(beyond)
    assert found == pytest.approx(stats.norm.sf(stats.norm.isf([0.125, 0.5]) - 1), abs=0.06)
