import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rocpanel import InputError, PanelClassifier, PanelWarning, evaluate, load_model, roc, transfer
from rocpanel.model import save_model
from rocpanel.sites import moving
from tests.model.cohorts import counts, with_covariates
from tests.sites.places import cohorts, rates, site

RELEASED = sorted((Path(__file__).parents[1] / "model" / "version_1").glob("*.json"))


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(moving, "_RESAMPLES", 20)


@pytest.fixture(scope="module")
def model():
    return PanelClassifier(include=["g0", "g1", "g2"], n_markers=3).fit(*site("raw", 300)).lock()


def controls(scale, n=40, seed=1, **options):
    return site(scale, n, 0, seed, **options)


def some_controls(y, n=10):
    return np.where(np.arange(len(y)) < n, 0, np.nan)


@pytest.mark.parametrize("scale", ["raw", "logged", "ratios"])
def test_known_controls_restore_both_rates(model, scale, tmp_path):
    expected = rates(model, *site("raw", 2000, seed=9))
    save_model(moved := transfer(model, *controls(scale, 150)), tmp_path / "model.json")
    new, truth = site(scale, 2000, seed=9)
    assert rates(moved, new, truth) == pytest.approx(expected, abs=0.06)
    one = load_model(tmp_path / "model.json").score(new.iloc[[7]])["score"]
    assert one[0] == moved.score(new)["score"][7]


def test_controls_keep_the_specificity_where_cases_are_rare_and_unlabelled_samples_do_not(model):
    new, found = site("logged", 1000, seed=99), []
    for seed in range(25):
        X, y = site("logged", 100, 0.1, seed)
        with pytest.warns(PanelWarning, match=r"training mix \(50% 0, 50% 1\)"):
            moved = transfer(model, X), transfer(model, X, some_controls(y))
        found.append([rates(panel, *new)[0] for panel in moved])
    expected = rates(model, *site("raw", 2000, seed=9))[0]
    assert np.mean(found, axis=0)[1] == pytest.approx(expected, abs=0.05)
    assert np.mean(found, axis=0)[0] < expected - 0.2


def test_units_change_nothing_and_a_second_transfer_changes_little(model):
    (X, y), (new, _) = site("raw", seed=1), site("raw", 300, seed=2)
    moved, units = transfer(model, X, some_controls(y)), np.geomspace(1e-3, 1e3, 12)
    other = transfer(model, X * units, some_controls(y))
    assert np.allclose(moved.decision_function(new), other.decision_function(new * units))
    again = transfer(moved, X, some_controls(y))
    assert np.mean(again.predict(new) == moved.predict(new)) > 0.95 and len(again.transfers) == 2


def test_a_marker_that_fails_at_the_site_loses_weight(model):
    X, y = site("logged", 150, seed=1)
    X["g1"] = site("logged", 150, seed=2, effect=0)[0]["g1"].to_numpy()
    weights = transfer(model, X, some_controls(y, 30)).formula.weights[0] / model.formula.weights[0]
    failed = model.markers.index("g1")
    assert weights[failed] < 0.75 * np.delete(weights, failed).min()


def test_enough_labels_refit_the_weights_and_keep_the_rule_of_the_cut_off():
    X, y, names = cohorts()
    fitted = PanelClassifier(n_markers=3, specificity=0.9).fit(X, y, cohorts=names)
    (X, y), (new, truth) = site("logged", 300, seed=1), site("logged", 2000, seed=2)
    X["g1"], new["g1"] = -X["g1"], -new["g1"]
    moved = transfer(fitted, X, y)
    assert moved.transfers[0].refitted == ("weights", "calibration", "cut_off")
    assert moved.formula.weights[0, moved.markers.index("g1")] < 0
    assert rates(moved, new, truth)[0] == pytest.approx(0.9, abs=0.04)
    onward = transfer(moved, 3 * X[y == 0], y[y == 0])
    assert rates(onward, 3 * new, truth) == pytest.approx(rates(moved, new, truth), abs=0.02)
    assert transfer(fitted, X[131:169], y[131:169]).transfers[0].refitted == ()


