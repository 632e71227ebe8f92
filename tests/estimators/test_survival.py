import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from rocpanel import InputError, SurvivalPanel, SurvivalTGDR, evaluate, load_model, roc, validate
from rocpanel.estimators import LassoClassifier
from rocpanel.fitting import tune
from rocpanel.outcomes.hazards import RiskSets
from rocpanel.simulate import proportional_hazards

X, Y = proportional_hazards(240, 40, random_state=0)
NEW_X, NEW_Y = proportional_hazards(3000, 40, random_state=1)
QUICK = {"n_splits": 6, "n_permutations": 19, "splits_per_permutation": 1, "n_jobs": 1}


@pytest.mark.parametrize("kind", [SurvivalPanel, SurvivalTGDR])
def test_a_fit_finds_the_markers_and_states_true_risks(kind, tmp_path):
    panel = kind(horizon=1).fit(X, Y)
    weights = dict(zip(panel.markers_[:3], np.sign(panel.coef_), strict=False))
    assert weights == {"x0": 1, "x1": -1, "x2": 1}
    score = panel.score(NEW_X, NEW_Y)
    assert score == roc.concordance(NEW_Y["event"], NEW_Y["time"], panel.predict(NEW_X)) > 0.74
    truth = 1 - np.exp(-0.7 * np.exp(NEW_X[:, :3] @ [0.7, -0.7, 0.7]))
    risks = panel.predict_proba(NEW_X)[:, 1]
    assert np.abs(risks - truth).mean() < 0.07

    panel.save(tmp_path / "model.json")
    scored = load_model(tmp_path / "model.json").score(pd.DataFrame(NEW_X).add_prefix("x"))
    np.testing.assert_allclose(scored["probability"], risks)
    assert ((scored["call"] == "high risk") == (panel.predict(NEW_X) > 0)).all()


def test_it_works_in_a_search_and_ignores_the_unit_and_the_order_of_rows():
    search = GridSearchCV(SurvivalPanel(), {"n_markers": [1, 3]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"n_markers": 3} and not is_classifier(search.best_estimator_)
    days = Y[::-1].copy()
    days["time"] *= 365
    again = SurvivalPanel(n_markers=3).fit(X[::-1], days)
    np.testing.assert_allclose(again.predict(NEW_X), search.predict(NEW_X), atol=1e-9)


def test_what_predicts_only_censoring_or_the_batch_is_not_chosen():
    values, y, batches = NEW_X[:800].copy(), NEW_Y[:800].copy(), np.arange(800) % 2
    lost = np.exp(2 * values[:, 3])
    y["event"] &= y["time"] < lost
    y["time"] = np.minimum(y["time"], lost) * 30**batches
    values[:, 4] += 5 * batches
    panel = SurvivalPanel(n_markers=4).fit(values, y, batches=batches)
    assert set(panel.markers_[:3]) == {"x0", "x1", "x2"}
    assert abs(panel.coef_[3]) < abs(panel.coef_[2]) / 3


def test_a_large_study_reaches_the_true_concordance():
    values, y = proportional_hazards(50_000, 4, random_state=0)
    best = roc.concordance(y["event"], y["time"], values[:, :3] @ [1, -1, 1])
    assert SurvivalPanel(max_markers=3).fit(values, y).score(values, y) > best - 0.005


def test_the_lasso_baseline_solves_the_stratified_cox_lasso():
    study = SurvivalPanel().prepare(X, Y, batches=np.arange(240) % 3).study
    task = LassoClassifier(max_markers=6).prepare(study)
    fit = tune(task.matrix, np.arange(240), task.labels, task.plan, np.random.default_rng(0))
    layout, z, beta = fit.maker.layout, fit.terms.z, fit.path.coefficients[-1, :, 0]
    relative, event = np.exp(beta @ z), layout.y.imag > 0
    hazards = RiskSets.of(layout.y.real, layout.batches).cumulative_hazards(event, relative)
    slopes = z @ (event - relative * hazards) / 240 / fit.path.details["penalties"][-1]
    np.testing.assert_allclose(slopes[beta != 0], np.sign(beta[beta != 0]), atol=0.02)
    assert np.abs(slopes[beta == 0]).max() <= 1 and np.count_nonzero(beta) >= 4


def test_validation_tells_a_signal_from_noise():
    real = validate(SurvivalPanel(), X, Y, baselines=True, **QUICK)
    assert real.verdict.level == "evidence" and real.auc_interval[0] < 0.76 < real.auc_interval[1]
    assert real.baselines.loc["Cox lasso (up to 10 markers)", "auc"] > 0.72
    events = real.held_out.groupby("split")["label"].agg(lambda label: (label == "event").sum())
    assert events.nunique() == 1
    noise = validate(SurvivalPanel(), X[:, 3:], Y, **QUICK)
    assert noise.verdict.level == "no_evidence" and noise.p_value > 0.05


def test_markers_that_copy_a_covariate_add_nothing():
    values = X.copy()
    values[:, 1:6] = X[:, [0]] + 0.5 * X[:, 5:10]
    result = validate(SurvivalPanel(covariates=[0]), values, Y, baselines=True, **QUICK)
    assert result.verdict.level == "no_added_value"


def test_a_new_cohort_gets_the_plain_statistics_of_its_scores():
    panel = SurvivalPanel(horizon=1).fit(X, Y)
    result = evaluate(panel, pd.DataFrame(NEW_X).add_prefix("x"), NEW_Y)
    given, found = (NEW_Y["event"], NEW_Y["time"], panel.predict(NEW_X)), result.prognosis
    assert result.auc == roc.concordance(*given)
    assert found.uno_concordance.value == pytest.approx(roc.uno_concordance(*given, 1))
    assert found.horizon_auc.value == pytest.approx(roc.time_dependent_auc(*given, 1))
    assert 2.5 < found.hazard_ratio.interval[0] < found.hazard_ratio.value
    assert found.risk_groups.loc["high risk", "n"] == np.count_nonzero(given[2] > 0)
    assert (found.risk_groups["predicted"] - found.risk_groups["observed"]).abs().max() < 0.06


def test_what_is_no_follow_up_is_refused():
    few = Y.copy()
    few["event"][4:] = False
    study = SurvivalPanel().prepare(X, Y).study
    for message, attempt in {
        "structured array": lambda: SurvivalPanel().fit(X, Y["time"]),
        "boolean event": lambda: SurvivalPanel().fit(X, Y[["time", "event"]]),
        "time itself, as 'x40'": lambda: SurvivalPanel().fit(np.c_[X, 12 * Y["time"]], Y),
        "No batch holds an event and": lambda: SurvivalPanel().fit(X, Y, batches=range(240)),
        "Too few events": lambda: validate(SurvivalPanel(), X, few),
        "not for a time": lambda: validate(LogisticRegression(), study),
    }.items():
        with pytest.raises(InputError, match=message):
            attempt()
