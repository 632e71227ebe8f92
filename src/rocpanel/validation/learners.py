"""Fitting on one split's training rows and predicting its test rows."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rocpanel.arrays import Floats, Ints
from rocpanel.fitting import Labels, Plan, tune
from rocpanel.methods import Forward, Lasso
from rocpanel.preprocess.matrix import Matrix


@dataclass(frozen=True)
class Prediction:
    """For the test rows. Classes are in code order, and scores rise with disease."""

    scores: Floats
    calls: Ints
    probabilities: Floats | None
    markers: Ints | None = None
    signs: Floats | None = None
    scores_by_size: Floats | None = None  # samples x sizes x scores


class Learner(Protocol):
    def predict(
        self, labels: Labels, train: Ints, test: Ints, rng: np.random.Generator, in_full: bool
    ) -> Prediction:
        """`labels` are the training rows' alone. Unless `in_full`, scores and calls will do."""


@dataclass(frozen=True)
class PanelLearner:
    """One of this package's methods, by the same `tune` that `fit` calls."""

    matrix: Matrix
    plan: Plan

    def predict(
        self, labels: Labels, train: Ints, test: Ints, rng: np.random.Generator, in_full: bool
    ) -> Prediction:
        fit = tune(self.matrix, train, labels, self.plan, rng)
        by_size = in_full and isinstance(self.plan.method, Forward | Lasso)
        used, formula = fit.panel(slice(None) if by_size else fit.point)
        columns = fit.problem.columns[used]
        scores = formula.scores(self.matrix.values(test, columns, formula.scale))
        path_scores = None
        if by_size:
            path_scores = scores.reshape(len(test), len(fit.cv.scores), -1)
            scores = path_scores[:, fit.point].copy()  # a view would keep every size alive
        calls = fit.calibration.calls(scores)
        if not in_full:
            return Prediction(scores, calls, None)
        weights = fit.path.coefficients[fit.point, used]
        chosen = formula.measured & weights.any(axis=1)
        signs = np.sign(weights[chosen, 0]) if weights.shape[1] == 1 else None
        probabilities = fit.calibration.probabilities(scores)
        return Prediction(scores, calls, probabilities, columns[chosen], signs, path_scores)
