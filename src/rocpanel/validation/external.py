"""`evaluate`: a locked panel on a new labelled cohort. Nothing is refitted, and nothing flipped."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from rocpanel.common.arrays import Flags, Floats
from rocpanel.common.errors import InputError, PanelWarning
from rocpanel.common.names import listing, value_key
from rocpanel.fitting import Labels
from rocpanel.fitting.targets import as_study
from rocpanel.inspection import design_doubts
from rocpanel.model import LockedPanel, match_markers
from rocpanel.model.columns import as_table
from rocpanel.model.locked import locked
from rocpanel.options.declaring import documented
from rocpanel.options.reading import MatchOptions
from rocpanel.options.validation import ClinicalOptions
from rocpanel.outcomes import Outcome
from rocpanel.study import Design, Exclusion, Study
from rocpanel.validation.clinical import ClinicalColumns
from rocpanel.validation.results.evaluation import Evaluation
from rocpanel.validation.statistics.batches import is_confounded
from rocpanel.validation.statistics.scored import Estimate, Predictions, Scored
from rocpanel.validation.trials.covariates import Covariates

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
    prevalence: float | None = None,
    compare: Sequence[str] = (),
    subgroup: Sequence[str] = (),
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
    prevalence : float, optional
        The share of cases where the test will be used, if not the one that the model has.
    compare, subgroup : sequence of str
        Columns that hold an existing test to compare with, and that divide the samples.
    {options}

    Returns
    -------
    Evaluation

    Raises
    ------
    InputError
        If the model was trained on some of these samples.
    """
    panel = locked(model, "evaluate").at_prevalence(prevalence)
    whole = _as_cohort(panel.outcome, X, y, groups=groups, batches=batches)
    whole = _without_reference(whole, panel, matching)
    match = match_markers(whole, panel.columns, panel.schema, **matching)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PanelWarning)
        table = panel.score(match.table)
    for place, column in enumerate(panel.outcome.label_columns(np.asarray(whole.y)).items(), 1):
        table.insert(place, *column)
    _require_new_samples(whole, panel.training_samples(whole, match.table))
    called = (table["call"] != "").to_numpy()
    study, inputs = _without_unscorable(whole, called), match.table.loc[called]
    clinical = ClinicalColumns.of(study, ClinicalOptions(compare=compare, subgroup=subgroup))

    labels, values = Labels.of(study), panel.values(match.table)[called]
    scores, calibration = panel.formula.scores(values), panel.calibration
    tested = Scored(
        np.arange(len(scores)), scores, calibration.calls(scores), calibration.probabilities(scores)
    )
    predictions = Predictions(labels, (tested,))
    unbatched = replace(labels, design=replace(labels.design, batches=None, cohorts=None))
    overall, within = (
        replace(predictions, labels=unbatched).estimate(),
        _within_batches(predictions),
    )
    markers, doubts = _marker_table(panel, values, labels), design_doubts(study)
    # What the model's own run found is no warning about this cohort.
    history = (panel.record.sentence,) if panel.record else ()
    cautions = [
        *doubts,
        *study.warnings,
        *(str(w.message) for w in caught if str(w.message) not in history),
    ]
    cautions += panel.outcome.cautions(labels.y, study.source)
    cautions += _cautions(overall.value, panel, markers, table)
    if within and is_confounded(labels):
        cautions.append(
            "Batch and label go together in this cohort. Trust the figure within batches, "
            f"{within.value:.2f}, over the overall one."
        )
    for caution in cautions:
        warnings.warn(caution, PanelWarning, stacklevel=2)
    added_value_p, clinical_auc = _added_value(panel, inputs, values, labels)
    return Evaluation.of(
        predictions,
        panel.record.prevalence if panel.record else None,
        model=panel,
        study=study,
        auc=overall.value,
        auc_interval=overall.interval,
        added_value_p=added_value_p,
        clinical_auc=clinical_auc,
        is_off_scale=panel.is_off_scale(match.table),
        doubts=doubts,
        scores=table,
        markers=markers,
        within_batch_auc=within and within.value,
        within_batch_interval=within and within.interval,
        notes=(
            *study.notes,
            *match.notes,
            *history,
            *(n for t in panel.transfers for n in t.notes),
        ),
        warnings=tuple(cautions),
    ).with_clinical(clinical)


