import numpy as np
import pytest

from rocpanel import InputError, PanelClassifier, roc
from tests.validation.studies import confounded, record_fits, run, study


def test_a_site_effect_alone_is_warned_of_and_gives_no_evidence():
    results = []
    for seed in range(8):
        X, y = study((50, 50), shift=0, seed=seed)
        X, sites = confounded(X, y)
        results.append(run(X, y, batches=sites, n_splits=10, n_permutations=19))
    assert run(X, y).auc > 0.8
    assert np.mean([r.batches.within_auc for r in results]) == pytest.approx(0.5, abs=0.07)
    assert sum(r.verdict.level == "no_evidence" for r in results) >= 7
    found = results[0].batches
    assert found.batch_auc == pytest.approx(0.9, abs=0.02)
    assert found.counts.to_dict("index") == {"north": {"0": 45, "1": 5}, "south": {"0": 5, "1": 45}}
    assert repr(results[0]).startswith("Warning: Batch and label go together")


def test_the_test_and_the_verdict_rest_on_pairs_within_a_batch():
    X, y = study((50, 50))
    X, sites = confounded(X, y)
    result = run(X, y, batches=sites, n_permutations=19, refit_shuffles=True)
    rows = result.held_out.query("split == 1")
    at = sites[X.index.get_indexer(rows["sample"])]
    within = result.splits["within_batch_auc"]
    assert within[1] == roc.within_batch_auc(rows["label"] == "1", rows["score"], at, by_size=True)
    assert result.observed_mean == pytest.approx(within.iloc[:2].mean())
    assert result.verdict.level == "evidence"
    assert np.ptp(result.batches.within_interval) > np.ptp(result.auc_interval)


def test_balanced_batches_predict_nothing():
    X, y = study((30, 30))
    result = run(X, y, batches=np.arange(60) % 2)
    assert (result.batches.batch_auc, result.warnings) == (0.5, ())


def test_a_batch_is_left_out_with_its_patients(monkeypatch):
    X, y = study((30, 30))
    batches = np.array(["a", "b", "c"], dtype=object)[np.arange(60) % 3]
    batches[:2] = "controls only"
    groups = np.arange(60)
    groups[4] = groups[3]
    fits = record_fits(monkeypatch)
    left_out = run(X, y, groups=groups, batches=batches, n_splits=1).batches.left_out
    assert np.isnan(left_out["controls only"])
    assert len(fits) == 4
    for _, train, test, prediction in fits[1:]:
        (name,) = set(batches[test])
        assert name not in batches[train]
        assert not set(groups[train]) & set(groups[test])
        assert left_out[name] == roc.auc(y[test], prediction.scores[:, 0])


def test_added_value_is_judged_within_batches():
    X, y = study((60, 60), shift=0, seed=1)
    X, sites = confounded(X, y, effect=4)
    X["age"] = X.pop("m0") + 1.5 * y
    forced = PanelClassifier(covariates="age", include="m19", n_markers=1)
    result = run(X, y, forced, batches=sites, baselines=True, n_permutations=99)
    clinical = result.batches.baselines.loc["Clinical model alone"]
    assert clinical["auc"] + clinical["difference"] == pytest.approx(result.batches.within_auc)
    assert result.verdict.level == "no_added_value"
    assert f"within batches by {clinical['difference']:+.3f}" in " ".join(result.verdict.details)


@pytest.mark.parametrize("order", [None, [0, 1, 2]])
def test_several_classes_within_batches(order):
    X, y = study((18, 18, 18), shift=2)
    batches = np.arange(54) % 2
    result = run(X + 3 * batches[:, None], y, order=order, batches=batches, n_splits=5)
    assert result.batches.within_auc > max(result.auc, 0.75)
    assert result.batches.batch_auc == pytest.approx(result.chance)


def test_batches_that_are_the_labels_are_refused():
    X, y = study()
    with pytest.raises(InputError, match="No batch holds 2 classes"):
        run(X, y, batches=y)
