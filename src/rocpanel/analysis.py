"""The whole job on one study: fit and lock the panel, and validate the procedure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rocpanel import roc
from rocpanel.estimators import BasePanel
from rocpanel.inspection import Inspection, inspect_study, require_no_leaks
from rocpanel.model import LockedPanel
from rocpanel.outcomes import outcome_of
from rocpanel.study import Study
from rocpanel.validation import ValidationResult, validate
from rocpanel.validation.results.display import Summarised


@dataclass(frozen=True, repr=False)
class Analysis(Summarised):
    """Everything that a report shows.

    Attributes
    ----------
    classifier, model : fitted on all samples, and the same panel locked.
    panel : a row a marker, weightiest first: `weight` on the standardised term (or `weight_CLASS`
        for each class), `direction` (two classes: "up" or "down" in cases, taken alone;
        otherwise the class in which it is highest), `apparent_auc` (alone, on all samples; two
        classes), `selection_frequency`, `sign_agreement`, and its closest `substitute` with
        `substitute_correlation` and `substitute_auc_lost`.
    marker_values : samples x markers, as measured (counts per million where normalised).
    substitutes : up to three for each marker.
    n_unusable : features that were constant, mostly missing or filtered out.
    """

    study: Study
    inspection: Inspection
    classifier: BasePanel
    model: LockedPanel
    validation: ValidationResult
    panel: pd.DataFrame
    marker_values: pd.DataFrame
    substitutes: pd.DataFrame
    n_unusable: int
    warnings: tuple[str, ...]

    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        sentences, rows = self.validation.summary_lines()
        markers = self.model.markers
        shown = ", ".join(markers[:12]) + ", ..." * (len(markers) > 12)
        scale = self.model.formula.scale
        steps = ["counts per million within each sample"] * scale.counts
        steps.append("logged" if scale.log_knee else "not logged")
        return sentences, [
            (f"Markers ({len(markers)})", shown),
            ("Values", ", ".join(steps)),
            *rows,
        ]


def analyse(
    study: Study,
    classifier: BasePanel,
    *,
    inspection: Inspection | None = None,
    **validation_options: Any,
) -> Analysis:
    """Validate a copy of `classifier` on `study` beside the baselines, and fit it on every sample.

    The study gives the classes, covariates, groups and batches, and what its format knows fills
    in any option left at its default. `inspection` is that of `study`, if it has been made
    already. Other arguments go to `validate`. Raises InputError before any fit if a feature looks
    like a leak of the label.
    """
    classifier = replace(classifier)
    study = classifier.prepare(study).study
    inspection = inspection or inspect_study(study)
    require_no_leaks(inspection)
    # The one fit comes first, so that an option it refuses does not cost a whole validation.
    model = classifier.fit(study).lock()
    validation_options.setdefault("baselines", True)
    validation = validate(classifier, study, **validation_options)
    substitutes = classifier.substitutes(study)
    values = model.values(study.X)
    measured = model.formula.measured
    terms = model.formula.terms(values)[:, measured]
    return Analysis(
        study=study,
        inspection=inspection,
        classifier=classifier,
        model=model,
        validation=validation,
        panel=_panel_table(classifier, terms, np.asarray(study.y), validation, substitutes),
        marker_values=pd.DataFrame(values[:, measured], study.X.index, model.markers),
        substitutes=substitutes,
        n_unusable=classifier.n_unusable_,
        warnings=(
            *validation.warnings,
            *_unmet_requests(study, classifier),
            *inspection.warnings,
        ),
    )


def class_pairs(study: Study) -> Iterator[Study]:
    """A two-class study for every pair of classes; the later class of a pair is its case."""
    y = np.asarray(study.y)
    for control, case in combinations(range(len(study.classes)), 2):
        rows = np.isin(y, (control, case))
        pair = study.take(rows)
        yield replace(
            pair,
            y=pd.Series((y[rows] == case).astype(int), pair.X.index),
            outcome=outcome_of((study.classes[control], study.classes[case])),
        )


def pairwise_table(analyses: list[Analysis]) -> pd.DataFrame:
    """A row a pair, with Holm's adjustment of the p-values for the number of pairs."""
    rows = []
    for analysis in analyses:
        result, markers = analysis.validation, analysis.model.markers
        n_controls, n_cases = np.bincount(np.asarray(analysis.study.y))
        rows.append(
            {
                "case": result.classes[1],
                "control": result.classes[0],
                "n_cases": n_cases,
                "n_controls": n_controls,
                "auc": result.auc,
                "auc_low": result.auc_interval[0],
                "auc_high": result.auc_interval[1],
                "error": result.error,
                "p_value": np.nan if result.p_value is None else result.p_value,
                "verdict": result.verdict.level,
                "n_markers": len(markers),
                "markers": "; ".join(markers),
            }
        )
    table = pd.DataFrame(rows)
    ascending = table["p_value"].sort_values(kind="stable")
    holm = (ascending * np.arange(len(table), 0, -1)).cummax().clip(upper=1)
    table.insert(table.columns.get_loc("p_value") + 1, "p_holm", holm)
    return table


def _panel_table(
    classifier: BasePanel,
    terms: np.ndarray,
    y: np.ndarray,
    validation: ValidationResult,
    substitutes: pd.DataFrame,
) -> pd.DataFrame:
    model, weights = classifier.model_, classifier.coef_
    table = pd.DataFrame(index=pd.Index(model.markers, name="marker"))
    if weights.ndim == 1:
        table["weight"] = weights
    else:
        table[[f"weight_{name}" for name in model.classes]] = weights.T
    if len(model.classes) == 2:
        aucs = np.array([roc.auc(y, term) for term in terms.T])
        table["direction"] = np.where(aucs >= 0.5, "up", "down")
        table["apparent_auc"] = np.maximum(aucs, 1 - aucs)
    else:
        highest = pd.DataFrame(terms).groupby(y).mean().to_numpy().argmax(axis=0)
        table["direction"] = [f"highest in {validation.classes[code]}" for code in highest]
    table["selection_frequency"] = validation.selection_frequency.reindex(table.index)
    if weights.ndim == 1:
        positive = validation.positive_share.reindex(table.index)
        table["sign_agreement"] = positive.where(weights > 0, 1 - positive)
    closest = substitutes.drop_duplicates("marker").set_index("marker")
    names = {"correlation": "substitute_correlation", "auc_lost": "substitute_auc_lost"}
    return table.join(closest.rename(columns=names))


def _unmet_requests(study: Study, classifier: BasePanel) -> Iterator[str]:
    asked, found = getattr(classifier, "n_markers", None), len(classifier.markers_)
    if asked and found < asked:
        yield f"{asked} markers were asked for, and the search ran out of features at {found}."
    if classifier.specificity is not None:
        needed = math.ceil(classifier.specificity / (1 - classifier.specificity) - 1e-9)
        n_controls = int(np.count_nonzero(np.asarray(study.y) == 0))
        if n_controls < needed:
            yield (
                f"A specificity of {classifier.specificity:g} takes at least {needed} controls to "
                f"set, and there are {n_controls}. The cut-off is at the highest of them."
            )
