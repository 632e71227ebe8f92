"""The floor, ceiling and fold-change filter for microarrays, as a step of its own."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rocpanel.common.arrays import Flags
from rocpanel.estimators.inputs import check_table
from rocpanel.options.classifiers import ValueOptions
from rocpanel.preprocess.matrix import split_table
from rocpanel.preprocess.survey import informative, reading_of
from rocpanel.preprocess.values import TrainingValues
from rocpanel.study import Schema


@dataclass(kw_only=True, repr=False, eq=False)
class GeneFilter(SelectorMixin, BaseEstimator):
    """Clip values to [floor, ceiling], and keep the genes that vary enough. Labels are not used.

    A gene is kept if, over the training samples, max / min is at least `min_fold` and max - min is
    at least `min_range`. The defaults are those that Ma and Huang use for the Estrogen data. The
    classifiers take the same four options, and then lock the clipping into the model.
    """

    floor: float | None = 100.0
    ceiling: float | None = 16000.0
    min_fold: float | None = 10.0
    min_range: float | None = 1000.0

    def fit(self, X: Any, y: Any = None) -> Self:
        table = check_table(X)
        features = split_table(table, Schema())[0].features
        validate_data(self, X if hasattr(X, "columns") else features, skip_check_array=True)
        options = ValueOptions(**self.get_params())
        values = TrainingValues(features, np.arange(len(table)), reading_of(options))
        self.support_ = informative(values.summarise()[0], len(table), options)
        return self

    def transform(self, X: Any) -> Any:
        return super().transform(X).clip(self.floor, self.ceiling)

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