def test_the_cut_offs_interval_narrows_with_more_controls(model):
    few, many = (transfer(model, *controls("logged", n)).transfers[0] for n in (10, 250))
    assert np.ptp(few.cut_off_interval) > 2.5 * np.ptp(many.cut_off_interval)
    assert many.cut_off_interval[0] < model.calibration.cut_off < many.cut_off_interval[1]


def test_evaluate_leaves_out_the_labelled_reference(model):
    X, y = site("logged", seed=1)
    with pytest.warns(PanelWarning, match="10 of these 80 samples were labelled references"):
        result = evaluate(transfer(model, X, some_controls(y)), X, y)
    assert list(result.scores["sample"]) == list(X.index[10:])
    with pytest.raises(InputError, match="Evaluate it on new samples"):
        evaluate(transfer(model, X, y), X, y)


def test_the_training_samples_are_no_test_once_a_marker_is_dropped(model):
    X, y = site("raw", 300)
    with pytest.warns(PanelWarning, match="training mix"):
        moved = transfer(model, X, drop="g0")
    with pytest.raises(InputError, match="Evaluate it on new samples"):
        evaluate(moved, X[["g1", "g2"]], y)


def test_a_dropped_marker_leaves_what_a_fit_without_it_gives():
    X, y = site("raw", 1000)
    X["g1"] *= X["g0"] ** 0.8
    full, rest = (
        PanelClassifier(include=names, n_markers=len(names), specificity=0.9).fit(X, y).lock()
        for names in (["g0", "g1", "g2"], ["g1", "g2"])
    )
    moved = transfer(full, X[y == 0].drop(columns="g0"), y[y == 0], drop="G0")
    assert sorted(moved.columns) == ["g1", "g2"] and moved.transfers[0].replaced == {"g0": None}
    assert np.corrcoef(moved.decision_function(X), rest.decision_function(X))[0, 1] > 0.99
    assert rates(moved, X, y) == pytest.approx(rates(rest, X, y), abs=0.04)


@pytest.mark.parametrize("known_from", ["the reference", "training", "labels"])
def test_a_swap_finds_the_direction_of_the_new_marker(model, known_from):
    (X, y), (new, truth) = site("logged", 200, seed=1), site("logged", 2000, seed=2)
    X["g3"], new["g3"] = -X["g3"], -new["g3"]
    if known_from == "training":
        model = replace(model, substitutes={"g0": {"g3": -0.93}})
    X = X if known_from == "the reference" else X.drop(columns="g0")
    rows = slice(None if known_from == "labels" else 100)
    swapped, dropped = (
        transfer(model, X[rows], y[rows], **change)
        for change in ({"swap": "g0=g3"}, {"drop": "g0"})
    )
    new = new.drop(columns="g0")
    aucs = [roc.auc(truth, panel.decision_function(new)) for panel in (swapped, dropped)]
    assert aucs[0] > aucs[1] + 0.02 and rates(swapped, new, truth).min() > 0.78


@pytest.mark.parametrize("assay", ["its references", "other references", "cycles", "normalised"])
def test_a_count_panel_moves_to_an_assay_of_a_few_genes(assay):
    model = PanelClassifier(n_markers=3).fit(*counts(100)).lock()
    X, y = counts(700, seed=1)
    others = X.columns.difference(model.columns)[:6].tolist()
    references = model.references[:6] if assay == "its references" else others
    X, options = X[[*model.markers, *references]] + 0.5, {"level_from": others}
    if assay == "its references":
        options = {}
    elif assay == "cycles":
        X, options["ct"] = 33 - np.log2(X), True
    elif assay == "normalised":
        X, options = X[model.markers].div(X[others].mean(axis=1), axis=0), {"normalise": "no"}
        with pytest.raises(InputError, match="--level-from"):
            transfer(model, X[:200:2], y[:200:2])
    moved = transfer(model, X[:200:2], y[:200:2], **options)
    assert set(moved.columns) <= set(X) and rates(moved, X[200:], y[200:]).min() > 0.85


def test_counts_lose_their_depth_though_training_had_no_level():
    X, y = counts(700, seed=1)
    model = PanelClassifier(n_markers=3).fit(
        np.log(X[:100].div(X[:100].mean(axis=1), axis=0)), y[:100]
    )
    moved = transfer(model, X[100:300:2], y[100:300:2])
    assert not model.model_.references and rates(moved, X[300:], y[300:]).min() > 0.85


