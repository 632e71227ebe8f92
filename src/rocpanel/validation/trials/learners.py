"""Fitting on one split's training rows and predicting its test rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import one_thread
from rocpanel.fitting import Fit, Labels, Plan
from rocpanel.fitting.sites import for_test_rows
from rocpanel.fitting.tuning import tune_each
from rocpanel.preprocess.matrix import Matrix


@dataclass(frozen=True)
class Prediction:
    """For the test rows. Classes are in code order, and scores rise with disease."""

    scores: Floats
    calls: Ints
    probabilities: Floats | None
    markers: Ints | None = None
    marker_scores: Floats | None = None  # the part of the scores that is not the covariates'
    signs: Floats | None = None
    scores_by_size: Floats | None = None  # samples x sizes x scores
    baseline_scores: Floats | None = None  # samples x baselines x scores


Predictor = Callable[[Ints], Prediction]


class Learner(Protocol):
    def fit(
        self, labels: Labels, train: Ints, rng: np.random.Generator, in_full: bool
    ) -> Predictor:
        """`labels` are the training rows'. `in_full` adds probabilities, sizes and baselines."""


@dataclass(frozen=True)
class PanelLearner:
    """One of this package's methods, by the same `tune` that a classifier's `fit` calls."""

    matrix: Matrix
    plan: Plan
    baselines: dict[str, Plan] = field(default_factory=dict)

    def fit(
        self, labels: Labels, train: Ints, rng: np.random.Generator, in_full: bool
    ) -> Predictor:
        with one_thread():
            plans = [self.plan, *self.baselines.values()][: None if in_full else 1]
            fits = tune_each(self.matrix, train, labels, plans, rng)
            # Each fit holds every candidate's values, so it is let go before the next is made.
            panel, rivals = self._predictor(next(fits), in_full), list(map(self._scorer, fits))

        def predict(test: Ints) -> Prediction:
            scores = np.stack([rival(test) for rival in rivals], axis=1) if rivals else None
            return replace(panel(test), baseline_scores=scores)

        return predict

    def _predictor(self, fit: Fit, in_full: bool) -> Predictor:
        largest = self.plan.method.largest_size or 0
        by_size = in_full and largest > 0
        used, given = fit.panel(slice(None) if by_size else fit.point)
        columns, calibration = fit.problem.columns[used], fit.calibration
        point, n_points = (fit.point, len(fit.path.coefficients)) if by_size else (0, 1)
        ready = for_test_rows(fit.maker, fit.terms, fit.problem.candidates[used], given)

        def predict(test: Ints) -> Prediction:
            formula = ready(test)
            values = self.matrix.values(test, columns, formula)
            path_scores = formula.scores(values).reshape(len(test), n_points, -1)
            scores = path_scores[:, point].copy()  # a view would keep every size alive
            calls = calibration.calls(scores)
            weights = formula.weights.reshape(n_points, scores.shape[1], -1)[point]
            chosen, marker_scores = formula.measured & weights.any(axis=0), None
            if self.matrix.clinical.size:
                marker_scores = formula.terms(values)[:, chosen] @ weights[:, chosen].T
            return Prediction(
                scores,
                calls,
                calibration.probabilities(scores) if in_full else None,
                columns[chosen],
                marker_scores,
                np.sign(weights[0, chosen]) if len(weights) == 1 else None,
                path_scores[:, -largest:] if by_size else None,
            )

        return predict

    def _scorer(self, fit: Fit) -> Callable[[Ints], Floats]:
        """Only the scores, which is all that is asked of a baseline."""
        used, formula = fit.chosen
        columns = fit.problem.columns[used]
        ready = for_test_rows(fit.maker, fit.terms, fit.problem.candidates[used], formula)

        def score(test: Ints) -> Floats:
            parts = self.matrix.terms(test, columns, ready(test))
            return np.concatenate([np.einsum("it,st->is", part, formula.weights) for part in parts])

        return score
