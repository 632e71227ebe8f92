"""One answer, whichever way it is asked."""

import numpy as np
import pandas as pd
import pytest

from rocpanel import InputError, PanelClassifier, analyse, evaluate, read_study, validate
from tests.model.cohorts import intensities
from tests.studies import study_from
from tests.validation.studies import assert_identical

QUICK = {"n_splits": 3, "n_permutations": 2, "n_jobs": 1, "progress": False}


def test_a_category_is_scored_alike_when_only_its_numeric_levels_are_left():
    X, y = intensities()
    X["band"] = np.where(np.arange(100) % 5 == 0, "2b", np.where(y, "3", "1"))
    model = PanelClassifier(covariates="band").fit(X, y).lock()
    rest = X[X["band"] != "2b"]
    assert model.schema["band"].type == "category"
    for dtype in (int, float):
        np.testing.assert_array_equal(
            model.scores(rest.astype({"band": dtype})), model.scores(rest)
        )


def test_a_case_labelled_zero_is_not_flipped(tmp_path):
    X, y = intensities()
    X.assign(label=1 - y).to_csv(tmp_path / "study.csv", index_label="sample")
    study = read_study(tmp_path / "study.csv", label="label", case="0")
    new_X, new_y = intensities(seed=1)
    new_X.assign(label=1 - new_y).to_csv(tmp_path / "new.csv", index_label="sample")
    new = read_study(tmp_path / "new.csv", label="label", case="0")
    for model in (PanelClassifier().fit(study), PanelClassifier().fit(study.X, study.y)):
        assert evaluate(model, new.X, new.y).auc > 0.85
    assert evaluate(PanelClassifier(case=0).fit(X, 1 - y), new_X, 1 - new_y).auc > 0.85


def test_a_covariate_that_only_the_classifier_names_is_not_a_marker():
    X, y = intensities()
    X.insert(0, "age", 60 + 9 * y + np.random.default_rng(0).normal(0, 5, 100))
    study = study_from(X, y, ("control", "case"))
    result = analyse(study, PanelClassifier(covariates=["age"]), baselines=False, **QUICK)
    assert result.model.covariates == ["age"] and "age" not in result.model.markers
    assert result.study.n_features == 12 and result.validation.baselines.empty


def test_a_study_is_validated_as_its_parts_are():
    X, y = intensities()
    design = {"groups": np.arange(100) // 2, "batches": np.arange(100) // 50}
    study = study_from(X, y, ("0", "1"), **design, preprocessing={"log": False})
    whole = validate(PanelClassifier(), study, **QUICK)
    assert_identical(whole, validate(PanelClassifier(log=False), X, y, **design, **QUICK))


def test_a_study_is_not_overruled_in_silence():
    X, y = intensities()
    study = study_from(X, y, ("well", "ill"))
    assert PanelClassifier(case="ill").fit(study).lock().classes == ("well", "ill")
    with pytest.raises(InputError, match="disagrees with how"):
        PanelClassifier(case="well").fit(study)
    with pytest.raises(InputError, match="its own labels"):
        PanelClassifier().fit(study, y)


@pytest.mark.parametrize("option", ["floor", "ceiling", "min_range"])
def test_a_limit_must_be_a_number(option):
    with pytest.raises(InputError, match=f"{option} must be a finite number"):
        PanelClassifier(**{option: np.nan}).fit(*intensities())


def test_a_marker_may_be_named_in_another_letter_case_unless_two_match():
    X, y = intensities()
    assert "g9" in PanelClassifier(include="G9").fit(X, y).markers_
    with pytest.raises(InputError, match="'aB'"):
        PanelClassifier(include="aB").fit(X.rename(columns={"g8": "ab", "g9": "AB"}), y)


def test_every_number_of_classes_up_to_the_limit_is_fitted():
    y = np.arange(200) % 50
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6)) + y[:, None] / 5)
    assert PanelClassifier(n_markers=2).fit(X, y).predict_proba(X).shape == (200, 50)
