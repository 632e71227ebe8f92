"""One panel for all the classes of a study."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from rocpanel.analysis.cohorts import markers_by_cohort
from rocpanel.analysis.features import Components, describe_features, principal_components
from rocpanel.analysis.samples import held_out_by_sample
from rocpanel.common.errors import InputError
from rocpanel.common.names import listing
from rocpanel.fitting import Task
from rocpanel.fitting.substitutes import find_substitutes
from rocpanel.fitting.tuning import learn_values
from rocpanel.inspection import Inspection, inspect_study, require_no_faults
from rocpanel.inspection.confounding import batch_warnings
from rocpanel.model import LockedPanel
from rocpanel.model.record import Expected
from rocpanel.options.validation import ClinicalOptions
from rocpanel.selection import Selector
from rocpanel.study import Study
from rocpanel.validation import ValidationResult, validate
from rocpanel.validation.clinical import ClinicalColumns
from rocpanel.validation.results.display import Summarised

_SPLITS_UNUSED = "The number of splits was not used: with cohorts, each is left out once."


@dataclass(frozen=True, repr=False)
class Analysis(Summarised):
    """Everything that a report shows.

    Attributes
    ----------
    classifier, model : as given, and LockedPanel
        Fitted on all samples, and the same panel locked.
    validation : ValidationResult
    panel : DataFrame
        A row a marker, weightiest first: `weight` on the standardised term (or `weight_CLASS` for
        each class), `direction` (two classes: "up" or "down" in cases, taken alone; otherwise the
        class in which it is highest), `apparent_auc` (alone, on all samples; two classes),
        `selection_frequency`, `sign_agreement`, and its closest `substitute` with
        `substitute_correlation` and `substitute_auc_lost`.
    features : DataFrame
        A row a feature: `auc` with its interval, `log2_fold_change`, `p_value`, `q_value`,
        `detected_CLASS` and `selection_frequency`. With several classes, also the `class` that
        the figures are for.
    cohort_markers : DataFrame
        With cohorts, a row for each `marker` in each `cohort`: its apparent `auc` with its
        interval, and the marker's `heterogeneity_p`.
    held_out : DataFrame
        A row a sample: its `label`, commonest `call`, mean scores and probabilities, `n_tested`,
        `wrong_share`, and whether it is `nearly_always_wrong`.
    components : Components
        The samples on the first two principal components.
    marker_values : DataFrame
        Samples x markers, as measured, as normalised, or on the cohorts' common scale.
    substitutes : DataFrame
        Up to three for each marker.
    included, n_candidates : list of str, and int
        The markers that had to be in the panel, and how many it was chosen from if not from all.
    n_unusable : int
        Features that were constant, mostly missing or filtered out.
    """

    study: Study
    inspection: Inspection
    classifier: Selector
    model: LockedPanel
    validation: ValidationResult
    panel: pd.DataFrame
    features: pd.DataFrame
    cohort_markers: pd.DataFrame
    held_out: pd.DataFrame
    components: Components
    marker_values: pd.DataFrame
    substitutes: pd.DataFrame
    included: list[str]
    n_candidates: int
    n_unusable: int
    warnings: tuple[str, ...]

    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        sentences, rows = self.validation.summary_lines()
        markers = self.model.markers
        shown = listing(map(self.model.schema.label, markers), 12, quoted=False) or "none"
        logged = np.count_nonzero(self.model.logged)
        steps = [f"{logged} of {len(markers)} markers logged"]
        if self.model.sites:
            steps = [f"each of {len(self.model.sites)} cohorts on its own scale"]
        elif references := self.model.references:
            steps.append(f"each sample's level removed, by {len(references):,} reference features")
        return sentences, [
            (f"Markers ({len(markers)})", shown),
            ("Values", ", ".join(steps)),
            *rows,
        ]


def analyse(
    study: Study,
    classifier: Selector,
    *,
    inspection: Inspection | None = None,
    compare: Sequence[str] = (),
    subgroup: Sequence[str] = (),
    **validation_options: Any,
) -> Analysis:
    """Validate a copy of `classifier` on `study` beside the baselines, and fit it on every sample.

    Parameters
    ----------
    study : Study
        Gives the classes, covariates and design. What its format knows fills in any option of the
        classifier that was left at its default.
    classifier : PanelClassifier, TGDRClassifier or PTIFSClassifier
    inspection : Inspection, optional
        That of `study`, if it has been made already.
    compare, subgroup : sequence of str
        Columns that hold an existing test to compare with, and that divide the samples. They are
        not markers, unless the classifier includes them.
    **validation_options
        For `validate`.

    Returns
    -------
    Analysis

    Raises
    ------
    InputError
        Before any fit, if a column or the design could pass for a panel.
    """
    classifier = replace(classifier)
    task = classifier.prepare(study)
    inspection = inspection or inspect_study(task.study)
    require_no_faults(inspection)
    clinical = ClinicalColumns.of(task.study, ClinicalOptions(compare=compare, subgroup=subgroup))
    task = _without_non_markers(classifier, task, inspection, clinical)
    study, plan = task.study, task.plan
    # The one fit comes first, so that an option it refuses does not cost a whole validation.
    model = classifier.fit(study).lock()
    validation_options.setdefault("baselines", True)
    validation = validate(classifier, study, **validation_options).with_clinical(clinical)
    validation = replace(validation, doubts=inspection.doubts, has_no_markers=not model.markers)
    classifier.model_ = model = with_findings(model, validation)
    substitutes = find_substitutes(task, classifier.markers_)
    alike = {
        str(marker): dict(zip(own["substitute"], own["correlation"].clip(-1, 1), strict=True))
        for marker, own in substitutes.groupby("marker", sort=False)
    }
    classifier.model_ = model = replace(model, substitutes=alike)
    maker = learn_values(
        task.matrix,
        np.arange(len(study.X)),
        task.labels,
        replace(plan, n_folds=0),
        np.random.default_rng(0),
    )
    values = model.values(study)
    measured = model.formula.measured
    terms = model.formula.terms(values)[:, measured]
    return Analysis(
        study=study,
        inspection=inspection,
        classifier=classifier,
        model=model,
        validation=validation,
        panel=_panel_table(classifier, terms, validation, substitutes),
        features=describe_features(task, maker, validation.selection_frequency),
        cohort_markers=markers_by_cohort(model, terms, validation),
        held_out=held_out_by_sample(study, validation),
        components=principal_components(task, maker),
        marker_values=pd.DataFrame(values[:, measured], study.X.index, model.markers).replace(
            [-np.inf, np.inf], np.nan
        ),
        substitutes=substitutes,
        included=task.names.features[list(plan.include)].tolist(),
        n_candidates=0 if plan.allowed is None else int(plan.allowed.sum()),
        n_unusable=classifier.n_unusable_,
        warnings=(
            *validation.warnings,
            *[_SPLITS_UNUSED] * bool(validation.cohorts and validation_options.get("n_splits")),
            *_level_warnings(classifier),
            *_unmet_requests(study, classifier),
            # The validation has said more exactly how far batch and label go together.
            *(said for said in inspection.warnings if said not in batch_warnings(study)),
        ),
    )


def with_findings(model: LockedPanel, result: ValidationResult) -> LockedPanel:
    """The model, with the verdict and the held-out figures in its record."""
    figures = {
        name: (getattr(result, name), *getattr(result, f"{name}_interval"))
        for name in ("auc", *model.outcome.rates)
    }
    if result.batches:
        figures["auc"] = result.batches.within_auc, *result.batches.within_interval
    expected = {name: Expected(*map(float, figure)) for name, figure in figures.items()}
    assert model.record is not None
    verdict = result.verdict
    record = msgspec.structs.replace(
        model.record, verdict=verdict.level, headline=verdict.headline, expected=expected
    )
    return replace(model, record=record)


def _without_non_markers(
    classifier: Selector, task: Task, inspection: Inspection, clinical: ClinicalColumns
) -> Task:
    """Set aside the columns that describe the samples. The classifier's lists then go by name."""
    features, plan = task.names.features, task.plan
    included = features[list(plan.include)]
    if named := included.intersection(inspection.set_aside).tolist():
        raise InputError(
            f"{listing(named)} names a patient, plate, site or run, and cannot be a marker. If it "
            "is a real measurement, give it as --measured too."
        )
    described = features.intersection([*clinical.tests, *clinical.subgroups]).difference(included)
    reasons = {
        "names a patient, plate, site or run": features.intersection(inspection.set_aside),
        "given as --compare or --subgroup": described.difference(inspection.set_aside),
    }
    if not any(map(len, reasons.values())):
        return task
    study = task.study
    for reason, ids in reasons.items():
        study = study.set_aside(ids.tolist(), reason)
    classifier.include, classifier.covariates = included.tolist(), list(study.covariates)
    if plan.allowed is not None:
        classifier.candidates = features[plan.allowed].intersection(study.X.columns).tolist()
    return classifier.prepare(study)


