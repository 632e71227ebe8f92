import hashlib
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

from rocpanel import PanelClassifier, load_model, read_study, validate

RUN = "run cohort.csv --out out --label label --case case"
STAGES = "run cohort.csv --out out --label stage"


def test_a_run_gives_what_python_gives_and_its_command_repeats_it(rocpanel):
    status, out, err = rocpanel(f"{RUN} --n-markers 2 --seed 3 --splits 6 --permutations 2")
    assert status == 0
    assert "Held-out AUC" in out and out.splitlines()[-1] == f"Report: {Path('out/report.html')}"
    assert "60 samples (30 control, 30 case), 12 features" in err

    study = read_study("cohort.csv", label="label", case="case")
    classifier = PanelClassifier(n_markers=2, random_state=3)
    result = validate(classifier, study.X, study.y, n_splits=6, n_permutations=2, random_state=3)
    summary = json.loads(Path("out/summary.json").read_text())
    assert (summary["auc"], summary["p_value"]) == (result.auc, result.p_value)
    assert summary["inputs"] == {
        "cohort.csv": hashlib.sha256(Path("cohort.csv").read_bytes()).hexdigest()
    }
    assert load_model("out/model.json").markers == list(classifier.fit(study.X, study.y).markers_)
    assert len(pd.read_csv("out/splits.csv")) == 6 and len(pd.read_csv("out/panel.csv")) == 2
    assert list(Path("out/figures").glob("*.svg"))

    assert rocpanel(shlex.join(shlex.split(summary["command"])[1:])).status == 0
    assert json.loads(Path("out/summary.json").read_text()) == summary


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--method tgdr --tau 0.5,1 --anchor m1 --sigma 2", {"anchor_": "m1", "sigma_": 2}),
        ("--method ptifs --threshold 0.8 --screen all", {"auc_threshold_": 0.8, "screen": None}),
        ("--floor 50 --min-range 1000 --log no", {"floor": 50, "min_range": 1000, "log": False}),
        ("--specificity 0.9", {"specificity": 0.9}),
    ],
)
def test_options_reach_the_classifier(rocpanel, reported, options, expected):
    assert rocpanel(f"{RUN} {options}").status == 0
    assert {name: getattr(reported[0].classifier, name) for name in expected} == expected


