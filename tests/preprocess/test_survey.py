import numpy as np
import pytest

from rocpanel import InputError, PanelClassifier, TGDRClassifier
from tests.preprocess.learning import learned


def look(values, method=TGDRClassifier, **options):
    return learned(values, np.arange(len(values)) % 2, method(**options))[1].found


def knee(values, **options):
    return look(values, **options).transforms.knees.max()


def is_counts(values, **options):
    return any(level.is_depth for level in look(values, **options).levels)


def table(kind):
    rng = np.random.default_rng(0)
    logs = rng.normal(7, 2, 300) + rng.normal(0, 0.8, (40, 300))
    counts = rng.poisson(2 ** (logs - 4) * rng.lognormal(0, 1, (40, 1)))
    return {
        "intensities": 2**logs,
        "whole intensities": np.round(2**logs),
        "background subtracted": 2**logs + rng.normal(-40, 100, logs.shape),
        "sparse peaks": 2 ** (logs - 7) * (rng.random(logs.shape) < 0.15),
        "counts": counts,
        "logs": logs,
        "logged counts": np.log2(1 + counts),
        "log ratios": rng.standard_t(3, logs.shape) / 4,
        "partly negative logs": logs - 5.5,
    }[kind]


@pytest.mark.parametrize(
    ("kind", "logged", "counts"),
    [
        ("intensities", True, False),
        ("whole intensities", True, False),
        ("background subtracted", True, False),
        ("sparse peaks", True, False),
        ("counts", True, True),
        ("logs", False, False),
        ("logged counts", False, False),
        ("log ratios", False, False),
        ("partly negative logs", False, False),
    ],
)
def test_auto_finds_the_scale(kind, logged, counts):
    assert (knee(table(kind)) > 0, is_counts(table(kind))) == (logged, counts)


def test_a_stated_scale_is_obeyed():
    assert knee(table("logs"), log=True) > 0
    assert knee(table("intensities"), log=False) == 0
    assert is_counts(table("whole intensities"), counts=True)
    assert not is_counts(table("counts"), counts=False)


def test_the_knee_follows_the_units():
    values = table("background subtracted")
    assert knee(values * 1000) == pytest.approx(1000 * knee(values))


def test_values_well_clear_of_zero_get_a_plain_log():
    values = 100 + table("intensities")
    assert knee(values) < values.min() / 5
    values.ravel()[::50] /= 1e4
    assert knee(values) > 100


def test_each_skewed_feature_gets_its_own_knee():
    rng = np.random.default_rng(0)
    skewed = rng.lognormal(size=400)
    sparse = skewed * (rng.random(400) < 0.5)
    columns = [skewed, skewed - 0.7, sparse, rng.normal(9, 1, 400), rng.random(400) < 0.1]
    positive = sparse[sparse > 0]
    expected = [skewed.min(), 0.7 - skewed.min(), np.sqrt(positive.min() * positive.mean()), 0, 0]
    found = look(np.column_stack(columns), PanelClassifier)
    np.testing.assert_allclose(found.transforms.knees, expected)


def test_unusable_features():
    gap = np.nan
    columns = {
        (1, 2, 3, 4, 5, 6): True,
        (7, 7, 7, 7, 7, 7): False,
        (0, 0, 0, 0, 0, 9): False,
        (0, 0, 0, 0, 8, 9): True,
        (1, 2, 3, gap, gap, gap): True,
        (1, 2, gap, gap, gap, gap): False,
        (gap,) * 6: False,
    }
    values = np.array(list(columns)).T
    assert look(values, gaps="centre").usable.tolist() == list(columns.values())
    assert look(values, gaps="low").usable[5]
    assert not look(values, gaps="centre", zero_is_missing=True).usable[3]


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        (np.ones((5, 3)), {}, "constant"),
        (table("log ratios"), {"counts": True}, "negative"),
        (table("logs"), {"log": "yes"}, "log must be one of"),
        (table("logs"), {"floor": 5, "ceiling": 2}, "below ceiling"),
        (table("logs"), {"min_fold": 2}, "floor above 0"),
    ],
)
def test_refusals(values, options, cause):
    with pytest.raises(InputError, match=cause):
        look(values, **options)
