"""From the options that all methods share to a plan, and from a fit to its attributes."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.common.arguments import number_above, seed_from, whole_number
from rocpanel.common.arrays import Flags
from rocpanel.common.compiled import one_thread
from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import listing, spellings
from rocpanel.fitting import Fit, Labels, Plan, Task, tune
from rocpanel.fitting.levels import describe_levels
from rocpanel.fitting.targets import LabelValues, as_study
from rocpanel.methods import Method
from rocpanel.model import LockedPanel
from rocpanel.model.columns import as_table
from rocpanel.options.classifiers import ClassifierOptions, ValueOptions
from rocpanel.options.reading import as_texts
from rocpanel.outcomes import CallRule, Outcome
from rocpanel.preprocess.matrix import split_table
from rocpanel.preprocess.survey import reading_of
from rocpanel.selection.columns import locate
from rocpanel.selection.path import KeptPath
from rocpanel.study import Study
from rocpanel.study.cohorts import comparable, measured_in_every_cohort


@dataclass(kw_only=True, repr=False, eq=False)
class Selector(ClassifierOptions, ABC):
    """A method with its options. `BasePanel` lists the attributes that a fit sets."""

    # What the method's path runs along, and the functions of `rocpanel.plots` that only it has.
    path_axis: ClassVar[str]
    own_figures: ClassVar[tuple[str, ...]] = ()
    # The options by which a user steers the choice to particular features.
    feature_lists: ClassVar[tuple[str, ...]] = ("include", "candidates", "also_in")

    @abstractmethod
    def _method(self, features: pd.Index, n_included: int) -> Method:
        """Check the method's own options, and build it."""

    @abstractmethod
    def _describe(self, fit: Fit, task: Task) -> KeptPath:
        """Set the method's own attributes, and give the path to show."""

    @property
    def cv_scores_(self) -> pd.Series:
        return self._path.cv_series()

    @property
    def coef_path_(self) -> pd.DataFrame:
        return self._path.coefficient_frame()

    def prepare(self, X: Any, y: Any = None, **design: ArrayLike | None) -> Task:
        """Check the data and options once, for one fit or for many. Nothing is learned here."""
        study, label_values = as_study(*self._checked(X, y), self.case, self.order, **design)
        given, study = study, comparable(self._with_own_covariates(study))
        for warning in study.warnings[len(given.warnings) :]:
            warnings.warn(warning, PanelWarning, stacklevel=3)
        matrix, names = split_table(as_table(study), study.schema)
        matrix = replace(matrix, portable=self._portable(study, names.features))
        labels = Labels.of(study)
        labels.require_comparable_batches()
        self._check_outcome(labels.outcome)
        include = locate(names.features, self.include, "include")
        allowed = None
        if self.candidates is not None:
            allowed = np.zeros(matrix.n_features, dtype=bool)
            allowed[locate(names.features, self.candidates, "candidates")] = allowed[include] = True
        plan = Plan(
            method=self._method(names.features, len(include)),
            scale=self._scale_options(study),
            n_folds=whole_number("cv", self.cv, 2, 20),
            rule=self._call_rule(labels.outcome, label_values),
            include=tuple(include.tolist()),
            allowed=allowed,
        )
        return Task(study, label_values, matrix, names, labels, plan)

    def options(self) -> dict[str, Any]:
        names = sorted(each.name for each in fields(self) if each.init)
        return {name: getattr(self, name) for name in names}

    def unrestricted(self) -> Self | None:
        """A copy that is free to choose any features, or None if this one is."""
        given = self.options()
        named = [
            name for name in self.feature_lists if given[name] is not None and np.size(given[name])
        ]
        cleared: dict[str, Any] = dict.fromkeys(named)
        return replace(self, **cleared) if named else None

    def unmet_requests(self) -> list[str]:
        """A sentence for each of the method's own options that the fit could not honour."""
        return []

    def _checked(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The data as a Study, or as a data frame and its labels."""
        return X, y

    def _note_input(self, X: Any, task: Task) -> None:
        """Keep whatever it takes to read later tables as this one was."""

    def _check_outcome(self, outcome: Outcome) -> None:
        """Refuse a kind of outcome that the method is not defined for."""

    def _call_rule(self, outcome: Outcome, label_values: LabelValues) -> CallRule:
        if self.cut_off not in ("balanced", "probability"):
            raise InputError(f"cut_off must be 'balanced' or 'probability', not {self.cut_off!r}.")
        if self.cut_off == "probability":
            outcome.require_classes("That cut-off")
        rule = CallRule(self.cut_off, self.specificity, self.sensitivity, self.prevalence)
        for name in ("specificity", "sensitivity", "prevalence"):
            if getattr(rule, name) is not None:
                number_above(name, getattr(rule, name), 0, 1)
                label_values.require_case(f"A {name}")
                outcome.require_two_classes(name, "Leave it out with more.")
        if sum(map(bool, (rule.specificity, rule.sensitivity, rule.cut_off != "balanced"))) > 1:
            raise InputError(
                "specificity, sensitivity and cut_off each place the cut-off. Give one."
            )
        return rule

    def _portable(self, study: Study, features: pd.Index) -> Flags | None:
        portable = measured_in_every_cohort(study)
        if self.also_in is None:
            return portable
        other = self.also_in.X if isinstance(self.also_in, Study) else self.also_in
        ids = as_texts(other.columns if isinstance(other, pd.DataFrame) else other)
        there = features.isin(list(spellings(features, ids)))
        if not there.any():
            raise InputError(
                f"None of the features, such as {listing(features[:3])}, is among those of "
                f"also_in, such as {listing(ids[:3])}. Give both the same ids."
            )
        return there if portable is None else there & portable

    def _with_own_covariates(self, study: Study) -> Study:
        columns = study.X.columns
        return study.with_covariates(columns[locate(columns, self.covariates, "covariates")])

    def _scale_options(self, study: Study) -> ValueOptions:
        """What the study's format knows fills in any option that was left at its default."""
        defaults = vars(ValueOptions())
        given = {name: getattr(self, name) for name in defaults}
        chosen = {name: value for name, value in given.items() if value != defaults[name]}
        options = replace(ValueOptions(**study.preprocessing), **chosen)
        reading_of(options)
        return options

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        groups: ArrayLike | None = None,
        batches: ArrayLike | None = None,
        cohorts: ArrayLike | None = None,
    ) -> Self:
        """Learn every transform, select and tune the panel, and calibrate it.

        Parameters
        ----------
        X : Study, or array-like of shape (n_samples, n_features)
            Raw values, with NaN for a gap. A Study brings its own labels and design.
        y : array-like of shape (n_samples,)
            The labels.
        groups : array-like of shape (n_samples,), optional
            A patient or matched pair for each sample. A group stays in one inner fold.
        batches : array-like of shape (n_samples,), optional
            A site or run for each sample. Cases are compared only with controls of their own.
        cohorts : array-like of shape (n_samples,), optional
            A cohort for each sample, which is put on a common scale within itself. The panel then
            scores new samples only after `transfer`, or as `model_.at_site(name)`.

        Returns
        -------
        self
        """
        task = self.prepare(X, y, groups=groups, batches=batches, cohorts=cohorts)
        task.labels.require_units(2, "a fit")
        rng = np.random.default_rng(seed_from(self.random_state))
        with one_thread():
            fit = tune(task.matrix, np.arange(len(task.labels.y)), task.labels, task.plan, rng)
        if constant := [each for each in task.plan.include if each not in fit.problem.columns]:
            names = listing(task.names.features[constant])
            raise InputError(f"include names a feature that never varies: {names}.")

        self._note_input(X, task)
        self._label_values = task.label_values
        self.model_: LockedPanel = task.lock(fit)
        used, formula = fit.chosen
        coefficients = fit.path.coefficients[fit.point, used[formula.measured]].T
        self.markers_ = np.array(self.model_.markers, dtype=object)
        self.coef_ = coefficients[0] if len(coefficients) == 1 else coefficients
        self.n_unusable_ = int(np.count_nonzero(~fit.maker.found.usable))
        self.levels_ = describe_levels(fit.maker)
        self.threshold_ = fit.calibration.cut_off
        scores = fit.cross_fitted_scores()
        self.cross_fitted_scores_ = scores[:, 0] if scores.shape[1] == 1 else scores
        self._path = self._describe(fit, task)
        return self

    def lock(self) -> LockedPanel:
        """The panel on its own, with a score that rises with disease."""
        self._label_values.require_case("A locked model")
        return self.model_
