import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from rocpanel import InputError, PanelClassifier, PTIFSClassifier, TGDRClassifier, roc
from rocpanel.fitting import Labels
from rocpanel.validation.trials.learners import PanelLearner
from tests.validation.studies import assert_identical, in_duplicate, record_fits, run, study


def test_figures_follow_from_the_held_out_table():
    X, y = study(shift=0.9)
    result = run(X, y, n_permutations=19, refit_shuffles=True)
    for split, rows in result.held_out.groupby("split"):
        is_case, called = rows["label"] == "1", rows["call"] == "1"
        assert (is_case.to_numpy() == y[X.index.get_indexer(rows["sample"])]).all()
        expected = {
            "auc": roc_auc_score(is_case, rows["score"]),
            "error": (is_case != called).mean(),
            "sensitivity": called[is_case].mean(),
            "specificity": 1 - called[~is_case].mean(),
            "n_train": 26,
            "n_test": 14,
        }
        assert result.splits.loc[split, list(expected)].to_dict() == pytest.approx(expected)
        assert (called == (rows["probability"] > 0.5)).all()
    assert result.auc == pytest.approx(result.split_aucs.mean())
    assert result.observed_mean == pytest.approx(result.split_aucs[:2].mean())
    assert result.p_value == (1 + (result.permutation_means >= result.observed_mean).sum()) / 20
    assert len(result.permuted_aucs) == 19
    errors = result.held_out["probability"] - (result.held_out["label"] == "1")
    assert result.calibration.brier == pytest.approx((errors**2).mean())
    assert result.calibration.bins["n"].sum() == len(result.held_out)


def test_each_size_scores_as_a_panel_of_that_size():
    X, y = study(shift=0.9)
    sizes = run(X, y).size_aucs
    assert sizes.loc[3, "auc"] == pytest.approx(run(X, y, PanelClassifier(n_markers=3)).auc)


@pytest.mark.parametrize("method", [PanelClassifier, TGDRClassifier, PTIFSClassifier])
def test_changing_test_values_or_labels_leaves_the_model_identical(method):
    X, y = study()
    X = np.exp(2 * X).mask(np.random.default_rng(1).random(X.shape) < 0.05)
    train = np.flatnonzero(np.arange(40) % 3)
    changed_X, changed_y = X.copy(), y.copy()
    changed_X.iloc[::3], changed_y[::3] = -1e4, 1 - y[::3]

    def predictions_for_training_rows(X, y):
        task = method().prepare(X, y)
        learner, rng = PanelLearner(task.matrix, task.plan), np.random.default_rng(0)
        return learner.fit(task.labels.take(train), train, rng, True)(train)

    before = predictions_for_training_rows(X, y)
    assert roc.auc(y[train], before.scores[:, 0]) > 0.8
    assert_identical(before, predictions_for_training_rows(changed_X, changed_y))


def test_a_split_is_unmoved_by_its_other_test_samples_and_their_labels(monkeypatch):
    X, y = study()
    first = run(X, y, n_splits=1)
    tested = X.index.get_indexer(first.held_out["sample"])
    monkeypatch.setattr(Labels, "split", lambda *_: ~np.isin(np.arange(40), tested))
    before = run(X, y, n_splits=1)
    X.iloc[tested[1:]], y[tested] = 1e6, 1 - y[tested]
    after = run(X, y, n_splits=1)
    assert after.splits.loc[1, "markers"] == before.splits.loc[1, "markers"]
    kept = ["score", "probability", "call"]
    assert after.held_out.loc[0, kept].tolist() == before.held_out.loc[0, kept].tolist()


def test_more_splits_give_nearly_the_same_interval():
    X, y = study(shift=0.9)
    few, many = run(X, y, n_splits=50), run(X, y, n_splits=500)
    np.testing.assert_array_equal(few.split_aucs, many.split_aucs[:50])
    assert few.auc_interval == pytest.approx(many.auc_interval, abs=0.05)
    assert np.ptp(many.auc_interval) > 0.85 * np.ptp(few.auc_interval)


def test_one_split_is_worth_only_its_test_set():
    X, y = study(shift=6, n_features=3)
    one, many = run(X, y, n_splits=1), run(X, y, n_splits=100)
    assert one.auc == many.auc == 1
    assert one.auc_interval == pytest.approx(roc.score_interval(1, 7, 7))
    assert many.auc_interval == pytest.approx(roc.score_interval(1, 20, 20), abs=0.003)


