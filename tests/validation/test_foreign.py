import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from rocpanel import InputError, PanelClassifier
from tests.validation.studies import assert_identical, in_duplicate, run, study


@pytest.mark.parametrize(("control", "case"), [("control", "case"), ("benign", "tumour")])
@pytest.mark.parametrize(
    "estimator",
    [
        GaussianNB(),
        RidgeClassifier(),
        make_pipeline(SelectKBest(k=3), LinearDiscriminantAnalysis()),
    ],
)
def test_scores_rise_with_disease_whichever_label_sorts_last(estimator, control, case):
    X, y = study((30, 15), shift=2.5)
    result = run(X, np.array([control, case])[y], estimator, case=case, n_splits=3)
    rows = result.held_out.query("split == 1")
    training = ~X.index.isin(rows["sample"])
    model, new = estimator.fit(X[training], y[training]), X.loc[rows["sample"]]
    assert result.auc > 0.8
    np.testing.assert_array_equal(rows["call"] == case, model.predict(new))
    if hasattr(model, "predict_proba"):
        np.testing.assert_allclose(rows["probability"], model.predict_proba(new)[:, 1])
    else:
        np.testing.assert_allclose(rows["score"], model.decision_function(new))


def test_any_classifier_gets_the_same_splits():
    X, y = study()
    ours, theirs = run(X, y, n_splits=3), run(X, y, GaussianNB(), n_splits=3)
    assert ours.held_out["sample"].tolist() == theirs.held_out["sample"].tolist()


def test_the_seed_reaches_every_random_part_and_the_original_is_untouched():
    trees = ExtraTreesClassifier(n_estimators=2)
    search = GridSearchCV(trees, {"max_depth": [1, 2]}, cv=KFold(2, shuffle=True))
    first, second = (run(*study(shift=0.7), search, n_splits=3) for _ in range(2))
    assert_identical(first, second)
    assert trees.random_state is None
    assert search.cv.random_state is None


def test_a_pipeline_passes_on_the_case_groups_and_batches(monkeypatch):
    X, y, groups = in_duplicate(*study((10, 10)))
    given, prepare = [], PanelClassifier.prepare
    monkeypatch.setattr(
        PanelClassifier, "prepare", lambda *args, **kw: given.append(kw) or prepare(*args, **kw)
    )
    pipeline = make_pipeline(FunctionTransformer(), PanelClassifier(case="case"))
    text = np.array(["control", "case"])[y]
    result = run(X, text, pipeline, groups=groups, batches=groups % 2, n_splits=3)
    assert result.classes == ("control", "case")
    assert result.auc > 0.8
    assert len(given) == 5
    assert all((design["groups"] % 2 == design["batches"]).all() for design in given)


def test_a_search_with_grouped_folds_gets_the_groups():
    X, y, groups = in_duplicate(*study())
    search = GridSearchCV(RidgeClassifier(), {"alpha": [10]}, cv=GroupKFold(2))
    assert run(X, y, search, groups=groups, n_splits=2).auc > 0.8


def test_a_selecting_classifier_reports_its_markers():
    result = run(*study(shift=4, n_features=5), RFE(RidgeClassifier(50), n_features_to_select=3))
    assert result.selection_frequency.to_dict() == {"m0": 1, "m1": 1, "m2": 1, "m3": 0, "m4": 0}


@pytest.mark.parametrize(
    ("estimator", "order"),
    [(GaussianNB(), None), (RidgeClassifier(), None), (GaussianNB(), ["b", "c", "a"])],
)
def test_several_classes(estimator, order):
    X, y = study((15, 15, 15), shift=3, n_features=4)
    X["m3"] += 3 * (y == 1)
    result = run(X, np.array(["b", "c", "a"])[y], estimator, order=order, n_splits=3)
    assert result.metric == ("VUS" if order else "one-versus-rest AUC")
    assert result.auc > 0.9
    assert result.error < 0.15


class Undecided(RidgeClassifier):
    def decision_function(self, X):
        return np.full(len(X), np.nan)


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (LinearRegression(), {}, "needs a scikit-learn classifier"),
        (PanelClassifier, {}, "needs a scikit-learn classifier"),
        (GaussianNB(), {"baselines": True}, "baselines=True is for rocpanel"),
        (Undecided(), {}, "a score of NaN"),
    ],
)
def test_what_cannot_be_validated_is_refused(estimator, options, message):
    with pytest.raises(InputError, match=message):
        run(*study(), estimator, **options)
