"""What the values mean: non-detects, units, loading, covariates and repeated patients."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocpanel import (
    InputError,
    PanelClassifier,
    PanelWarning,
    PTIFSClassifier,
    TGDRClassifier,
    analyse,
    load_model,
    read_study,
    roc,
    validate,
)
from rocpanel.study import Schema
from tests.studies import study_from

METHODS = [PanelClassifier, TGDRClassifier, PTIFSClassifier]
QUICK = {"n_splits": 20, "n_permutations": 0, "n_jobs": 1, "progress": False}


def table(n=80, p=60, shifts=(), seed=0, sd=0.5):
    """Log-normal features in mixed units. The first rise in cases, by `shifts` SDs."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    logs = rng.normal(size=(n, p))
    logs[:, : len(shifts)] += np.outer(y, shifts)
    return pd.DataFrame(np.exp(sd * logs + rng.normal(4, 1, p))).add_prefix("m"), y


def new_auc(classifier, X, y, n=80, **design):
    """Trained on the first `n` samples, and tested on the rest."""
    return roc.auc(y[n:], classifier.fit(X[:n], y[:n], **design).decision_function(X[n:]))


def auc_of_formula(classifier, X, y):
    """As `new_auc`, but counting the samples that are too blank to be given a score."""
    model = classifier.fit(X[:80], y[:80]).lock()
    return roc.auc(y[80:], model.formula.scores(model.values(X[80:]))[:, 0])


def as_read(folder, X, y=None, **options):
    X.assign(**{} if y is None else {"label": y}).to_csv(folder / "t.csv", index_label="sample")
    return read_study(folder / "t.csv", label=None if y is None else "label", **options)


@pytest.mark.parametrize("method", METHODS)
def test_a_protein_seen_in_only_one_class_leads_the_panel(method):
    X, y = table(40, 11)
    X["m10"] = X["m10"].where((y == 1) & (np.arange(40) != 7))
    fitted = method().fit(X, y)
    assert fitted.markers_[0] == "m10"
    assert (fitted.model_.score(X)["call"] == y.astype(str)).mean() > 0.85


def test_a_feature_that_is_only_present_or_absent_is_a_candidate():
    X, y = table(40, 11)
    X["m10"] = np.where(y, 5.0, np.nan)
    assert PanelClassifier().fit(X, y).markers_[0] == "m10"


