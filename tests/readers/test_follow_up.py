import numpy as np
import pandas as pd
import pytest

from rocpanel import InputError, read_study
from rocpanel.simulate import proportional_hazards

X, Y = proportional_hazards(80, 6, random_state=0)
EVENT, DAYS = Y["event"], (Y["time"] * 500).round()


@pytest.fixture
def read(tmp_path):
    def call(columns=(), **options):
        table = pd.DataFrame(X).add_prefix("m").assign(days=DAYS, state=EVENT * 1)
        table = table.assign(**dict(columns)).rename("s{}".format)
        table.to_csv(tmp_path / "study.csv", index_label="sample")
        return read_study(tmp_path / "study.csv", **{"time": "days", "event": "state"} | options)

    return call


@pytest.mark.parametrize(
    "words",
    [
        ("1.0", "0.0"),
        ("TRUE", "FALSE"),
        ("Dead", "alive"),
        ("1:DECEASED", "0:LIVING"),
        ("1:Recurred/Progressed", "0:DiseaseFree"),
        ("yes", "No"),
        ("relapse", "no relapse"),
    ],
)
def test_events_are_read_as_people_write_them(read, words):
    study = read({"state": np.where(EVENT, *words)})
    assert (study.y == DAYS + 1j * EVENT).all() and study.n_features == 6


@pytest.mark.parametrize(
    ("column", "event", "censored"), [("state", 2, 1), ("censored", 0, 1), ("state", "A", "B")]
)
def test_a_coding_that_could_go_either_way_is_asked_about(read, column, event, censored):
    columns = {column: np.where(EVENT, event, censored)}
    with pytest.raises(InputError, match=r"more than one way.*--case"):
        read(columns, event=column)
    for answer in ({"case": event}, {"control": censored}):
        assert (read(columns, event=column, **answer).strata == EVENT).all()


def test_a_sample_without_a_time_or_a_status_is_left_out(read):
    study = read({"days": ["NA", *DAYS[1:]], "state": [*EVENT[:-1], "[Not Available]"]})
    assert study.exclusions[0].names == ("s0", "s79") and len(study.X) == 78


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"days": [-3, *DAYS[1:]]}, {}, "negative for 1 sample: 's0'"),
        ({"days": ["2020-01-05", *DAYS[1:]]}, {}, "must be a number"),
        ({"days": [">60", *DAYS[1:]]}, {}, "must be a number"),
        ({"state": 0}, {}, "no events"),
        ({"state": 1, "days": 5}, {}, "nothing to compare"),
        ({}, {"event": None}, "both --time and --event"),
        ({}, {"label": "state"}, "one kind of outcome"),
        ({}, {"covariates": "days"}, "form of the outcome"),
        ({"ends": DAYS / 7}, {"covariates": "ends"}, "form of the outcome"),
    ],
)
def test_what_cannot_be_a_follow_up_is_refused(read, columns, options, message):
    with pytest.raises(InputError, match=message):
        read(columns, **options)


def test_look_alikes_never_become_markers_and_measurements_stay(read):
    rng = np.random.default_rng(0)
    named = ["PFS.time", "OS_MONTHS", "vital_status", "days_to_last_followup", "DSS", "dfsEvent"]
    alike = {name: rng.random(80) for name in named} | {
        "a": (DAYS / 30.4).round(1),
        "b": -np.log1p(DAYS),
        "c": np.where(EVENT, DAYS, np.nan),
        "d": np.where(rng.random(80) < 0.5, DAYS, DAYS * rng.random(80)),
        "e": 1 * (EVENT & (DAYS < 300)),
    }
    genes = ["EFS", "OS9", "TIMELESS", "prothrombin_time", "ER_status", "survivin", "DFS70", "FUS"]
    real = {name: rng.random(80) for name in genes} | {
        "strong": np.log1p(DAYS) + rng.normal(0, 0.3, 80),
        "rare": 1 * (DAYS.max() == DAYS),
        "steady": 1 + rng.normal(0, 1e-4, 80),
    }
    study = read(alike | real)
    assert set(study.X.columns[6:]) == set(real) and set(study.exclusions[-1].names) == set(alike)
    assert "DSS" in read(alike, measured="DSS").X
