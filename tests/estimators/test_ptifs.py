import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rocpanel import PTIFSClassifier
from rocpanel.common.errors import InputError
from rocpanel.simulate import shifted_normal


@pytest.fixture(scope="module")
def study():
    """Features that share one strong factor, so that some leave or are stored."""
    X, y, _ = shifted_normal(45, 40, 25, fraction=0.4, shift=0.4, random_state=2)
    X += np.random.default_rng(100).normal(0.7 * y, 1)[:, None]
    return pd.DataFrame(X).add_prefix("m"), y


@pytest.mark.parametrize("threshold", [None, 0.5, 0.8, 0.999])
def test_replaying_the_trace_gives_the_panel(study, threshold):
    panel = PTIFSClassifier(threshold=threshold, log=False, normalise="no").fit(*study)
    trace, active = panel.trace_, set()
    assert set(trace["event"]) == {"entered", "left", "stored"}
    for row in trace[trace["before_stop"]].itertuples():
        assert (row.feature in active) == (row.event == "left")
        if row.event != "stored":
            active ^= {row.feature}
    assert active == set(panel.markers_)
    assert trace["feature"][0] == panel.anchor_ in active


def test_it_stops_where_the_threshold_is_first_reached(study):
    panel = PTIFSClassifier(threshold=0.79).fit(*study)
    entries = panel.trace_.query("before_stop and event == 'entered'")["smoothed_auc"]
    assert panel.auc_threshold_ == 0.79
    assert entries.iloc[:-1].max() < 0.79 <= entries.iloc[-1]


def test_the_tuned_threshold_can_be_given_back(study):
    tuned = PTIFSClassifier().fit(*study)
    fixed = PTIFSClassifier(threshold=tuned.auc_threshold_).fit(*study)
    assert fixed.markers_.tolist() == tuned.markers_.tolist()
    assert_allclose(tuned.coef_path_.loc[tuned.auc_threshold_, tuned.markers_], fixed.coef_)
    assert tuned.cv_scores_[tuned.auc_threshold_] == pytest.approx(fixed.cv_scores_.iloc[0])


def test_every_weight_has_the_sign_of_its_difference_of_medians(study):
    X, y = study
    X = X * np.resize([1, -1], X.shape[1])
    panel = PTIFSClassifier(threshold=0.999).fit(X, y)
    directions = np.sign(X[y == 1].median() - X[y == 0].median())[panel.markers_]
    assert set(directions) == {-1, 1}
    assert (np.sign(panel.coef_) == directions).all()


@pytest.mark.parametrize("max_markers", [2, 3])
def test_required_features_count_towards_the_cap(study, max_markers):
    options = {"include": ["m20", "m21"], "covariates": ["m22"], "threshold": 0.999}
    panel = PTIFSClassifier(max_markers=max_markers, **options).fit(*study)
    assert len(panel.markers_) == max_markers
    assert {"m20", "m21", panel.anchor_} <= set(panel.markers_)


def test_a_batch_effect_is_not_the_anchor():
    X, y, _ = shifted_normal(60, 60, 10, fraction=0.1, shift=1.2, random_state=3)
    batches = np.where(np.arange(120) % 6, y, 1 - y)
    X[:, 9] += 6 * batches
    assert PTIFSClassifier().fit(X, y).anchor_ == "x9"
    assert PTIFSClassifier().fit(X, y, batches=batches).anchor_ == "x0"


def test_a_large_study_gets_the_true_markers_and_few_others():
    X, y, _ = shifted_normal(4000, 4000, 20, fraction=0.2, shift=0.5, random_state=4)
    markers = PTIFSClassifier().fit(X, y).markers_
    assert set(markers[:4]) == {"x0", "x1", "x2", "x3"}
    assert len(markers) <= 6


def test_three_classes_are_refused(study):
    with pytest.raises(InputError, match="pairs"):
        PTIFSClassifier().fit(study[0], np.arange(85) % 3)


@pytest.mark.parametrize(
    "options",
    [
        {"misclassified_weight": -1},
        {"threshold": 0.4},
        {"window": 0},
        {"ridge": 0},
        {"max_markers": 1, "include": ["m0", "m1"]},
        {"screen": "few"},
    ],
)
def test_bad_options_are_named(study, options):
    with pytest.raises(InputError, match=next(iter(options))):
        PTIFSClassifier(**options).fit(*study)
