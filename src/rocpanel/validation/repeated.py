"""`validate`: everything refitted on many splits of the real labels, and of shuffled ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from rocpanel.common.arguments import number_above, seed_from, whole_number
from rocpanel.common.errors import InputError
from rocpanel.fitting import Labels
from rocpanel.options.declaring import documented
from rocpanel.options.validation import ValidationOptions
from rocpanel.validation.execution import run_trials
from rocpanel.validation.results.summarise import summarise
from rocpanel.validation.results.validation import ValidationResult
from rocpanel.validation.trials.baselines import baseline_learners
from rocpanel.validation.trials.cohorts import can_be_left_out
from rocpanel.validation.trials.covariates import Covariates
from rocpanel.validation.trials.foreign import prepare_foreign
from rocpanel.validation.trials.job import Job, Trial, TrialKind
from rocpanel.validation.trials.learners import Learner, PanelLearner

_FEWEST_UNITS = 5
_MOST_TRIALS = 2_000_000


@documented(ValidationOptions)
def validate(
    estimator: Any,
    X: Any,
    y: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    cohorts: ArrayLike | None = None,
    case: Any = None,
    order: Sequence[Any] | None = None,
    **options: Any,
) -> ValidationResult:
    """Estimate how well `estimator` does on new samples, and whether that could be chance.

    Parameters
    ----------
    estimator : scikit-learn classifier
        Any one. All of it is refitted on each training set.
    X : Study, or array-like of shape (n_samples, n_features)
        A Study brings its own labels and design.
    y : array-like of shape (n_samples,), optional
        The labels.
    groups : array-like of shape (n_samples,), optional
        A patient or matched pair for each sample. A group stays on one side of every split.
    batches : array-like of shape (n_samples,), optional
        A site or run for each sample. Labels are then shuffled within batches, and the test is on
        the AUC within them.
    cohorts : array-like of shape (n_samples,), optional
        A cohort for each sample. The splits are then each cohort left out in turn. Its values set
        its own scale, and its labels reach no fit.
    case, order : optional
        The diseased class, or every class from least to most diseased, where the labels are text
        and the estimator does not name them.
    {options}

    Returns
    -------
    ValidationResult
    """
    from rocpanel.estimators import BasePanel  # which loads scikit-learn, as workers need not

    asked = ValidationOptions(**options)
    n_splits = whole_number("The number of splits", asked.n_splits, 1, 100_000)
    n_permutations = whole_number("The number of permutations", asked.n_permutations, 0, 100_000)
    repeats = whole_number("splits_per_permutation", asked.splits_per_permutation, 1, 1000)
    repeats = min(repeats, n_splits)
    if n_permutations * repeats > _MOST_TRIALS:
        raise InputError(f"Permutations times their splits must be at most {_MOST_TRIALS:,}.")
    fraction = number_above("train_fraction", asked.train_fraction, 0, 1)

    learner: Learner
    design = {"groups": groups, "batches": batches, "cohorts": cohorts}
    if isinstance(estimator, BasePanel):
        if case is not None or order is not None:
            estimator = replace(estimator, case=case, order=order)
        task = estimator.prepare(X, y, **design)
        study, label_values, features = task.study, task.label_values, task.names.features
        learner = PanelLearner(task.matrix, task.plan)
        rivals = baseline_learners(task) if asked.baselines else {}
        specificity, prevalence = task.plan.rule.specificity, task.plan.rule.prevalence
        covariates = Covariates.of(study.X, study.schema)
    else:
        if asked.baselines:
            raise InputError(
                "baselines=True is for rocpanel's classifiers; validate each yourself."
            )
        learner, study = prepare_foreign(estimator, X, y, case, order, **design)
        label_values, features = learner.classes, study.X.columns
        rivals, specificity, prevalence, covariates = {}, None, None, None
    label_values.require_case("validate")
    labels = Labels.of(study)
    labels.require_comparable_batches()
    labels.require_units(_FEWEST_UNITS, "validation")
    job = Job(learner, labels, fraction, seed_from(asked.random_state), rivals, covariates)
    if job.left_out:
        n_splits = repeats = len(job.left_out)
    first = Trial(TrialKind.OBSERVED, 0)
    training = labels.take(job.partition(first, labels, job.generator(first))[0])
    training.require_units(2, f"a training set of {fraction:.0%}")

    trials = [Trial(TrialKind.OBSERVED, split) for split in range(n_splits)]
    trials += [] if job.left_out else _batches_to_leave_out(labels)
    trials += [
        Trial(TrialKind.PERMUTED, s, p) for p in range(n_permutations) for s in range(repeats)
    ]
    results = run_trials(job, trials, asked)
    in_order = {trial: results[trial] for trial in trials}
    result = summarise(job, in_order, repeats, study, features, specificity, prevalence)
    if isinstance(estimator, BasePanel) and (free := estimator.unrestricted()) is not None:
        result = replace(result, prespecified=asked.prespecified)
        if not asked.prespecified and result.verdict.level in ("conditional", "partial"):
            again: dict[str, Any] = options | {"random_state": job.seed, "baselines": False}
            result = replace(result, unrestricted=validate(free, study, **again))
    return result


def _batches_to_leave_out(labels: Labels) -> list[Trial]:
    if (batches := labels.batches) is None:
        return []
    testable = (
        code for code in range(batches.max() + 1) if can_be_left_out(labels, batches == code)
    )
    return [Trial(TrialKind.BATCH_LEFT_OUT, batch) for batch in testable]
