import numpy as np
import pytest

from rocpanel import TGDRClassifier
from rocpanel.preprocess.screening import Screen, rank_features
from tests.preprocess.learning import learned

Y = np.repeat([0, 1], [14, 19])


def rank(values, screen, y=Y, batches=None, **options):
    maker = learned(values, y, TGDRClassifier(normalise="no", cv=3, **options), batches=batches)[1]
    return rank_features(maker.found, maker.layout, maker.found.usable, screen), maker


def pooled_sd(values, y):
    squares = sum(values[y == c].var(axis=0) * np.sum(y == c) for c in (0, 1))
    return np.sqrt(squares / (len(y) - 2))


@pytest.mark.parametrize(("log", "offset"), [(True, 0), (False, 0), (False, 1e7)])
def test_every_fold_gets_the_literal_adjusted_t(log, offset):
    rng = np.random.default_rng(0)
    values = offset + rng.lognormal(size=(len(Y), 2100)) * rng.lognormal(size=2100)
    values[rng.random(values.shape) < 0.05] = np.nan
    ranking, maker = rank(values, Screen(50, pull=0.5), log=log, gaps="centre")
    filled, labels = maker.found.transforms.log(values[maker.rows]), Y[maker.rows]
    filled = np.where(np.isnan(filled), np.nanmean(filled, axis=0), filled)
    median_sd = np.median(pooled_sd(filled, labels))
    for fold, training in enumerate(maker.layout.training):
        x, y = filled[training], labels[training]
        t = (x[y == 1].mean(0) - x[y == 0].mean(0)) / ((pooled_sd(x, y) + median_sd) / 2)
        np.testing.assert_allclose(ranking.t[fold, 0], t / 2, atol=1e-6)
        assert set(np.flatnonzero(ranking.best(50)[fold])) == set(np.argsort(-np.abs(t))[:50])


def test_exactly_as_many_pass_as_were_asked_for_and_never_a_constant():
    column = np.random.default_rng(1).normal(size=(len(Y), 1))
    ranking, _ = rank(np.hstack([np.ones((len(Y), 1)), np.tile(column, 5)]), Screen(2))
    assert ranking.best(2).sum(axis=1).tolist() == [2] * 4 and not ranking.best(2)[:, 0].any()
    assert ranking.best(None)[-1].tolist() == [False] + [True] * 5


def test_only_the_adjusted_t_loses_a_marker_in_small_units():
    values = np.random.default_rng(2).normal(size=(len(Y), 200))
    values[:, 7] = (values[:, 7] + 4 * Y) / 1e4
    assert rank(values, Screen(5))[0].t[-1, 0].argmax() == 7
    assert not rank(values, Screen(5, pull=0.5))[0].best(5)[-1, 7]


def test_a_batch_effect_does_not_rank():
    batch, y = np.divmod(np.repeat([0, 1, 2, 3], [13, 4, 4, 12]), 2)
    values = np.random.default_rng(3).normal(size=(len(y), 30))
    values[:, 0] += 50 * batch
    values[:, 1] += 3 * y
    t = rank(values, Screen(5), y, batch, log=False)[0].t[-1, 0]
    assert t.argmax() == 1
    assert abs(t[0]) < 0.4