def _panel_table(
    classifier: Selector,
    terms: np.ndarray,
    validation: ValidationResult,
    substitutes: pd.DataFrame,
) -> pd.DataFrame:
    model, weights = classifier.model_, classifier.coef_
    table = pd.DataFrame(index=pd.Index(model.markers, name="marker"))
    for score, row in zip(model.outcome.score_names, np.atleast_2d(weights), strict=True):
        table[f"weight_{score}" if score else "weight"] = row
    table = table.assign(**model.outcome.describe_markers(validation.labels.y, terms))
    table["selection_frequency"] = validation.selection_frequency.reindex(table.index)
    if weights.ndim == 1:
        positive = validation.positive_share.reindex(table.index)
        table["sign_agreement"] = positive.where(weights > 0, 1 - positive)
    closest = substitutes.drop_duplicates("marker").set_index("marker")
    names = {"correlation": "substitute_correlation", "auc_lost": "substitute_auc_lost"}
    return table.join(closest.rename(columns=names))


def _level_warnings(classifier: Selector) -> Iterator[str]:
    for level in classifier.levels_:
        if level.differs_by_class:
            what = "sequencing depth" if level.is_depth else "overall level"
            metric = classifier.model_.outcome.metric
            where = f" in {level.cohort!r}" if level.cohort else ""
            yield (
                f"A sample's {what} differs by class{where}: alone it gives an apparent {metric} "
                f"of {level.auc:.2f}. It was removed, as loading or handling can cause this."
                + " If it is biology, give --normalise no."
                * (not level.is_depth)
            )


def _unmet_requests(study: Study, classifier: Selector) -> Iterator[str]:
    yield from classifier.unmet_requests()
    for name, code in classifier.model_.outcome.rates.items():
        if (rate := getattr(classifier, name)) is not None:
            needed, there = (
                math.ceil(rate / (1 - rate) - 1e-9),
                np.count_nonzero(study.strata == code),
            )
            if there < needed:
                yield (
                    f"A {name} of {rate:g} takes at least {needed} {('controls', 'cases')[code]} "
                    "to "
                    f"set, and there are {there}. The cut-off is at the most extreme of them."
                )
