import tracemalloc

import numpy as np
import pandas as pd
import pytest

from rocpanel.inspection import inspect_study
from rocpanel.inspection.values import feature_matrix, profile_values
from rocpanel.readers import read_study
from tests.inspection.studies import Y, noise, study_of

TABLE = """\
sample,dx,sex,smoker,A,B,C
s1,ill,F,0,1.5,200,7
s2,ill,M,1,<LOD,300,7
s3,well,F,1,3.5,400,7
s4,well,M,0,4.5,500,7
s5,QC,M,0,5.5,600,7
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "serum.csv").write_text(TABLE)
    return tmp_path / "serum.csv"


def test_gaps_in_covariates_are_counted(table):
    table.write_text(TABLE.replace("<LOD", "2").replace("M,1", "M,").replace("F,", "NA,", 1))
    found = inspect_study(read_study(table, covariates=["sex", "smoker", "B"]))
    assert (found.missing, found.covariate_gaps) == (0, {"sex": 1, "smoker": 1})
    assert "'sex' for 1 sample, 'smoker' for 1 sample" in str(found)


def test_the_account_of_a_labelled_study(table):
    study = read_study(table, label="dx", case="ill", control="well", covariates="smoker")
    assert np.shares_memory(feature_matrix(study), study.X["A"].to_numpy())
    assert str(inspect_study(study)).splitlines() == [
        "File         serum.csv",
        "Format       comma-separated text; samples in rows",
        "Samples      4",
        "Features     3, of which 1 constant or empty",
        "Covariates   'smoker'",
        "Classes      case 'ill' 2, control 'well' 2",
        "Values       1.5 to 500, median 7: a wide range, like raw intensities or concentrations",
        "Missing      8.3% (well 0.0%, ill 16.7%)",
        "Near-copies  none found",
        "Leaks        none found",
        "",
        "Left out",
        "  1 sample (class 'QC' was not asked for): 's5'",
        "  1 feature (text, not numbers): 'sex'",
        "",
        "Notes",
        "  Sample ids are from the column 'sample'.",
        "  Read as below the limit of detection: '<LOD' (1).",
    ]


def test_without_a_label_the_candidates_are_listed(table):
    assert inspect_study(read_study(table)).candidate_labels == {
        "dx": {"ill": 2, "well": 2, "QC": 1},
        "sex": {"M": 3, "F": 2},
        "smoker": {"0": 3, "1": 2},
    }


def test_the_reader_s_warnings_are_passed_on():
    assert inspect_study(study_of(noise(), warnings=("Look.",))).warnings == ("Look.",)


def test_a_site_tied_to_the_label_is_the_first_warning():
    tied = pd.Series(np.where(Y ^ (np.arange(60) % 10 == 0), "north", "south"), name="site")
    first = inspect_study(study_of(noise(), batches=tied, warnings=("Look.",))).warnings[0]
    assert "tied to the label" in first
    assert "'north' has 3 control and 27 case" in first
    assert "--batch site" in inspect_study(study_of(noise(), metadata=tied.to_frame())).warnings[0]
    balanced = pd.Series(np.resize(["north", "south"], 60))
    assert not inspect_study(study_of(noise(), batches=balanced)).warnings


def test_gaps_that_follow_the_class_get_a_warning():
    gaps = noise(seed=1) > 1
    assert not inspect_study(study_of(np.where(gaps, np.nan, noise()))).warnings
    (warning,) = inspect_study(
        study_of(np.where(gaps & (Y[:, None] == 1), np.nan, noise()))
    ).warnings
    assert "missing values differs by class: 0.0% in control" in warning


def test_the_tiled_profile_agrees_with_numpy():
    values = noise(9000, 70)
    values[values > 2] = np.nan
    profile = profile_values(values)
    np.testing.assert_allclose(profile.missing, np.isnan(values).mean(axis=1))
    assert (profile.scale.minimum, profile.scale.maximum) == (np.nanmin(values), np.nanmax(values))
    assert profile.scale.median == pytest.approx(np.nanmedian(values), abs=0.02)


def test_the_matrix_is_not_copied():
    study = study_of(noise(10_000, 400), np.arange(400) % 2)
    tracemalloc.start()
    inspect_study(study)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < study.X.to_numpy().nbytes / 2
