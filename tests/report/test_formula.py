"""Scores worked out from the printed page alone, as a spreadsheet would, match the model's."""

import html
import math
import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rocpanel import PanelClassifier, PanelWarning, TGDRClassifier
from rocpanel.report import write_evaluation
from tests.report.results import evaluation, result, study

SPREADSHEET = {
    "ASINH": np.arcsinh,
    "EXP": math.exp,
    "IF": lambda test, yes, no: yes if test else no,
    "IFNA": lambda value, fallback: fallback if math.isnan(value) else value,
    "ISNUMBER": lambda value: not isinstance(value, str),
    "LOWER": str.lower,
    "MAX": np.maximum,
    "MEDIAN": lambda values: SPREADSHEET["PERCENTILE"](values, 0.5),
    "MIN": np.minimum,
    "NA": lambda: math.nan,
    "PERCENTILE": lambda v, share: np.quantile(np.where(v > 0, v, v[v > 0].min()), share),
    "SQRT": math.sqrt,
    "SUM": lambda *values: np.nansum(values),
    "SUMPRODUCT": np.dot,
    "TRIM": str.strip,
}
KINDS_IN_SCOPE = {
    "all rows": {"marker", "covariate", "category"},
    "markers and covariates": {"marker", "covariate"},
    "markers": {"marker"},
    "markers and references": {"marker"},
    "categories": {"category"},
}


def texts(pattern, page):
    return [html.unescape(re.sub("<.*?>", "", part)) for part in re.findall(pattern, page, re.S)]


def as_python(expression):
    """The name that a step sets, and its right-hand side compiled."""
    name, _, right = expression.partition(" = ")
    parts = re.split(r'("(?:[^"]|"")*")', right)
    parts[::2] = [part.replace("^", "**").replace(" = ", " == ") for part in parts[::2]]
    parts[1::2] = [repr(part[1:-1].replace('""', '"')) for part in parts[1::2]]
    return name, compile("".join(parts), expression, "eval")


class Sheet:
    def __init__(self, page):
        section = re.search(r'<section id="formula">.*?</section>', page, re.S)[0]
        self.steps = [
            (scope, *as_python(expression))
            for scope, step in re.findall(r'<li data-scope="(.*?)">(.*?)</li>', section, re.S)
            for expression in texts("<code>(.*?)</code>", step)
        ]
        headings, *rows = (
            texts("<t[hd].*?>(.*?)</t[hd]>", row) for row in re.findall("<tr>(.*?)</tr>", section)
        )
        self.rows = [
            {"kind": "marker"}
            | {
                heading: cell
                if heading in ("name", "kind", "level", "example")
                else np.float64(cell)
                for heading, cell in zip(headings, row, strict=True)
            }
            for row in rows
        ]
        listed = section.partition('class="references"')[2]
        self.references = texts("<bdi.*?>(.*?)</bdi>", listed)
        self.typical = np.array(texts("<data>(.*?)</data>", listed), dtype=float)
        checks = texts("<code>(.*?)</code>", section.partition('id="example"')[2])
        self.example = {name: float(value) for name, value in (c.split(" = ") for c in checks)}

    def fill(self, values, references):
        rows = [row | {"value": v} for row, v in zip(self.rows, values, strict=True)]
        cells = {"reference": references, "typical": self.typical}
        for scope, name, code in self.steps:
            if scope == "the sample":
                columns = {key: [row[key] for row in rows] for key in rows[0]}
                cells[name] = eval(code, SPREADSHEET | columns | cells)
            for row in rows:
                if row["kind"] in KINDS_IN_SCOPE.get(scope, ()):
                    with np.errstate(all="ignore"):  # unlike a spreadsheet, this IF works out both
                        row[name] = eval(code, SPREADSHEET | cells | row)
        return {name: cell for name, cell in cells.items() if name not in ("reference", "typical")}

    def score(self, sample):
        values = ["" if pd.isna(sample[row["name"]]) else sample[row["name"]] for row in self.rows]
        return self.fill(values, sample[self.references].to_numpy(float))


def assert_reproduces(folder, model, X):
    sheet = Sheet((folder / "report.html").read_text(encoding="utf-8"))
    found = pd.DataFrame([sheet.score(sample) for _, sample in X.iterrows()])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PanelWarning)
        scores, probabilities, calls = model.scores(X), model.predict_proba(X), model.predict(X)
    two = len(model.classes) == 2
    assert scores.std() > 0.1
    np.testing.assert_allclose(found.filter(like="score"), scores, atol=2e-6)
    np.testing.assert_allclose(found.filter(like="probability"), probabilities[:, two:], atol=2e-6)
    if two:
        assert found["call"].tolist() == calls.tolist()

    example = [r["example"] if r["kind"] == "category" else float(r["example"]) for r in sheet.rows]
    cells = sheet.fill(example, sheet.typical if len(sheet.typical) else np.array([1e6]))
    assert len(sheet.example) >= 2
    assert {name: cells[name] for name in sheet.example} == pytest.approx(sheet.example, abs=6e-5)


@pytest.mark.parametrize("kind", ["signal", "multiclass", "ordered", "clinical", "tgdr", "ptifs"])
def test_the_formula_of_a_run(written, kind):
    analysis = result(kind)
    X = analysis.study.X.copy()
    X.loc["s3", analysis.model.markers[0]] = np.nan
    X.loc["s4", analysis.model.markers[0]] = -50.0
    if "smoking" in X:
        X.loc[["s5", "s6"], "smoking"] = ["a new level", " NEVER"]
        X.loc["s7", "age"] = np.nan
    assert_reproduces(written(kind), analysis.model, X)


@pytest.mark.parametrize(
    ("classifier", "prepare", "expected"),
    [
        (PanelClassifier(counts=True), lambda X: X.round(), "MEDIAN(reference / typical)"),
        (
            PanelClassifier(counts=True),
            lambda X: X.round() * (X.quantile(0.6) < X),
            "SUM(reference)",
        ),
        (
            PanelClassifier(normalise="median", gaps="low"),
            lambda X: X.where(X.quantile(0.3) < X),
            "PERCENTILE(reference / typical, 0.75)",
        ),
        (PanelClassifier(gaps="low"), lambda X: X, "IFNA(x, low)"),
        (TGDRClassifier(floor=200, ceiling=1500, max_steps=20), lambda X: X, "MIN(x, 1500)"),
        (PanelClassifier(zero_is_missing=True), lambda X: X.fillna(0), "x = 0"),
        (PanelClassifier(log=False), lambda X: np.log(X) * 1e-3 + 1e6, "u = (x - centre)"),
    ],
    ids=[
        "counts",
        "sparse counts",
        "often blank",
        "low blanks",
        "clipped",
        "zeros",
        "large offset",
    ],
)
def test_the_formula_on_each_scale(tmp_path, classifier, prepare, expected):
    cohort = study()
    X = prepare(cohort.X)
    model = classifier.fit(X, cohort.y).lock()
    write_evaluation(evaluation(model, prepare(study(seed=1).X), cohort.y), tmp_path)
    assert expected in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert_reproduces(tmp_path, model, X)


def test_the_formula_of_a_model_file_that_squashes_only_some_markers(tmp_path):
    analysis = result("signal")
    some = np.arange(len(analysis.model.terms)) % 2 == 0
    model = replace(analysis.model, formula=replace(analysis.model.formula, squashed=some))
    write_evaluation(evaluation(model, 1.1 * analysis.study.X, analysis.study.y), tmp_path)
    assert_reproduces(tmp_path, model, analysis.study.X)
