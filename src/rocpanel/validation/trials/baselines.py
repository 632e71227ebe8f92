"""Simpler models on the same splits, and how the panel compares with them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats
from rocpanel.fitting import Plan, Task
from rocpanel.methods import Forward, Lasso
from rocpanel.validation.results.verdict import CLINICAL_BASELINE
from rocpanel.validation.statistics.intervals import paired_interval
from rocpanel.validation.trials.learners import Learner, PanelLearner


def baseline_learners(task: Task) -> dict[str, Learner]:
    plan = Plan(
        Forward(1, tune=False), task.plan.scale, task.plan.n_folds, allowed=task.plan.allowed
    )
    size = task.plan.method.largest_size or 10
    plans = {
        "Best single marker": replace(plan, use_covariates=False),
        f"Lasso (up to {size} marker{'s' * (size > 1)})": replace(
            plan, method=Lasso(size, tune=True)
        ),
    }
    if task.names.clinical:
        plans[CLINICAL_BASELINE] = replace(plan, method=Lasso(0, tune=False))
    return {name: PanelLearner(task.matrix, plan) for name, plan in plans.items()}


def compare_with_baselines(
    aucs: Floats, rivals: Floats, names: Iterable[str], test_to_train: float
) -> pd.DataFrame:
    """A row a baseline. `rivals` is splits x baselines."""
    rows = [
        (rival.mean(), (aucs - rival).mean(), *paired_interval(aucs - rival, test_to_train))
        for rival in np.transpose(rivals)
    ]
    index = pd.Index(list(names), name="baseline")
    return pd.DataFrame(rows, index, ["auc", "difference", "low", "high"], dtype=float)
