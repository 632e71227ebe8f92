"""`score` and `evaluate`."""

import json
from dataclasses import replace
from pathlib import Path
from warnings import catch_warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score

from rocpanel import InputError, PanelClassifier, PanelWarning, evaluate, load_model, read_study
from rocpanel.model import save_model

FIXTURES = Path(__file__).parent / "fixtures"
SCORE = "score model.json new.csv --out scores.csv"
EVALUATE = "evaluate model.json new.csv --out out"


def lock(cohort, covariates=None, **classes):
    """Save a model of cohort.csv, and the cohort again as new.csv. Gives the model's scores."""
    study = read_study("cohort.csv", covariates=covariates or (), **classes)
    case = study.classes[1] if len(study.classes) == 2 else None
    classifier = PanelClassifier(n_markers=2, case=case, covariates=covariates)
    model = classifier.fit(study.X, np.array(study.classes)[study.y]).lock()
    save_model(replace(model, record=None), "model.json")  # which would know the cohort again
    cohort.to_csv("new.csv", index=False)
    return load_model("model.json").score(cohort)["score"].to_numpy()


@pytest.fixture
def expected(cohort):
    return lock(cohort, ["sex"], label="label", case="case")


def written():
    return pd.read_csv("scores.csv", keep_default_na=False)


def test_a_model_file_of_version_1_keeps_its_scores(rocpanel):
    """Both files were written by rocpanel 0.1.0, and must never be made again."""
    table = load_breast_cancer(as_frame=True).data[::10]
    table.to_csv("new.csv", index_label="sample")
    Path("model.json").write_bytes((FIXTURES / "breast-cancer-model.json").read_bytes())
    assert rocpanel(SCORE).status == 0
    kept = pd.read_csv(FIXTURES / "breast-cancer-scores.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(written(), kept, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("change", "rows"),
    [
        (lambda table: table.iloc[:, ::-1], slice(None)),
        (lambda table: table.rename(columns=str.upper), slice(None)),
        (lambda table: table[["sample", "m1", "sex", "m0"]][7:8], slice(7, 8)),
        (lambda table: table.set_index("sample").T.reset_index(names="feature"), slice(None)),
    ],
    ids=["reordered", "upper case", "one sample", "samples in columns"],
)
def test_scores_do_not_depend_on_the_layout(cohort, rocpanel, expected, change, rows):
    change(cohort).to_csv("new.csv", index=False)
    assert rocpanel(SCORE).out.splitlines()[-1] == "Scores: scores.csv"
    assert list(written()) == ["sample", "score", "call", "probability", "warning"]
    assert list(written()["sample"]) == list(cohort["sample"][rows])
    np.testing.assert_allclose(written()["score"], expected[rows], atol=1e-12)


def test_markers_and_covariates_are_found_by_a_mapping(cohort, rocpanel, refused, expected):
    cohort.rename(columns={"m0": "m1", "m1": "x", "sex": "gender"}).to_csv("new.csv", index=False)
    Path("names.csv").write_text("m0,m1\nm1,x\nsex,gender\n")
    assert "Marker m1 was read from column x" in rocpanel(f"{SCORE} --mapping names.csv").err
    np.testing.assert_allclose(written()["score"], expected, atol=1e-12)


def test_peaks_are_found_within_a_tolerance(cohort, rocpanel, refused):
    peaks = cohort.rename(columns={"m0": "3896.64", "m1": "7819.75"})
    peaks.to_csv("cohort.csv", index=False)
    expected = lock(peaks, label="label", case="case")
    peaks.rename(columns={"3896.64": "3897.1"}).to_csv("new.csv", index=False)
    message = refused(SCORE)
    assert "new.csv" in message and "'3896.64'" in message and "--ppm" in message
    assert rocpanel(f"{SCORE} --ppm 200").status == 0
    np.testing.assert_allclose(written()["score"], expected, atol=1e-12)


def test_logged_values_get_a_plain_loud_warning(cohort, rocpanel, expected):
    cohort.assign(m0=np.log2(cohort["m0"]), m1=np.log2(cohort["m1"])).to_csv("new.csv", index=False)
    err = rocpanel(SCORE).err
    assert "Scores and calls are not valid" in err and "flags 60 samples" in err
    assert "PanelWarning" not in err and ".py" not in err


def test_score_keeps_its_inputs_and_refuses_a_bad_model(refused, expected):
    for name in ("new.csv", "model.json"):
        assert "is an input" in refused(f"score model.json new.csv --out {name} --force")
    assert "--force" in refused("score model.json cohort.csv --out new.csv")
    assert "not a model file" in refused("score new.csv model.json --out scores.csv")


def test_evaluate_takes_the_classes_from_the_model(cohort, rocpanel, refused, expected):
    labels = cohort["label"].str.upper().mask(cohort.index < 5, "QC")
    cohort.assign(label=labels).to_csv("new.csv", index=False)
    status, out, err = rocpanel(f"{EVALUATE} --label label")
    assert status == 0 and "Left out 5 samples" in err
    assert out.splitlines()[-1] == f"Report: {Path('out/report.html')}"
    auc = json.loads(Path("out/summary.json").read_text())["auc"]
    assert auc == pytest.approx(roc_auc_score(labels[5:] == "CASE", expected[5:]))
    assert "--force" in refused(f"{EVALUATE} --label label --where sex=F")


@pytest.mark.parametrize(
    "classes", [{"case": ["late", "early"], "control": "none"}, {"multiclass": True}]
)
def test_evaluate_finds_pooled_and_several_classes(cohort, rocpanel, reported, classes):
    lock(cohort, label="stage", **classes)
    assert rocpanel(f"{EVALUATE} --label stage").status == 0
    scores = reported[0].scores
    assert all(stage in name for stage, name in zip(cohort["stage"], scores["label"], strict=True))


def test_evaluate_never_guesses_other_labels(rocpanel, refused, reported, expected):
    message = refused(f"{EVALUATE} --label stage")
    assert "The model's classes are 'control', 'case'" in message and "--case" in message
    assert "3 were given" in refused(
        f"{EVALUATE} --label stage --order none --order early --order late"
    )
    assert "no covariate 'm5'" in refused(f"{EVALUATE} --label label --covariate m5")
    err = rocpanel(f"{EVALUATE} --label stage --case late --control none").err
    assert "'late' are taken as the model's 'case'" in err and reported[0].auc > 0.9


def test_swapped_classes_are_pointed_out_and_not_flipped(rocpanel, reported, expected):
    err = rocpanel(f"{EVALUATE} --label label --case control").err
    assert "Warning: Samples labelled 'control' are taken as the model's 'case'" in err
    assert "Warning: The score runs the other way" in err and reported[0].auc < 0.2


def test_names_in_another_letter_case_score_alike_in_python_and_in_the_command(
    cohort, rocpanel, expected
):
    upper = cohort.rename(columns={"m0": "M0", "m1": "M1", "sex": "Sex"})
    upper.to_csv("new.csv", index=False)
    model = load_model("model.json")
    assert "Marker m0 was read from column M0" in rocpanel(SCORE).err
    np.testing.assert_allclose(written()["score"], expected, atol=1e-12)
    np.testing.assert_allclose(model.score(upper)["score"], expected, atol=1e-12)
    auc = roc_auc_score(cohort["label"] == "case", expected)
    with catch_warnings(action="ignore", category=PanelWarning):
        assert evaluate(model, upper, upper["label"]).auc == pytest.approx(auc)
    with pytest.raises(InputError, match="lacks columns"):
        model.score(upper.assign(**{"M0 ": 1.0}))