def test_a_strong_signal_in_duplicates_gets_the_smallest_p_and_says_so():
    X, y, groups = in_duplicate(*study((10, 10), shift=3))
    result = run(X, y, groups=groups, n_permutations=39, splits_per_permutation=5)
    assert (result.p_value, result.p_is_smallest) == (1 / 40, True)
    assert result.verdict.level == "evidence"
    assert "the smallest that this many permutations can give" in repr(result)


def test_duplicates_of_noise_are_at_chance_only_with_their_groups():
    sets = [in_duplicate(*study(shift=0, n_features=200, seed=seed)) for seed in range(12)]
    grouped = np.mean([run(X, y, groups=groups, n_splits=8).auc for X, y, groups in sets])
    assert grouped == pytest.approx(0.5, abs=0.07)
    assert np.mean([run(X, y, n_splits=8).auc for X, y, _ in sets]) > grouped + 0.15


def test_intervals_count_patients_and_pairs_rather_than_rows():
    X, y = study(shift=12, n_features=3)
    plain = run(X, y)
    pairs = np.tile(np.arange(20), 2)
    doubled, doubled_y, patients = in_duplicate(X, y)
    for result in (
        run(X, y, groups=pairs),
        run(doubled, doubled_y, groups=patients),
        run(doubled, doubled_y, groups=pairs.repeat(2)),
    ):
        assert result.auc_interval == pytest.approx(plain.auc_interval)
        assert result.sensitivity_interval == pytest.approx(plain.sensitivity_interval, abs=0.02)
    assert run(doubled, doubled_y).auc_interval[0] > plain.auc_interval[0] + 0.03


@pytest.mark.parametrize("design", ["replicates", "pairs"])
def test_groups_and_batches_hold_in_every_split_and_permutation(monkeypatch, design):
    X, y, groups = in_duplicate(*study((12, 12)))
    if design == "pairs":
        groups = np.tile(np.arange(24), 2)
    batches = groups % 2
    fits = record_fits(monkeypatch)
    run(X, y, groups=groups, batches=batches, n_splits=5, n_permutations=5, refit_shuffles=True)
    assert len(fits) == 5 + 2 + 10
    for labels, train, test, _ in fits:
        assert not set(groups[train]) & set(groups[test])
        np.testing.assert_array_equal(labels.groups, groups[train])
        np.testing.assert_array_equal(labels.batches, batches[train])
        cases_in_group = set(pd.Series(labels.y).groupby(labels.groups).sum())
        assert cases_in_group == ({1} if design == "pairs" else {0, 2})
    assert sum((labels.y != y[train]).any() for labels, train, *_ in fits) == 10


def test_three_case_patients_are_refused_with_the_counts():
    X, y, groups = in_duplicate(*study((20, 3)))
    with pytest.raises(InputError, match=r"Too few groups.*20 '0', 3 '1'"):
        run(X, y, groups=groups)


def test_five_cases_are_on_both_sides_of_every_split(monkeypatch):
    fits = record_fits(monkeypatch)
    X, y = study((20, 5))
    run(X, y, train_fraction=0.95)
    assert {(y[train].sum(), y[test].sum()) for _, train, test, _ in fits} == {(4, 1)}


def test_pure_noise_gives_no_evidence():
    result = run(*study(shift=0), n_permutations=19)
    assert result.verdict.level == "no_evidence"
    assert repr(result).startswith("There is no evidence of a usable panel.")


def test_constant_and_nearly_empty_features_change_nothing():
    X, y = study()
    padded = X.assign(flat=3.0, blank=np.nan, once=np.eye(40)[25] * 50)
    pd.testing.assert_frame_equal(run(padded, y).splits, run(X, y).splits)
    panel, same = (PanelClassifier().fit(table, y).markers_ for table in (X, padded))
    assert list(panel) == list(same)


def test_of_two_near_identical_markers_one_is_the_others_substitute():
    X, y = study(shift=0.8)
    X["m0"] += 1.5 * y
    X["twin"] = X["m0"] + 0.02 * np.random.default_rng(1).standard_normal(40)
    classifier, twins = PanelClassifier(n_markers=3), {"m0", "twin"}
    assert {len(twins & set(panel)) for panel in run(X, y, classifier).splits["markers"]} == {1}
    (chosen,) = twins & set(classifier.fit(X, y).markers_)
    closest = classifier.substitutes(X, y).groupby("marker")["substitute"].first()
    assert {chosen, closest[chosen]} == twins


