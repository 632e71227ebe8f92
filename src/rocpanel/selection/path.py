"""A fit's path, kept small, and the tables that show it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats
from rocpanel.fitting import Fit, Task


@dataclass(frozen=True)
class KeptPath:
    """The tables are made when they are read, as they take a tenth as long as a small fit.

    Attributes
    ----------
    axis, places : what the path runs along, and where on that each point is.
    coefficients : points x terms that are ever used x scores.
    """

    axis: str
    places: range | np.ndarray
    cv_scores: Floats
    coefficients: Floats
    term_names: list[str]
    score_names: tuple[str, ...]

    @classmethod
    def of(
        cls, fit: Fit, task: Task, axis: str, places: range | np.ndarray, first: int = 0
    ) -> Self:
        """As many of the fit's points as there are `places`, from the `first` on."""
        points = slice(first, first + len(places))
        coefficients = fit.path.coefficients[points]
        used = np.flatnonzero(coefficients.any(axis=(0, 2)))
        names = task.names.labels(fit.problem.columns[used])
        scores = tuple(task.labels.outcome.score_names)
        return cls(axis, places, fit.tuning.scores[points], coefficients[:, used], names, scores)

    def cv_series(self) -> pd.Series:
        return pd.Series(self.cv_scores, pd.Index(self.places, name=self.axis), name="cv_score")

    def coefficient_frame(self) -> pd.DataFrame:
        """With a score a class, the columns are (class, term)."""
        columns = pd.Index(self.term_names)
        if len(self.score_names) > 1:
            columns = pd.MultiIndex.from_product([self.score_names, columns])
        values = self.coefficients.swapaxes(1, 2).reshape(len(self.places), -1)
        return pd.DataFrame(values, pd.Index(self.places, name=self.axis), columns)
