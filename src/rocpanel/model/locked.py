"""A panel with names on it, ready for samples that it has never seen."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats
from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import listing
from rocpanel.model.columns import as_table, indicator, numeric_values, term_label
from rocpanel.model.drift import outside_training_range, scale_warning, shifts
from rocpanel.model.formula import Formula
from rocpanel.model.matching import lone_namesakes, match_markers
from rocpanel.outcomes import Calibration, Outcome
from rocpanel.study import Schema


@dataclass(frozen=True)
class Term:
    """One column of the formula: a marker, a numeric covariate, or one level of a categorical one.

    `mean` and `sd` describe the training values after any log, to show how a new cohort shifts.
    """

    name: str
    level: str | None
    mean: float
    sd: float

    @property
    def label(self) -> str:
        return term_label(self.name, self.level)


@dataclass(frozen=True)
class LockedPanel:
    """Everything needed to score a sample, and nothing about any one training sample.

    Attributes
    ----------
    method : str
        The name of the method that chose the panel.
    outcome : Outcome
        What it predicts. Scores rise with disease.
    schema : Schema
        The display name, role and type of each of its columns.
    terms, formula : tuple of Term, and Formula
        The columns, and how they make the scores.
    calibration : Calibration
        From scores to probabilities and calls.
    library : tuple of str
        The features that sum to a sample's library size, where values are counts.
    """

    method: str
    outcome: Outcome
    schema: Schema
    terms: tuple[Term, ...]
    formula: Formula
    calibration: Calibration
    library: tuple[str, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        """(control, case), or every class."""
        return self.outcome.classes

    @property
    def markers(self) -> list[str]:
        return [t.name for t, m in zip(self.terms, self.formula.measured, strict=True) if m]

    @property
    def covariates(self) -> list[str]:
        return list(self.schema.covariates)

    @property
    def columns(self) -> list[str]:
        """Every column that a new table must have."""
        return list(dict.fromkeys([*self.markers, *self.covariates, *self.library]))

    def values(self, table: pd.DataFrame) -> Floats:
        """Samples x terms: the panel's columns, found by name and normalised but not logged."""
        return self._read(table)[0]

    def scores(self, table: pd.DataFrame) -> Floats:
        """Samples x scores. Warns where the table is plainly on another scale than training."""
        return self._scores(*self._read(table))[0]

    def score(self, table: pd.DataFrame) -> pd.DataFrame:
        """A row a sample: `sample`, `score`, `call`, `probability` and `warning`.

        With two classes `probability` is the case's. With more it is the called class's, and
        each class has its own column too.
        """
        values, library = self._read(table)
        scores, off_scale = self._scores(values, library)
        predictions = list(self.outcome.predictions(self.calibration, scores).items())
        warning = "warning", self._sample_warnings(values, off_scale)
        sample = "sample", as_table(table).index.to_numpy()
        return pd.DataFrame(dict([sample, *predictions[:3], warning, *predictions[3:]]))

    def decision_function(self, table: pd.DataFrame) -> Floats:
        """The score minus the cut-off; with more than two classes, a logit a class."""
        return self.calibration.decisions(self.scores(table))

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return np.array(self.classes, dtype=object)[self.calibration.calls(self.scores(table))]

    def predict_proba(self, table: pd.DataFrame) -> Floats:
        """Samples x classes, in the order of `classes`."""
        return self.calibration.probabilities(self.scores(table))

    def shifts(self, values: Floats) -> Floats:
        """How far `values` are from the training means, in training SDs, after any log."""
        return shifts(self.formula, *self._training_moments(), values)

    def _read(self, table: pd.DataFrame) -> tuple[Floats, Floats | None]:
        """The values, and any counts that they were divided by."""
        table = as_table(table)
        if unsure := lone_namesakes(self.schema, self.markers, table.columns):
            warnings.warn(unsure, PanelWarning, stacklevel=3)
        table = match_markers(table, self.columns).table
        self._require_columns(table.columns)
        library = numeric_values(table[list(self.library)]) if self.library else None
        values = np.empty((len(table), len(self.terms)))
        measured = self.formula.measured
        values[:, measured] = self.formula.scale.normalise(
            numeric_values(table[self.markers]), library
        )
        for position in np.flatnonzero(~measured):
            term = self.terms[position]
            if term.level is None:
                values[:, position] = numeric_values(table[[term.name]])[:, 0]
            else:
                values[:, position] = indicator(table[term.name], term.level)
        return values, library

    def _scores(self, values: Floats, library: Floats | None) -> tuple[Floats, bool]:
        message = scale_warning(self.formula, *self._training_moments(), values, library)
        if message:
            warnings.warn(message, PanelWarning, stacklevel=3)
        return self.formula.scores(values), message is not None

    def _training_moments(self) -> tuple[Floats, Floats]:
        return np.array([t.mean for t in self.terms]), np.array([t.sd for t in self.terms])

    def _require_columns(self, present: pd.Index) -> None:
        for names, need in (
            ([*self.markers, *self.covariates], "the panel uses"),
            (self.library, "counts are divided by their sum over all training features, including"),
        ):
            wanted = pd.Index(names, dtype=object)
            absent = wanted[~wanted.isin(present)]
            if len(absent):
                raise InputError(
                    f"The table lacks columns: {need} {listing(absent)}. Add them, or if they "
                    "go by other names here, give a mapping file (--mapping) or an m/z "
                    "tolerance (--ppm)."
                )
            repeated = wanted[wanted.isin(present[present.duplicated()])]
            if len(repeated):
                raise InputError(f"More than one column is named {listing(repeated)}; keep one.")

    def _sample_warnings(self, values: Floats, off_scale: bool) -> np.ndarray:
        notes = np.full(len(values), "values are not on the training scale; " * off_scale, object)
        names = np.array([term.name for term in self.terms], dtype=object)
        far = outside_training_range(self.formula, *self._training_moments(), values)
        unseen = np.zeros(values.shape, dtype=bool)
        is_level = np.array([term.level is not None for term in self.terms], dtype=bool)
        for name in set(names[is_level]):
            levels = names == name
            unseen[:, levels] = (values[:, levels] == 0).all(axis=1, keepdims=True)
        for flags, problem in (
            (np.isnan(values), "missing, training centre used"),
            (far & ~is_level, "far outside the training range"),
            (unseen, "level not seen in training"),
        ):
            for row in np.flatnonzero(flags.any(axis=1)):
                notes[row] += (
                    f"{problem}: {listing(dict.fromkeys(names[flags[row]]), quoted=False)}; "
                )
        return np.array([note[:-2] for note in notes], dtype=object)
