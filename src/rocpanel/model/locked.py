"""A panel with names on it, ready for samples that it has never seen."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np
import pandas as pd

from rocpanel.common.arguments import number_above
from rocpanel.common.arrays import Flags, Floats
from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import counted, listing, spellings
from rocpanel.model.columns import as_table, indicator, numeric_values, term_label
from rocpanel.model.drift import have_moved, outside_training_range, scale_warning, shifts
from rocpanel.model.fingerprint import Fingerprint
from rocpanel.model.formula import Formula
from rocpanel.model.matching import lone_namesakes, match_markers
from rocpanel.model.record import Record
from rocpanel.model.scales import Profile, Scale
from rocpanel.model.transfers import Transfer
from rocpanel.outcomes import Calibration, Outcome
from rocpanel.study import Schema, Study

Samples: TypeAlias = Study | pd.DataFrame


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


class _Read(NamedTuple):
    samples: np.ndarray
    values: Floats  # normalised, samples x terms
    references: list[Floats]  # raw, for each level
    unscorable: Flags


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
    record : Record or None
        What the run that made it found.
    profile : Profile or None
        What the classes looked like in training, for `transfer`. None from format version 1.
    sites : mapping of str to Scale
        After several cohorts, each one's scale. `formula` is then for the common scale.
    substitutes : mapping of str to mapping of str to float
        For a marker, the features most like it in training, and their correlations with it.
    transfers : tuple of Transfer
        Each `transfer` that led to this model, the latest last.
    """

    method: str
    outcome: Outcome
    schema: Schema
    terms: tuple[Term, ...]
    formula: Formula
    calibration: Calibration
    record: Record | None = None
    profile: Profile | None = None
    sites: Mapping[str, Scale] = field(default_factory=dict)
    substitutes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    transfers: tuple[Transfer, ...] = ()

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
    def logged(self) -> Flags:
        """For each marker, whether it is logged; after several cohorts, in any of them."""
        parts: list[Formula | Scale] = [self.formula, *self.sites.values()]
        return np.any([part.transforms.knees for part in parts], axis=0)[self.formula.measured]

    @property
    def references(self) -> list[str]:
        """The features that measure a sample's level, where that is removed."""
        return [name for level in self.formula.levels for name in level.references]

    @property
    def every_reference(self) -> list[str]:
        """Those of any cohort too."""
        levels = (level for scale in self.sites.values() for level in scale.levels)
        return list(
            dict.fromkeys([*self.references, *(n for own in levels for n in own.references)])
        )

    @property
    def columns(self) -> list[str]:
        """Every column that a new table must have."""
        return list(dict.fromkeys([*self.markers, *self.covariates, *self.references]))

    def values(self, table: Samples) -> Floats:
        """Samples x terms: the panel's columns, found by name and normalised but not logged.

        After several cohorts they are on the common scale, so `table` must be a Study of those.
        """
        if not (self.sites and isinstance(table, Study) and table.design.cohorts):
            return self._read(table).values
        values = np.empty((len(table.X), len(self.terms)))
        for name, rows in table.design.cohorts.members().items():
            own = self.at_site(name).values(as_table(table).iloc[rows])
            values[rows] = np.where(self.formula.measured, self.sites[name].common(own), own)
        return values

    def at_site(self, name: object) -> "LockedPanel":
        """For new samples from a cohort that the panel was trained on. None changes nothing."""
        if name is None:
            return self
        if not (known := spellings([str(name)], self.sites)):
            raise InputError(
                f"The model was not trained on a cohort {str(name)!r}"
                + f", but on {listing(self.sites)}" * bool(self.sites)
                + ". For a new site, make a model with `rocpanel transfer`."
            )
        return self.on_scale(self.sites[known[str(name)]])

    def on_scale(self, scale: Scale) -> "LockedPanel":
        """The same panel, for the raw values of a site with this scale."""
        means, sds = self._training_moments()
        moved = zip(
            self.terms, scale.of(means).tolist(), (scale.slopes * sds).tolist(), strict=True
        )
        return replace(
            self,
            terms=tuple(replace(term, mean=mean, sd=sd) for term, mean, sd in moved),
            formula=scale.applied_to(self.formula),
            profile=self.profile and self.profile.on(scale),
            sites={},
        )

    def unscorable(self, table: Samples) -> Flags:
        """The samples that get no call: nothing that the panel needs was measured in them."""
        return self._read(table).unscorable

    def scores(self, table: Samples) -> Floats:
        """Samples x scores. Warns where the table is plainly on another scale than training."""
        read = self._read(table)
        if read.unscorable.any():
            warnings.warn(
                f"Nothing was measured in {counted(int(read.unscorable.sum()), 'sample')}, so "
                "their results mean nothing. `score` gives them no call.",
                PanelWarning,
                stacklevel=2,
            )
        return self._scores(read)[0]

    def score(self, table: Samples) -> pd.DataFrame:
        """Score new samples, each on its own.

        Parameters
        ----------
        table : Study or DataFrame
            Raw values, with the model's columns under their names.

        Returns
        -------
        DataFrame
            A row a sample: `sample`, `score`, `call`, `probability` and `warning`. With two
            classes `probability` is the case's. With more it is the called class's, and each class
            has its own column too. A sample that cannot be scored has an empty `call`.
        """
        read = self._read(table)
        scores, off_scale = self._scores(read)
        if not off_scale and (shifted := self._shifted_markers(read.values)):
            warnings.warn(shifted, PanelWarning, stacklevel=2)
        if self.record and self.record.is_doubtful:
            warnings.warn(self.record.sentence, PanelWarning, stacklevel=2)
        result = pd.DataFrame(self.outcome.predictions(self.calibration, scores))
        result.loc[read.unscorable] = np.nan
        result.loc[read.unscorable, "call"] = ""
        result.insert(0, "sample", read.samples)
        result.insert(4, "warning", self._sample_warnings(read, off_scale))
        return result

    def at_prevalence(self, prevalence: float | None) -> "LockedPanel":
        """The same panel and calls, with probabilities for where this share of people are cases."""
        if prevalence is None:
            return self
        new = number_above("prevalence", prevalence, 0, 1)
        self.outcome.require_two_classes("prevalence", "Leave it out with more.")
        if self.record is None:
            raise InputError(
                "The model is from an older rocpanel, and does not say what share of its training "
                "samples were cases. Leave out --prevalence, or make it again."
            )
        old = self.record.prevalence or self.record.class_counts[1] / sum(self.record.class_counts)
        record = msgspec.structs.replace(self.record, prevalence=new)
        return replace(self, calibration=self.calibration.at_prevalence(old, new), record=record)

    def training_samples(self, table: Samples, renamed: pd.DataFrame | None = None) -> Flags:
        """Which samples the model was trained on. `renamed` has any markers that it lacks."""
        return self._recognise(self.record.fingerprint if self.record else None, table, renamed)

    def reference_samples(self, table: Samples, renamed: pd.DataFrame | None = None) -> Flags:
        """Which samples lent their labels to a transfer that led to this model."""
        found = [self._recognise(made.fingerprint, table, renamed) for made in self.transfers]
        return np.any([np.zeros(len(as_table(table)), dtype=bool), *found], axis=0)

    def _recognise(
        self, fingerprint: Fingerprint | None, table: Samples, renamed: pd.DataFrame | None
    ) -> Flags:
        given = as_table(table)
        if fingerprint is None:
            return np.zeros(len(given), dtype=bool)
        found = match_markers(given if renamed is None else renamed, self.markers).table
        markers = found.loc[:, found.columns.isin(self.markers)].reindex(columns=self.markers)
        return fingerprint.recognise(markers, given)

    def is_off_scale(self, table: Samples) -> bool:
        """Whether the markers as a whole are plainly on another scale than in training."""
        return self._scale_warning(self._read(table)) is not None

    def decision_function(self, table: Samples) -> Floats:
        """The score minus the cut-off; with more than two classes, a logit a class."""
        return self.calibration.decisions(self.scores(table))

    def predict(self, table: Samples) -> np.ndarray:
        return np.array(self.outcome.call_names, dtype=object)[
            self.calibration.calls(self.scores(table))
        ]

    def predict_proba(self, table: Samples) -> Floats:
        """Samples x classes, in the order of `classes`."""
        return self.calibration.probabilities(self.scores(table))

    def shifts(self, values: Floats) -> Floats:
        """How far `values` are from the training means, in training SDs, after any log."""
        return shifts(self.formula, *self._training_moments(), values)

    def require_scale(self) -> None:
        if self.sites:
            raise InputError(
                f"The model is from {counted(len(self.sites), 'cohort')}, each on its own scale, "
                "and cannot tell which scale these values are on. For a new site, first make a "
                "model for it with `rocpanel transfer`. For new samples of "
                f"{listing(self.sites)}, give --site (in Python, `at_site`)."
            )

    def _read(self, samples: Samples) -> _Read:
        self.require_scale()
        given = as_table(samples)
        if unsure := lone_namesakes(self.schema, self.markers, given.columns):
            warnings.warn(unsure, PanelWarning, stacklevel=3)
        table = match_markers(given, self.columns).table
        self._require_columns(table.columns)
        formula, raw = self.formula, np.empty((len(table), len(self.terms)))
        raw[:, formula.measured] = numeric_values(table[self.markers])
        for position in np.flatnonzero(~formula.measured):
            term = self.terms[position]
            if term.level is None:
                raw[:, position] = numeric_values(table[[term.name]])[:, 0]
            else:
                raw[:, position] = indicator(table[term.name], term.level)
        references = [numeric_values(table[level.references]) for level in formula.levels]
        levels = formula.sample_levels(references)
        values = formula.normalise(raw, levels)
        unscorable = np.isnan(levels).any(axis=0) | self._has_nothing_measured(values, given)
        return _Read(table.index.to_numpy(), values, references, unscorable)

    def _has_nothing_measured(self, values: Floats, table: pd.DataFrame) -> Flags:
        measured = self.formula.measured
        blank = np.asarray(np.isnan(values[:, measured | ~measured.any()]).all(axis=1))
        if self.formula.transforms.blank_is_low.any():
            # Blanks mean "not detected" here, so long as another feature shows that the assay ran.
            others = table.loc[blank, ~table.columns.isin(self.covariates)].select_dtypes("number")
            others = self.formula.reading.apply(others.to_numpy(float, na_value=np.nan))
            blank[blank.nonzero()] = np.isnan(others).all(axis=1)
        return blank

    def _scores(self, read: _Read) -> tuple[Floats, bool]:
        message = self._scale_warning(read)
        if message:
            warnings.warn(message, PanelWarning, stacklevel=3)
        return self.formula.scores(read.values), message is not None

    def _scale_warning(self, read: _Read) -> str | None:
        return scale_warning(self.formula, *self._training_moments(), read.values, read.references)

    def _shifted_markers(self, values: Floats) -> str | None:
        moved = have_moved(self.shifts(values)[:, self.formula.measured])
        names = listing(map(self.schema.label, compress(self.markers, moved)), quoted=False)
        return names and (
            "These markers are over one training SD from their training means, so unless the "
            f"patients differ, the cut-off and probabilities may not carry over: {names}."
        )

    def _training_moments(self) -> tuple[Floats, Floats]:
        return np.array([t.mean for t in self.terms]), np.array([t.sd for t in self.terms])

    def _require_columns(self, present: pd.Index) -> None:
        for names, need in (
            ([*self.markers, *self.covariates], "the panel uses"),
            (self.references, "each sample's overall level is measured on"),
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

    def _sample_warnings(self, read: _Read, off_scale: bool) -> np.ndarray:
        values, blank_is_low = read.values, self.formula.transforms.blank_is_low
        notes = np.full(len(values), "values are not on the training scale; " * off_scale, object)
        names = np.array([self.schema.label(term.name) for term in self.terms], dtype=object)
        far = outside_training_range(self.formula, *self._training_moments(), values)
        unseen = np.zeros(values.shape, dtype=bool)
        is_level = np.array([term.level is not None for term in self.terms], dtype=bool)
        for name in set(names[is_level]):
            levels = names == name
            unseen[:, levels] = (values[:, levels] == 0).all(axis=1, keepdims=True)
        for flags, problem in (
            (np.isnan(values) & ~blank_is_low, "missing, training centre used"),
            (np.isnan(values) & blank_is_low, "blank, taken as not detected"),
            (far & ~is_level, "far outside the training range"),
            (unseen, "level not seen in training"),
        ):
            for row in np.flatnonzero(flags.any(axis=1)):
                notes[row] += (
                    f"{problem}: {listing(dict.fromkeys(names[flags[row]]), quoted=False)}; "
                )
        notes[read.unscorable] = "nothing that the panel needs was measured; "
        return np.array([note[:-2] for note in notes], dtype=object)


def locked(model: Any, purpose: str) -> LockedPanel:
    """A locked panel as it is, or that of a fitted classifier."""
    if not (isinstance(model, LockedPanel) or hasattr(model, "lock")):
        raise InputError(
            f"{purpose} needs a fitted rocpanel classifier, or what load_model returns."
        )
    return model if isinstance(model, LockedPanel) else model.lock()
