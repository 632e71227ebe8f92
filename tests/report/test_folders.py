import html
import json
import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace

import matplotlib
import pandas as pd
import pytest

from rocpanel import PanelClassifier, load_model, plots
from rocpanel.analysis import analyse_pairs
from rocpanel.estimators import LassoClassifier
from rocpanel.report import Provenance, fingerprint, write_pairwise, write_run
from rocpanel.study import Schema
from tests.report.conftest import PROVENANCE
from tests.report.results import HOSTILE_MARKERS, KINDS, QUICK, result, run, study


def summary_of(folder):
    text = (folder / "summary.json").read_text(encoding="utf-8")
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def page_of(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def words_of(folder, section):
    markup = re.search(f'<section id="{section}".*?</section>', page_of(folder), re.S)[0]
    return " ".join(html.unescape(re.sub("<.*?>", "", markup.replace("</t", " </t"))).split())


def test_a_run_leaves_its_results_for_a_script(written):
    folder, analysis = written("signal"), result("signal")
    summary, validation = summary_of(folder), analysis.validation
    expected = {
        "n_cases": 45,
        "n_controls": 45,
        "n_features": 24,
        "markers": analysis.model.markers,
        "auc": validation.auc,
        "auc_interval": list(validation.auc_interval),
        "error": validation.error,
        "p_value": 1 / 20,
        "seed": 0,
        "run_id": PROVENANCE.run_id,
        "options": PROVENANCE.options,
        "inputs": PROVENANCE.inputs,
    }
    assert {key: summary[key] for key in expected} == expected
    assert summary["verdict"]["level"] == "evidence"
    assert load_model(folder / "model.json").markers == analysis.model.markers
    assert pd.read_csv(folder / "splits.csv")["auc"].mean() == pytest.approx(validation.auc)
    assert len(pd.read_csv(folder / "substitutes.csv")) == len(analysis.substitutes) > 0
    guarded = {"'" * name.startswith("=") + name for name in HOSTILE_MARKERS}
    assert set(pd.read_csv(folder / "panel.csv")["marker"]) == guarded


def test_classes_are_counted_by_name(written):
    counts = summary_of(written("multiclass"))["class_counts"]
    assert [counts[name] for name in result("multiclass").study.classes] == [31, 30, 30]


def test_what_does_not_apply_is_null(written):
    summary = summary_of(written("multiclass"))
    assert [summary[key] for key in ("p_value", "n_cases", "sensitivity", "cut_off")] == [None] * 4
    by_batch = summary_of(written("clinical"))["batches"]["by_batch"]
    assert [row["batch"] for row in by_batch if row["left_out_auc"] is None] == ["cases only"]


def test_an_evaluation_leaves_its_scores(written):
    folder, evaluation = written("evaluate"), result("evaluate")
    summary = summary_of(folder)
    for key in ("auc", "sensitivity", "specificity"):
        assert summary[key] == getattr(evaluation, key)
    assert summary["warnings"] == list(evaluation.warnings) != []
    scores = pd.read_csv(folder / "scores.csv")
    assert scores["score"].tolist() == pytest.approx(evaluation.scores["score"].tolist())


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_embeds_each_figure_file_once(written, kind):
    folder = written(kind)
    files = sorted((folder / "figures").glob("*.svg"))
    embedded = re.findall('src="data:image/svg.xml;base64,(.*?)"', page_of(folder))
    assert sorted(map(b64decode, embedded)) == sorted(file.read_bytes() for file in files)
    assert all(len(pd.read_csv(file.with_suffix(".csv"))) for file in files)
    assert summary_of(folder)["run_id"] == PROVENANCE.run_id


def test_the_figures_are_those_of_rocpanel_plots(written):
    for file in (written("clinical") / "figures").glob("*.svg"):
        assert getattr(plots, file.stem)(result("clinical")).to_svg().encode() == file.read_bytes()


def test_the_same_result_gives_the_same_bytes_whatever_the_rcparams(written, tmp_path):
    with matplotlib.rc_context({"axes.facecolor": "black", "savefig.bbox": "tight"}):
        write_run(result("noise"), tmp_path, PROVENANCE)
        assert matplotlib.rcParams["axes.facecolor"] == "black"
    assert page_of(tmp_path) == page_of(written("noise"))


@pytest.mark.parametrize(
    ("kind", "section", "present", "absent"),
    [
        ("signal", "methods", ["binormal AUC", "19 permutations", "set in advance at 9"], "batch"),
        ("tgdr", "methods", ["gradient descent", "(from 0 and 1)", "No permutation"], "binormal"),
        ("ptifs", "methods", ["threshold-independent", "1 stratified random split,"], "binormal"),
        ("ordered", "methods", ["volume under the ROC surface", "most probable"], "cut-off"),
        ("clinical", "methods", ["90% specificity", "age and smoking", "one group"], "0.5."),
        ("tgdr", "references", ["Ma S, Huang J"], "Wang Z"),
        ("ptifs", "references", ["Wang Z"], "Phipson"),
        ("tgdr", "selection", ["(chosen)", "Largest gradient", "Coefficient path"], "Stage"),
        ("ptifs", "selection", ["entered the anchor", "Apparent smoothed AUC"], "gradient"),
        ("signal", "panel", ["How often each marker was detected", "98%"], "None"),
        ("clinical", "comparisons", ["Added value", "same batch"], "None"),
        ("clinical", "flow", ["122 samples read", "2 no label", "25 features read"], "patient-0"),
    ],
)
def test_the_words_follow_what_ran(written, kind, section, present, absent):
    words = words_of(written(kind), section)
    assert [phrase for phrase in present if phrase not in words] == []
    assert absent not in words


def test_each_pair_has_a_safe_folder_that_accounts_for_the_other_classes(written):
    folder = written("pairwise")
    table = pd.read_csv(folder / "pairwise.csv")
    assert len(table) == 3 and table["folder"].str.fullmatch(r"\d-\w+-vs-\w+").all()
    for pair in summary_of(folder)["pairs"]:
        own = summary_of(folder / pair["folder"])
        assert (own["auc"], own["pairwise"]["p_holm"]) == (pair["auc"], pair["p_holm"])
        assert "90 samples read" in words_of(folder / pair["folder"], "flow")
    assert "for 3 of 3 pairs" in words_of(folder, "overview")


def test_pairs_that_fail_the_adjustment_are_not_counted(tmp_path):
    weak = [
        replace(pair, validation=replace(pair.validation, p_value=0.04))
        for pair in result("pairwise")[:2]
    ]
    write_pairwise(weak, tmp_path)
    assert "no evidence of a usable panel for any pair" in words_of(tmp_path, "overview")
    assert "p = 0.08, adjusted for 2 pairs" in words_of(next(tmp_path.glob("1-*")), "overview")


def test_a_pair_has_one_verdict_wherever_it_is_shown(tmp_path):
    pairs = analyse_pairs(study("abc"), PanelClassifier(), n_jobs=1, progress=False, **QUICK)
    write_pairwise(pairs, tmp_path)
    table = pd.read_csv(tmp_path / "pairwise.csv")
    assert table["p_holm"].tolist() == pytest.approx([0.15] * 3)
    assert set(table["verdict"]) == {"untested"} and str(pairs).count("not confirmed: ") == 3
    assert {summary_of(tmp_path / name)["verdict"]["level"] for name in table["folder"]} == {
        "untested"
    }
    assert words_of(tmp_path, "overview").count("Not confirmed") == 3
    assert "at least 59 permutations" in words_of(tmp_path, "overview")


def test_a_run_without_baselines_has_a_report(tmp_path):
    write_run(run(study(), LassoClassifier(n_markers=4), baselines=False), tmp_path)
    assert summary_of(tmp_path)["baselines"] == [] and "baseline" not in words_of(
        tmp_path, "methods"
    )
    assert "logistic lasso" in words_of(tmp_path, "methods")


def test_the_run_id_follows_options_and_contents_but_not_names():
    first = Provenance("a", {"seed": 0, "splits": 5}, {"a.csv": "11"})
    assert first.run_id == Provenance("b", {"splits": 5, "seed": 0}, {"b.csv": "11"}).run_id
    assert first.run_id != replace(first, options={"seed": 1, "splits": 5}).run_id
    assert first.run_id != replace(first, inputs={"a.csv": "12"}).run_id


def test_a_run_from_python_is_known_by_its_data_and_options():
    analysis = result("clinical")
    read = analysis.study
    variants = [
        analysis,
        replace(analysis, study=replace(read, X=read.X.assign(P3=read.X["P3"] + 1))),
        replace(analysis, study=replace(read, X=read.X.assign(smoking="never"))),
        replace(analysis, study=replace(read, y=1 - read.y)),
        replace(analysis, classifier=replace(analysis.classifier, cv=3)),
    ]
    ids = [fingerprint.of_analyses([variant]).run_id for variant in [*variants, analysis]]
    assert len(set(ids)) == len(variants)


def test_a_provenance_needs_no_heavy_import():
    code = (
        "import sys, rocpanel.report.provenance; print({'pandas', 'matplotlib'} & {*sys.modules})"
    )
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert found.stdout == "set()\n"


def test_features_go_by_their_names_and_files_keep_their_ids(tmp_path):
    named = replace(study(), schema=Schema(names={f"P{n}": f"GENE{n}" for n in range(24)}))
    named = replace(named, quality_controls=named.X[:3] * 1.01)
    analysis = run(named, PanelClassifier(n_markers=2))
    write_run(analysis, tmp_path)
    first = analysis.model.markers[0]
    shown = f"GENE{first[1:]} ({first})"
    assert all(shown in words_of(tmp_path, part) for part in ("overview", "panel", "features"))
    for figure in ("selection_frequency", "markers_by_class", "coefficient_path"):
        assert shown in (tmp_path / "figures" / f"{figure}.svg").read_text(encoding="utf-8")
    for table in ("panel", "features"):
        assert [first, f"GENE{first[1:]}"] in pd.read_csv(tmp_path / f"{table}.csv").iloc[
            :, :2
        ].to_numpy().tolist()
    assert len(pd.read_csv(tmp_path / "held_out.csv")) == 90
    points = analysis.components.table[["first", "second"]].to_numpy()
    assert points[-3:] == pytest.approx(points[:3], abs=0.05)  # the QCs, beside what they copy
