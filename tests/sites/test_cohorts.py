import numpy as np
import pandas as pd
import pytest

from rocpanel import (
    InputError,
    PanelClassifier,
    PanelWarning,
    PTIFSClassifier,
    TGDRClassifier,
    load_model,
    roc,
    transfer,
    validate,
)
from rocpanel.fitting import Labels
from rocpanel.outcomes import outcome_of
from rocpanel.study import Design
from rocpanel.validation.statistics.cohorts import Forest
from tests.sites.places import SCALES, cohorts, rates, site

QUICK = {"n_permutations": 0, "n_jobs": 1, "progress": False}


@pytest.mark.parametrize("method", [PanelClassifier, TGDRClassifier, PTIFSClassifier])
def test_each_method_works_at_every_site_whatever_its_mix_was(method, tmp_path):
    X, y, names = cohorts()
    fitted = method().fit(X, y, cohorts=names)
    assert {"g1", "g2"} <= set(fitted.markers_)
    fitted.save(tmp_path / "model.json")
    for scale in SCALES:
        new, truth = site(scale, n=600, seed=1)
        model = load_model(tmp_path / "model.json").at_site(scale)
        assert rates(model, new, truth).min() > 0.72
        assert (model.scores(new) == fitted.model_.at_site(scale).scores(new)).all()


def test_a_cohorts_units_and_the_order_of_the_rows_change_nothing():
    X, y, names = cohorts()
    first = PanelClassifier().fit(X, y, cohorts=names)
    order, other = np.random.default_rng(0).permutation(len(y)), X.copy()
    other[names == "raw"] *= 1000
    second = PanelClassifier().fit(other.iloc[order], y[order], cohorts=names[order])
    assert list(second.markers_) == list(first.markers_)
    assert np.allclose(second.cross_fitted_scores_, first.cross_fitted_scores_[order])


def test_a_sites_formula_gives_the_terms_that_were_trained_on():
    X, y, names = cohorts()
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.05).assign(age=np.arange(len(y)) % 9)
    X.loc[names == "ratios", "g1"] = 3.0
    classifier = PanelClassifier(n_markers=3, include="g1", covariates="age")
    model = classifier.fit(X, y, cohorts=names).model_
    terms = np.empty((len(y), len(model.terms)))
    for name in SCALES:
        own = model.at_site(name)
        terms[names == name] = own.formula.terms(own.values(X[names == name]))
    assert np.allclose(terms.mean(axis=0), model.profile.shares @ model.profile.term_means)
    study = classifier.prepare(X, y, cohorts=names).study
    assert np.allclose(terms, model.formula.terms(model.values(study)))


def test_raw_values_from_an_unknown_site_are_not_guessed_at():
    X, y, names = cohorts()
    fitted = PanelClassifier().fit(X, y, cohorts=names)
    for attempt in (fitted.predict, fitted.model_.score, lambda _: fitted.model_.at_site("Hull")):
        with pytest.raises(InputError, match="rocpanel transfer"):
            attempt(X)


def test_a_cohort_is_tested_as_transfer_would_score_it():
    X, y, names = cohorts()
    result = validate(PanelClassifier(n_markers=3), X, y, cohorts=names, **QUICK)
    for name, auc in result.cohorts.left_out["auc"].items():
        new = names == name
        fitted = PanelClassifier(n_markers=3).fit(X[~new], y[~new], cohorts=names[~new])
        with pytest.warns(PanelWarning, match="training mix"):
            scores = transfer(fitted, X[new]).scores(X[new])[:, 0]
        assert auc == pytest.approx(roc.auc(y[new], scores))
        assert np.allclose(result.held_out.set_index("sample")["score"][X.index[new]], scores)
    table = result.cohorts.left_out
    assert table["weight"].tolist() == pytest.approx(np.array([0.25, 0.16, 0.16]) / 0.57)
    assert result.auc == pytest.approx(table["auc"] @ table["weight"])


