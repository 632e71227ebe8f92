"""From the outcomes of all the trials to one result."""

from typing import Any

import numpy as np
import pandas as pd

from rocpanel import roc
from rocpanel.common.arrays import Floats, Ints
from rocpanel.roc.intervals import Interval, proportion_interval
from rocpanel.study import Study
from rocpanel.validation.results.validation import ValidationResult
from rocpanel.validation.results.verdict import judge
from rocpanel.validation.statistics.batches import batch_effects
from rocpanel.validation.statistics.intervals import (
    procedure_interval,
    split_variance,
    tested_units,
)
from rocpanel.validation.statistics.probabilities import check_probabilities
from rocpanel.validation.statistics.stability import selection_shares, stability_index
from rocpanel.validation.trials.baselines import compare_with_baselines
from rocpanel.validation.trials.job import Detail, Job, Trial, TrialKind, TrialResult


def summarise(
    job: Job,
    outcomes: dict[Trial, TrialResult],
    repeats: int,
    study: Study,
    features: pd.Index,
    specificity: float | None,
) -> ValidationResult:
    labels, metric = job.labels, job.labels.outcome
    observed = [outcome for trial, outcome in outcomes.items() if trial.kind == TrialKind.OBSERVED]
    permuted = [outcome for trial, outcome in outcomes.items() if trial.kind == TrialKind.PERMUTED]
    details = [outcome.detail for outcome in observed if outcome.detail is not None]
    splits = _split_table(job, observed, details, features, specificity)
    aucs = splits["auc"].to_numpy()
    test_to_train = splits["n_test"].sum() / splits["n_train"].sum()
    units = tested_units(labels.units_by_class(), len(aucs), test_to_train)
    interval = procedure_interval(
        metric, float(aucs.mean()), split_variance(aucs, test_to_train), units
    )

    def statistics(group: list[TrialResult]) -> Floats:
        values = [o.auc if labels.batches is None else o.within_batch_auc for o in group]
        return np.nan_to_num(values, nan=metric.chance).reshape(-1, repeats).mean(axis=1)

    # The same statistic on both sides is what makes the test exact.
    observed_mean, permutation_means = statistics(observed[:repeats])[0], statistics(permuted)
    as_good = int(np.count_nonzero(permutation_means >= observed_mean - 1e-12))
    p_value = (1 + as_good) / (1 + len(permutation_means)) if permuted else None

    rivals = np.array([detail.baseline_aucs for detail in details])
    baselines = compare_with_baselines(aucs, rivals, job.baselines, test_to_train)
    batches = batch_effects(job, outcomes, test_to_train)
    held_out = _held_out_table(details, labels.y, study)
    frequency, positive_share = selection_shares(details, features)
    sizes = np.array([detail.size_aucs for detail in details])
    sensitivity, sensitivity_interval = _rate(splits, "sensitivity", units[1], test_to_train)
    specificity, specificity_interval = _rate(splits, "specificity", units[0], test_to_train)
    calibration = None
    if "probability" in held_out:
        is_case = held_out["label"].array.codes
        probabilities = held_out["probability"].to_numpy()
        calibration = check_probabilities(is_case, probabilities, int(units.sum()))
    return ValidationResult(
        classes=study.classes,
        metric=metric.metric,
        chance=metric.chance,
        verdict=judge(
            metric,
            batches.within_interval if batches else interval,
            p_value,
            len(permutation_means),
            batches.baselines if batches else baselines,
            batches is not None,
        ),
        auc=float(aucs.mean()),
        auc_interval=interval,
        error=float(splits["error"].mean()),
        p_value=p_value,
        p_is_smallest=bool(permuted) and not as_good,
        observed_mean=float(observed_mean),
        permutation_means=permutation_means,
        split_aucs=aucs,
        permuted_aucs=np.array([outcome.auc for outcome in permuted[::repeats]]),
        permuted_errors=np.array([outcome.error for outcome in permuted[::repeats]]),
        splits=splits,
        held_out=held_out,
        sensitivity=sensitivity,
        sensitivity_interval=sensitivity_interval,
        specificity=specificity,
        specificity_interval=specificity_interval,
        calibration=calibration,
        selection_frequency=frequency,
        positive_share=positive_share,
        stability=stability_index(frequency, len(details)),
        size_aucs=_size_table(sizes) if sizes.size else None,
        baselines=baselines,
        batches=batches,
        train_fraction=job.train_fraction,
        splits_per_permutation=repeats,
        seed=job.seed,
    )


