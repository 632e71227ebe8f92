import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from rocpanel import InputError, roc

Y = [0, 0, 0, 0, 1, 1, 1, 1]
A = [1, 2, 3, 5, 3, 4, 6, 7]
B = [2, 1, 6, 4, 3, 5, 4, 7]

rows = st.lists(
    st.tuples(
        st.booleans(), st.sampled_from([-np.inf, -1, 0, 0.5, 2, np.inf]), st.sampled_from("abc")
    ),
    min_size=6,
    max_size=25,
)


def pair_wins(samples, same_batch=False):
    return [
        (high > low) + (high == low) / 2
        for is_case, high, batch in samples
        for other_is_case, low, other_batch in samples
        if is_case and not other_is_case and (batch == other_batch or not same_batch)
    ]


def test_auc_of_the_worked_example():
    assert roc.auc(Y, A) == 0.84375
    assert roc.auc(Y, B) == 0.71875


def test_a_reversed_marker_is_not_flipped():
    assert roc.auc(Y, np.negative(A)) == 1 - 0.84375


@given(rows)
def test_auc_is_the_share_of_pairs_won(samples):
    assume(pair_wins(samples))
    y, scores, _ = zip(*samples, strict=True)
    assert roc.auc(y, scores) == pytest.approx(np.mean(pair_wins(samples)))
    assert roc.partial_auc(y, scores, 0) == pytest.approx(roc.auc(y, scores))


@given(rows)
def test_within_batch_auc_is_the_share_of_pairs_won_in_a_batch(samples):
    wins = pair_wins(samples, same_batch=True)
    assume(wins)
    assert roc.within_batch_auc(*zip(*samples, strict=True)) == pytest.approx(np.mean(wins))


def test_within_batch_auc_needs_a_batch_with_both_classes():
    assert np.isnan(roc.within_batch_auc(Y, A, Y))
    assert np.isnan(roc.within_batch_auc([1, 1], [1, 2], ["a", "a"]))


@pytest.mark.parametrize("specificity", [0.1, 0.5, 0.8, 0.83, 0.99])
def test_mcclish_area_agrees_with_scikit_learn(specificity):
    y = np.arange(60) % 2
    scores = np.round(np.random.default_rng(0).normal(y), 1)
    expected = metrics.roc_auc_score(y, scores, max_fpr=1 - specificity)
    assert roc.partial_auc(y, scores, specificity, mcclish=True) == pytest.approx(expected)


def test_raw_partial_area_of_perfect_and_constant_scores():
    assert roc.partial_auc(Y, Y, 0.8) == pytest.approx(0.2)
    assert roc.partial_auc(Y, np.zeros(8), 0.8) == pytest.approx(0.02)


@pytest.mark.parametrize(
    ("y", "scores", "message"),
    [
        (["case", "control"], [1, 2], "1 or True for a case"),
        ([1, 2], [1, 2], "holds 2"),
        ([-1, 1], [1, 2], "holds -1"),
        ([0, 1, np.nan], [1, 2, 3], "holds nan"),
        (pd.array([True, False, None]), [1, 2, 3], "1 or True for a case"),
        ([1, 1], [1, 2], "2 cases and 0 controls"),
        ([], [], "0 cases and 0 controls"),
        ([0, 1], [1, np.nan], "position 1 is missing"),
        ([0, 1], ["low", "high"], "must be numbers"),
        ([0, 1], [1, 2, 3], "3 scores"),
        ([0, 1], [[1, 2], [3, 4]], "one number a sample"),
    ],
)
def test_unusable_labels_and_scores_are_refused(y, scores, message):
    with pytest.raises(InputError, match=message):
        roc.auc(y, scores)


@pytest.mark.parametrize("batches", [["a", None], [1, np.nan], ["a"], pd.array(["a", None])])
def test_blank_batches_are_refused(batches):
    with pytest.raises(InputError, match="batches"):
        roc.within_batch_auc([0, 1], [1, 2], batches)


@pytest.mark.parametrize("specificity", [1, 90, -0.1, np.nan])
def test_a_partial_area_needs_a_proportion_below_one(specificity):
    with pytest.raises(InputError, match="specificity"):
        roc.partial_auc(Y, A, specificity)


def test_batches_can_weigh_by_their_size():
    y, batches = np.arange(60) % 2, np.repeat([0, 1], [40, 20])
    scores = np.where(batches == 0, y, 0)
    assert roc.within_batch_auc(y, scores, batches) == pytest.approx((4 * 1 + 0.5) / 5)
    assert roc.within_batch_auc(y, scores, batches, by_size=True) == pytest.approx(
        (2 * 1 + 0.5) / 3
    )
