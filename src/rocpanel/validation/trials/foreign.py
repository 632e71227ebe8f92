"""Validating any scikit-learn classifier on the same splits as this package's own.

scikit-learn is imported where it is used: workers that run our own methods start without it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.fitting import Labels
from rocpanel.fitting.targets import LabelValues, as_study
from rocpanel.model.columns import as_table
from rocpanel.study import Study
from rocpanel.validation.trials.learners import Prediction, Predictor


@dataclass(frozen=True)
class ForeignLearner:
    """The classifier sees the values and the labels as the user gave them."""

    estimator: Any
    X: pd.DataFrame | np.ndarray
    classes: LabelValues

    def fit(
        self, labels: Labels, train: Ints, rng: np.random.Generator, in_full: bool
    ) -> Predictor:
        model, by_code = _seeded_clone(self.estimator, rng), self.classes.by_code
        rows = self.X.iloc if isinstance(self.X, pd.DataFrame) else self.X
        model.fit(rows[train], self.classes.values[by_code[labels.y]], **_design(model, labels))
        return lambda test: self._predict(model, rows[test], labels)

    def _predict(self, model: Any, new: Any, labels: Labels) -> Prediction:
        by_code, probabilities = self.classes.by_code, None
        if hasattr(model, "predict_proba"):
            probabilities = model.predict_proba(new)[:, by_code]
        scores = self._scores(model, new, probabilities, labels)
        if np.isnan(scores).any():
            raise InputError(f"{type(model).__name__} gave a test sample a score of NaN.")
        calls = by_code.argsort()[self.classes.values.searchsorted(model.predict(new))]
        markers = model.get_support(indices=True) if hasattr(model, "get_support") else None
        return Prediction(scores, calls, probabilities, markers)

    def _scores(self, model: Any, new: Any, probabilities: Floats | None, labels: Labels) -> Floats:
        """One score for each of the outcome's: its expected target, or else the decision value."""
        by_code = self.classes.by_code
        targets = labels.outcome.targets(np.arange(len(by_code)))
        decisions = model.decision_function(new) if hasattr(model, "decision_function") else None
        if decisions is not None and decisions.ndim == 1:
            # Positive means the class that sorts last, which need not be the case.
            return decisions[:, None] * (1.0 if by_code[1] else -1.0)
        if probabilities is not None:
            return probabilities @ targets.T
        if decisions is not None and decisions.shape[1] == len(targets):
            return decisions[:, by_code]
        raise InputError(f"{type(model).__name__} gives no score here: it needs predict_proba.")


def prepare_foreign(
    estimator: Any,
    X: Any,
    y: ArrayLike | None,
    case: Any,
    order: Sequence[Any] | None,
    **design: ArrayLike | None,
) -> tuple[ForeignLearner, Study]:
    from sklearn.base import BaseEstimator, is_classifier

    if not (isinstance(estimator, BaseEstimator) and is_classifier(estimator)):
        raise InputError(
            f"validate needs a scikit-learn classifier, such as PanelClassifier(), not {estimator}."
        )
    values = X.X if isinstance(X, Study) else X if isinstance(X, pd.DataFrame) else np.asarray(X)
    if not isinstance(X, Study) and (values.ndim != 2 or np.asarray(y).shape != (len(values),)):
        raise InputError(
            "X must be a dense table of samples x features, and y must have one label a sample."
        )
    # A pipeline or a search may hold one of our classifiers, which knows the case or the order.
    for part in estimator.get_params().values():
        if case is None and order is None and hasattr(part, "prepare"):
            case, order = part.case, part.order
    table = X if isinstance(X, Study) else as_table(values)
    study, label_values = as_study(table, y, case, order, **design)
    Labels.of(study).outcome.require_classes(type(estimator).__name__)
    return ForeignLearner(estimator, values, label_values), study


def _seeded_clone(estimator: Any, rng: np.random.Generator) -> Any:
    from sklearn.base import clone

    model, seed = clone(estimator), int(rng.integers(2**31))
    for part in (model, *model.get_params().values()):
        # A splitter is no estimator, so `set_params` would not reach its seed.
        if getattr(part, "random_state", 0) is None and not isinstance(part, type):
            part.random_state = seed
    return model


def _design(model: Any, labels: Labels) -> dict[str, Ints]:
    """The groups and batches, for a model (or the last step of a pipeline) that takes them."""
    from sklearn.utils.validation import has_fit_parameter

    prefix = ""
    while hasattr(model, "steps"):
        name, model = model.steps[-1]
        prefix += f"{name}__"
    factors = labels.design.factors
    taken = {name for name in factors if has_fit_parameter(model, name)}
    if hasattr(model, "refit") and hasattr(getattr(model, "cv", None), "get_metadata_routing"):
        taken |= model.cv.get_metadata_routing().consumes("split", ["groups"])  # a search
    return {prefix + name: factor.codes for name, factor in factors.items() if name in taken}