@pytest.mark.parametrize(("control", "case"), [("control", "case"), ("benign", "tumour")])
def test_figures_are_the_cases_whichever_label_sorts_last(control, case):
    X, y = study((30, 12), shift=0.9)
    text = np.array([control, case])[y]
    result, coded = run(X, text, case=case), run(X, y)
    assert result.classes == (control, case)
    assert result.sensitivity == coded.sensitivity != coded.specificity
    np.testing.assert_array_equal(result.held_out["probability"], coded.held_out["probability"])
    assert_identical(result, run(X, text, PanelClassifier(case=case)))
    with pytest.raises(InputError, match="case="):
        run(X, text)


def test_unordered_classes_are_measured_one_versus_rest():
    X, y = study((15, 15, 15), shift=0)
    X.iloc[:, :3] += 2 * np.eye(3)[y]
    result = run(X, np.array(["b", "c", "a"])[y], n_splits=10, n_permutations=19, baselines=True)
    assert (result.metric, result.classes) == ("one-versus-rest AUC", ("a", "b", "c"))
    rows = result.held_out.query("split == 1")
    aucs = [roc_auc_score(rows["label"] == c, rows[f"score_{c}"]) for c in "abc"]
    assert result.split_aucs[0] == pytest.approx(np.mean(aucs))
    assert (result.verdict.level, result.sensitivity) == ("evidence", None)
    assert set(result.selection_frequency.index[:3]) == {"m0", "m1", "m2"}


def test_ordered_classes_are_measured_by_the_volume():
    X, y = study((15, 15, 15))
    order = ["none", "mild", "severe"]
    result = run(X, np.array(order)[y], order=order, n_splits=10, n_permutations=19)
    assert (result.metric, result.chance, result.classes) == ("VUS", 1 / 6, tuple(order))
    rows = result.held_out.query("split == 1")
    low, middle, high = (rows["score"][rows["label"] == name].to_numpy() for name in order)
    in_order = (low[:, None, None] < middle[:, None]) & (middle[:, None] < high)
    assert result.split_aucs[0] == pytest.approx(in_order.mean())
    assert result.permuted_aucs.mean() == pytest.approx(1 / 6, abs=0.08)
    assert result.verdict.level == "evidence"


def test_a_specificity_moves_the_cut_off_and_adds_partial_figures():
    X, y = study((60, 60), shift=0.6)
    result = run(X, y, PanelClassifier(specificity=0.9))
    assert result.specificity == pytest.approx(0.9, abs=0.05)
    rows = result.held_out.query("split == 2")
    partial = roc.partial_auc(rows["label"] == "1", rows["score"], 0.9, mcclish=True)
    assert result.splits.loc[2, "partial_auc"] == partial


def test_stability_counts_markers_and_signs():
    X, y = study(shift=4)
    X["m1"] *= -1
    result = run(X, y, PanelClassifier(n_markers=3))
    assert result.positive_share.to_dict() == {"m0": 1, "m1": 0, "m2": 1}
    assert result.selection_frequency.tolist() == [1] * 3 + [0] * 17
    assert result.stability == 1
    assert run(*study(shift=0, n_features=200), PanelClassifier(n_markers=3)).stability < 0.5


def test_a_wide_matrix_is_not_copied(monkeypatch):
    monkeypatch.setattr("rocpanel.preprocess.matrix._LARGEST_COPY", 0)
    X, y = np.random.default_rng(0).standard_normal((140, 30_000)), np.arange(140) % 2
    run(X[:, :50].copy(), y, n_splits=1)  # so that no compiling is traced
    tracemalloc.start()
    run(X, y, n_splits=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_splits": 0}, "number of splits"),
        ({"n_permutations": -1}, "number of permutations"),
        ({"n_splits": 100, "n_permutations": 100_000, "splits_per_permutation": 99}, "at most"),
        ({"train_fraction": 1}, "train_fraction"),
        ({"train_fraction": 0.01}, "a training set of 1%"),
        ({"n_jobs": 0}, "number of jobs"),
        ({"n_jobs": "all"}, "n_jobs must be a whole number"),
        ({"groups": [1, 2]}, "groups must have one value"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        run(*study(), **options)


def test_names_stay_text_in_a_notebook():
    X, y = study()
    page = run(X.rename(columns={"m0": "<b>x</b>"}), y)._repr_html_()
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<b>" not in page
