"""`validate`: everything refitted on many splits of the real labels, and of shuffled ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from rocpanel.common.arguments import number_above, seed_from
from rocpanel.common.errors import InputError
from rocpanel.fitting import Labels
from rocpanel.options.declaring import documented
from rocpanel.options.validation import ValidationOptions
from rocpanel.selection import Selector
from rocpanel.validation.effort import effort_for
from rocpanel.validation.execution import run_trials
from rocpanel.validation.results.summarise import summarise
from rocpanel.validation.results.validation import ValidationResult
from rocpanel.validation.trials.baselines import baseline_plans
from rocpanel.validation.trials.cohorts import can_be_left_out
from rocpanel.validation.trials.covariates import Covariates
from rocpanel.validation.trials.foreign import prepare_foreign
from rocpanel.validation.trials.job import Job, Trial, TrialKind
from rocpanel.validation.trials.learners import Learner, PanelLearner

_FEWEST_UNITS = 5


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
    asked = ValidationOptions(**options)
    fraction = number_above("train_fraction", asked.train_fraction, 0, 1)

    learner: Learner
    design = {"groups": groups, "batches": batches, "cohorts": cohorts}
    if isinstance(estimator, Selector):
        if case is not None or order is not None:
            estimator = replace(estimator, case=case, order=order)
        task = estimator.prepare(X, y, **design)
        study, label_values, features = task.study, task.label_values, task.names.features
        rivals = baseline_plans(task) if asked.baselines else {}
        learner = PanelLearner(task.matrix, task.plan, rivals)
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
    refit = asked.refit_shuffles or not isinstance(estimator, Selector)
    n_splits, n_shuffles, repeats, block = effort_for(asked, labels, len(features), refit)
    job = Job(
        learner, labels, fraction, seed_from(asked.random_state), (*rivals,), covariates, block
    )
    if job.left_out:
        n_splits = repeats = len(job.left_out)
    training = labels.take(job.partition(Trial(TrialKind.OBSERVED, 0), labels)[0])
    training.require_units(2, f"a training set of {fraction:.0%}")

    trials = [Trial(TrialKind.OBSERVED, split) for split in range(n_splits)]
    trials += [] if job.left_out else _batches_to_leave_out(labels)
    trials += _shuffle_trials(n_shuffles, repeats, block)
    results = run_trials(job, trials, asked)
    in_order = {trial: results[trial] for trial in trials}
    result = summarise(job, in_order, repeats, study, features, specificity, prevalence)
    if isinstance(estimator, Selector) and (free := estimator.unrestricted()) is not None:
        result = replace(result, prespecified=asked.prespecified)
        if not asked.prespecified and result.verdict.level in ("conditional", "partial"):
            again: dict[str, Any] = options | {"random_state": job.seed, "baselines": False}
            result = replace(result, unrestricted=validate(free, study, **again))
    return result


def _shuffle_trials(n_shuffles: int, repeats: int, block: int) -> list[Trial]:
    if not block:
        return [Trial(TrialKind.PERMUTED, s, p) for p in range(n_shuffles) for s in range(repeats)]
    ends = [min(start + block, n_shuffles) for start in range(0, n_shuffles, block)]
    return [Trial(TrialKind.BLOCK, split, end) for end in ends for split in range(repeats)]


def _batches_to_leave_out(labels: Labels) -> list[Trial]:
    if (batches := labels.batches) is None:
        return []
    testable = (
        code for code in range(batches.max() + 1) if can_be_left_out(labels, batches == code)
    )
    return [Trial(TrialKind.BATCH_LEFT_OUT, batch) for batch in testable]