def test_a_marker_that_no_control_has_counts_when_it_is_seen(model):
    (X, y), (new, truth) = controls("raw"), site("raw", 400, seed=2)
    X["g0"], new["g0"] = 0.0, 1e-4 * truth
    with pytest.warns(PanelWarning, match="'g0' never varies"):
        moved = transfer(model, X, y)
    terms = moved.formula.terms(moved.values(new))[:, moved.markers.index("g0")]
    assert terms[truth == 1] == pytest.approx(1) and (terms[truth == 0] < 0).all()


@pytest.mark.parametrize("order", [None, [0, 1, 2]])
def test_several_classes_and_covariates_transfer_from_one_known_class(order):
    X, y = site("raw", 300, 0.66, n_classes=3)
    fitted = PanelClassifier(covariates=["age", "centre"], order=order).fit(
        with_covariates(X, y), y
    )
    accuracies = []
    for scale in ("raw", "ratios"):
        X, y = site(scale, 900, 0.66, seed=1, n_classes=3)
        X = with_covariates(X, y)
        model = fitted.model_ if scale == "raw" else transfer(fitted, X, some_controls(y, 60))
        accuracies.append(np.mean(model.predict(X).astype(int) == y))
    assert accuracies[1] == pytest.approx(accuracies[0], abs=0.05)


def test_a_model_with_no_profile_transfers_nearly_as_well(model):
    new, reference = site("logged", 2000, seed=9), controls("logged", 100)
    old = transfer(replace(model, profile=None, record=None), *reference)
    assert rates(old, *new) == pytest.approx(rates(transfer(model, *reference), *new), abs=0.05)


@pytest.mark.filterwarnings("ignore::rocpanel.PanelWarning")
@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.stem)
def test_a_released_model_moves_to_other_units(file):
    model, table = load_model(file), pd.read_csv(file.with_suffix(".csv"))
    table = pd.concat([table] * 2, ignore_index=True)[model.columns]
    other = table.assign(**{name: 100 * table[name] for name in model.markers})
    scores = [transfer(model, each).scores(each) for each in (table, other)]
    assert np.corrcoef(scores[0][:, 0], scores[1][:, 0])[0, 1] > 0.99


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda X: X[:4], {"label": "status", "control": "well"}, "Too few reference samples: 4"),
        (lambda X: X[:9], {}, "9 unlabelled"),
        (lambda X: X.assign(who=list("ab") * 20), {"group": "who"}, "2 unlabelled"),
        (lambda X: X.drop(columns="g1"), {}, "lacks 'g1'.*--drop"),
        (lambda X: X.assign(g1=np.nan), {}, "no values.*'g1'"),
        (None, {"label": "status"}, "model's classes are '0', '1'"),
        (None, {"label": "status", "control": "healthy"}, "No sample is 'healthy'"),
        (None, {"control": "well"}, "with --label"),
        (None, {"drop": "g7"}, "'g7' is not among the model's markers"),
        (None, {"drop": ["g0", "g1", "g2"]}, "no markers"),
        (None, {"swap": "g0=g1"}, "bring in one that is there"),
        (None, {"swap": "g0"}, "OLD=NEW"),
        (None, {"swap": "g0=g9"}, "Nothing shows how 'g9' goes with 'g0'"),
    ],
)
def test_what_cannot_be_done_is_refused_in_words(model, change, options, message):
    X = controls("logged")[0].assign(status="well")
    with pytest.raises(InputError, match=message):
        transfer(model, change(X) if change else X, **options)


@pytest.mark.parametrize("path", [("sites", "raw", "terms"), ("profile", "means")])
def test_a_file_whose_new_parts_disagree_is_refused(path, tmp_path):
    X, y, names = cohorts()
    PanelClassifier().fit(X, y, cohorts=names).save(file := tmp_path / "model.json")
    part = content = json.loads(file.read_text())
    for key in path:
        part = part[key]
    part.pop()
    file.write_text(json.dumps(content))
    with pytest.raises(InputError, match=f"`{path[0]}` does not agree"):
        load_model(file)
