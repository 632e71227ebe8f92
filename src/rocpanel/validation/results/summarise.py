"""From the results of all the trials to one result."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rocpanel import roc
from rocpanel.common.arrays import Floats
from rocpanel.roc.curve import expected_sensitivity
from rocpanel.study import Study
from rocpanel.validation.results.validation import ValidationResult
from rocpanel.validation.statistics.batches import batch_effects
from rocpanel.validation.statistics.cohorts import CohortEffects, Forest, compare_in_cohorts
from rocpanel.validation.statistics.intervals import (
    compare_with_baselines,
    mean_interval,
    smallest_detectable,
)
from rocpanel.validation.statistics.permutation import of_blocks, of_refits
from rocpanel.validation.statistics.scored import Predictions, Scored, comparable_units
from rocpanel.validation.statistics.stability import (
    selection_shares,
    stability_index,
)
from rocpanel.validation.trials.job import Detail, Job, Results, TrialKind, TrialResult
from rocpanel.validation.trials.shuffles import ShuffleBlock


def summarise(
    job: Job,
    results: Results,
    repeats: int,
    study: Study,
    features: pd.Index,
    specificity: float | None,
    prevalence: float | None,
) -> ValidationResult:
    labels, outcome = job.labels, job.labels.outcome
    fits = {trial: result for trial, result in results.items() if isinstance(result, TrialResult)}
    observed = [result for trial, result in fits.items() if trial.kind == TrialKind.OBSERVED]
    permuted = [result for trial, result in fits.items() if trial.kind == TrialKind.PERMUTED]
    details = [result.detail for result in observed if result.detail is not None]
    test_sets = tuple(Scored(d.test, d.scores, d.calls, d.probabilities) for d in details)
    n_tested = sum(len(tested.rows) for tested in test_sets)
    test_to_train = n_tested / (len(test_sets) * len(labels.y) - n_tested)
    predictions = Predictions(labels, test_sets, test_to_train)
    splits = _split_table(job, observed, details, predictions, features, specificity)
    aucs, units = splits["auc"].to_numpy(), labels.units_by_class()
    judged = np.nan_to_num(splits.get("within_batch_auc", aucs), nan=outcome.chance)
    forest = Forest(labels, [detail.test for detail in details]) if job.left_out else None
    weights = forest.weights if forest else None

    if blocks := [result for result in results.values() if isinstance(result, ShuffleBlock)]:
        # What forward selection picks on shuffles says nothing of another method's picks.
        size = round(splits["n_markers"].median()) if details[0].size_aucs else 0
        null = of_blocks(blocks, repeats, size)
    else:
        null = of_refits(observed, permuted, min(repeats, len(observed)), weights)

    with_rivals = np.c_[aucs, [detail.baseline_aucs for detail in details]]
    frequency, positive_share = selection_shares(observed, features)
    sizes = np.array([detail.size_aucs for detail in details])
    result = ValidationResult.of(
        predictions,
        prevalence,
        auc=float(aucs.mean()),
        auc_interval=mean_interval(outcome, aucs, units, test_to_train),
        detectable_auc=smallest_detectable(
            outcome, judged, comparable_units(labels), test_to_train
        ),
        given_covariates=job.covariates is not None,
        p_value=null.p_value,
        p_is_smallest=null.p_value is not None and not null.n_as_good,
        observed_mean=null.observed,
        permutation_means=null.shuffled,
        refit_shuffles=not job.block,
        split_aucs=aucs,
        permuted_aucs=null.aucs,
        permuted_errors=null.errors,
        splits=splits,
        held_out=_held_out_table(predictions, study.X.index),
        selection_frequency=frequency,
        shuffled_frequency=null.frequency,
        positive_share=positive_share,
        stability=stability_index(frequency, len(details)),
        size_aucs=_size_table(sizes, weights) if sizes.size else None,
        baselines=compare_with_baselines(outcome, with_rivals, job.baselines, units, test_to_train),
        batches=None if forest else batch_effects(job, fits, test_to_train),
        train_fraction=job.train_fraction,
        splits_per_permutation=repeats,
        seed=job.seed,
        schema=study.schema,
    )
    return _across_cohorts(result, forest, judged, details) if forest else result


def _across_cohorts(
    result: ValidationResult, forest: Forest, figures: Floats, details: list[Detail]
) -> ValidationResult:
    """The figures are then within each cohort's batches, and the cohorts weigh by their size."""
    rivals = np.nan_to_num([d.baseline_within_batch_aucs for d in details], nan=result.chance)
    auc, interval = forest.mean(figures)
    return replace(
        result,
        auc=auc,
        auc_interval=interval,
        baselines=compare_in_cohorts(forest, np.c_[figures, rivals], list(result.baselines.index)),
        cohorts=CohortEffects.of(forest, figures, result.splits),
    )


def _split_table(
    job: Job,
    observed: list[TrialResult],
    details: list[Detail],
    predictions: Predictions,
    features: pd.Index,
    specificity: float | None,
) -> pd.DataFrame:
    labels, test_sets = job.labels, predictions.test_sets
    sizes = np.array([len(tested.rows) for tested in test_sets])
    table: dict[str, Any] = {
        "auc": [result.auc for result in observed],
        "error": [result.error for result in observed],
        "n_train": len(labels.y) - sizes,
        "n_test": sizes,
    }
    if (cohorts := labels.design.cohorts) is not None:
        table["cohort"] = cohorts.names[list(job.left_out)].astype(str)
    for name, code in labels.outcome.rates.items():
        table[name] = predictions.shares_right(code)
    if labels.batches is not None:
        table["within_batch_auc"] = [result.within_batch_auc for result in observed]
    if specificity is not None:
        tests = [(labels.y[tested.rows], tested.scores[:, 0]) for tested in test_sets]
        table["partial_auc"] = [roc.partial_auc(*t, specificity, mcclish=True) for t in tests]
        table["sensitivity_at_specificity"] = [
            float(expected_sensitivity(*t, 1 - specificity)) for t in tests
        ]
    for position, name in enumerate(job.baselines):
        table[name] = [detail.baseline_aucs[position] for detail in details]
    if panels := [result.markers for result in observed if result.markers is not None]:
        names = features.to_numpy()
        table["n_markers"] = [len(markers) for markers in panels]
        table["markers"] = [tuple(names[markers]) for markers in panels]
    return pd.DataFrame(table, pd.RangeIndex(1, len(details) + 1, name="split"))


def _held_out_table(predictions: Predictions, samples: pd.Index) -> pd.DataFrame:
    labels, test_sets, tested = predictions.labels, predictions.test_sets, predictions.pooled
    outcome = labels.outcome
    table = {
        "split": np.repeat(np.arange(len(test_sets)) + 1, [len(each.rows) for each in test_sets]),
        "sample": samples.take(tested.rows),
        **outcome.label_columns(labels.y[tested.rows])
        | {"label": pd.Categorical.from_codes(labels.strata[tested.rows], outcome.classes)},
        "call": pd.Categorical.from_codes(tested.calls, outcome.call_names),
        **outcome.score_columns(tested.scores),
    }
    if tested.probabilities is not None:
        table |= outcome.probability_columns(tested.probabilities)
    return pd.DataFrame(table)


def _size_table(sizes: Floats, weights: Floats | None) -> pd.DataFrame:
    index = pd.RangeIndex(1, sizes.shape[1] + 1, name="size")
    return pd.DataFrame({"auc": np.average(sizes, 0, weights), "sd": sizes.std(axis=0)}, index)