def test_only_candidates_and_included_markers_are_chosen(rocpanel, reported):
    Path("allowed.txt").write_text("m4\nm5\n")
    assert rocpanel(f"{RUN} --candidates allowed.txt --include m9 --n-markers 3").status == 0
    assert set(reported[0].model.markers) == {"m4", "m5", "m9"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{RUN} --tau 1", "--tau is an option of --method tgdr, not of panel"),
        (f"{RUN} --screen 5", "--method tgdr and ptifs, not of panel"),
        (f"{RUN} --method ptifs --n-markers 3", "--method panel, not of ptifs"),
        (f"{RUN} --n-markers 3 --max-markers 5", "Give one"),
        (f"{RUN} --include nothing", "'nothing'"),
        (f"{RUN} --splits 0", "splits must be"),
        (f"{RUN} --pairwise", "leave out --case"),
        (f"{RUN} --where stage=late", "Two classes are needed"),
        (f"{STAGES} --pairwise --specificity 0.9", "Give --order"),
        ("run cohort.csv --out out", "--label"),
        ("run cohort.csv --out out --label label", "--case"),
        ("run cohort.csv --out out --label label --multiclass", "only two classes"),
        ("run cohort.csv --out out --label lable --case case", "no column 'lable'"),
        ("run absent.csv --out out --label label --case case", "absent.csv"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(refused, line, message):
    assert message in refused(line)
    assert not Path("out").exists()


def test_a_leak_stops_the_run_before_any_fit(cohort, refused, monkeypatch):
    cohort.assign(coded=(cohort["label"] == "case").astype(int)).to_csv("cohort.csv", index=False)
    monkeypatch.delattr("rocpanel.analysis.whole.validate")
    assert "--exclude coded" in refused(RUN)


def test_warnings_come_once_and_before_the_long_work(
    cohort, rocpanel, reported, monkeypatch, capsys
):
    cohort.loc[0, "label"] = ""
    cohort.to_csv("cohort.csv", index=False)
    before = []

    def validating(*arguments, **options):
        before.append(capsys.readouterr().err)
        return validate(*arguments, **options)

    monkeypatch.setattr("rocpanel.analysis.whole.validate", validating)
    monkeypatch.delattr(
        "rocpanel.analysis.whole.inspect_study"
    )  # the command has inspected it already
    status, out, after = rocpanel(RUN)
    assert status == 0
    assert "Warning: Left out 1 sample with no label" in before[0]
    assert "no label" not in after and "1 warning" in out


def test_names_cannot_steer_the_terminal(cohort, rocpanel, reported):
    names = {"m0": "[bold red]x[/]", "m1": "\x1b[2J\u202ey"}
    cohort.rename(columns=names).to_csv("cohort.csv", index=False)
    out = rocpanel(f"{RUN} --n-markers 2").out
    assert "[bold red]x[/]" in out and r"\x1b[2J\u202ey" in out and "\x1b" not in out


def test_pairs_follow_the_order_that_is_given(rocpanel, reported):
    status, out, err = rocpanel(f"{STAGES} --pairwise --order none --order early --order late")
    assert status == 0 and "Warning" not in err
    pairs = [("none", "early"), ("none", "late"), ("early", "late")]
    assert [each.model.classes for each in reported[0]] == pairs
    assert [tuple(row.split()[2::-2]) for row in out.splitlines() if " vs " in row] == pairs


def test_pairs_without_an_order_say_which_is_the_case(rocpanel, reported):
    assert "sorts last is called the case" in rocpanel(f"{STAGES} --pairwise").err
    assert len(reported[0].analyses) == 3


def test_several_classes(rocpanel, reported):
    assert "one-versus-rest AUC" in rocpanel(f"{STAGES} --multiclass").out
    assert "VUS" in rocpanel(f"{STAGES} --order none --order early --order late --force").out
    assert reported[1].model.classes == ("none", "early", "late")


def test_inspect_needs_no_label_and_no_case(rocpanel):
    assert "Could be the label" in rocpanel("inspect cohort.csv").out
    assert "'late' 15" in rocpanel("inspect cohort.csv --label stage").out
    assert "No --case was given" in rocpanel("inspect cohort.csv --label label").out
    assert "case 'case' 30" in rocpanel("inspect cohort.csv --label label --case case").out


def test_only_data_and_options_make_a_run_different(cohort, rocpanel, refused, reported):
    assert rocpanel(RUN).status == 0
    Path("renamed.csv").write_bytes(Path("cohort.csv").read_bytes())
    same = RUN.replace("cohort", "renamed").replace("--out out", "--out ./out/")
    assert rocpanel(f"{same} --jobs 2 --seed 0 --method panel --max-markers 10").status == 0

    assert "--force" in refused(f"{RUN} --seed 1")
    cohort[1:].to_csv("cohort.csv", index=False)
    assert "--force" in refused(RUN)
    assert len(reported) == 2
    assert rocpanel(f"{RUN} --force").status == 0


def test_a_runs_own_table_is_not_a_prespecified_list(cohort, rocpanel, refused):
    assert rocpanel(RUN).status == 0
    again = RUN.replace("--out ", "--out again/")
    for table in ("panel.csv", "features.csv"):
        (own,) = Path().glob(f"*/{table}")
        assert "60 of these very samples" in refused(f"{again} --candidates {own} --prespecified")
    cohort.assign(**cohort.filter(regex=r"^m\d") * 1.1).to_csv("cohort.csv", index=False)
    status, out, err = rocpanel(f"{again} --candidates {own} --prespecified")
    assert status == 0 and "declared to be fixed" in out and "heading" not in err

    model = own.with_name("model.json")
    assert (
        "run that made this model concluded"
        in rocpanel(f"score {model} cohort.csv --out s.csv").err
    )
    assert "sensitivity, expected to be" in rocpanel(f"plan {model} --precision 0.1").out
