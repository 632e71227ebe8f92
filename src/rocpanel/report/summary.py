"""The content of summary.json. The pages take their headline numbers from it too."""

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from rocpanel.analysis import Analysis, PairwiseAnalysis
from rocpanel.analysis.features import FALSE_DISCOVERY_RATE
from rocpanel.common.version import __version__
from rocpanel.model import LockedPanel
from rocpanel.outcomes.prognosis import Prognosis
from rocpanel.report.provenance import Provenance
from rocpanel.study import Study
from rocpanel.validation import (
    BatchEffects,
    CohortEffects,
    Evaluation,
    Performance,
    ValidationResult,
)

Summary = dict[str, Any]


def summarise_run(analysis: Analysis, provenance: Provenance) -> Summary:
    study, result, model = analysis.study, analysis.validation, analysis.model
    splits = result.splits
    at_specificity = None
    if analysis.classifier.specificity is not None:
        at_specificity = {
            "specificity": analysis.classifier.specificity,
            "sensitivity": splits["sensitivity_at_specificity"].mean(),
            "partial_auc": splits["partial_auc"].mean(),
        }
    return plain(
        {
            "kind": "run",
            **_performance(result),
            "p_value": result.p_value,
            "p_is_smallest": result.p_is_smallest,
            "detectable_auc": result.detectable_auc,
            "n_discoveries": (analysis.features["q_value"] <= FALSE_DISCOVERY_RATE).sum(),
            "nearly_always_wrong": _nearly_always_wrong(analysis),
            **_panel(model, study),
            "n_features": study.n_features,
            "levels": [level._asdict() for level in analysis.classifier.levels_],
            "n_unusable_features": analysis.n_unusable,
            "panel": records(analysis.panel),
            "stability": result.stability,
            "baselines": records(result.baselines),
            "at_specificity": at_specificity,
            "batches": result.batches and _batches(result.batches),
            "cohorts": result.cohorts and _cohorts(result.cohorts),
            **validation_settings(result),
            "warnings": list(dict.fromkeys(analysis.warnings)),
            **_reading(study),
            **_origin(provenance),
        }
    )


def summarise_evaluation(evaluation: Evaluation, provenance: Provenance) -> Summary:
    study = evaluation.study
    return plain(
        {
            "kind": "evaluation",
            **_performance(evaluation),
            **_panel(evaluation.model, study),
            "within_batch_auc": evaluation.within_batch_auc,
            "within_batch_interval": evaluation.within_batch_interval,
            "added_value_p": evaluation.added_value_p,
            "confusion": evaluation.confusion.to_dict("index"),
            "panel": records(evaluation.markers),
            "warnings": list(dict.fromkeys(evaluation.warnings)),
            **_reading(study),
            "notes": evaluation.notes,
            **_origin(provenance),
        }
    )


def summarise_pairs(
    analysis: PairwiseAnalysis, table: pd.DataFrame, runs: list[Summary], provenance: Provenance
) -> Summary:
    pairs = [
        row | {key: run[key] for key in ("markers", "warnings", "batches")}
        for row, run in zip(table.to_dict("records"), runs, strict=True)
    ]
    # A sample is left out of the whole only if every pair left it out.
    study = analysis.analyses[0].study
    lost = [e for e in study.exclusions if all(e in pair.study.exclusions for pair in analysis)]
    shared = ("n_features", "n_splits", "n_permutations", "train_fraction", "seed", "method")
    return plain(
        {
            "kind": "pairwise",
            "verdict": asdict(analysis.verdict),
            "pairs": pairs,
            "class_counts": {name: n for run in runs for name, n in run["class_counts"].items()},
            "warnings": analysis.warnings,
            "has_cohorts": any(run["cohorts"] for run in runs),
            **{key: runs[0][key] for key in shared},
            **_reading(replace(study, exclusions=tuple(lost))),
            **_origin(provenance),
        }
    )


