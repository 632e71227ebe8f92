"""`validate`: everything refitted on many splits of the real labels, and of shuffled ones."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.arguments import Seed, number_above, seed_from, whole_number
from rocpanel.errors import InputError
from rocpanel.fitting import Labels, Plan, Task
from rocpanel.fitting.classes import Classes, encode_labels
from rocpanel.methods import Forward, Lasso
from rocpanel.model.columns import as_table
from rocpanel.validation.execution import run_trials
from rocpanel.validation.job import Job, Kind, Trial
from rocpanel.validation.learners import ForeignLearner, Learner, PanelLearner
from rocpanel.validation.result import ValidationResult
from rocpanel.validation.summarise import Names, summarise
from rocpanel.validation.verdict import CLINICAL_BASELINE

_FEWEST_UNITS = 5
_MOST_TRIALS = 2_000_000


def validate(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    case: Any = None,
    n_splits: int = 200,
    n_permutations: int = 200,
    splits_per_permutation: int = 10,
    train_fraction: float = 2 / 3,
    baselines: bool = False,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
    cluster: str | None = None,
    checkpoint: str | Path | None = None,
    progress: bool = True,
) -> ValidationResult:
    """Estimate how well `estimator` does on new samples, and whether that could be chance.

    Parameters
    ----------
    estimator : any scikit-learn classifier. All of it is refitted on each training set.
    groups : a patient or matched pair for each sample. A group stays on one side of every split.
    batches : a site or run for each sample. Labels are then shuffled within batches, and the test
        is on the AUC within them.
    case : the diseased class, where the labels are text and the estimator does not name it.
    n_splits : stratified random splits of the real labels.
    n_permutations : shuffles of the labels; 0 skips the test.
    splits_per_permutation : the test statistic is the mean AUC over this many splits, for the
        real labels and for each shuffle alike.
    baselines : also fit the best single marker, the lasso and any covariates alone, on the same
        splits. For rocpanel's classifiers.
    random_state : fixes splits, shuffles and inner folds. Two estimators with one seed get the same
        splits, and the results are the same for any `n_jobs` or `cluster`.
    cluster : the address of a Dask scheduler to run on.
    checkpoint : a file that keeps finished work, which the same call will then not repeat.
    """
    n_splits = whole_number("The number of splits", n_splits, 1, 100_000)
    n_permutations = whole_number("The number of permutations", n_permutations, 0, 100_000)
    repeats = min(whole_number("splits_per_permutation", splits_per_permutation, 1, 1000), n_splits)
    if n_permutations * repeats > _MOST_TRIALS:
        raise InputError(f"Permutations times their splits must be at most {_MOST_TRIALS:,}.")
    if n_jobs == 0:
        raise InputError("The number of jobs cannot be 0; -1 uses every core.")

    if hasattr(estimator, "prepare"):
        if case is not None:
            estimator = replace(estimator, case=case)
        task = estimator.prepare(X, y, groups=groups, batches=batches)
        classes, labels, features = task.classes, task.labels, task.names.features
        learner: Learner = PanelLearner(task.matrix, task.plan)
        rivals, specificity = _baselines(task) if baselines else {}, task.plan.specificity
    else:
        if baselines:
            raise InputError(
                "baselines=True is for rocpanel's classifiers; validate each yourself."
            )
        X = X if isinstance(X, pd.DataFrame) else np.asarray(X)
        classes, labels = _foreign_labels(estimator, X, y, case, groups, batches)
        learner, features = ForeignLearner(estimator, X, classes), as_table(X).columns
        rivals, specificity = {}, None
    classes.require_case("validate")
    classes.require_units(labels, _FEWEST_UNITS, "validation")
    fraction = number_above("train_fraction", train_fraction, 0, 1)
    job = Job(learner, labels, fraction, seed_from(random_state), rivals)
    first = Trial(Kind.OBSERVED, 0)
    training = labels.take(job.partition(first, labels, job.generator(first))[0])
    classes.require_units(training, 2, f"a training set of {fraction:.0%}")

    trials = [Trial(Kind.OBSERVED, split) for split in range(n_splits)]
    trials += _batches_to_leave_out(job)
    trials += [Trial(Kind.PERMUTED, s, p) for p in range(n_permutations) for s in range(repeats)]
    outcomes = run_trials(
        job, trials, n_jobs=n_jobs, cluster=cluster, checkpoint=checkpoint, progress=progress
    )
    names = Names(
        classes=classes.names,
        features=features,
        samples=X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(labels.y)),
        batches=pd.Index([] if batches is None else pd.unique(np.asarray(batches))),
    )
    return summarise(job, {trial: outcomes[trial] for trial in trials}, repeats, names, specificity)


def _baselines(task: Task) -> dict[str, Learner]:
    plan = Plan(
        Forward(1, tune=False), task.plan.scale, task.plan.n_folds, allowed=task.plan.allowed
    )
    size = task.plan.method.size if isinstance(task.plan.method, Forward) else 10
    plans = {
        "Best single marker": replace(plan, use_covariates=False),
        f"Lasso (up to {size} marker{'s' * (size > 1)})": replace(
            plan, method=Lasso(size, tune=True)
        ),
    }
    if task.names.clinical:
        plans[CLINICAL_BASELINE] = replace(plan, method=Lasso(0, tune=False))
    return {name: PanelLearner(task.matrix, plan) for name, plan in plans.items()}


def _foreign_labels(
    estimator: Any, X: Any, y: ArrayLike, case: Any, groups: Any, batches: Any
) -> tuple[Classes, Labels]:
    values = np.asarray(y)
    if np.ndim(X) != 2 or values.shape != (len(X),):
        raise InputError("X must be samples x features, and y must have one label for each sample.")
    # A pipeline or a search may hold one of our classifiers, which knows the case or the order.
    named = {k.rpartition("__")[2]: v for k, v in estimator.get_params().items() if v is not None}
    order = None if isinstance(named.get("order"), str) else named.get("order")
    return encode_labels(
        values, named.get("case") if case is None else case, order, groups, batches
    )


def _batches_to_leave_out(job: Job) -> list[Trial]:
    """Each batch that holds every class, and leaves enough of each to train on."""
    labels, trials = job.labels, []
    for batch in range(0 if labels.batches is None else labels.batches.max() + 1):
        trial = Trial(Kind.BATCH_LEFT_OUT, batch)
        train, test = job.partition(trial, labels, job.generator(trial))
        testable = len(train) and labels.take(test).units_by_class().min() > 0
        if testable and labels.take(train).units_by_class().min() >= 2:
            trials.append(trial)
    return trials
