import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from rocpanel import InputError, PanelClassifier, PanelWarning, evaluate, roc
from tests.studies import study_from
from tests.validation.studies import in_duplicate, study

NAMES = np.array(["control", "case"])


@pytest.fixture(scope="module")
def model():
    X, y = study((40, 40), shift=1.2)
    return PanelClassifier(n_markers=3, case="case").fit(X, NAMES[y]).lock()


def test_figures_are_those_of_the_locked_scores(model):
    X, y = study((30, 20), shift=1.2, seed=1)
    result = evaluate(model, X, NAMES[y])
    scores, calls = model.decision_function(X), model.predict(X) == "case"
    delong = roc.delong_interval(y, scores)
    assert result.auc == pytest.approx(roc_auc_score(y, scores))
    assert result.auc_interval == pytest.approx((delong.low, delong.high))
    np.testing.assert_array_equal(result.confusion, confusion_matrix(y, calls))
    assert result.sensitivity == calls[y == 1].mean()
    assert result.specificity_interval == roc.exact_interval((~calls[y == 0]).sum(), 30)
    assert result.calibration.mean_observed == 0.4
    assert result.markers.loc["m0", "auc"] == pytest.approx(roc_auc_score(y, X["m0"]))
    assert (result.verdict.level, result.warnings) == ("evidence", ())
    assert "30 control, 20 case" in repr(result)
    assert evaluate(model, X, y).auc == result.auc


def test_a_panel_that_runs_the_other_way_is_not_flipped(model):
    X, y = study(shift=1.2, seed=1)
    with pytest.warns(PanelWarning) as caught:
        result = evaluate(model, X, 1 - y)
    assert "runs the other way" in str(caught[0].message)
    assert result.auc < 0.2
    assert result.verdict.level == "no_evidence"


@pytest.mark.parametrize("kind", [int, float, bool])
def test_a_model_whose_case_is_zero_keeps_its_direction(kind):
    (X, y), (new, truth) = study(), study(seed=1)
    classifier = PanelClassifier(case=0).fit(X, 1 - y)
    assert evaluate(classifier, new, (1 - truth).astype(kind)).auc > 0.85


def test_a_shifted_marker_is_measured_and_named(model):
    X, y = study((40, 40), shift=1.2)
    X["m1"] += 2 * X["m1"].std(ddof=0)
    with pytest.warns(PanelWarning, match="over one training SD.*: m1"):
        shifts = evaluate(model, X, y).markers["shift"]
    assert shifts.to_dict() == pytest.approx({"m0": 0, "m1": 2, "m2": 0}, abs=1e-9)


def test_replicates_do_not_narrow_the_intervals(model):
    X, y = study(shift=1.2, seed=1)
    doubled, doubled_y, groups = in_duplicate(X, y)
    plain, naive = evaluate(model, X, y), evaluate(model, doubled, doubled_y)
    grouped = evaluate(model, doubled, doubled_y, groups=groups)
    assert grouped.auc_interval == pytest.approx(plain.auc_interval, abs=0.02)
    assert np.ptp(grouped.auc_interval) > 1.3 * np.ptp(naive.auc_interval)
    assert np.ptp(grouped.sensitivity_interval) > 1.2 * np.ptp(naive.sensitivity_interval)


@pytest.mark.parametrize("strays", [10, 1000])
def test_a_site_effect_in_the_new_cohort_is_no_evidence(model, strays):
    X, y = study((50, 50), shift=0, seed=1)
    sites = np.where(np.arange(1, 101) % strays == 0, 1 - y, y)
    X.iloc[:, :3] += 1.2 * sites[:, None]
    assert evaluate(model, X, y).verdict.level == "evidence"
    with pytest.warns(PanelWarning, match="Batch and label go together"):
        result = evaluate(model, X, y, batches=sites)
    assert result.verdict.level == "no_evidence"
    assert result.within_batch_interval[0] < 0.5 < result.within_batch_interval[1]


def test_markers_are_found_by_a_mapping(model):
    X, y = study(seed=1, shift=1.2)
    result = evaluate(model, X.rename(columns={"m0": "first"}), y, mapping={"m0": "first"})
    assert result.auc == evaluate(model, X, y).auc
    assert result.notes[0] == "Marker m0 was read from column first."


@pytest.mark.parametrize("order", [None, [0, 1, 2]])
def test_several_classes(order):
    (X, y), (new, truth) = study((20,) * 3, 2), study((20,) * 3, 2, seed=1)
    classifier = PanelClassifier(order=order, n_markers=3).fit(X, y)
    result = evaluate(classifier, new, truth)
    np.testing.assert_array_equal(
        result.confusion, confusion_matrix(truth, classifier.predict(new))
    )
    assert result.chance < result.auc_interval[0] < result.auc < result.auc_interval[1]


def test_a_model_must_be_one_of_ours():
    with pytest.raises(InputError, match="load_model"):
        evaluate("model.json", *study())


@pytest.mark.filterwarnings("ignore::rocpanel.PanelWarning")
def test_golubs_training_panel_works_on_the_test_samples(public_data):
    table = pd.read_csv(public_data / "sets" / "leukemia_golub.csv.gz", index_col="sample")
    y, training = table.pop("label"), table.pop("meta_split") == "train"
    X = pd.DataFrame(table.to_numpy(float), table.index, table.columns)
    classifier = PanelClassifier(case="AML").fit(X[training], y[training])
    result = evaluate(classifier, X[~training], y[~training])
    assert result.confusion.to_numpy().sum() == 34
    assert result.auc > 0.85
    assert not any("training scale" in warning for warning in result.warnings)


def test_a_study_brings_its_design_and_its_names_for_the_classes(model):
    X, y, groups = in_duplicate(*study(shift=1.2, seed=1))
    apart = evaluate(model, X, y, groups=groups)
    whole = evaluate(model, study_from(X, y, ("well", "ill"), groups=groups))
    assert (whole.auc, whole.auc_interval) == (apart.auc, apart.auc_interval)
    assert "Samples labelled 'ill' are taken as the model's 'case'." in whole.notes
    with pytest.warns(PanelWarning, match="though it has a class .* too"):
        assert evaluate(model, study_from(X, y, ("case", "control"))).auc == apart.auc