def validation_settings(result: ValidationResult) -> Summary:
    return {
        "n_splits": len(result.splits),
        "n_permutations": len(result.permutation_means),
        "splits_per_permutation": result.splits_per_permutation,
        "refit_shuffles": result.refit_shuffles,
        "train_fraction": result.train_fraction,
        "seed": result.seed,
    }


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A dict a row, index included, with None for a gap."""
    return plain(table.reset_index().to_dict("records"))


def plain(value: Any) -> Any:
    """`value` in the types of strict JSON, which has no NaN."""
    if isinstance(value, np.generic | np.ndarray | pd.Index | pd.Series):
        value = value.tolist()
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if value is None or value is pd.NA or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value if isinstance(value, str | int | float) else str(value)


def _performance(result: Performance) -> Summary:
    estimates = ("auc", "sensitivity", "specificity", "ppv", "npv")
    names = ["metric", "chance", "error", "prevalence"]
    names += [name + suffix for name in estimates for suffix in ("", "_interval")]
    check = result.calibration
    return {
        "verdict": asdict(result.verdict),
        **{name: getattr(result, name) for name in names},
        "calibration": check
        and {k: v for k, v in vars(check).items() if not isinstance(v, pd.DataFrame)},
        **(_prognosis(result, result.prognosis) if result.prognosis else {}),
        "class_pairs": result.pairs.to_dict("records"),
        "comparisons": result.comparisons.to_dict("records"),
        "subgroups": result.subgroups.to_dict("records"),
    }


def _prognosis(result: Performance, prognosis: Prognosis) -> Summary:
    summary: Summary = {"risk_groups": records(prognosis.risk_groups)}
    estimates = {result.metric: (result.auc, result.auc_interval), **prognosis.estimates}
    for name, (value, interval) in estimates.items():
        summary |= {name: value, f"{name}_interval": interval}
    return summary


def _nearly_always_wrong(analysis: Analysis) -> list[str]:
    """The ids, those that the panel is surest of first."""
    table = analysis.held_out
    if "nearly_always_wrong" not in table:
        return []
    wrong = table[table["nearly_always_wrong"]].sort_values("probability_of_label")
    return wrong.index.map(str).tolist()


def _panel(model: LockedPanel, study: Study) -> Summary:
    return {
        **model.outcome.facts(np.bincount(study.strata)),
        "n_groups": None if study.groups is None else study.groups.nunique(),
        "method": model.method,
        "markers": model.markers,
        "covariates": model.covariates,
        "cut_off": model.calibration.cut_off,
        "cut_off_rule": model.calibration.rule,
        "logged": model.logged.any(),
        "counts_per_million": any(level.rule == "total" for level in model.formula.levels),
        "n_references": len(model.every_reference),
    }


def _batches(batches: BatchEffects) -> Summary:
    return {
        "batch_auc": batches.batch_auc,
        "within_auc": batches.within_auc,
        "within_interval": batches.within_interval,
        "baselines": records(batches.baselines),
        "by_batch": [
            {"batch": name, "class_counts": counts, "left_out_auc": auc}
            for (name, counts), auc in zip(
                batches.counts.to_dict("index").items(), batches.left_out, strict=True
            )
        ],
    }


def _cohorts(cohorts: CohortEffects) -> Summary:
    tested = records(cohorts.left_out.reindex(cohorts.counts.index))
    return {
        "by_cohort": [
            row | {"class_counts": counts}
            for row, counts in zip(tested, cohorts.counts.to_dict("records"), strict=True)
        ],
        "heterogeneity": cohorts.heterogeneity and cohorts.heterogeneity._asdict(),
    }


def _reading(study: Study) -> Summary:
    return {
        "source": study.source,
        "notes": study.notes,
        "exclusions": [asdict(exclusion) for exclusion in study.exclusions],
    }


def _origin(provenance: Provenance) -> Summary:
    return {
        "version": __version__,
        "run_id": provenance.run_id,
        "command": provenance.command,
        "options": provenance.options,
        "inputs": provenance.inputs,
    }
