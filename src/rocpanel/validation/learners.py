"""Fitting on one split's training rows and predicting its test rows."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from rocpanel.arrays import Floats, Ints
from rocpanel.errors import InputError
from rocpanel.fitting import Labels, Plan, tune
from rocpanel.fitting.classes import Classes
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
    scores_by_size: Floats | None = None  # sizes x samples x scores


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
            path_scores = scores.reshape(len(test), len(fit.cv.scores), -1).swapaxes(0, 1)
            scores = path_scores[fit.point]
        calls = fit.calibration.calls(scores)
        if not in_full:
            return Prediction(scores, calls, None)
        weights = fit.path.coefficients[fit.point, used]
        chosen = formula.measured & weights.any(axis=1)
        signs = np.sign(weights[chosen, 0]) if weights.shape[1] == 1 else None
        probabilities = fit.calibration.probabilities(scores)
        return Prediction(scores, calls, probabilities, columns[chosen], signs, path_scores)


@dataclass(frozen=True)
class ForeignLearner:
    """Any scikit-learn classifier. It sees the labels as the user gave them."""

    estimator: Any
    X: Any
    classes: Classes

    def predict(
        self, labels: Labels, train: Ints, test: Ints, rng: np.random.Generator, in_full: bool
    ) -> Prediction:
        from sklearn.base import clone  # workers that run our own methods never need it

        model, by_code = clone(self.estimator), self.classes.by_code
        unseeded = [
            k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
        ]
        model.set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))
        rows = self.X.iloc if hasattr(self.X, "iloc") else self.X
        model.fit(rows[train], self.classes.values[by_code[labels.y]], **_design(model, labels))
        new = rows[test]
        probabilities = None
        if hasattr(model, "predict_proba"):
            probabilities = model.predict_proba(new)[:, by_code]
        if labels.n_classes == 2 and hasattr(model, "decision_function"):
            scores = model.decision_function(new)[:, None] * (1.0 if by_code[1] else -1.0)
        elif probabilities is not None:
            # Two or ordered classes are scored by their expected code.
            one_score = labels.n_classes == 2 or labels.ordered
            scores = (
                probabilities @ np.arange(labels.n_classes)[:, None] if one_score else probabilities
            )
        elif hasattr(model, "decision_function") and not labels.ordered:
            scores = model.decision_function(new)[:, by_code]
        else:
            raise InputError(f"{type(model).__name__} gives no score here: it needs predict_proba.")
        calls = by_code.argsort()[self.classes.values.searchsorted(model.predict(new))]
        markers = model.get_support(indices=True) if hasattr(model, "get_support") else None
        return Prediction(scores, calls, probabilities, markers)


def _design(model: Any, labels: Labels) -> dict[str, Ints]:
    """The groups and batches, for a model (or the last step of a pipeline) that takes them."""
    from sklearn.utils.validation import has_fit_parameter

    prefix = ""
    while hasattr(model, "steps"):
        name, model = model.steps[-1]
        prefix += f"{name}__"
    return {
        prefix + name: values
        for name, values in (("groups", labels.groups), ("batches", labels.batches))
        if values is not None and has_fit_parameter(model, name)
    }
