"""`evaluate`: a locked panel on a new labelled cohort. Nothing is refitted, and nothing flipped."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel import roc
from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import listing, value_key
from rocpanel.fitting import Labels
from rocpanel.fitting.targets import as_study
from rocpanel.model import LockedPanel, match_markers
from rocpanel.model.columns import as_table
from rocpanel.outcomes import Outcome
from rocpanel.roc.intervals import Interval, proportion_interval
from rocpanel.study import Design, Study
from rocpanel.validation.results.display import Summarised, figure_line
from rocpanel.validation.results.verdict import Verdict, separation
from rocpanel.validation.statistics.batches import is_confounded, units_within_batches
from rocpanel.validation.statistics.probabilities import ProbabilityCheck, check_probabilities


@dataclass(frozen=True, repr=False)
class Evaluation(Summarised):
    """How a locked panel did on new samples. With several classes, "auc" is the `metric`.

    Attributes
    ----------
    auc, auc_interval : for two classes the interval is DeLong's, in its score form.
    scores : what `LockedPanel.score` gives, with each sample's `label`.
    confusion : true classes x called classes, at the locked cut-off.
    sensitivity, specificity and their intervals, calibration : two classes only. The intervals
        are exact; with groups they are Wilson's, on the number of groups.
    markers : a row a marker: its `shift` from the training mean in training SDs, its `sd_ratio`,
        the number `missing`, its `weight`, and its own `auc` here in the trained direction.
    within_batch_auc, within_batch_interval : None without batches. With them the verdict rests on
        these; they are at chance if no batch holds samples to compare.
    study : the cohort, with its labels as the model's classes.
    notes, warnings : how it was read and matched to the model, and what needs a second look.
    """

    model: LockedPanel
    study: Study
    metric: str
    chance: float
    verdict: Verdict
    auc: float
    auc_interval: Interval
    error: float
    scores: pd.DataFrame
    confusion: pd.DataFrame
    sensitivity: float | None
    sensitivity_interval: Interval | None
    specificity: float | None
    specificity_interval: Interval | None
    calibration: ProbabilityCheck | None
    markers: pd.DataFrame
    within_batch_auc: float | None
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    within_batch_interval: Interval | None = None

    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        counts = ", ".join(f"{n} {name}" for name, n in self.confusion.sum(axis=1).items())
        rows = [("Samples", counts), figure_line(self.metric, self.auc, self.auc_interval)]
        if self.sensitivity is not None and self.specificity is not None:
            rows.append(figure_line("Sensitivity", self.sensitivity, self.sensitivity_interval))
            rows.append(figure_line("Specificity", self.specificity, self.specificity_interval))
        if self.within_batch_auc is not None:
            within = self.within_batch_auc, self.within_batch_interval
            rows.append(figure_line("Within batches", *within))
        rows.append(figure_line("Error rate", self.error))
        return [self.verdict.headline, *self.verdict.details], rows


def evaluate(
    model: Any,
    X: Study | pd.DataFrame,
    y: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    mapping: Mapping[str, str] | None = None,
    ppm: float | None = None,
) -> Evaluation:
    """Score a new cohort with a locked panel, and measure how well it does.

    Parameters
    ----------
    model : LockedPanel or fitted classifier
    X : Study, or DataFrame of shape (n_samples, n_features)
        A Study brings its own labels and design, and its case is taken as the model's case.
    y : array-like of shape (n_samples,), optional
        The model's class names, or positions in `model.classes`, so that 1 is a case.
    groups, batches : array-like of shape (n_samples,), optional
        A patient or matched pair, and a site or run, for each sample.
    mapping : mapping of str to str, optional
        From the model's names for its columns to those in `X`.
    ppm : float, optional
        The tolerance within which a peak that has no match by name is found by its m/z.

    Returns
    -------
    Evaluation
    """
    if not (isinstance(model, LockedPanel) or hasattr(model, "lock")):
        raise InputError("evaluate needs a fitted rocpanel classifier, or what load_model returns.")
    panel: LockedPanel = model if isinstance(model, LockedPanel) else model.lock()
    study = _as_cohort(panel.outcome, X, y, groups=groups, batches=batches)
    match = match_markers(study.X, panel.columns, mapping=mapping, ppm=ppm)
    labels = Labels.of(study)
    codes = labels.y
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PanelWarning)
        table = panel.score(match.table)
    cautions = [*study.warnings, *(str(warning.message) for warning in caught)]
    values = panel.values(match.table)
    scores = panel.formula.scores(values)
    calls, metric = panel.calibration.calls(scores), panel.outcome
    auc, units, two = (
        metric.measure(codes, scores),
        labels.units_by_class(),
        len(panel.classes) == 2,
    )
    interval = metric.interval(auc, 0.0, units)
    if two and units.min() > 1:
        delong = roc.delong_interval(codes, scores[:, 0], groups=labels.groups)
        interval = (delong.low, delong.high)
    confusion = np.zeros((len(panel.classes),) * 2, dtype=int)
    np.add.at(confusion, (codes, calls), 1)
    sensitivity, sensitivity_interval = _rate(confusion, 1, labels) if two else (None, None)
    specificity, specificity_interval = _rate(confusion, 0, labels) if two else (None, None)
    markers = _marker_table(panel, values, codes)
    cautions += _cautions(auc, metric, markers, table)
    within_auc = within_interval = None
    if labels.batches is not None:
        within_auc, within_interval = _within_batches(metric, labels, labels.batches, scores)
        if is_confounded(labels):
            cautions.append(
                "Batch and label go together in this cohort. Trust the figure within batches, "
                f"{within_auc:.2f}, over the overall one."
            )
    for caution in cautions:
        warnings.warn(caution, PanelWarning, stacklevel=2)
    table.insert(1, "label", np.array(panel.classes, dtype=object)[codes])
    probabilities = table["probability"].to_numpy()
    return Evaluation(
        model=panel,
        study=study,
        metric=metric.metric,
        chance=metric.chance,
        verdict=_judge(metric, within_interval or interval, labels.batches is not None),
        auc=auc,
        auc_interval=interval,
        error=float(np.mean(calls != codes)),
        scores=table,
        confusion=pd.DataFrame(
            confusion, pd.Index(panel.classes, name="label"), pd.Index(panel.classes, name="call")
        ),
        sensitivity=sensitivity,
        sensitivity_interval=sensitivity_interval,
        specificity=specificity,
        specificity_interval=specificity_interval,
        calibration=check_probabilities(codes, probabilities, len(codes)) if two else None,
        markers=markers,
        within_batch_auc=within_auc,
        within_batch_interval=within_interval,
        notes=(*study.notes, *match.notes),
        warnings=tuple(cautions),
    )


def _as_cohort(outcome: Outcome, X: Any, y: ArrayLike | None, **design: ArrayLike | None) -> Study:
    """The cohort with the model's outcome, and a word on each class that had another name."""
    if not isinstance(X, Study):
        table = as_table(X)
        codes = pd.Series(outcome.encode(np.array(()) if y is None else y, len(table)), table.index)
        return Study(table, codes, outcome, Design.of(len(table), **design))
    read = Labels.of(as_study(X, y, None, None, **design)[0])
    assert X.y is not None
    codes = pd.Series(outcome.encode(X.y, len(X.X)), X.X.index, name=X.y.name)
    notes, cautions = list(X.notes), list(X.warnings)
    for old, new in np.unique(np.c_[read.strata, outcome.strata(codes.to_numpy())], axis=0):
        label, name = X.classes[old], outcome.classes[new]
        if value_key(label) != value_key(name):
            sentence = f"Samples labelled {label!r} are taken as the model's {name!r}"
            if value_key(label) in map(value_key, outcome.classes):
                cautions.append(f"{sentence}, though it has a class {label!r} too. Check this.")
            else:
                notes.append(f"{sentence}.")
    return replace(X, y=codes, outcome=outcome, notes=tuple(notes), warnings=tuple(cautions))


