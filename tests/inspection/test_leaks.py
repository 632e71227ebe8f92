import numpy as np
import pytest

from rocpanel import InputError
from rocpanel.inspection import inspect_study, require_no_faults
from rocpanel.readers import read_study
from tests.inspection.studies import Y, noise, study_of

RANDOM = np.random.default_rng(1)
ROWS = np.arange(60)


def leaks(study):
    return {leak.column: leak.kind for leak in inspect_study(study).leaks}


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("x", Y, "label"),
        ("x", 0.5 - Y, "label"),
        ("x", np.where(Y, RANDOM.integers(1, 4, 60), RANDOM.integers(4, 6, 60)), "label"),
        ("x", np.where(Y, RANDOM.integers(1, 5, 60), np.nan), "label"),
        ("x", ROWS + 1, "counter"),
        ("x", np.sort(RANDOM.permutation(100)[:60]), "counter"),
        ("x", np.sort(RANDOM.permutation(10**6)[:60]), "id"),
        ("x", RANDOM.permutation(60) + 1000 * Y, "id"),
        ("x", np.where(ROWS == 7, np.nan, RANDOM.permutation(60)), "id"),
        ("SampleID", RANDOM.integers(10**6, size=60), "id"),
        ("x", np.repeat(RANDOM.permutation(10**4)[:30], 2), "group"),
        ("x", np.tile(RANDOM.permutation(10**4)[:30], 2), "group"),
        ("x", np.repeat(RANDOM.permutation(500)[:24], [1, 2, 3, 4] * 6), "group"),
    ],
)
def test_bookkeeping_among_the_features_is_found(name, values, kind):
    assert leaks(study_of(noise(), extra={name: values})) == {name: kind}
    assert not leaks(study_of(noise(), extra={name: values}, measured=(name,)))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", 100 * Y + RANDOM.normal(size=60)),
        ("x", RANDOM.poisson(20 + 200 * Y)),
        ("x", RANDOM.poisson(300 * Y)),
        ("x", 60 + 50 * Y + ROWS % 3),
        ("x", np.where(Y, RANDOM.lognormal(size=60), np.nan)),
        ("x", np.sort(RANDOM.normal(size=60))),
        ("age", RANDOM.integers(30, 80, 60)),
        ("sex", RANDOM.integers(2, size=60)),
        ("BID", RANDOM.poisson(500, 60)),
        ("ID1", RANDOM.poisson(500, 60)),
        ("Ki67 index", RANDOM.integers(100, size=60)),
    ],
)
def test_a_measurement_is_not_stopped_however_well_it_separates(name, values):
    assert not leaks(study_of(noise(), extra={name: values}))


@pytest.mark.parametrize("n_samples", [6, 12, 20, 60])
def test_thousands_of_count_features_raise_no_false_alarm(n_samples):
    random, y = np.random.default_rng(n_samples), np.arange(n_samples) % 2
    means = random.lognormal(2, 2.5, 5000) * np.where(np.arange(5000) < 100, 1 + 9 * y[:, None], 1)
    assert not leaks(study_of(random.poisson(means), y))


def test_ranks_are_data():
    assert not leaks(study_of(noise(30).argsort(axis=0)))


def test_a_covariate_that_is_the_label_is_found():
    extra = {"ward": np.where(Y, "oncology", "outpatient"), "sex": np.resize(["F", "M"], 60)}
    (leak,) = inspect_study(study_of(noise(), extra=extra, covariates=tuple(extra))).leaks
    assert "Leave out --covariate ward" in str(leak)


def test_the_stop_names_the_options_that_settle_it():
    extra = {"my code": Y, "patient": ROWS // 2}
    with pytest.raises(InputError) as stop:
        require_no_faults(inspect_study(study_of(noise(), extra=extra)))
    for remedy in ("--exclude 'my code'", "--measured 'my code'", "--group patient"):
        assert remedy in str(stop.value)


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("liver_seldi_ward", "--group meta_subject"), ("asah", "--exclude meta_gos6")],
)
def test_real_leaks_are_found(public_data, name, remedy):
    path = public_data / "sets" / f"{name}.csv.gz"
    (fault,) = inspect_study(read_study(path, label="label", multiclass=True)).faults
    assert remedy in fault


@pytest.mark.parametrize("name", ["asah", "duchenne", "cervical_mirna_counts", "estrogen_west"])
def test_real_measurements_in_whole_numbers_are_not_stopped(public_data, name):
    path = public_data / "sets" / f"{name}.csv.gz"
    assert not leaks(read_study(path, label="label", multiclass=True, exclude="meta_*"))
