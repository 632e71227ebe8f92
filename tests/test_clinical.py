"""What a paper on a panel needs beside its AUC."""

from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rocpanel import InputError, PanelClassifier, TGDRClassifier, analyse, evaluate, plan_study, roc
from rocpanel.analysis.samples import participants
from rocpanel.model.record import Expected
from tests.studies import study_from
from tests.test_traps import CLASSES, QUICK, table


def cohort(seed=0, n=120):
    """m0 to m2 are markers. s1 is a control that was labelled a case."""
    X, y = table(n, shift=1.6, seed=seed)
    rng = np.random.default_rng([seed, 1])
    X.loc["s1", ["m0", "m1", "m2"]] = 40
    X["old_test"] = np.where(np.arange(n) < 10, np.nan, rng.normal(size=n) - 0.7 * y)
    X["on_off"] = np.where(rng.random(n) < 0.1 + 0.3 * y, 5 + rng.random(n), 0)
    metadata = {
        "stage": np.where(y, np.resize(["I", "I", "II", "II"], n), "NA"),
        "age": rng.integers(40, 80, n).astype(str),
    }
    return study_from(X, y, CLASSES, metadata=pd.DataFrame(metadata, X.index))


@pytest.fixture(scope="module")
def analysis():
    options = QUICK | {"n_splits": 30, "compare": "old_test", "subgroup": ["Stage", "age"]}
    return analyse(cohort(), PanelClassifier(n_markers=3), **options)


def test_every_feature_has_its_own_figures(analysis):
    X, y, features = analysis.study.X, analysis.study.y == 1, analysis.features
    assert set(features.index) == set(X.columns) and "old_test" not in features.index
    p_values = stats.mannwhitneyu(X[y], X[~y], use_continuity=False, method="asymptotic").pvalue
    expected = pd.Series(stats.false_discovery_control(p_values), X.columns).drop("on_off")
    assert features["q_value"][expected.index].tolist() == pytest.approx(
        expected.tolist(), rel=0.01
    )
    assert features.loc["m1", "auc"] == pytest.approx(roc.auc(y, X["m1"]))
    assert 2 ** features.loc["m1", "log2_fold_change"] == pytest.approx(
        X["m1"][y].mean() / X["m1"][~y].mean()
    )
    assert features.loc["on_off", "detected_case"] == pytest.approx((X["on_off"][y] > 0).mean())
    assert features.loc["m1", "selection_frequency"] > analysis.validation.shuffled_frequency[0]


def test_a_mislabelled_sample_is_the_one_most_surely_wrong(analysis):
    held_out = analysis.held_out
    assert held_out["probability_of_label"].idxmin() == "s1"
    assert held_out.loc["s1", ["label", "call", "nearly_always_wrong"]].tolist() == [
        "case",
        "control",
        True,
    ]
    assert held_out["n_tested"].sum() == 30 * 40 and held_out["nearly_always_wrong"].mean() < 0.12


def test_an_existing_test_is_compared_on_the_same_samples(analysis):
    values, result = cohort().X["old_test"].dropna(), analysis.validation
    rows = result.held_out[result.held_out["sample"].isin(values.index)]
    gains = [
        roc.auc(s["label"] == "case", s["score"])
        - roc.auc(s["label"] == "case", -values[s["sample"]])
        for _, s in rows.groupby("split")
    ]
    (row,) = result.comparisons.itertuples()
    assert (row.n, row.direction, row.difference) == (110, "down", pytest.approx(np.mean(gains)))
    assert 0 < row.low < row.difference < row.high