def _require_new_samples(study: Study, known: Flags) -> None:
    if known.any():
        raise InputError(
            f"The model was trained on {known.sum():,} of these {len(known):,} samples, such as "
            f"{listing(study.X.index[known][:3])}, and even a panel from noise does well on those. "
            "Leave them out. The run's own report has the honest figure for them."
        )


def _without_reference(study: Study, panel: LockedPanel, matching: dict[str, Any]) -> Study:
    """Samples whose labels placed the cut-off would flatter it."""
    if not panel.transfers:
        return study
    renamed = match_markers(study, panel.columns, panel.schema, **matching).table
    if not (used := panel.reference_samples(study, renamed)).any():
        return study
    found = (
        f"{used.sum():,} of these {len(used):,} samples were labelled references of the transfer"
    )
    if not Labels.of(study).take((~used).nonzero()[0]).has_every_class():
        raise InputError(f"{found}, and too few others are left. Evaluate it on new samples.")
    lost = Exclusion("sample", "reference of the transfer", tuple(study.X.index[used].map(str)))
    return replace(
        study.take(~used),
        exclusions=(*study.exclusions, lost),
        warnings=(*study.warnings, f"{found}. They would flatter the model, and were left out."),
    )


def _without_unscorable(study: Study, called: Flags) -> Study:
    if called.all():
        return study
    if not Labels.of(study).take(called.nonzero()[0]).has_every_class():
        raise InputError(
            "Nothing that the panel needs was measured in one whole class. Check the table."
        )
    lost = Exclusion("sample", "could not be scored", tuple(study.X.index[~called].map(str)))
    return replace(study.take(called), exclusions=(*study.exclusions, lost))


def _within_batches(predictions: Predictions) -> Estimate | None:
    if predictions.labels.batches is None:
        return None
    found = predictions.estimate()
    return (
        Estimate(predictions.labels.outcome.chance, (0.0, 1.0)) if np.isnan(found.value) else found
    )


def _as_cohort(outcome: Outcome, X: Any, y: ArrayLike | None, **design: ArrayLike | None) -> Study:
    """The cohort with the model's outcome, and a word on each class that had another name."""
    if not isinstance(X, Study):
        table = as_table(X)
        codes = pd.Series(outcome.encode(np.array(()) if y is None else y, len(table)), table.index)
        return Study(table, codes, outcome, Design.of(len(table), **design))
    read = Labels.of(as_study(X, y, None, None, **design)[0])
    assert X.y is not None
    outcome.require_like(read.outcome)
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


def _added_value(
    panel: LockedPanel, table: pd.DataFrame, values: Floats, labels: Labels
) -> tuple[float | None, float | None]:
    """The p-value of the markers given the covariates, and the covariates' figure alone."""
    covariates = Covariates.of(table, panel.schema)
    if covariates is None:
        return None, None
    terms, weights = panel.formula.terms(values), panel.formula.weights
    of_markers, of_covariates = (
        terms[:, own] @ weights[:, own].T
        for own in (panel.formula.measured, ~panel.formula.measured)
    )
    p_value = float(ndtr(-covariates.added_value(labels, of_markers)))
    return p_value, labels.outcome.measure(labels.y, of_covariates)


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
    auc: float, panel: LockedPanel, markers: pd.DataFrame, scores: pd.DataFrame
) -> list[str]:
    cautions, outcome, schema = [], panel.outcome, panel.schema
    if auc < outcome.chance:
        cautions.append(
            f"The score runs the other way in this cohort ({outcome.metric} {auc:.2f}). Its "
            "direction was fixed in training and is not flipped; check which class is the case."
        )
    lowest = outcome.chance * (1 - _REVERSED)
    if "auc" in markers and len(reversed_ := markers.index[markers["auc"] < lowest]):
        cautions.append(
            "Taken alone, these markers run against their weights here: "
            f"{listing(map(schema.label, reversed_), quoted=False)}."
        )
    if flagged := int((scores["warning"] != "").sum()):
        cautions.append(f"{flagged} of {len(scores)} samples have a missing or unusual value.")
    return cautions
