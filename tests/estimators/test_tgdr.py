import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rocpanel import TGDRClassifier, validate
from rocpanel.common.errors import InputError
from rocpanel.simulate import shifted_normal


@pytest.fixture(scope="module")
def study():
    X, y, _ = shifted_normal(40, 35, 60, fraction=0.05, shift=1.3, random_state=0)
    return pd.DataFrame(X).add_prefix("g").assign(flat=1.0), y


def test_attributes_describe_the_locked_panel(study):
    panel = TGDRClassifier().fit(*study)
    assert set(panel.markers_) >= {"g0", "g1", "g2"}
    assert panel.cv_scores_.index.equals(panel.coef_path_.index)
    assert 0 < panel.n_steps_ < panel.coef_path_.index[-1] == len(panel.max_gradient_) == 200
    locked = panel.coef_path_.loc[panel.n_steps_]
    assert_allclose(locked[panel.markers_], panel.coef_)
    assert np.count_nonzero(locked) == len(panel.markers_)
    assert (panel.coef_path_[panel.anchor_] == 1).all()
    first_move = panel.coef_path_.loc[1].drop(panel.anchor_).abs().max()
    assert first_move == pytest.approx(panel.step_ * panel.max_gradient_[0])
    assert panel.step_ == pytest.approx(5 * panel.sigma_**2)


def test_taus_tuned_together_are_as_each_alone(study):
    together = TGDRClassifier(tau=[0, 0.5, 1]).fit(*study)
    table = together.tau_table_
    for tau, row in table.iterrows():
        alone = TGDRClassifier(tau=tau).fit(*study)
        assert (row["steps"], row["markers"]) == (alone.n_steps_, len(alone.markers_))
        assert row["cv_score"] == pytest.approx(alone.cv_scores_[alone.n_steps_])
    assert table["markers"][0] == 60 > table["markers"][1]
    comparable = table[table["cv_score"] >= table["cv_score"].max() - 0.01]
    assert together.tau_ == comparable["markers"].idxmin()
    assert len(together.markers_) == table["markers"][together.tau_]


@pytest.mark.parametrize("anchor", ["g50", 50])
def test_a_named_anchor_passes_the_screen_and_keeps_its_sign(study, anchor):
    X, y = study
    panel = TGDRClassifier(anchor=anchor, screen=3).fit(X, y)
    assert panel.anchor_ == "g50"
    assert (panel.coef_path_["g50"] == np.sign(X["g50"].corr(pd.Series(y)))).all()


@pytest.mark.parametrize("options", [{"anchor": "flat"}, {"anchor": "g0", "candidates": ["g1"]}])
def test_an_unusable_anchor_is_never_silently_replaced(study, options):
    with pytest.raises(InputError, match="anchor"):
        TGDRClassifier(**options).fit(*study)
    with pytest.raises(InputError, match="anchor"):
        validate(TGDRClassifier(**options), *study, n_splits=2, n_jobs=1, progress=False)


@pytest.mark.parametrize("sigma", ["auto", "paper", "mean"])
def test_a_feature_that_is_the_label_still_fits(study, sigma):
    X, y = study
    panel = TGDRClassifier(sigma=sigma).fit(X.assign(label=-y), y)
    assert (panel.anchor_, panel.coef_[0]) == ("label", -1)
    assert (panel.predict(X.assign(label=-y)) == y).all()


def test_a_single_feature_is_its_own_panel(study):
    X, y = study
    assert TGDRClassifier().fit(X[["g0"]], y).markers_.tolist() == ["g0"]


@pytest.mark.parametrize(
    "options",
    [
        {"tau": 1.5},
        {"tau": []},
        {"tau": "high"},
        {"sigma": 0},
        {"sigma": "narrow"},
        {"step": -1},
        {"max_steps": 0},
        {"n_checkpoints": 1},
        {"n_checkpoints": None, "max_steps": 10**6},
        {"screen": 0},
        {"anchor": "absent"},
        {"cv_score": "best"},
    ],
)
def test_bad_options_are_named(study, options):
    with pytest.raises(InputError, match=next(iter(options))):
        TGDRClassifier(**options).fit(*study)


def test_a_long_path_goes_on_where_each_stretch_of_steps_ended():
    X = np.random.default_rng(0).normal(size=(40, 12))
    y = (X[:, 0] + X[:, 1] + X[:, 2] > 0).astype(int)
    every, some = (
        TGDRClassifier(max_steps=450, n_checkpoints=kept, step=0.01).fit(X, y)
        for kept in (None, 12)
    )
    pd.testing.assert_frame_equal(some.coef_path_, every.coef_path_.loc[some.coef_path_.index])
    moves = every.coef_path_.diff().abs().max(axis=1)[1:]
    np.testing.assert_allclose(moves, 0.01 * every.max_gradient_)