@pytest.mark.filterwarnings("ignore::rocpanel.PanelWarning")
def test_a_new_cohort_by_subgroup_against_a_test_and_at_a_prevalence(analysis):
    new = cohort(seed=1)
    found = evaluate(analysis.model, new, compare="old_test", subgroup="stage", prevalence=0.02)
    y, scores, known = new.y.to_numpy(), found.scores["score"].to_numpy(), new.X["old_test"].notna()
    test = roc.delong_test(y[known], scores[known], -new.X["old_test"][known])
    assert found.comparisons.loc[0, ["low", "high"]].tolist() == [test.low, test.high]
    early, stages = (new.metadata["stage"] == "I").to_numpy(), found.subgroups.set_index("level")
    assert list(stages.index) == ["I", "II"] and np.isnan(stages.loc["I", "specificity"])
    assert stages.loc["I", "auc"] == roc.auc(y[early | (y == 0)], scores[early | (y == 0)])
    assert stages.loc["I", "sensitivity"] == np.mean(found.scores["call"][early] == "case")

    here = evaluate(analysis.model, new)
    assert (found.ppv, found.npv) == roc.predictive_values(here.sensitivity, here.specificity, 0.02)
    assert (found.scores["probability"] < here.scores["probability"]).all()
    assert found.calibration.intercept == pytest.approx(here.calibration.intercept, abs=1e-6)
    assert found.calibration.decision_curve["everyone"][0] == pytest.approx(0.02)


def test_probabilities_hold_at_the_prevalence_that_was_stated():
    panel = PanelClassifier(prevalence=0.05).fit(*table(600, 5, shift=1))
    new = table(n_features=5, shift=1, seed=1, y=1 * (np.arange(20_000) < 1000))[0]
    assert panel.predict_proba(new)[:, 1].mean() == pytest.approx(0.05, abs=0.008)
    np.testing.assert_array_equal(
        panel.predict(new), PanelClassifier().fit(*table(600, 5, shift=1)).predict(new)
    )


@pytest.mark.parametrize("method", [PanelClassifier, TGDRClassifier])
def test_a_sensitivity_is_the_mirror_of_a_specificity(method):
    (X, y), (new, truth) = table(400, shift=0.8), table(4000, shift=0.8, seed=1)
    calls = method(sensitivity=0.9).fit(X, y).predict(new)
    assert calls[truth == 1].mean() == pytest.approx(0.91, abs=0.04)
    assert np.mean(calls == 1 - method(specificity=0.9).fit(X, 1 - y).predict(new)) > 0.97
    with pytest.raises(InputError, match="Give one"):
        method(sensitivity=0.9, specificity=0.9).fit(X, y)


def test_the_participants_are_described_by_class(analysis):
    table = participants(analysis.study).set_index("characteristic")
    assert table.loc["stage: I"].tolist() == ["0 (0%)", "30 (50%)"]
    ages = analysis.study.metadata["age"].astype(int)[analysis.study.y == 1]
    assert table.loc["age", 1].startswith(f"{ages.median():g} ({ages.quantile(0.25):g} to")


@pytest.mark.parametrize("aim", [{"precision": 0.06}, {"lower_bound": 0.75}])
def test_a_planned_study_does_what_it_was_planned_to(analysis, aim):
    expected = dict.fromkeys(("auc", "sensitivity", "specificity"), Expected(0.85, 0.8, 0.9))
    model = replace(
        analysis.model, record=msgspec.structs.replace(analysis.model.record, expected=expected)
    )
    sizes, rng = plan_study(model, **aim).table, np.random.default_rng(0)
    y = np.repeat([0, 1], sizes.loc["AUC", list(CLASSES)].astype(int))
    shift, n = stats.norm.ppf(0.85) * 2**0.5, int(sizes.loc["sensitivity", "case"])
    areas = [roc.delong_interval(y, rng.normal(size=len(y)) + shift * y) for _ in range(600)]
    rates = [roc.exact_interval(right, n) for right in rng.binomial(n, 0.85, 600)]
    for low, high in (np.transpose([(a.low, a.high) for a in areas]), np.transpose(rates)):
        if "precision" in aim:
            assert np.mean(high - low) / 2 == pytest.approx(0.06, abs=0.004)
        else:
            assert np.mean(low > 0.75) == pytest.approx(0.81, abs=0.05)


def test_a_plan_needs_a_validated_model_and_an_aim_within_reach(analysis):
    assert "out of reach" in str(plan_study(analysis.model, lower_bound=0.999))
    with pytest.raises(InputError, match="never validated"):
        plan_study(PanelClassifier().fit(*table()).lock())
