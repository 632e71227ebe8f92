from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rocpanel.fitting import Labels
from rocpanel.outcomes import outcome_of
from rocpanel.study import Design


def labelled(y, n_classes, groups=None, batches=None):
    design = Design.of(len(y), groups=groups, batches=batches)
    return Labels(outcome_of("abcd"[:n_classes]), y, design)


@st.composite
def designs(draw):
    """Labels whose groups may mix classes and cross batches, and a generator."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, n_classes = draw(st.integers(12, 60)), draw(st.integers(2, 4))
    groups = rng.integers(n // 2, size=n) if draw(st.booleans()) else None
    batches = rng.integers(3, size=n) if draw(st.booleans()) else None
    return labelled(rng.permutation(n) % n_classes, n_classes, groups, batches), rng


def table(labels):
    return pd.DataFrame(
        {
            "y": labels.y,
            "unit": np.arange(len(labels.y)) if labels.groups is None else labels.groups,
            "batch": 0 if labels.batches is None else labels.batches,
        }
    )


@given(designs(), st.floats(0.05, 0.95))
def test_a_unit_is_on_one_side_and_in_one_fold(design, fraction):
    labels, rng = design
    rows = table(labels).assign(trains=labels.split(fraction, rng), fold=labels.folds(5, rng))
    units = rows.groupby("unit")
    assert (units[["trains", "fold"]].nunique() == 1).all(axis=None)
    assert np.ptp(np.bincount(units["fold"].first(), minlength=5)) <= 1
    for _, trains in units["trains"].first().groupby(units["y"].agg(lambda y: str(set(y)))):
        assert abs(trains.sum() - fraction * len(trains)) <= 1
        assert trains.nunique() == min(len(trains), 2)
    assert labels.units_by_class().tolist() == rows.groupby("y")["unit"].nunique().tolist()


@given(designs())
def test_a_shuffle_keeps_what_the_design_fixes(design):
    labels, rng = design

    def fixed(labels):
        """For a pure unit its class and batches; for a mixed one, its classes in each batch."""
        return Counter(
            (rows["y"].iloc[0], frozenset(rows["batch"]))
            if rows["y"].nunique() == 1
            else (unit, tuple(sorted(zip(rows["batch"], rows["y"], strict=True))))
            for unit, rows in table(labels).groupby("unit")
        )

    assert fixed(labels.permuted(rng)) == fixed(labels)


@pytest.mark.parametrize(
    ("y", "groups", "batches", "n_arrangements"),
    [
        ([0, 0, 1, 1], None, None, 6),
        ([0, 0, 0, 1, 1, 1], [0, 0, 1, 2, 2, 3], None, 6),
        ([0, 1, 0, 1, 0, 1], [0, 0, 1, 1, 2, 2], None, 8),
        ([0, 0, 1, 0, 1], None, [0, 0, 0, 1, 1], 6),
        ([0, 1, 0, 1], [0, 0, 1, 1], [0, 1, 0, 0], 2),
    ],
)
def test_every_allowed_shuffle_is_as_likely(y, groups, batches, n_arrangements):
    design = [None if values is None else np.array(values) for values in (groups, batches)]
    labels, rng = labelled(np.array(y), 2, *design), np.random.default_rng(0)
    seen = Counter(tuple(labels.permuted(rng).y) for _ in range(600))
    assert len(seen) == n_arrangements
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_every_batch_gives_its_share_and_every_sample_is_tested_as_often():
    y, batches = np.repeat([0, 1], 24), np.repeat([0, 1, 2, 0, 1, 2], [3, 9, 12, 16, 7, 1])
    labels, rng = labelled(y, 2, batches=batches), np.random.default_rng(0)
    cells = 3 * y + batches
    splits = np.array([labels.split(2 / 3, rng) for _ in range(1000)])
    for training in splits[:50]:
        assert np.abs(np.bincount(cells, training) - np.bincount(cells) * 2 / 3).max() < 1
    assert splits.mean(axis=0) == pytest.approx(2 / 3, abs=0.06)
    assert np.ptp(pd.crosstab(cells, labels.folds(5, rng)).to_numpy(), axis=1).max() == 1


def test_many_small_batches_still_give_many_splits():
    labels = labelled(np.arange(40) % 2, 2, batches=np.arange(40) // 2)
    rng = np.random.default_rng(0)
    splits = [labels.split(2 / 3, rng) for _ in range(50)]
    assert len(set(map(tuple, splits))) == 50
    assert all((training[::2] == training[1::2]).all() for training in splits)
