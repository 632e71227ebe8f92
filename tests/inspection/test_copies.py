import numpy as np
import pandas as pd
import pytest

from rocpanel.inspection import inspect_study
from rocpanel.readers import read_study
from tests.inspection.studies import noise, study_of


def pairs(study):
    return {(copy.first, copy.second) for copy in inspect_study(study).near_copies}


@pytest.mark.parametrize(("n_features", "error"), [(6, 0.05), (20, 0.3), (200, 0.7)])
def test_patients_in_duplicate_are_pointed_out_unless_grouped(n_features, error):
    values = np.repeat(noise(n_features, 30), 2, axis=0) + error * noise(n_features, seed=1)
    patients = pd.Series(np.arange(60) // 2).astype(str)
    study = study_of(values, metadata=patients.to_frame("who"))
    true = {(f"s{i}", f"s{i + 1}") for i in range(0, 60, 2)}
    assert len(pairs(study) & true) >= 27
    assert len(pairs(study) - true) <= 1
    assert "Give --group who." in inspect_study(study).warnings[0]
    assert not pairs(study_of(values, groups=patients))


def test_one_copy_is_found_among_thousands():
    values = noise(40, 3000)
    values[2900] = values[17] + 0.05 * values[1]
    assert pairs(study_of(values, np.arange(3000) % 2)) == {("s17", "s2900")}


def test_a_copy_under_the_other_label_or_group_is_said_to_be():
    values = noise()
    values[59] = values[0] + 0.2 * values[1]
    (warning,) = inspect_study(study_of(values, groups=pd.Series(np.arange(60)))).warnings
    assert "labels differ in 1" in warning
    assert "different groups" in warning


@pytest.mark.parametrize("n_features", [2, 4, 30, 500])
def test_independent_samples_are_not_copies(n_features):
    for seed in range(3):
        values = noise(n_features, seed=seed) + 3 * noise(1, seed=seed + 9)
        assert not pairs(study_of(values))
        assert not pairs(study_of(noise(n_features, seed=seed) > 0))


def test_real_duplicate_spectra_are_pointed_out(public_data):
    path = public_data / "sets" / "liver_seldi_ward.csv.gz"
    study = read_study(path, label="label", case="HCC", exclude="meta_*")
    assert "Give --group meta_subject." in inspect_study(study).warnings[0]
