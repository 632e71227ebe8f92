"""What all the classifiers promise."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from rocpanel import GeneFilter, InputError, PanelClassifier, PTIFSClassifier, TGDRClassifier, roc
from rocpanel.estimators import LassoClassifier
from rocpanel.preprocess import matrix

every_method = pytest.mark.parametrize("method", [PanelClassifier, TGDRClassifier, PTIFSClassifier])


@pytest.fixture
def cohort():
    rng = np.random.default_rng(0)
    y = rng.permutation(90) % 2
    logs = rng.normal(size=(90, 80)) + rng.normal(6, 1, 80)
    logs[:, :3] += np.outer(y, [1.8, -1.5, 1.2])
    return pd.DataFrame(np.exp(logs), columns=[f"g{j}" for j in range(80)]), y


@parametrize_with_checks(
    [
        PanelClassifier(),
        TGDRClassifier(),
        PTIFSClassifier(),
        LassoClassifier(),
        GeneFilter(floor=-100, min_fold=None, min_range=0.1),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("method", "grid"),
    [
        (PanelClassifier, {"n_markers": [1, 3]}),
        (TGDRClassifier, {"max_steps": [1, 100]}),
        (PTIFSClassifier, {"max_markers": [1, 3]}),
    ],
)
def test_a_grid_search_over_a_pipeline_finds_the_larger_panel(method, grid, cohort):
    ((name, values),) = grid.items()
    name = f"{method.__name__.lower()}__{name}"
    pipeline = make_pipeline(SimpleImputer(), method())
    search = GridSearchCV(pipeline, {name: values}, scoring="roc_auc", cv=3).fit(*cohort)
    assert search.best_params_[name] == values[1]
    assert search.best_score_ > 0.85


def test_a_panel_selects_features_for_a_later_step(cohort):
    X, y = cohort
    pipeline = make_pipeline(PanelClassifier(n_markers=3), LogisticRegression(max_iter=999))
    assert pipeline.fit(X, y)[0].get_feature_names_out().tolist() == ["g0", "g1", "g2"]
    assert pipeline[1].n_features_in_ == 3


@every_method
def test_outputs_follow_classes_and_weights_follow_disease(method, cohort):
    X, y = cohort
    plain = method().fit(X, y)
    named = method(case="case").fit(X, np.where(y, "case", "control"))
    assert named.classes_.tolist() == ["case", "control"]
    np.testing.assert_array_equal(named.coef_, plain.coef_)
    assert dict(zip(named.markers_, named.coef_, strict=True))["g0"] > 0
    np.testing.assert_array_equal(named.decision_function(X), -plain.decision_function(X))
    np.testing.assert_array_equal(named.predict_proba(X), plain.predict_proba(X)[:, ::-1])
    np.testing.assert_array_equal(named.predict(X) == "case", plain.predict(X) == 1)
    np.testing.assert_array_equal(plain.predict(X), plain.predict_proba(X)[:, 1] > 0.5)
    scores = plain.model_.scores(X)[:, 0]
    np.testing.assert_allclose(plain.decision_function(X), scores - plain.threshold_)


def test_text_labels_fit_but_the_case_is_never_guessed(cohort, tmp_path):
    X, y = cohort[0], np.where(cohort[1], "case", "control")
    with pytest.raises(InputError, match="case="):
        PanelClassifier().fit(X, y).save(tmp_path / "model.json")
    with pytest.raises(InputError, match="case="):
        PanelClassifier(specificity=0.9).fit(X, y)


@every_method
def test_cross_fitted_scores_are_held_out_and_in_row_order(method, cohort):
    X, y = cohort
    assert roc.auc(y, method().fit(X, y).cross_fitted_scores_) > 0.85
    noise = [method().fit(X, np.roll(y, k)) for k in range(1, 9)]
    aucs = [roc.auc(np.roll(y, k), fit.cross_fitted_scores_) for k, fit in enumerate(noise, 1)]
    assert np.mean(aucs) < 0.6


@every_method
def test_included_markers_are_in_and_only_candidates_join_them(method, cohort):
    allowed = ["g1", "g10", "g11"]
    markers = set(method(include="g40", candidates=allowed).fit(*cohort).markers_)
    assert {"g40", "g1"} <= markers <= {"g40", *allowed}


@every_method
def test_covariates_are_in_unlogged_and_uncounted(method, cohort):
    X, y = cohort
    rng = np.random.default_rng(1)
    X = X.assign(age=rng.normal(60, 8, 90) + 6 * y, site=rng.choice(["A", "a ", "B"], 90))
    options = {"n_markers": 2} if method is PanelClassifier else {}
    model = method(covariates=["age", "site"], **options).fit(X, y).model_
    assert sorted(model.covariates) == ["age", "site"]
    assert sorted(term.level for term in model.terms if term.level) == ["a", "b"]
    assert next(t.mean for t in model.terms if t.name == "age") == pytest.approx(X["age"].mean())
    assert len(model.markers) == options.get("n_markers", len(model.markers))


def test_sequencing_depth_does_not_become_a_marker():
    rng = np.random.default_rng(2)
    y = np.arange(400) % 2
    depth = rng.lognormal(0, 0.5, 400) * np.where(y, 5, 1)
    X = rng.poisson(np.outer(depth, rng.lognormal(6, 1, 100)) * rng.lognormal(0, 0.3, (400, 100)))
    aucs = [
        roc.auc(
            y[100:], PanelClassifier(normalise=n).fit(X[:100], y[:100]).decision_function(X[100:])
        )
        for n in ("auto", "no")
    ]
    assert aucs[0] < 0.6 < 0.9 < aucs[1]


def test_a_large_matrix_in_another_layout_is_used_in_place(cohort, monkeypatch):
    X, y = np.asfortranarray(cohort[0], dtype=np.float32), cohort[1]
    copied = PanelClassifier().fit(X, y)
    monkeypatch.setattr(matrix, "_LARGEST_COPY", 0)
    assert np.shares_memory(PanelClassifier().prepare(X, y).matrix.features, X)
    table = pd.DataFrame(X, columns=cohort[0].columns, copy=False)
    table["sex"] = np.tile(["F", "M"], 45)
    assert np.shares_memory(PanelClassifier(covariates="sex").prepare(table, y).matrix.features, X)
    np.testing.assert_allclose(PanelClassifier().fit(X, y).coef_, copied.coef_, rtol=1e-9)


def test_a_near_copy_is_the_best_substitute_and_costs_nothing(cohort):
    X, y = cohort
    X = X.assign(twin=X["g0"] * np.random.default_rng(3).lognormal(0, 0.03, 90))
    panel = PanelClassifier(n_markers=4).fit(X, y)
    assert len({"g0", "twin"} & set(panel.markers_)) == 1
    swap = panel.substitutes(X, y).iloc[0]
    assert {swap["marker"], swap["substitute"]} == {"g0", "twin"}
    assert abs(swap["auc_lost"]) < 0.005


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_markers": 0}, "n_markers must be a whole number"),
        ({"n_markers": 1, "include": ["g1", "g2"]}, "include names 2 markers"),
        ({"include": "absent"}, "'absent'"),
        ({"include": "flat"}, "never varies: 'flat'"),
        ({"candidates": ["flat"]}, "None of the allowed"),
        ({"specificity": 95}, "specificity must be a number above 0 and below 1"),
        ({"case": "tumor"}, "not among the labels"),
    ],
)
def test_bad_options_are_named(options, cause, cohort):
    with pytest.raises(InputError, match=cause):
        PanelClassifier(**options).fit(cohort[0].assign(flat=1.0), cohort[1])


def test_bad_values_are_named(cohort):
    X, y = cohort
    with pytest.raises(InputError, match="'sex'"):
        PanelClassifier().fit(X.assign(sex="F"), y)
    X.loc[7, "g5"] = -np.inf
    with pytest.raises(InputError, match=r"'g5' is infinite.*'7'"):
        PanelClassifier().fit(X, y)


def test_the_gene_filter_is_the_same_alone_and_inside_a_classifier(cohort):
    X, y = cohort
    options = {"floor": 100, "ceiling": 5000, "min_fold": 30, "min_range": 4000}
    clipped = X.clip(100, 5000)
    expected = (clipped.max() / clipped.min() >= 30) & (clipped.max() - clipped.min() >= 4000)
    assert 5 < expected.sum() < 75
    filtered = GeneFilter(**options).set_output(transform="pandas").fit_transform(X)
    pd.testing.assert_frame_equal(filtered, clipped.loc[:, expected])
    inside = TGDRClassifier(**options, log=True).fit(X, y)
    before = TGDRClassifier(log=False).fit(np.log2(filtered), y)
    pd.testing.assert_frame_equal(inside.coef_path_, before.coef_path_, atol=1e-4)


def test_a_refit_on_an_array_forgets_the_names_of_a_data_frame():
    X, y = np.random.default_rng(0).normal(size=(30, 4)), np.arange(30) % 2
    panel = PanelClassifier().fit(pd.DataFrame(X, columns=[*"abcd"]), y).fit(X[:, :3], y)
    assert panel.n_features_in_ == 3 and not hasattr(panel, "feature_names_in_")
    assert set(panel.coef_path_.columns) == {"x0", "x1", "x2"}
