"""Reference values are from scikit-survival 0.28.0, and from survival 3.5.3 in R."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocpanel import InputError, roc
from rocpanel.roc.concordance import ComparablePairs
from tests.studies import comparable, tied_follow_up

EVENT, TIME, SCORES = tied_follow_up()
approx = pytest.approx


def test_the_concordances_and_the_auc_agree_with_scikit_survival():
    assert roc.concordance(EVENT, TIME, SCORES) == approx(0.5589171974522293)
    unos = [roc.uno_concordance(EVENT, TIME, SCORES, horizon) for horizon in (4, 9)]
    assert unos == approx([0.5523860432197156, 0.5606064930972813])
    aucs = [roc.time_dependent_auc(EVENT, TIME, SCORES, horizon) for horizon in (0, 4, 8.5)]
    assert aucs == approx([0.47291666666666676, 0.5902074243968257, 0.64330976937542])


def test_the_variance_and_the_figure_within_batches_agree_with_r():
    pairs, rows = ComparablePairs(EVENT, TIME), np.arange(60)
    assert pairs.with_variance(SCORES) == approx((0.55891719745223, 0.00370970889322))
    assert pairs.with_variance(SCORES, rows // 3)[1] == approx(0.00474960823319)
    assert roc.concordance(EVENT, TIME, SCORES, rows % 2) == approx(0.556634304207)


def test_kaplan_meier_agrees_with_r():
    curve, times = roc.kaplan_meier(EVENT, TIME), (0, 4, 8.5)
    values, intervals = zip(*map(curve.at, times), strict=True)
    lows, highs = zip(*intervals, strict=True)
    assert values == approx((0.833333333333, 0.478104212860, 0.275611599653))
    assert lows == approx((0.712379626429, 0.339839444378, 0.151988116449))
    assert highs == approx((0.906635520894, 0.603786240444, 0.414116215688))
    assert curve.followed_to(times).tolist() == [60, 28, 6] and curve.median == 4
    assert np.isnan(roc.kaplan_meier([1, 0], [1, 2]).at(3)[0])


@given(st.lists(st.tuples(st.booleans(), *[st.integers(0, top) for top in (6, 3, 2)]), min_size=1))
def test_counts_and_blocks_hold_each_comparable_pair_once(rows):
    event, time, scores, batches = map(np.array, zip(*rows, strict=True))
    pairs = comparable(event, time, batches)
    blocks = ComparablePairs(event, time, batches).blocks()
    listed = np.zeros(pairs.shape, int)
    for sample, block in zip(blocks.earlier, blocks.earlier_block, strict=True):
        listed[sample, blocks.later[blocks.later_block == block]] += 1
    assert (listed == pairs).all()

    weights = pairs / np.bincount(batches)[batches]
    in_order = (np.sign(scores[:, None] - scores) + 1) / 2
    expected = (weights * in_order).sum() / weights.sum() if pairs.any() else np.nan
    assert roc.concordance(event, time, scores, batches) == approx(expected, nan_ok=True)


def test_a_study_that_ends_at_the_horizon_has_an_auc_there():
    assert roc.time_dependent_auc([1, 1, 0, 0], [2, 5, 5, 5], [4, 2, 3, 1], 5) == 0.75


def test_arguments_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match="finite"):
        roc.concordance([1, 0], [1, np.nan], [1, 2])
    with pytest.raises(InputError, match="3 values for 2 samples"):
        roc.concordance([1, 0], [1, 2], [1, 2, 3])
