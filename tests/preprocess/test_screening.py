import numpy as np
import pytest

from rocpanel.outcomes import outcome_of
from rocpanel.preprocess.layout import lay_out
from rocpanel.preprocess.matrix import read_only
from rocpanel.preprocess.screening import Screen, rank_features
from rocpanel.preprocess.survey import ScaleOptions, survey

Y = np.repeat([0, 1], [14, 19])
FOLDS = np.arange(len(Y)) % 3


def rank(values, screen, strata=Y, n_classes=2, **options):
    rows, features = np.arange(len(values)), read_only(values)
    found = survey(features, rows, ScaleOptions(**options))
    layout = lay_out(
        strata,
        strata.max() + 1,
        FOLDS,
        3,
        outcome_of("abcd"[:n_classes], False).levels.astype(float),
    )
    return rank_features(features, rows, found, layout, found.usable, screen), found.scale


def pooled_sd(values, y):
    squares = sum(values[y == c].var(axis=0) * np.sum(y == c) for c in (0, 1))
    return np.sqrt(squares / (len(y) - 2))


@pytest.mark.parametrize(("log", "offset"), [(True, 0), (False, 0), (False, 1e7)])
def test_every_fold_gets_the_literal_adjusted_t(log, offset):
    rng = np.random.default_rng(0)
    values = offset + rng.lognormal(size=(len(Y), 1100)) * rng.lognormal(size=1100)
    values[rng.random(values.shape) < 0.05] = np.nan
    ranking, scale = rank(values, Screen(50), log=log)
    filled = scale.log(values)
    filled = np.where(np.isnan(filled), np.nanmean(filled, axis=0), filled)
    median_sd = np.median(pooled_sd(filled, Y))
    for fit in range(4):
        x, y = filled[fit != FOLDS], Y[fit != FOLDS]
        t = (x[y == 1].mean(0) - x[y == 0].mean(0)) / ((pooled_sd(x, y) + median_sd) / 2)
        np.testing.assert_allclose(ranking.t[fit, 0], t / np.abs(t).max(), atol=1e-6)
        assert set(np.flatnonzero(ranking.best(50)[fit])) == set(np.argsort(-np.abs(t))[:50])


def test_ties_go_to_the_first_columns_and_constants_never_pass():
    column = np.random.default_rng(1).normal(size=(len(Y), 1))
    ranking, _ = rank(np.hstack([np.ones((len(Y), 1)), np.tile(column, 5)]), Screen(2))
    assert ranking.best(2)[-1].tolist() == [False, True, True, False, False, False]
    assert ranking.best(None)[-1].tolist() == [False] + [True] * 5


def test_a_marker_in_small_units_is_kept_where_inflation_is_capped():
    values = np.random.default_rng(2).normal(size=(len(Y), 200))
    values[:, 7] = (values[:, 7] + 4 * Y) / 1e4
    assert rank(values, Screen(5, most_inflation=2.0))[0].merit[-1].argmax() == 7
    assert not rank(values, Screen(5))[0].best(5)[-1, 7]


def test_a_batch_effect_does_not_rank():
    strata = np.repeat([0, 1, 2, 3], [13, 4, 4, 12])
    batch, y = np.divmod(strata, 2)
    values = np.random.default_rng(3).normal(size=(len(y), 30))
    values[:, 0] += 50 * batch
    values[:, 1] += 3 * y
    merit = rank(values, Screen(5), strata, log=False)[0].merit[-1]
    assert merit.argmax() == 1
    assert merit[0] < 0.4
