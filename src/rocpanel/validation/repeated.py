"""`validate`: everything refitted on many splits of the real labels, and of shuffled ones."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rocpanel.common.arguments import Seed, number_above, seed_from, whole_number
from rocpanel.common.errors import InputError
from rocpanel.model.columns import as_table
from rocpanel.validation.baselines import baseline_learners
from rocpanel.validation.execution import run_trials
from rocpanel.validation.foreign import prepare_foreign
from rocpanel.validation.job import Job, Kind, Trial
from rocpanel.validation.learners import Learner, PanelLearner
from rocpanel.validation.result import ValidationResult
from rocpanel.validation.summarise import Names, summarise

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
    order: Sequence[Any] | None = None,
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
    order : likewise, every class from least to most diseased.
    n_splits : stratified random splits of the real labels.
    n_permutations : shuffles of the labels; 0 skips the test.
    splits_per_permutation : the test statistic is the mean AUC over this many splits, for the
        real labels and for each shuffle alike.
    baselines : also fit the best single marker, the lasso and any covariates alone, on the same
        splits. For rocpanel's classifiers.
    random_state : fixes splits, shuffles and inner folds. Two estimators with one seed get the same
        splits, and the results are the same for any `n_jobs` or `cluster`.
    n_jobs : worker processes, counted as in joblib. A short run starts none.
    cluster : the address of a Dask scheduler to run on.
    checkpoint : a file that keeps finished work, which the same call will then not repeat.
    """
    n_splits = whole_number("The number of splits", n_splits, 1, 100_000)
    n_permutations = whole_number("The number of permutations", n_permutations, 0, 100_000)
    repeats = min(whole_number("splits_per_permutation", splits_per_permutation, 1, 1000), n_splits)
    if n_permutations * repeats > _MOST_TRIALS:
        raise InputError(f"Permutations times their splits must be at most {_MOST_TRIALS:,}.")
    fraction = number_above("train_fraction", train_fraction, 0, 1)
    if n_jobs is not None and not whole_number("The number of jobs", n_jobs, -1024, 1024):
        raise InputError("The number of jobs cannot be 0; -1 uses every core.")

    learner: Learner
    if hasattr(estimator, "prepare") and not isinstance(estimator, type):
        if case is not None or order is not None:
            estimator = replace(estimator, case=case, order=order)
        task = estimator.prepare(X, y, groups=groups, batches=batches)
        classes, labels, features = task.classes, task.labels, task.names.features
        learner = PanelLearner(task.matrix, task.plan)
        rivals = baseline_learners(task) if baselines else {}
        specificity = task.plan.specificity
    else:
        if baselines:
            raise InputError(
                "baselines=True is for rocpanel's classifiers; validate each yourself."
            )
        learner, labels = prepare_foreign(estimator, X, y, case, order, groups, batches)
        classes, features = learner.classes, as_table(learner.X).columns
        rivals, specificity = {}, None
    classes.require_case("validate")
    classes.require_units(labels, _FEWEST_UNITS, "validation")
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


def _batches_to_leave_out(job: Job) -> list[Trial]:
    """Each batch that holds every class, and leaves enough of each to train on."""
    labels, trials = job.labels, []
    for batch in range(0 if labels.batches is None else labels.batches.max() + 1):
        trial = Trial(Kind.BATCH_LEFT_OUT, batch)
        train, test = job.partition(trial, labels, job.generator(trial))
        testable = len(train) and labels.take(test).has_every_class()
        if testable and labels.take(train).units_by_class().min() >= 2:
            trials.append(trial)
    return trials