@pytest.mark.parametrize("written", ["<{:.6g}", "<LOD", "n.d.", ""])
def test_values_under_a_limit_keep_their_meaning(tmp_path, written):
    X, y = table(90, 30, [2.2])
    limit = X["m0"].quantile(0.45)
    censored = X.astype({"m0": object}).assign(
        m0=X["m0"].where(X["m0"] > limit, written.format(limit))
    )
    as_numbers = validate(PanelClassifier(), X, y, **QUICK).auc
    assert as_numbers > 0.88
    assert (
        validate(PanelClassifier(), as_read(tmp_path, censored, y), **QUICK).auc > as_numbers - 0.05
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_value_beyond_a_limit_scores_as_far_out_as_the_limit(tmp_path, method):
    X, y = table(shifts=[2.5])
    model = method().fit(X, y).lock()
    low, high = X["m0"].min(), X["m0"].max()
    cells = [low, f"<{low}", "<LOD", X["m0"].median(), "", high, f">{high}"]
    new = pd.concat([X.iloc[[0]]] * 7, ignore_index=True).assign(m0=cells)
    at_low, under, undetected, middle, blank, at_high, over = model.score(as_read(tmp_path, new))[
        "score"
    ]
    assert undetected < at_low and under == pytest.approx(at_low) and over == pytest.approx(at_high)
    assert abs(blank - middle) < (at_high - at_low) / 5


def test_blanks_are_low_where_they_are_non_detects_and_neutral_where_they_are_random():
    X, y = table(680, 60, [1.2] * 4)
    censored = X.where(X.quantile(0.4) < X)
    random = X.where(np.random.default_rng(1).random(X.shape) > 0.2)
    for blanked, right, wrong in ((censored, "low", "centre"), (random, "centre", "low")):
        aucs = {
            gaps: auc_of_formula(PanelClassifier(gaps=gaps), blanked, y)
            for gaps in ("auto", right, wrong)
        }
        assert aucs["auto"] == pytest.approx(aucs[right], abs=0.02)
        assert aucs["auto"] > aucs[wrong] + 0.05


@pytest.mark.parametrize("whole_assays", [True, False])
def test_blanks_that_go_with_the_class_across_many_features_are_no_marker(whole_assays):
    X, y = table(680, 100)
    rng = np.random.default_rng(1)
    blank = rng.random((680, 1 if whole_assays else 100)) < np.where(y, 0.4, 0.05)[:, None]
    X = X.mask(blank & (np.arange(100) < (30 if whole_assays else 100)))
    assert auc_of_formula(PanelClassifier(n_markers=10), X, y) < 0.57


@pytest.mark.parametrize("gaps", ["low", "centre"])
def test_a_sample_with_nothing_measured_gets_no_call(gaps):
    X, y = table(shifts=[2.5])
    model = PanelClassifier(n_markers=1, gaps=gaps).fit(X, y).lock()
    new = X[:3].copy()
    new.iloc[0], new.iloc[1, 0] = np.nan, np.nan
    scores = model.score(new)
    assert scores["call"].tolist() == ["", "0" if gaps == "low" else "", "0"]
    assert scores["score"].isna().tolist() == (scores["call"] == "").tolist()
    with pytest.warns(PanelWarning, match="Nothing was measured in"):
        model.predict(new)


@pytest.mark.parametrize("method", [PanelClassifier, PTIFSClassifier])
@given(seed=st.integers(0, 10**6), kind=st.sampled_from(["raw", "logged", "zeros", "blanks"]))
def test_no_unit_changes_the_panel_or_the_scores(method, seed, kind):
    X, y = table(60, 25, [1.5, -1.5, 1], seed, sd=0.9)
    low = X.quantile(0.3) > X
    X = {"raw": X, "logged": np.log(X) - 4, "zeros": X.mask(low, 0), "blanks": X.mask(low)}[kind]
    rescaled = X * 10 ** np.random.default_rng(seed).uniform(-6, 6, 25)
    one, other = (method(normalise="no").fit(values, y) for values in (X, rescaled))
    assert one.markers_.tolist() == other.markers_.tolist()
    np.testing.assert_allclose(one.predict_proba(X), other.predict_proba(rescaled), atol=1e-6)


def test_proportions_beside_logged_values_do_as_well_as_if_scaled_alike():
    X, y = table(680, 200, [1.2] * 4)
    mixed = np.log2(X)
    mixed.iloc[:, :100] = 0.5 + 0.03 * (mixed - mixed.mean()).iloc[:, :100]
    alike = (mixed - mixed.mean()) / mixed.std()
    assert new_auc(PanelClassifier(), mixed, y) == pytest.approx(
        new_auc(PanelClassifier(), alike, y)
    )
    assert new_auc(PanelClassifier(), mixed, y) > 0.85


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("form", ["raw", "logged", "censored", "zeros"])
def test_loading_that_differs_by_class_is_no_marker(method, form):
    X, y = table(680, 120)
    X = X.mul(np.where(y, 1.5, 1), axis=0)
    low = np.quantile(X, 0.3) > X
    X = {"raw": X, "logged": np.log2(X), "censored": X.mask(low), "zeros": X.mask(low, 0)}[form]
    assert new_auc(method(), X, y) < 0.58
    assert new_auc(method(normalise="no"), X, y) > 0.8


def test_loading_is_no_marker_where_every_feature_is_often_not_detected(tmp_path):
    aucs = []
    for seed in range(10):
        X, y = table(700, 120, seed=seed)
        loading = np.where(y, 1.5, 1) * np.random.default_rng(seed).lognormal(0, 0.2, len(y))
        X = X.mul(loading, axis=0)
        X = X.where(X.quantile(0.4) < X)
        PanelClassifier().fit(X[:100], y[:100]).save(tmp_path / "model.json")
        model = load_model(tmp_path / "model.json")
        assert [level.quantile for level in model.formula.levels] == [0.75]
        scores = model.formula.scores(model.values(X[100:]))[:, 0]
        too_faint = model.unscorable(X[100:])
        assert too_faint.any() and not scores[too_faint].any()
        aucs.append(roc.auc(y[100:], scores))
    assert np.mean(aucs) < 0.53


@pytest.mark.parametrize("blanks", ["cut off", "random", "random, over a floor of noise"])
def test_blanks_are_low_where_unrelated_features_lack_their_lower_tails(blanks):
    rng = np.random.default_rng(0)
    X = rng.lognormal(8, 1, (40, 60)) + 1e5 * ("floor" in blanks)
    lost = np.quantile(X, 0.4, axis=0) > X if blanks == "cut off" else rng.random(X.shape) < 0.4
    X[lost & (np.arange(60) < 45)] = np.nan
    model = PanelClassifier(n_markers=10).fit(X, np.arange(40) % 2).model_
    assert model.formula.transforms.blank_is_low.mean() == (blanks == "cut off")


def test_a_marker_on_top_of_loading_is_found_and_the_level_is_reported(tmp_path):
    X, y = table(80, 120, [2.0])
    X = X.mul(np.where(y, 1.5, 1), axis=0)
    result = analyse(study_from(X, y, ("well", "ill")), PanelClassifier(), **QUICK)
    (level,) = result.classifier.levels_
    assert result.model.markers[0] == "m0" and result.validation.auc > 0.8
    assert level.differs_by_class and level.auc > 0.95 and level.n_references == 30
    assert any("overall level differs by class" in warning for warning in result.warnings)

    result.classifier.save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    np.testing.assert_allclose(model.scores(3 * X[model.columns]), result.model.scores(X))


def test_without_such_a_difference_a_panel_needs_only_its_own_markers():
    for seed in range(10):
        X, y = table(80, 60, [1.5] * 8, seed)
        loading = np.exp(np.random.default_rng(seed).normal(0, 0.2, 40)).repeat(2)
        model = PanelClassifier().fit(X.mul(loading, axis=0), y).lock()
        assert model.columns == model.markers


@pytest.mark.parametrize("fractional", [False, True])
def test_counts_use_the_median_of_ratios_on_a_few_references(fractional):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    rates = np.exp(rng.normal(4, 1.5, 400) + rng.normal(0, 0.2, (60, 400)))
    rates[:, 0] = 0.4 * rates.sum(axis=1).mean() * np.exp(rng.normal(0, 0.2, 60)) * (1 + 2 * y)
    X = rng.poisson(rates * np.exp(rng.normal(0, 0.7, (60, 1)))).astype(float)
    X += fractional * rng.random(X.shape) * (np.arange(400) % 2)
    model = PanelClassifier().fit(X, y).lock()
    (level,) = model.formula.levels
    assert model.markers[0] == "x0" and len(model.columns) <= 40
    references = X[:, [int(name[1:]) for name in level.references]]
    literal = np.median(references / np.exp(np.log(references).mean(axis=0)), axis=1)
    np.testing.assert_allclose(level.of(references), literal)


def test_counts_that_are_mostly_zero_are_put_over_their_total():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = rng.poisson(np.exp(rng.normal(0, 1, (60, 1))) * 20, (60, 200)) * (
        rng.random((60, 200)) < 0.3
    )
    assert [level.rule for level in PanelClassifier().fit(X, y).levels_] == ["total"]


def test_each_joined_file_has_its_own_level():
    X, y = table(680, 120)
    X.iloc[:, 60:] = X.iloc[:, 60:].mul(np.where(y, 2, 1), axis=0)
    study = study_from(X[:80], y[:80], ("0", "1"))
    fitted = PanelClassifier(n_markers=10).fit(replace(study, schema=Schema(blocks=(60, 60))))
    assert roc.auc(y[80:], fitted.decision_function(X[80:])) < 0.57
    assert all(int(name[1:]) >= 60 for name in fitted.model_.references)


def test_markers_that_only_copy_a_skewed_covariate_are_not_credited():
    credited = 0
    for seed in range(6):
        X, y = table(150, 20, seed=seed)
        rng = np.random.default_rng(seed)
        X["ca19_9"] = np.exp(2 * (rng.normal(size=150) + 1.2 * y))
        X[["m0", "m1", "m2"]] = X[["ca19_9"]].to_numpy() * np.exp(rng.normal(size=(150, 3)))
        result = validate(PanelClassifier(covariates="ca19_9"), X, y, baselines=True, **QUICK)
        credited += result.baselines.loc["Clinical model alone", "low"] > 0
    assert credited == 0


def test_beside_a_real_covariate_a_panel_may_have_no_markers(tmp_path):
    losses, sizes = [], []
    for seed in range(10):
        X, y = table(1120, 200, seed=seed)
        X["age"] = np.random.default_rng([seed, 1]).normal(60 + 10 * y, 8)
        classifier = PanelClassifier(covariates="age")
        losses.append(roc.auc(y[120:], X["age"][120:]) - new_auc(classifier, X, y, 120))
        sizes.append(len(classifier.markers_))
        if not sizes[-1]:
            classifier.save(tmp_path / "model.json")
    assert np.median(sizes) == 0 and np.mean(losses) < 0.015
    assert load_model(tmp_path / "model.json").columns == ["age"]


@pytest.mark.parametrize("value", [1.0, np.nan, "same", " "])
def test_a_constant_or_empty_covariate_is_an_error(value):
    X, y = table()
    with pytest.raises(InputError, match="'age' is empty, or the same"):
        PanelClassifier(covariates="age").fit(X.assign(age=value), y)


@pytest.mark.parametrize("method", METHODS)
def test_a_patient_with_many_samples_weighs_as_one(method):
    once, repeated = [], []
    for seed in range(5):
        X, y = table(660, 100, [1.3] * 3, seed)
        rows = np.r_[np.arange(60), np.arange(6).repeat(24)]
        once.append(new_auc(method(), X, y, 60))
        fitted = method().fit(X.iloc[rows], y[rows], groups=rows)
        repeated.append(roc.auc(y[60:], fitted.decision_function(X[60:])))
    assert np.mean(repeated) > np.mean(once) - 0.025


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_the_rows_changes_nothing(method):
    X, y = table(shifts=[1, 1, 0.5, 0.5])
    order, groups = np.random.default_rng(0).permutation(80), np.arange(80) // 4
    one = method().fit(X.to_numpy(), y, groups=groups)
    other = method().fit(X.to_numpy()[order], y[order], groups=groups[order])
    np.testing.assert_allclose(one.cv_scores_, other.cv_scores_)
    np.testing.assert_allclose(one.predict_proba(X), other.predict_proba(X))
    quick = QUICK | {"n_splits": 3, "n_permutations": 3, "splits_per_permutation": 1}
    one = validate(method(), X, y, groups=groups, **quick)
    other = validate(method(), X.iloc[order], y[order], groups=groups[order], **quick)
    np.testing.assert_allclose(one.split_aucs, other.split_aucs)
    np.testing.assert_allclose(one.permutation_means, other.permutation_means)


def test_markers_that_alone_are_always_detected_are_not_taken_for_a_level():
    y = np.arange(60) % 2
    logs = np.random.default_rng(0).standard_normal((60, 1000))
    logs[:, :50] += y[:, None]
    X = np.where(logs < -0.25, np.nan, np.exp(logs + 8))
    assert PanelClassifier().fit(X, y).levels_ == []
