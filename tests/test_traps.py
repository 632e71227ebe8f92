"""Studies that once got a claim which nothing had tested, each with the right verdict."""

import warnings

import numpy as np
import pandas as pd
import pytest

from rocpanel import InputError, PanelClassifier, PanelWarning, analyse, evaluate, read_study
from rocpanel.model import load_model, save_model
from tests.studies import study_from
from tests.validation.studies import run

QUICK = {
    "n_splits": 20,
    "n_permutations": 19,
    "splits_per_permutation": 4,
    "n_jobs": 1,
    "progress": False,
}
CLASSES = ("control", "case")


def table(n=80, n_features=30, shift=0.0, n_true=3, seed=0, y=None):
    y = np.arange(n) % 2 if y is None else y
    logs = np.random.default_rng(seed).standard_normal((len(y), n_features))
    logs[:, :n_true] += shift * y[:, None]
    return pd.DataFrame(np.exp(logs + 5)).add_prefix("m").add_prefix("s", axis=0), y


def verdict(study, classifier=None, **options):
    return analyse(study, classifier or PanelClassifier(), **QUICK | options).validation.verdict


def check(verdict, name):
    (found,) = (each for each in verdict.checks if each.name == name)
    return found


@pytest.fixture
def read(tmp_path):
    def write_and_read(X, y, **options):
        X.assign(label=y).to_csv(tmp_path / "study.csv", index_label="sample")
        return read_study(tmp_path / "study.csv", label="label", **options)

    return write_and_read


@pytest.mark.parametrize("option", ["candidates", "include"])
def test_a_list_from_the_same_samples_gives_no_evidence(option):
    study = study_from(*table(60, 500), CLASSES)
    listed = PanelClassifier(**{option: PanelClassifier(n_markers=6).fit(study).markers_})
    found = verdict(study, listed)
    assert (found.level, check(found, "list").result) == ("conditional", "failed")
    assert check(found, "permutation").result == "passed"
    assert verdict(study, listed, prespecified=True).level == "evidence"


def test_a_list_is_no_condition_where_all_the_features_give_evidence_too():
    study = study_from(*table(shift=1.5), CLASSES)
    assert verdict(study, PanelClassifier(candidates=["m0", "m1"])).level == "evidence"


@pytest.mark.parametrize("name", ["plate", "Site", "study_centre", "BatchID", "run", "TMT plex"])
@pytest.mark.parametrize("codes", [(1, 2), ("A", "B")])
@pytest.mark.parametrize("strays", [9, 1000])
def test_a_batch_that_is_tied_to_the_label_stops_the_run(read, name, codes, strays):
    X, y = table()
    X[name] = np.array(codes)[np.where(np.arange(1, 81) % strays, y, 1 - y)]
    with pytest.raises(InputError, match=f"tied to the label.*--batch '?{name}"):
        verdict(read(X, y))


def test_a_batch_is_never_a_marker_and_stops_nothing_once_given_or_if_balanced(read):
    X, y = table(shift=1.5)
    X["plate"], X["site"] = np.arange(80) // 20, np.where(np.arange(80) % 7, y, 1 - y)
    result = analyse(read(X, y, batch="site"), PanelClassifier(), **QUICK)
    assert "plate" not in result.validation.selection_frequency
    assert [e.names for e in result.study.exclusions] == [("plate",)]
    with pytest.raises(InputError, match="'plate' names a patient, plate"):
        verdict(read(X, y, batch="site"), PanelClassifier(include="plate"))
    with pytest.raises(InputError, match="--batch site instead"):
        verdict(read(X, y, batch="plate"))


