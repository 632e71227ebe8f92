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
from rocpanel.validation.statistics.scored import Predictions, Scored, comparable_units
from rocpanel.validation.statistics.stability import (
    selection_shares,
    shares_by_rank,
    stability_index,
)
from rocpanel.validation.trials.job import Detail, Job, Trial, TrialKind, TrialResult

_ROUNDING = 1e-12  # means that differ by less are a tie


def summarise(
    job: Job,
    results: dict[Trial, TrialResult],
    repeats: int,
    study: Study,
    features: pd.Index,
    specificity: float | None,
    prevalence: float | None,
) -> ValidationResult:
    labels, outcome = job.labels, job.labels.outcome
    observed = [result for trial, result in results.items() if trial.kind == TrialKind.OBSERVED]
    permuted = [result for trial, result in results.items() if trial.kind == TrialKind.PERMUTED]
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

    def statistics(group: list[TrialResult]) -> Floats:
        by_split = np.reshape([result.statistic for result in group], (-1, repeats))
        return by_split.mean(axis=1) if weights is None else by_split @ weights

    # The same statistic on both sides is what makes the test exact.
    observed_mean, permutation_means = statistics(observed[:repeats])[0], statistics(permuted)
    as_good = int(np.count_nonzero(permutation_means >= observed_mean - _ROUNDING))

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
        p_value=(1 + as_good) / (1 + len(permutation_means)) if permuted else None,
        p_is_smallest=bool(permuted) and not as_good,
        observed_mean=float(observed_mean),
        permutation_means=permutation_means,
        split_aucs=aucs,
        permuted_aucs=np.array([result.auc for result in permuted[::repeats]]),
        permuted_errors=np.array([result.error for result in permuted[::repeats]]),
        splits=splits,
        held_out=_held_out_table(predictions, study.X.index),
        selection_frequency=frequency,
        shuffled_frequency=shares_by_rank(permuted, repeats),
        positive_share=positive_share,
        stability=stability_index(frequency, len(details)),
        size_aucs=_size_table(sizes, weights) if sizes.size else None,
        baselines=compare_with_baselines(outcome, with_rivals, job.baselines, units, test_to_train),
        batches=None if forest else batch_effects(job, results, test_to_train),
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
