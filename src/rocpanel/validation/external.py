"""`evaluate`: a locked panel on a new labelled cohort. Nothing is refitted, and nothing flipped."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel import roc
from rocpanel.common.arrays import Floats
from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import listing, value_key
from rocpanel.fitting import Labels
from rocpanel.fitting.targets import as_study
from rocpanel.model import LockedPanel, match_markers
from rocpanel.model.columns import as_table
from rocpanel.options.declaring import documented
from rocpanel.options.reading import MatchOptions
from rocpanel.outcomes import Outcome
from rocpanel.roc.intervals import Interval, proportion_interval
from rocpanel.study import Design, Study
from rocpanel.validation.results.evaluation import Evaluation
from rocpanel.validation.statistics.batches import is_confounded, units_within_batches
from rocpanel.validation.statistics.probabilities import check_probabilities
from rocpanel.validation.statistics.scored import Scored, count_calls

# A marker runs against its weight where, taken alone, it is this share of the way down from chance.
_REVERSED = 0.4


@documented(MatchOptions)
def evaluate(
    model: Any,
    X: Study | pd.DataFrame,
    y: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    **matching: Any,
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
    {options}

    Returns
    -------
    Evaluation
    """
    if not (isinstance(model, LockedPanel) or hasattr(model, "lock")):
        raise InputError("evaluate needs a fitted rocpanel classifier, or what load_model returns.")
    panel: LockedPanel = model if isinstance(model, LockedPanel) else model.lock()
    study = _as_cohort(panel.outcome, X, y, groups=groups, batches=batches)
    match = match_markers(study.X, panel.columns, panel.schema, **matching)
    labels = Labels.of(study)
    outcome, units = panel.outcome, labels.units_by_class()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PanelWarning)
        table = panel.score(match.table)
    table.insert(1, "label", np.array(panel.classes, dtype=object)[labels.strata])
    values = panel.values(match.table)
    scores = panel.formula.scores(values)
    calls, probabilities = panel.calibration.calls(scores), panel.calibration.probabilities(scores)
    tested = Scored(np.arange(len(scores)), scores, calls, probabilities)
    auc, markers = outcome.measure(labels.y, scores), _marker_table(panel, values, labels)
    cautions = [*study.warnings, *(str(warning.message) for warning in caught)]
    cautions += _cautions(auc, outcome, markers, table)
    within_auc = within_interval = None
    if labels.batches is not None:
        within_auc, within_interval = _within_batches(labels, scores)
        if is_confounded(labels):
            cautions.append(
                "Batch and label go together in this cohort. Trust the figure within batches, "
                f"{within_auc:.2f}, over the overall one."
            )
    for caution in cautions:
        warnings.warn(caution, PanelWarning, stacklevel=2)
    return Evaluation(
        model=panel,
        study=study,
        labels=labels,
        test_sets=(tested,),
        auc=auc,
        auc_interval=outcome.cohort_interval(labels.y, scores, labels.groups, units),
        error=float(np.mean(calls != labels.strata)),
        **_rates(labels, tested),
        calibration=check_probabilities(labels, tested, len(scores)),
        scores=table,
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


def _within_batches(labels: Labels, scores: Floats) -> tuple[float, Interval]:
    value = labels.outcome.measure(labels.y, scores, labels.batches)
    if np.isnan(value):
        return labels.outcome.chance, (0.0, 1.0)
    return value, labels.outcome.interval(value, 0.0, units_within_batches(labels))


def _rates(labels: Labels, tested: Scored) -> dict[str, Any]:
    """Each with an exact interval, or with replicates Wilson's on the number of groups."""
    calls, units = count_calls(labels, tested), labels.units_by_class()
    rates: dict[str, Any] = {}
    for name, code in labels.outcome.rates.items():
        right, total = int(calls[code, code]), int(calls[code].sum())
        rates[name] = right / total
        rates[f"{name}_interval"] = (
            roc.exact_interval(right, total)
            if units[code] == total
            else proportion_interval(right / total, 0.0, units[code])
        )
    return rates


def _marker_table(panel: LockedPanel, values: Floats, labels: Labels) -> pd.DataFrame:
    measured, weights = panel.formula.measured, panel.formula.weights
    shifts = pd.DataFrame(
        panel.shifts(values)[:, measured], columns=pd.Index(panel.markers, name="marker")
    )
    table = pd.DataFrame(
        {"shift": shifts.mean(), "sd_ratio": shifts.std(), "missing": shifts.isna().sum()}
    )
    if len(weights) == 1:
        table["weight"] = weights[0, measured]
        signed = panel.formula.terms(values)[:, measured] * np.sign(weights[0, measured])
        table["auc"] = [panel.outcome.measure(labels.y, term[:, None]) for term in signed.T]
    return table


def _cautions(
    auc: float, outcome: Outcome, markers: pd.DataFrame, scores: pd.DataFrame
) -> list[str]:
    cautions = []
    if auc < outcome.chance:
        cautions.append(
            f"The score runs the other way in this cohort ({outcome.metric} {auc:.2f}). Its "
            "direction was fixed in training and is not flipped; check which class is the case."
        )
    lowest = outcome.chance * (1 - _REVERSED)
    if "auc" in markers and len(reversed_ := markers.index[markers["auc"] < lowest]):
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
