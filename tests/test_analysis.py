from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

from rocpanel import InputError, PanelClassifier, analyse, validate
from rocpanel.analysis import PairwiseAnalysis, class_pairs
from rocpanel.analysis.features import principal_components
from rocpanel.fitting.tuning import learn_values
from rocpanel.study import Design
from tests.studies import study_from

QUICK = {"n_splits": 6, "n_permutations": 0, "n_jobs": 1, "progress": False}


def make_study(classes=("healthy", "cancer"), **fields):
    """`up` rises from class to class and `down` falls. The case's name sorts first."""
    rng = np.random.default_rng(1)
    y = rng.permutation(np.repeat(range(len(classes)), 30))
    X = pd.DataFrame(rng.normal(size=(len(y), 6)), columns=["up", "down", *"abcd"])
    X["up"] += 1.5 * y
    X["down"] -= 1.5 * y
    X.index = [f"s{i}" for i in range(len(y))]
    return study_from(np.exp(X + 5), y, classes, **fields)


def test_the_panel_table_follows_the_case_and_the_validation_is_validates():
    study, classifier = make_study(), PanelClassifier(n_markers=2)
    result = analyse(study, classifier, **QUICK)
    assert result.model.classes == ("healthy", "cancer")
    assert result.panel["direction"].to_dict() == {"up": "up", "down": "down"}
    assert np.sign(result.panel["weight"]).to_dict() == {"up": 1, "down": -1}
    assert result.panel.loc["down", "apparent_auc"] == pytest.approx(
        roc_auc_score(study.y, -study.X["down"])
    )
    pd.testing.assert_frame_equal(result.marker_values, study.X[result.model.markers])
    assert result.validation.auc == validate(classifier, study.X, study.y, **QUICK).auc
    assert not hasattr(classifier, "markers_") and classifier.case is None
    assert "Markers (2)" in str(result)


def test_a_near_copy_of_a_marker_is_its_substitute():
    study = make_study()
    study.X["twin"] = study.X["up"] * np.random.default_rng(0).uniform(0.99, 1.01, 60)
    panel = analyse(study, PanelClassifier(n_markers=2), **QUICK).panel.drop("down")
    assert {*panel.index, *panel["substitute"]} == {"up", "twin"}


@pytest.mark.parametrize(("asked", "logged"), [("auto", False), (True, True)])
def test_what_the_format_knows_gives_way_to_the_user(asked, logged):
    result = analyse(make_study(preprocessing={"log": False}), PanelClassifier(log=asked), **QUICK)
    assert result.model.formula.transforms.knees.all() == logged


def test_the_design_reaches_the_validation_and_the_model():
    study = make_study(covariates=("d",))
    site = pd.Series(np.where(np.arange(60) % 10, study.y, 1 - study.y), study.X.index)
    pair = study.y * 100 + study.y.groupby(study.y).cumcount() // 2
    result = analyse(
        replace(study, design=Design.of(60, groups=pair, batches=site)), PanelClassifier(), **QUICK
    )
    assert result.model.covariates == ["d"]
    assert result.warnings[0] == result.validation.batches.warning
    held_out = result.validation.held_out
    assert set(held_out.groupby(["split", held_out["sample"].map(pair)]).size()) == {2}


def test_too_few_controls_for_the_specificity_is_a_warning():
    result = analyse(make_study(), PanelClassifier(specificity=0.99), **QUICK)
    assert "takes at least 99 controls to set, and there are 30" in result.warnings[0]


def test_fewer_markers_than_were_asked_for_is_a_warning():
    result = analyse(make_study(), PanelClassifier(n_markers=4, candidates=["up", "down"]), **QUICK)
    assert "4 markers were asked for" in result.warnings[0] and "at 2" in result.warnings[0]


def test_refusals_come_before_the_validation(monkeypatch):
    monkeypatch.delattr("rocpanel.analysis.whole.validate")
    study = make_study()
    with pytest.raises(InputError, match="without labels"):
        analyse(replace(study, y=None), PanelClassifier())
    with pytest.raises(InputError, match="'coded'"):
        analyse(replace(study, X=study.X.assign(coded=1.0 + study.y)), PanelClassifier())
    with pytest.raises(InputError, match="never varies"):
        analyse(replace(study, X=study.X.assign(flat=1.0)), PanelClassifier(include="flat"))


@pytest.mark.parametrize("ordered", [False, True])
def test_directions_among_several_classes(ordered):
    study = make_study(("none", "mild", "grave"), ordered=ordered)
    panel = analyse(study, PanelClassifier(n_markers=2), **QUICK).panel
    assert panel["direction"].to_dict() == {"up": "highest in grave", "down": "highest in none"}


def test_pairs_and_holms_adjustment():
    study = make_study(("none", "mild", "grave"))
    pairs = list(class_pairs(replace(study, design=Design.of(len(study.X), groups=study.X.index))))
    assert [pair.classes for pair in pairs] == [
        ("none", "mild"),
        ("none", "grave"),
        ("mild", "grave"),
    ]
    last = pairs[-1]
    assert list(last.groups) == list(last.X.index) == list(study.X.index[study.y > 0])
    assert list(last.y) == list(study.y[study.y > 0] - 1)

    analyses = [analyse(pair, PanelClassifier(), **QUICK) for pair in pairs]
    assert PairwiseAnalysis.of(analyses).table["p_holm"].isna().all()
    tested = [
        replace(each, validation=replace(each.validation, p_value=p))
        for each, p in zip(analyses, (0.04, 0.01, 0.03), strict=True)
    ]
    assert list(PairwiseAnalysis.of(tested).table["p_holm"]) == pytest.approx([0.06, 0.03, 0.06])


def test_the_components_are_those_of_the_terms():
    study = make_study()
    task = PanelClassifier().prepare(study)
    maker = learn_values(
        task.matrix, np.arange(60), task.labels, task.plan, np.random.default_rng(0)
    )
    terms = maker.make(np.arange(6))
    points = (terms.z.T / terms.gains)[maker.rows.argsort()]
    found, expected = principal_components(task, maker), PCA(2).fit(points)
    np.testing.assert_allclose(found.shares, expected.explained_variance_ratio_, atol=1e-4)
    np.testing.assert_allclose(
        found.table[["first", "second"]].abs(), np.abs(expected.transform(points)), atol=1e-3
    )