def test_no_label_of_a_cohort_reaches_the_panel_that_scores_it():
    X, y, names = cohorts()
    X = X.assign(age=np.random.default_rng(1).normal(size=len(y)) + y)
    design = {"cohorts": names, "batches": np.arange(len(y)) % 2, "groups": np.arange(len(y)) // 2}
    relabelled = np.where(names == "raw", y[::-1] * (np.arange(len(y)) > 9), y)
    first, second = (
        validate(
            PanelClassifier(covariates="age"), X, labels, **design, **QUICK
        ).held_out.set_index("sample")[["score", "probability", "call"]]
        for labels in (y, relabelled)
    )
    left_out = X.index[names == "raw"]
    pd.testing.assert_frame_equal(first.loc[left_out], second.loc[left_out])
    assert not np.allclose(first["score"].drop(left_out), second["score"].drop(left_out))


def test_the_mix_of_cases_does_not_pass_for_signal():
    results = []
    for seed in range(8):
        X, y, names = cohorts((0.1, 0.9), effect=0, seed=seed)
        assert roc.auc(1 - y, X["g5"]) > 0.8
        results.append(validate(PanelClassifier(), X, y, cohorts=names, **QUICK))
    assert np.mean([result.auc for result in results]) == pytest.approx(0.5, abs=0.08)
    assert [result.verdict.level for result in results].count("no_evidence") >= 7


@pytest.mark.parametrize(("effect", "level"), [(1.3, "evidence"), (0, "not_across_batches")])
def test_evidence_does_not_rest_on_one_cohort(effect, level):
    X, y, names = cohorts((0.5, 0.5), n=100)
    X[names == "logged"] = site("logged", 100, effect=effect)[0]
    panel = PanelClassifier(n_markers=1, candidates=["g1"])
    if not effect:  # the marker's direction is then down to luck, so make it lean the right way
        X.loc[names == "logged", "g1"] += 0.1 * y[names == "logged"]
    options = QUICK | {"n_permutations": 19, "prespecified": True}
    assert validate(panel, X, y, cohorts=names, **options).verdict.level == level


def test_a_cohort_of_one_class_is_left_out_by_name():
    X, y, names = cohorts((0.4, 0.6, 1.0))
    with pytest.warns(PanelWarning, match="Left out the cohort 'ratios'"):
        result = validate(PanelClassifier(), X, y, cohorts=names, **QUICK)
    assert list(result.cohorts.counts.index) == ["logged", "raw"]
    X, y, names = cohorts((0.0, 1.0))
    with pytest.raises(InputError, match="cannot be told from the disease"):
        PanelClassifier().fit(X, y, cohorts=names)


def test_a_cohort_that_lacks_one_of_several_classes_trains_and_is_not_tested():
    X, y, names = cohorts((0.66,) * 3, n_classes=3, n=120)
    kept = (names != "raw") | (y < 2)
    X, y, names = X[kept], y[kept], names[kept]
    result = validate(PanelClassifier(), X, y, cohorts=names, **QUICK)
    assert list(result.cohorts.left_out.index) == ["logged", "ratios"] and result.auc > 0.75
    fitted = PanelClassifier(n_markers=3).fit(X, y, cohorts=names)
    common = fitted.model_.values(fitted.prepare(X, y, cohorts=names).study).mean(axis=1)
    assert np.ptp([common[(names == name) & (y == 0)].mean() for name in SCALES]) < 0.15


def test_a_feature_that_some_cohort_or_the_next_platform_lacks_is_never_chosen():
    X, y, names = cohorts()
    X.loc[names == "raw", "g1"] = np.nan
    fitted = PanelClassifier(n_markers=4, also_in=X.columns.drop("g2").str.upper())
    assert not {"g1", "g2"} & set(fitted.fit(X, y, cohorts=names).markers_)


def test_a_platform_of_markers_from_these_samples_gives_no_evidence():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    X = pd.DataFrame(rng.normal(size=(40, 500))).add_prefix("g")
    chosen = PanelClassifier(n_markers=5).fit(X, y).markers_
    options = QUICK | {"n_splits": 10, "n_permutations": 19, "splits_per_permutation": 2}
    result = validate(PanelClassifier(also_in=X[chosen]), X, y, **options)
    assert result.auc > 0.85 and result.verdict.level == "conditional"


def test_heterogeneity_is_dersimonian_and_lairds():
    y, names = np.arange(600) % 2, np.arange(600) // 200
    labels = Labels(outcome_of("ab"), y, Design.of(600, cohorts=names).nested())
    forest = Forest(labels, [np.flatnonzero(names == name) for name in range(3)])
    found = forest.heterogeneity(np.array([0.6, 0.7, 0.8]))
    # With equal cohorts, tau squared is the figures' variance less Hanley and McNeil's.
    sampling = (0.21 + 99 * (0.7 / 1.3 - 0.49) + 99 * (0.98 / 1.7 - 0.49)) / 100**2
    assert found.tau == pytest.approx((0.01 - sampling) ** 0.5, rel=0.01)
    assert found.i_squared == pytest.approx(1 - sampling / 0.01, abs=0.01)
    assert forest.heterogeneity(np.full(3, 0.7))[:3] == pytest.approx((1, 0, 0))
