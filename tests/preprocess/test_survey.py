import numpy as np
import pytest

from rocpanel import InputError
from rocpanel.preprocess.matrix import read_only
from rocpanel.preprocess.survey import ScaleOptions, survey


def look(values, **options):
    return survey(
        read_only(np.ascontiguousarray(values, float)),
        np.arange(len(values)),
        ScaleOptions(**options),
    )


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
    scale = look(table(kind)).scale
    assert (scale.log_knee is not None, scale.counts) == (logged, counts)


def test_a_stated_scale_is_obeyed():
    assert look(table("logs"), log=True).scale.log_knee > 0
    assert look(table("intensities"), log=False).scale.log_knee is None
    assert look(table("whole intensities"), counts=True).scale.counts
    assert not look(table("counts"), counts=False).scale.counts


def test_the_knee_follows_the_units():
    values = table("background subtracted")
    assert look(values * 1000).scale.log_knee == pytest.approx(1000 * look(values).scale.log_knee)


def test_values_well_clear_of_zero_get_a_plain_log():
    values = 100 + table("intensities")
    assert look(values).scale.log_knee < values.min() / 5
    values.ravel()[::50] /= 1e4
    assert look(values).scale.log_knee > 100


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
    assert look(values).usable.tolist() == list(columns.values())
    assert not look(values, zero_is_missing=True).usable[3]


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        (np.ones((5, 3)), {}, "constant"),
        (table("log ratios"), {"counts": True}, "negative"),
        (table("logs"), {"log": "yes"}, "'auto', True or False"),
        (table("logs"), {"floor": 5, "ceiling": 2}, "below ceiling"),
        (table("logs"), {"min_fold": 2}, "floor above 0"),
    ],
)
def test_refusals(values, options, cause):
    with pytest.raises(InputError, match=cause):
        look(values, **options)