def _split_table(
    job: Job,
    observed: list[TrialResult],
    details: list[Detail],
    features: pd.Index,
    specificity: float | None,
) -> pd.DataFrame:
    labels, sizes = job.labels, np.array([len(detail.test) for detail in details])
    table: dict[str, Any] = {
        "auc": [outcome.auc for outcome in observed],
        "error": [outcome.error for outcome in observed],
        "n_train": len(labels.y) - sizes,
        "n_test": sizes,
    }
    if len(labels.outcome.classes) == 2:
        y = labels.y[np.concatenate([detail.test for detail in details])]
        right = np.concatenate([detail.calls for detail in details]) == y
        cells = np.repeat(2 * np.arange(len(details)), sizes) + y
        rates = np.bincount(cells, right) / np.bincount(cells)
        table |= {"sensitivity": rates[1::2], "specificity": rates[::2]}
    if labels.batches is not None:
        table["within_batch_auc"] = [outcome.within_batch_auc for outcome in observed]
    if specificity is not None:
        tests = [(labels.y[detail.test], detail.scores[:, 0]) for detail in details]
        table["partial_auc"] = [roc.partial_auc(*t, specificity, mcclish=True) for t in tests]
        table["sensitivity_at_specificity"] = [roc.sensitivity_at(*t, specificity) for t in tests]
    for position, name in enumerate(job.baselines):
        table[name] = [detail.baseline_aucs[position] for detail in details]
    if panels := [detail.markers for detail in details if detail.markers is not None]:
        names = features.to_numpy()
        table["n_markers"] = [len(markers) for markers in panels]
        table["markers"] = [tuple(names[markers]) for markers in panels]
    return pd.DataFrame(table, pd.RangeIndex(1, len(details) + 1, name="split"))


def _held_out_table(details: list[Detail], y: Ints, study: Study) -> pd.DataFrame:
    rows = np.concatenate([detail.test for detail in details])
    table = {
        "split": np.repeat(np.arange(1, len(details) + 1), [len(d.test) for d in details]),
        "sample": study.X.index.take(rows),
        "label": pd.Categorical.from_codes(y[rows], study.classes),
        "call": pd.Categorical.from_codes(
            np.concatenate([d.calls for d in details]), study.classes
        ),
    }
    columns = {"score": np.concatenate([detail.scores for detail in details])}
    probabilities = [d.probabilities for d in details if d.probabilities is not None]
    if probabilities:
        columns["probability"] = np.concatenate(probabilities)[:, int(len(study.classes) == 2) :]
    for kind, values in columns.items():
        headings = [kind] if values.shape[1] == 1 else [f"{kind}_{c}" for c in study.classes]
        table |= dict(zip(headings, values.T, strict=True))
    return pd.DataFrame(table)


def _size_table(sizes: Floats) -> pd.DataFrame:
    index = pd.RangeIndex(1, sizes.shape[1] + 1, name="size")
    return pd.DataFrame({"auc": sizes.mean(axis=0), "sd": sizes.std(axis=0)}, index)


def _rate(
    splits: pd.DataFrame, name: str, n_units: float, test_to_train: float
) -> tuple[float | None, Interval | None]:
    """A mean rate, with the interval of a proportion of the class's samples, or wider."""
    if name not in splits:
        return None, None
    rates = splits[name].to_numpy()
    mean = float(rates.mean())
    return mean, proportion_interval(mean, split_variance(rates, test_to_train), n_units)