def _within_batches(
    metric: Outcome, labels: Labels, batches: Ints, scores: Floats
) -> tuple[float, Interval]:
    value = metric.measure(labels.y, scores, batches)
    if np.isnan(value):
        return metric.chance, (0.0, 1.0)
    return value, metric.interval(value, 0.0, units_within_batches(labels))


def _rate(confusion: Ints, code: int, labels: Labels) -> tuple[float, Interval]:
    right, total = int(confusion[code, code]), int(confusion[code].sum())
    n_units = int(labels.units_by_class()[code])
    if n_units == total:
        return right / total, roc.exact_interval(right, total)
    return right / total, proportion_interval(right / total, 0.0, n_units)


def _marker_table(panel: LockedPanel, values: Floats, codes: Ints) -> pd.DataFrame:
    measured, weights = panel.formula.measured, panel.formula.weights
    shifts = pd.DataFrame(
        panel.shifts(values)[:, measured], columns=pd.Index(panel.markers, name="marker")
    )
    table = pd.DataFrame(
        {"shift": shifts.mean(), "sd_ratio": shifts.std(), "missing": shifts.isna().sum()}
    )
    if len(panel.classes) == 2:
        table["weight"] = weights[0, measured]
        signed = panel.formula.terms(values)[:, measured] * np.sign(weights[0, measured])
        table["auc"] = [roc.auc(codes, term) for term in signed.T]
    return table


def _cautions(
    auc: float, metric: Outcome, markers: pd.DataFrame, scores: pd.DataFrame
) -> list[str]:
    cautions = []
    if auc < metric.chance:
        cautions.append(
            f"The score runs the other way in this cohort ({metric.metric} {auc:.2f}). Its "
            "direction was fixed in training and is not flipped; check which class is the case."
        )
    if "auc" in markers and len(reversed_ := markers.index[markers["auc"] < 0.3]):
        cautions.append(
            "Taken alone, these markers run against their weights here: "
            f"{listing(reversed_, quoted=False)}."
        )
    if len(shifted := markers.index[markers["shift"].abs() > 1]):
        cautions.append(
            f"These markers are over one training SD from their training means, so the cut-off "
            f"and probabilities may not carry over: {listing(shifted, quoted=False)}."
        )
    if flagged := int((scores["warning"] != "").sum()):
        cautions.append(f"{flagged} of {len(scores)} samples have a missing or unusual value.")
    return cautions


def _judge(metric: Outcome, interval: Interval, within: bool) -> Verdict:
    if interval[0] > metric.chance:
        return Verdict("evidence", f"{separation(metric, interval)} in this cohort.")
    measure = metric.metric + " within batches" * within
    return Verdict(
        "no_evidence",
        "There is no evidence that the panel works in this cohort.",
        (f"The interval for the {measure} does not clear chance ({metric.chance:.2g}).",),
    )
