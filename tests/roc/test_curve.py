import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocpanel import roc


def assert_points_are_real(y, scores):
    curve = roc.roc_curve(y, scores)
    assert len(curve.cutoffs) == len(set(scores)) + 1
    called = np.array(scores) > curve.cutoffs[:, None]
    assert curve.sensitivity == pytest.approx(called[:, y == 1].mean(axis=1))
    assert curve.specificity == pytest.approx(1 - called[:, y == 0].mean(axis=1))


@given(st.lists(st.floats(-1e308, 1e308) | st.sampled_from([0, 1, np.inf]), min_size=2))
def test_each_cutoff_gives_its_point(scores):
    assert_points_are_real(np.arange(len(scores)) % 2, scores)


def test_adjacent_floats_are_told_apart():
    assert_points_are_real(np.array([0, 1, 0]), [1, 1 + 2**-52, 1 + 2**-51])


def test_cutoffs_lie_midway_and_are_finite():
    curve = roc.roc_curve([0, 1, 0, 1], [1, 2, 2, 4])
    assert curve.cutoffs == pytest.approx([4, 3, 1.5, 1])
    assert curve.sensitivity.tolist() == [0, 0.5, 1, 1]
    assert curve.specificity.tolist() == [1, 1, 0.5, 0]
