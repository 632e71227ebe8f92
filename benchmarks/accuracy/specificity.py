"""Held-out sensitivity at 95% specificity, with and without asking for it."""

import numpy as np
import pandas as pd

from benchmarks.cohorts import Task
from rocpanel import PanelClassifier, roc

SPECIFICITY = 0.95
SIZE = 5
FEWEST_SAMPLES = 100
REPLICATES = 50
DESIGN = (
    "In the simulation, 5 of 200 features are shifted by 2 SD in cases, but by 3 SD in the 15% of "
    "controls with a benign condition. Five others are shifted by 0.8 SD in cases alone."
)


def _sensitivities(X, y, train, test) -> list[float]:
    panels = (PanelClassifier(n_markers=SIZE, specificity=s) for s in (None, SPECIFICITY))
    scores = (panel.fit(X[train], y[train]).decision_function(X[test]) for panel in panels)
    return [roc.sensitivity_at(y[test], score, SPECIFICITY) for score in scores]


def _simulated(n: int, rng: np.random.Generator) -> list[float]:
    y = np.arange(n + 4000) % 2
    X = rng.normal(size=(len(y), 200))
    benign = (y == 0) & (rng.random(len(y)) < 0.15)
    X[:, :5] += (2 * y + 3 * benign)[:, None]
    X[:, 5:10] += 0.8 * y[:, None]
    return _sensitivities(X, y, slice(n), slice(n, None))


def measure(tasks: list[Task], n_splits: int, seed: int) -> pd.DataFrame:
    found = {
        f"simulation, n = {n}": [
            _simulated(n, np.random.default_rng([seed, n, r])) for r in range(REPLICATES)
        ]
        for n in (150, 600)
    }
    large = [task for task in tasks if len(task.y) >= FEWEST_SAMPLES and task.groups is None]
    found[f"{len(large)} real tasks"] = [
        _sensitivities(task.X.to_numpy(), task.y, *split)
        for task in large
        for split in task.splits(n_splits, seed)
    ]
    means = {name: np.mean(pairs, axis=0) for name, pairs in found.items()}
    table = pd.DataFrame(means, ["default", "`--specificity 0.95`"]).T.rename_axis("data")
    return table.assign(difference=table.iloc[:, 1] - table.iloc[:, 0])
