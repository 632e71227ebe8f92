"""Non-detects and subtypes. This uses only names that the last release has too."""

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.cohorts import load_task, task_names
from rocpanel import PanelClassifier, roc

SIZE = 5
BLANKED = 0.4
N_SPLITS = 10
SUBTYPE_DRAWS = 30
SUBTYPE_DESIGN = (
    "Among 1,000 features, three are each raised by 4 SD in their own 30% of cases. There are "
    f"100 training samples, and {SUBTYPE_DRAWS} draws."
)
# The release keeps a level that differs by class, so both do.
_KEEP_LEVEL = {"normalise": "no"} if "normalise" in PanelClassifier().get_params() else {}


def raw_tasks() -> list[str]:
    """The development tasks whose values an expert would log, and that have few zeros."""
    tasks = map(load_task, task_names("development"))
    logged = ("log2", "floor10", "floor100")
    return [t.name for t in tasks if t.transform in logged and (t.X == 0).mean(axis=None) < 0.1]


def blanking(names: list[str], seed: int) -> dict[str, float]:
    """Mean AUC of the tables as they are, and with their lowest values blank."""
    found = {}
    for task in map(load_task, names):
        X, y = task.X.to_numpy(), task.y
        limits = {
            "whole": -np.inf,
            "lowest of the table blank": np.nanquantile(X, BLANKED),
            "lowest of each feature blank": np.nanquantile(X, BLANKED, axis=0),
        }
        for name, limit in limits.items():
            values = np.where(limit < X, X, np.nan)
            for train, test in task.splits(N_SPLITS, seed):
                groups = None if task.groups is None else task.groups[train]
                panel = PanelClassifier(n_markers=SIZE, **_KEEP_LEVEL)
                panel.fit(values[train], y[train], groups=groups)
                scores = panel.decision_function(values[test])
                found.setdefault(name, []).append(roc_auc_score(y[test], scores))
    return {name: np.mean(aucs) for name, aucs in found.items()}


def subtypes(seed: int) -> float:
    """Mean sensitivity at 95% specificity, with the size tuned."""
    found = []
    for draw in range(SUBTYPE_DRAWS):
        rng, y = np.random.default_rng([seed, draw]), np.arange(2100) % 2
        X, subtype = rng.normal(size=(len(y), 1000)), rng.integers(10, size=len(y)) // 3
        X[:, :3] += 4 * y[:, None] * (subtype[:, None] == np.arange(3))
        scores = PanelClassifier().fit(X[:100], y[:100]).decision_function(X[100:])
        found.append(roc.sensitivity_at(y[100:], scores, 0.95))
    return np.mean(found)
