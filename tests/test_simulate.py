import numpy as np
import pytest

from rocpanel import InputError, simulate


@pytest.mark.parametrize("correlation", [0, 0.5])
@pytest.mark.parametrize(("scattered", "shifted"), [(False, [0, 1]), (True, [0, 4])])
def test_each_class_has_the_stated_moments(correlation, scattered, shifted):
    X, y, found = simulate.shifted_normal(
        20_000,
        30_000,
        8,
        fraction=0.25,
        shift=1.5,
        correlation=correlation,
        scattered=scattered,
        random_state=0,
    )
    assert found.tolist() == shifted
    assert y.sum() == 20_000
    distance = np.abs(np.subtract.outer(range(8), range(8)))
    for label in (0, 1):
        means = 1.5 * label * np.isin(range(8), shifted)
        assert X[y == label].mean(axis=0) == pytest.approx(means, abs=0.04)
        assert np.cov(X[y == label].T) == pytest.approx(correlation**distance, abs=0.04)


def test_the_2005_grid():
    assert len({tuple(setting.values()) for setting in simulate.MA_HUANG_SETTINGS}) == 16
    for setting in simulate.MA_HUANG_SETTINGS:
        X, y, shifted = simulate.ma_huang(**setting, random_state=0)
        assert X.shape == (setting["n_cases"] + setting["n_controls"], 1000)
        assert y.sum() == setting["n_cases"]
        assert len(shifted) == 1000 * setting["fraction"]
        assert X[y == 1][:, shifted].mean() == pytest.approx(setting["shift"], abs=0.2)


@pytest.mark.parametrize("setting", simulate.WANG_SETTINGS)
def test_the_2007_test_set_is_a_fresh_draw_of_the_same_design(setting):
    train, test = simulate.wang(**setting, random_state=0)
    assert (train.X.shape, test.X.shape) == ((100, 500), (40, 500))
    assert train.y.mean() == test.y.mean() == 0.5
    assert np.array_equal(train.shifted, test.shifted)
    assert not np.isin(test.X, train.X).any()
    noise = test.X[:, 25:]
    neighbours = np.mean(noise[:, 1:] * noise[:, :-1])
    assert neighbours == pytest.approx(setting["correlation"], abs=0.05)


def test_a_seed_fixes_the_data():
    first, again, other = (simulate.ma_huang(random_state=seed).X for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_fraction_of_zero_is_pure_noise():
    assert simulate.wang(fraction=0, scattered=True, random_state=0)[0].shifted.size == 0


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"n_cases": 0}, "n_cases"),
        ({"n_controls": 2.5}, "n_controls"),
        ({"fraction": 5}, "fraction"),
        ({"fraction": 1e-4}, "shifts none"),
        ({"correlation": 1}, "correlation"),
        ({"shift": np.nan}, "shift"),
    ],
)
def test_impossible_designs_are_refused(setting, message):
    with pytest.raises(InputError, match=message):
        simulate.ma_huang(**setting)
