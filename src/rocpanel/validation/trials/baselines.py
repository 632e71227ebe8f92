"""Simpler models, to be fitted on the same splits as the panel."""

from dataclasses import replace

from rocpanel.fitting import Plan, Task
from rocpanel.methods import Forward, Lasso, Ridge

CLINICAL_BASELINE = "Clinical model alone"
DENSE_BASELINE = "Ridge on all features"


def baseline_plans(task: Task) -> dict[str, Plan]:
    plan = Plan(
        Forward(1, tune=False), task.plan.scale, task.plan.n_folds, allowed=task.plan.allowed
    )
    size = task.plan.method.largest_size or 10
    plans = {
        "Best single marker": replace(plan, n_folds=0, use_covariates=False),
        f"{task.labels.outcome.lasso_name} (up to {size} marker{'s' * (size > 1)})": replace(
            plan, method=Lasso(size, tune=True)
        ),
    }
    plans[DENSE_BASELINE] = replace(plan, method=Ridge(), n_folds=0, allowed=None)
    if task.names.clinical:
        plans[CLINICAL_BASELINE] = replace(plan, method=Lasso(0, tune=False), n_folds=0)
    return plans
