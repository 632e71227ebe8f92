"""What the classifiers share: scikit-learn's ways of taking data, predicting and selecting."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rocpanel.common.arrays import Flags, Floats
from rocpanel.common.errors import InputError
from rocpanel.estimators.inputs import check_labels, check_table
from rocpanel.fitting import Task
from rocpanel.fitting.substitutes import PER_MARKER, find_substitutes
from rocpanel.model import LockedPanel, save_model
from rocpanel.model.columns import as_table
from rocpanel.options.declaring import documented
from rocpanel.selection import Selector
from rocpanel.study import Study


@documented()
@dataclass(kw_only=True, repr=False, eq=False)
class BasePanel(Selector, SelectorMixin, ClassifierMixin, BaseEstimator):
    """A classifier and feature selector that takes raw values with gaps.

    Parameters
    ----------
    {options}

    Attributes
    ----------
    markers_ : ndarray of str
        The markers, the weightiest first. An array's columns are x0, x1 and so on.
    coef_ : ndarray of shape (n_markers,), or (n_classes, n_markers) with a score a class
        Their weights on standardised terms. Positive means higher in disease.
    threshold_ : float or None
        The cut-off on the score; None with more than two classes.
    model_ : LockedPanel
        What `save` writes.
    cross_fitted_scores_ : ndarray of shape (n_samples,), or (n_samples, n_classes)
        The score that each training sample got while its fold was held out.
    cv_scores_, coef_path_ : Series and DataFrame
        The tuning score and the weights along the method's path. The score is optimistic.
    chosen_ : int or float
        The panel's place in their index.
    levels_ : list of RemovedLevel
        Each sample level that was removed, why, and how well it predicts the outcome alone.
    n_unusable_ : int
        How many features were constant, mostly not measured, or filtered out.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    def _checked(self, X: Any, y: Any) -> tuple[Any, Any]:
        if isinstance(X, Study):
            return X, y
        table = check_table(X)
        return table, check_labels(y, table)

    def _note_input(self, X: Any, task: Task) -> None:
        X = X.X if isinstance(X, Study) else X
        table = task.study.X if not task.study.covariates else check_table(X)
        if hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True)
        else:
            self.n_features_in_: int = table.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        self._columns, self.classes_ = table.columns, task.label_values.values

    def decision_function(self, X: Any) -> Floats:
        """The score minus the cut-off, signed so that positive means `classes_[1]`.

        With more than two classes, a logit for each of `classes_`.
        """
        table = self._align(X)
        decisions = self.model_.decision_function(table)
        if decisions.ndim == 1:
            return decisions if self._label_values.by_code[1] else -decisions
        return decisions[:, self._label_values.by_code.argsort()]

    def predict(self, X: Any) -> np.ndarray:
        table = self._align(X)
        self.model_.outcome.require_classes(f"`predict` of {type(self).__name__}")
        calls = self.model_.calibration.calls(self.model_.scores(table))
        return self.classes_[self._label_values.by_code[calls]]

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities for each of `classes_`, at `prevalence` or else the training set's."""
        table = self._align(X)
        return self.model_.predict_proba(table)[:, self._label_values.by_code.argsort()]

    def lock(self) -> LockedPanel:
        check_is_fitted(self)
        return super().lock()

    def save(self, path: str | Path) -> None:
        """Write the locked panel as JSON, for `load_model` and `rocpanel score`."""
        save_model(self.lock(), path)

    def substitutes(
        self,
        X: Any,
        y: Any = None,
        *,
        groups: ArrayLike | None = None,
        batches: ArrayLike | None = None,
        cohorts: ArrayLike | None = None,
        per_marker: int = PER_MARKER,
    ) -> pd.DataFrame:
        """Rows of `marker`, `substitute`, `correlation` and `auc_lost`, from the training data.

        A substitute correlates with its marker by at least 0.5. The loss is in cross-validated AUC
        with the weights refitted; it runs high, as the panel was chosen on these same samples.
        """
        given = X if isinstance(X, Study) else self._align(X)
        task = self.prepare(given, y, groups=groups, batches=batches, cohorts=cohorts)
        return find_substitutes(task, self.markers_, per_marker)

    def _align(self, X: Any) -> pd.DataFrame:
        """Columns go by name where training and X both have names, and otherwise by position."""
        check_is_fitted(self)
        X = as_table(X) if isinstance(X, Study) else X
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            return X
        table = check_table(X).copy(deep=False)
        if table.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        table.columns = self._columns
        return table

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self._columns.isin([term.name for term in self.model_.terms])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
