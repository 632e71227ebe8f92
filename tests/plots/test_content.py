"""The figures show the result's own numbers."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from rocpanel import PanelClassifier, TGDRClassifier, plots, validate
from tests.report.results import evaluation, result, study


def area(curve):
    return np.trapezoid(curve["sensitivity"], curve["false_positive_rate"])


def has_line(chart, x, y):
    return any(
        np.shape(line.get_xdata()) == np.shape(x)
        and np.allclose(line.get_xdata(), x)
        and np.allclose(line.get_ydata(), y)
        for line in chart.axes[0].lines
    )


@pytest.mark.parametrize("kind", ["signal", "noise"])
def test_the_mean_curve_starts_where_a_test_set_can_measure(kind):
    validation = result(kind).validation
    chart = plots.roc_curve(validation)
    curve = chart.data
    assert curve["false_positive_rate"].min() == 1 / 16  # of 15 controls
    assert area(curve) == pytest.approx(validation.auc, abs=1 / 16)
    assert curve["auc"].iloc[0] == pytest.approx(validation.auc)
    assert (curve["p5"] < curve["p95"]).any()
    assert has_line(chart, curve["false_positive_rate"], curve["sensitivity"])
    assert has_line(chart, [1 - validation.specificity], [validation.sensitivity])


def test_a_new_cohort_has_its_exact_curve():
    assert area(plots.roc_curve(result("evaluate")).data) == pytest.approx(result("evaluate").auc)


def test_each_class_has_its_own_curve_against_the_rest():
    scores = result("evaluate-multiclass").scores
    curves = plots.roc_curve(result("evaluate-multiclass")).data.groupby("curve")
    assert len(curves) == 3
    for name, curve in curves:
        expected = roc_auc_score(scores["label"] == name, scores[f"score_{name}"])
        assert area(curve) == pytest.approx(expected)


def test_ordered_classes_have_a_curve_for_each_neighbouring_pair():
    validation = result("ordered").validation
    _, middle, top = validation.classes
    upper = validation.held_out[validation.held_out["label"].isin([middle, top])]
    aucs = [roc_auc_score(s["label"] == top, s["score"]) for _, s in upper.groupby("split")]
    shown = plots.roc_curve(validation).data.groupby("curve")["auc"].first()
    assert len(shown) == 2 and shown[f"{top} vs {middle}"] == pytest.approx(np.mean(aucs))


def test_the_permutation_figure_gives_the_p_value():
    validation = result("noise").validation
    chart = plots.permutation_test(validation)
    means = chart.data.set_index("labels")["covariance"]
    assert (means >= means["real"] - 1e-12).mean() == pytest.approx(validation.p_value)
    assert chart.axes[0].patches[0].get_data().values.sum() == 19


def test_boxes_are_of_the_right_class():
    analysis = result("clinical")
    medians = plots.scores_by_class(analysis).data.query("point == 'median'")
    scores = analysis.classifier.cross_fitted_scores_
    expected = [np.median(scores[analysis.study.y == code]) for code in (0, 1)]
    assert medians["value"].tolist() == pytest.approx(expected)

    medians = plots.markers_by_class(analysis).data.query("point == 'median'")
    by_class = medians.pivot(index="marker", columns="class", values="value")
    higher = (by_class["case"] > by_class["control"]).to_dict()
    assert higher == (analysis.panel["direction"] == "up").to_dict()


def test_classes_that_do_not_sort_in_their_order_keep_their_own_samples():
    analysis = result("multiclass")
    assert analysis.model.classes == analysis.study.classes != tuple(analysis.classifier.classes_)
    lowest, _, highest = analysis.study.classes
    medians = plots.markers_by_class(analysis).data.query("point == 'median'")
    first = medians[medians["marker"] == analysis.study.X.columns[0]].set_index("class")["value"]
    assert (first.idxmin(), first.idxmax()) == (lowest, highest)

    medians = plots.scores_by_class(analysis).data.query("point == 'median'")
    other, own = medians[medians["score_of"] == lowest]["value"]
    assert own > other


def test_with_batches_baselines_are_compared_within_them():
    validation = result("clinical").validation
    within = validation.batches.baselines["difference"]
    assert has_line(plots.baselines(validation), within, range(4))


def test_paths_mark_the_panel_that_was_locked():
    classifier = result("tgdr").classifier
    step = classifier.n_steps_
    assert has_line(plots.cv_curve(classifier), [step], [classifier.cv_scores_[step]])
    weights = plots.coefficient_path(classifier).data.set_index("step").loc[step]
    assert weights[classifier.markers_].tolist() == pytest.approx(classifier.coef_)


def test_a_marker_that_is_blank_throughout_has_no_shift():
    model, cohort = result("noise").model, study()
    found = evaluation(model, cohort.X.assign(**{model.markers[0]: np.nan}), cohort.y)
    assert np.isnan(plots.marker_shifts(found).data["shift"].iloc[0])


def test_any_classifier_can_be_drawn():
    cohort = study()
    found = validate(
        LogisticRegression(),
        np.log(cohort.X.fillna(400)) - 6,
        cohort.y,
        n_splits=3,
        n_permutations=0,
        n_jobs=1,
        progress=False,
    )
    assert plots.roc_curve(found).data["auc"][0] == pytest.approx(found.auc)
    assert plots.split_aucs(found).data["auc"].tolist() == found.split_aucs.tolist()


def test_figures_stay_small_for_many_samples_and_long_paths():
    small, large = study(), study(n=50_000, seed=1)
    found = evaluation(PanelClassifier().fit(small.X, small.y), large.X, large.y)
    long = TGDRClassifier(max_steps=3000, n_checkpoints=None).fit(small.X, small.y)
    for chart in (plots.roc_curve(found), plots.scores_by_class(found), plots.cv_curve(long)):
        assert len(chart.data) < 250 and len(chart.to_svg()) < 50_000
    assert area(plots.roc_curve(found).data) == pytest.approx(found.auc, abs=0.003)
