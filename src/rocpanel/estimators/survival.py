"""The default method and TGDR for a time to an event, with scikit-survival's conventions."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from rocpanel.common.arrays import Floats
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing
from rocpanel.estimators.base import BasePanel
from rocpanel.estimators.classifiers import PanelClassifier, TGDRClassifier
from rocpanel.estimators.inputs import check_table
from rocpanel.fitting import Task
from rocpanel.options.declaring import documented, option
from rocpanel.outcomes import Survival
from rocpanel.outcomes.echoes import proportional_to
from rocpanel.study import Design, Study


@dataclass(kw_only=True, repr=False, eq=False)
class _ForSurvival(BasePanel):
    horizon: float | None = option(
        None,
        "The time by which `predict_proba` states a risk. By default a Study's own, or a round "
        "time near the median follow-up.",
        flag=None,
    )
    # These are for classes, and so are no parameters here.
    case: Any = field(default=None, init=False)
    order: Any = field(default=None, init=False)
    cut_off: Any = field(default="balanced", init=False)
    specificity: Any = field(default=None, init=False)
    sensitivity: Any = field(default=None, init=False)
    prevalence: Any = field(default=None, init=False)

    def prepare(self, X: Any, y: Any = None, **design: ArrayLike | None) -> Task:
        if not isinstance(X, Study):
            table = check_table(X)
            y = Survival().encode(y, len(table))
            outcome = Survival.of(y, self.horizon)
            study = Study(table, pd.Series(y, table.index), outcome, Design.of(len(y), **design))
            task = super().prepare(study)
            if (copies := proportional_to(y.real, task.matrix.features)).any():
                raise InputError(
                    f"X holds the time itself, as {listing(task.names.features[copies])}. Drop it."
                )
            return task
        times = Survival().encode(np.asarray(X.y), len(X.X))
        if self.horizon is not None:
            X = replace(X, outcome=Survival.of(times, self.horizon))
        return super().prepare(X, y, **design)

    def predict(self, X: Any) -> Floats:
        """The log of each sample's hazard over that at the cut-off, so positive is high risk."""
        return self.decision_function(X) * self.model_.calibration.slopes[1, 0]

    def predict_proba(self, X: Any) -> Floats:
        """Samples x 2: the chance of being free of the event at the horizon, and its risk."""
        return super().predict_proba(X)

    def score(self, X: Any, y: Any = None) -> float:
        """Harrell's concordance."""
        risks, outcome = self.predict(X), self.model_.outcome
        times = outcome.encode(np.asarray(X.y if isinstance(X, Study) else y), len(risks))
        return outcome.measure(times, risks[:, None])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = tags.classifier_tags = None
        return tags


@documented()
@dataclass(kw_only=True, repr=False, eq=False)
class SurvivalPanel(_ForSurvival, PanelClassifier):
    """The best small prognostic panel, by forward selection on the log-rank scores.

    `y` is a structured array of a boolean event and then a time. A Study that was read with `time`
    and `event` brings its own.

    Parameters
    ----------
    {options}

    Notes
    -----
    The attributes are those of `BasePanel`. A positive weight means an earlier event.
    """


@documented()
@dataclass(kw_only=True, repr=False, eq=False)
class SurvivalTGDR(_ForSurvival, TGDRClassifier):
    """TGDR on the smoothed concordance (Song et al. 2007, Biostatistics 8:197).

    It takes `y` as `SurvivalPanel` does, and has the attributes of `TGDRClassifier`.

    Parameters
    ----------
    {options}
    """
