"""Reference values are from coxph in survival 3.5.3, with Breslow's ties."""

import tracemalloc

import numpy as np
import pytest
from scipy.special import expit

from rocpanel import InputError, simulate
from rocpanel.fitting import Labels
from rocpanel.objectives import Objective
from rocpanel.outcomes import CallRule, Survival
from rocpanel.outcomes.hazards import RiskSets, fit_cox
from rocpanel.roc import kaplan_meier
from rocpanel.study import Design
from tests.studies import comparable, tied_follow_up

EVENT, TIME, SCORES = tied_follow_up()
Y, BATCHES = TIME + 1j * EVENT, np.arange(60) % 2
approx = pytest.approx


@pytest.mark.parametrize("batches", [0 * BATCHES, BATCHES])
def test_the_objective_is_the_sum_over_pairs_and_has_its_gradient(batches):
    rng = np.random.default_rng(0)
    weights, scores = rng.uniform(0.2, 1, 60), rng.normal(size=60)
    pairs = comparable(EVENT, TIME, batches) * np.outer(weights, weights)

    def literal(values):
        return (pairs * expit(values[:, None] - values)).sum() / pairs.sum()

    gradient = np.empty((1, 60))
    value = Objective(Survival().chains(Y, batches, weights), weights)(scores[None], gradient)
    assert value == approx(literal(scores), abs=1e-12)
    steps = [(literal(scores + step) - literal(scores - step)) / 2e-5 for step in 1e-5 * np.eye(60)]
    assert gradient[0] == approx(steps, abs=1e-9)


def test_fifty_thousand_samples_never_list_their_pairs():
    n, outcome = 50_000, Survival()
    X, y = simulate.proportional_hazards(n, 1, effects=[1], random_state=0)
    y, weights = outcome.encode(y, n), np.ones(n)
    tracemalloc.start()
    objective = Objective(outcome.chains(y, np.zeros(n, int), weights), weights)
    smoothed, exact = objective.values(50 * X.T[None])[0], outcome.measure(y, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # at a byte each, the pairs would take 900 MB
    assert smoothed == approx(exact, abs=1e-3) and exact > 0.7


def test_targets_and_risks_agree_with_cox_regression():
    residuals = [0.331739241151, 0.305598234717, 0.786666666667, -1.609986180867]
    assert Survival().targets(Y, BATCHES)[0, :4] == approx(residuals)
    assert fit_cox(EVENT, RiskSets.of(TIME), SCORES) == approx((0.2218604027, 0.0299318058), 1e-4)
    calibration = Survival(horizon=4).calibrate(Y, SCORES[:, None], CallRule())
    risks = calibration.probabilities(np.array([[-1.0], [2.0]]))[:, 1]
    assert risks == approx([0.433241137443, 0.668711323466], abs=0.002)  # it has a slight ridge
    assert calibration.cut_off == np.median(SCORES)


def test_calibration_weights_give_the_kaplan_meier_risk():
    happened, _, weights = Survival(horizon=4).risks(Y, np.zeros((60, 2)))
    assert np.average(happened, weights=weights) == approx(1 - kaplan_meier(EVENT, TIME).at(4)[0])


def test_the_horizon_is_round_and_has_samples_on_both_sides():
    assert [Survival.of(unit * TIME + 1j * EVENT).horizon for unit in (1, 365)] == [6, 2400]
    closed = np.r_[np.arange(1, 11) * 5 + 1j, np.full(90, 60)]
    assert Survival.of(closed).horizon == 50 and Survival.of(closed, 60).horizon == 60
    for horizon in (2, 61):
        with pytest.raises(InputError, match="first event is at 5 and the last time is 60"):
            Survival.of(closed, horizon)


def test_a_shuffle_moves_each_patients_times_together():
    patients = np.repeat(np.arange(12), [1, 2, 2, 3] * 3)
    y = 100.0 * patients + np.arange(24) * (patients > 5) + 1j * (patients % 3 > 0)
    labels = Labels(Survival(), y, Design.of(24, groups=patients))
    owners = [labels.permuted(np.random.default_rng(seed)).y.real // 100 for seed in range(30)]
    for owner in owners:
        assert len(set(zip(patients, owner, strict=True))) == len(set(owner)) == 12
    assert (np.array(owners) != patients).any(axis=0).all()