@pytest.mark.parametrize("name", ["patient_id", "Subject", "who"])
def test_a_patient_who_repeats_stops_the_run(read, name):
    X, y = table(y=np.arange(80) // 4 % 2, shift=1.5)
    X[name] = [f"P{row // 4:02}" for row in range(80)]
    for options in ({}, {"exclude": name}):
        with pytest.raises(InputError, match=f"--group {name}"):
            verdict(read(X, y, **options))
    assert verdict(read(X, y, group=name)).level == "evidence"


def test_other_descriptive_columns_stop_nothing(read):
    X, y = table(shift=1.5)
    X["tumour_site"] = np.where(y, np.resize(["colon", "colon", "rectum"], 80), "none")
    X["stage"], X["patient"] = np.where(y, "T2N0", ""), [f"P{row}" for row in range(80)]
    X["age"], X["well_column"] = 10 + 40 * y + X["m9"].round() % 12, np.arange(80) // 8
    assert verdict(read(X, y, exclude=["age", "well_column"])).level == "evidence"


def test_a_run_order_that_follows_the_label_is_a_condition(read):
    X, y = table(shift=1.5)
    X["injection_order"] = np.lexsort((X["m9"], y)).argsort()
    assert verdict(read(X, y)).level == "conditional"
    assert verdict(read(X.assign(injection_order=X["m9"].argsort()), y)).level == "evidence"


def test_one_profile_with_two_labels_stops_the_run():
    X, y = table()
    X.loc["s1"] = X.loc["s0"].round(1)
    with pytest.raises(InputError, match="two ids and two labels: 's0' and 's1'"):
        verdict(study_from(X, y, CLASSES))


def test_a_signal_at_one_site_does_not_hold_across_sites():
    sites = np.repeat(["large", "b", "c"], [140, 30, 30])
    (signal, y), (noise, _) = table(200, shift=2), table(200)
    found = verdict(study_from(pd.concat([signal[:140], noise[140:]]), y, CLASSES, batches=sites))
    assert (found.level, check(found, "chance").result) == ("not_across_batches", "passed")
    assert verdict(study_from(signal, y, CLASSES, batches=sites)).level == "evidence"


@pytest.mark.parametrize("ordered", [False, True])
def test_the_pair_that_cannot_be_told_apart_is_named(ordered):
    y = np.arange(120) % 3
    X = table(y=1 * (y == 2), shift=3)[0]
    found = verdict(study_from(X, y, ("healthy", "benign", "cancer"), ordered=ordered))
    assert found.level == "partial" and found.headline.endswith("tells healthy from benign.")
    assert (
        verdict(study_from(table(y=y, shift=2)[0], y, "abc", ordered=ordered)).level == "evidence"
    )


def with_age(n, shift, seed, n_features=5):
    X, y = table(n, n_features, shift, n_true=1, seed=seed)
    X["age"] = 60 + 10 * (np.random.default_rng([seed, 1]).standard_normal(n) + 1.2 * y)
    return study_from(X, y, CLASSES, covariates=["age"])


def test_a_small_gain_over_a_covariate_is_mostly_credited_and_none_is_not():
    def credited(shift):
        studies = (with_age(200, shift, seed) for seed in range(12))
        options = {"n_permutations": 19, "splits_per_permutation": 5, "baselines": True}
        return sum(
            run(s, None, n_splits=10, **options).verdict.level == "evidence" for s in studies
        )

    assert credited(0.72) > 6  # which raises the AUC from 0.802 to 0.839
    assert credited(0) <= 2


def test_a_new_cohort_does_not_credit_noise_markers_for_a_covariate():
    def level(shift):
        model = PanelClassifier(include="m0").fit(with_age(200, shift, 0))
        with warnings.catch_warnings(action="ignore", category=PanelWarning):
            return evaluate(model, with_age(200, shift, 1)).verdict

    assert level(0).headline.endswith("the markers add to the clinical covariates (age).")
    assert (level(0).level, level(1).level) == ("no_added_value", "evidence")


def test_rare_cases_are_found_as_often_as_controls_are_cleared():
    X, y = table(y=1 * (np.arange(1500) < 15), shift=0.9, n_features=6)
    result, released = (
        run(X, y, PanelClassifier(cut_off=rule)) for rule in ("balanced", "probability")
    )
    assert result.sensitivity == pytest.approx(result.specificity, abs=0.15)
    assert released.sensitivity < 0.15
    assert check(released.verdict, "calls").result == "failed"


def test_many_weak_markers_are_a_signal_that_no_small_panel_holds():
    found = verdict(
        study_from(*table(100, 1000, shift=0.25, n_true=200), CLASSES),
    )
    assert (found.level, found.headline) == (
        "diffuse",
        "There is a signal, but no small panel holds it.",
    )
    assert verdict(study_from(*table(100, 600), CLASSES)).level == "no_evidence"


@pytest.fixture(scope="module")
def model():
    return analyse(
        study_from(*table(200, shift=1.2), CLASSES), PanelClassifier(n_markers=3), **QUICK
    ).model


def test_a_model_knows_its_training_samples_and_repeats_its_verdict(tmp_path):
    X, y = table()
    save_model(
        analyse(study_from(X, y, CLASSES), PanelClassifier(n_markers=1), **QUICK).model,
        tmp_path / "m.json",
    )
    model, new = load_model(tmp_path / "m.json"), table(seed=1)[0]
    mixed = pd.concat([X[:10], new[10:]], ignore_index=True).astype("float32")
    for given, count in ((X, 80), (X[model.markers][::-1], 80), (mixed, 10)):
        with pytest.raises(InputError, match=f"trained on {count} of these 80"):
            evaluate(model, given, y)
    with pytest.warns(PanelWarning, match="concluded: There is no evidence of a usable panel"):
        model.score(new)
    assert evaluate(model, new, y).notes[-1].endswith("no evidence of a usable panel.")


@pytest.mark.parametrize("factor", [1.5, 2])
def test_scaled_values_keep_the_ranking_and_lose_the_calls(model, factor):
    X, y = table(200, shift=1.2, seed=1)
    assert evaluate(model, X, y).verdict.level == "evidence"
    with warnings.catch_warnings(action="ignore", category=PanelWarning):
        found = evaluate(model, factor * X, y)
    assert found.verdict.headline == "The ranking holds in this cohort, but the calls do not."
    assert "`rocpanel transfer`" in check(found.verdict, "transfer").detail
    assert "logged" not in " ".join(found.warnings)


@pytest.mark.parametrize("changed", [["m0"], ["m0", "m1", "m2"]])
def test_scoring_warns_of_other_units_as_evaluating_does(model, changed):
    X, y = table(shift=1.2, seed=1)
    X[changed] /= 20
    with pytest.warns(
        PanelWarning, match="times those in training|training means.*: m0"
    ) as scoring:
        model.score(X)
    with pytest.warns(PanelWarning):
        assert str(scoring[0].message) in evaluate(model, X, y).warnings
