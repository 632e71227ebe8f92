import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocpanel import read_study
from tests.sites.places import SCALES, site


@pytest.fixture
def files(cohort):
    for scale, share in zip(SCALES, (0.3, 0.7, 0.5), strict=True):
        X, y = site(scale, share=share)
        X.assign(label=np.where(y, "ill", "well")).to_csv(f"{scale}.csv")


def test_from_two_files_through_a_transfer_to_an_evaluation(files, rocpanel, refused):
    pd.read_csv("logged.csv").drop(columns="g11").to_csv("logged.csv", index=False)
    pd.read_csv("ratios.csv", index_col=0).drop(columns=["g3", "label"]).T.to_csv("platform.csv")
    options = "--label label --case ill --also-in platform.csv --n-markers 3 --permutations 19"
    assert rocpanel(f"run raw.csv logged.csv {options} --out run").status == 0
    summary = json.loads(Path("run/summary.json").read_text())
    assert summary["verdict"]["level"] == "evidence" and sorted(summary["markers"]) == [
        "g0",
        "g1",
        "g2",
    ]
    assert summary["exclusions"][0]["names"] == ["g11"] and len(summary["inputs"]) == 3
    forest = pd.read_csv("run/figures/cohorts.csv", index_col="cohort")["auc"]
    assert forest.to_dict() == pytest.approx(
        {row["cohort"]: row["auc"] for row in summary["cohorts"]["by_cohort"]}
        | {"Weighted mean": summary["auc"]}
    )
    assert (pd.read_csv("run/figures/markers_by_cohort.csv")["auc"] > 0.65).tolist() == [True] * 6
    assert "stratified random" not in Path("run/report.html").read_text()

    assert "rocpanel transfer" in refused("score run/model.json ratios.csv --out scores.csv")
    assert rocpanel("score run/model.json raw.csv --site raw --out raw-scores.csv").status == 0
    reference = pd.read_csv("ratios.csv").drop(columns="g2")
    reference.assign(label=reference["label"][:12]).to_csv("reference.csv", index=False)
    line = "transfer run/model.json reference.csv --label label --control well --drop g2 --out"
    assert "('well' 12) and 68 unlabelled" in rocpanel(f"{line} moved.json").out
    assert "never overwritten" in refused(f"{line} run/model.json --force")
    moved = json.loads(Path("moved.json").read_text())
    source = hashlib.sha256(Path("run/model.json").read_bytes()).hexdigest()
    assert moved["transfers"][0]["source"] == source and not moved["record"]["expected"]

    assert (
        "12 of these 80" in rocpanel("evaluate moved.json ratios.csv --label label --out new").err
    )
    summary = json.loads(Path("new/summary.json").read_text())
    assert summary["n_samples"] == 68 and min(summary["sensitivity"], summary["specificity"]) > 0.6


def test_a_column_of_cohorts_is_the_same_as_their_files(files, rocpanel, reported):
    tables = [pd.read_csv(f"{scale}.csv").assign(site=scale) for scale in SCALES]
    pd.concat(tables[::-1]).to_csv("all.csv", index=False)
    rocpanel("run all.csv --cohort site --label label --case ill --out one")
    rocpanel("run raw.csv logged.csv ratios.csv --label label --case ill --out three")
    pd.testing.assert_frame_equal(*(run.validation.cohorts.left_out for run in reported))


def test_files_may_differ_in_ids_classes_and_covariates(cohort):
    cohort.to_csv("a.csv", index=False)
    other = cohort[cohort["stage"] != "early"].rename(columns={"m0": "M0"}).assign(sex="F")
    other.to_csv("b.csv", index=False)
    study = read_study(["b.csv", "a.csv"], label="stage", multiclass=True, covariates="sex")
    assert study.X.loc["a: s0", "M0"] == cohort.loc[0, "m0"]
    assert np.array(study.classes)[study.y].tolist() == [*other["stage"], *cohort["stage"]]
    assert "taken for different people" in study.warnings[-1]


def test_a_file_of_one_class_is_left_out_as_such_a_cohort_is(files, rocpanel, refused, reported):
    for label, name in (("ill", "ratios"), ("well", "controls")):
        site("ratios")[0].assign(label=label).to_csv(f"{name}.csv")
    options = "--label label --case ill --splits 7 --out run"
    assert rocpanel(f"run raw.csv logged.csv ratios.csv {options}").status == 0
    (run,) = reported
    assert set(run.study.cohorts) == {"raw", "logged"}
    assert any("Left out the cohort 'ratios'" in said for said in run.warnings)
    assert any("number of splits was not used" in said for said in run.warnings)
    assert "Each file has one class" in refused(f"run controls.csv ratios.csv {options} --force")


def test_files_that_are_no_cohorts_are_refused(files, refused):
    for names, message in (
        ("raw.csv ./raw.csv", "given twice"),
        ("raw.csv cohort.csv", "No feature is in every file"),
    ):
        assert message in refused(f"inspect {names}")
    assert "none of the features" in refused(
        "run raw.csv --label label --case ill --also-in cohort.csv --out run"
    )
