import numpy as np
import pytest
from scipy import stats

from rocpanel import PanelClassifier, roc
from tests.validation.studies import run, study


def test_baselines_share_the_splits_and_leave_the_panel_alone():
    X, y = study(shift=1)
    result = run(X, y, baselines=True)
    np.testing.assert_array_equal(result.split_aucs, run(X, y).split_aucs)
    single = result.splits["Best single marker"]
    np.testing.assert_array_equal(single, run(X, y, PanelClassifier(n_markers=1)).split_aucs)
    gaps = result.split_aucs - single
    half = stats.t.ppf(0.975, 19) * gaps.std() * np.sqrt(1 / 20 + 14 / 26)
    expected = [single.mean(), gaps.mean(), gaps.mean() - half, gaps.mean() + half]
    assert result.baselines.loc["Best single marker"].tolist()[:4] == pytest.approx(expected)
    assert list(result.baselines.index) == [
        "Best single marker",
        "Lasso (up to 10 markers)",
        "Ridge on all features",
    ]


@pytest.mark.parametrize(("shift", "level"), [(0, "no_added_value"), (1.5, "evidence")])
def test_markers_must_add_to_the_covariates(shift, level):
    X, y = study((50, 50), shift=shift)
    X["age"] = 60 + 10 * (X.pop("m19") + 2 * y)
    X["sex"] = np.tile(["female", "male"], 50)
    result = run(
        X, y, PanelClassifier(covariates=["age", "sex"]), baselines=True, n_permutations=19
    )
    assert (result.p_value == 0.05) == bool(shift)
    assert result.verdict.level == level
    assert result.baselines.loc["Clinical model alone", "auc"] == pytest.approx(
        roc.auc(y, X["age"]), abs=0.04
    )
    assert "age" not in result.selection_frequency


def test_the_verdict_says_when_a_baseline_wins():
    X, y = study((60, 60))
    result = run(X, y, PanelClassifier(n_markers=2, include="m9"), baselines=True)
    assert "Lasso (up to 2 markers) reaches" in repr(result)
    assert result.baselines.loc["Lasso (up to 2 markers)", "difference"] < 0
