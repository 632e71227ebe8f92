"""Every method at every size on the 15 tasks, split by split."""

import numpy as np
import pandas as pd

from benchmarks.cohorts import Split, Task
from benchmarks.peers import ACCURACY_PEERS, SIZES, fit_peer
from rocpanel import PanelClassifier, PTIFSClassifier, TGDRClassifier, roc
from rocpanel.estimators import BasePanel, LassoClassifier
from rocpanel.fitting import tune

OURS = "rocpanel"
ON_EXPERT_VALUES = "rocpanel, on the expert's transform"
TUNED = 0  # in place of a size
PEER_NAMES = {
    "lasso": "glmnet lasso",
    "elastic_net": "glmnet elastic net",
    "abess": "abess, best ridge",
    "abess_small_ridge": "abess, small ridge",
    "mrmr": "mRMR + ridge",
}


def path_aucs(classifier: BasePanel, X, y, splits: list[Split], groups=None, sizes=SIZES):
    """Rows of (split, size, auc, markers): the last point of one path within each size.

    The point that tuning chose is there too, as size TUNED.
    """
    task = classifier.prepare(X, y, groups=groups)
    for number, (train, test) in enumerate(splits):
        rng = np.random.default_rng(number)
        fit = tune(task.matrix, train, task.labels.take(train), task.plan, rng)
        counts = fit.path.sizes(0)
        within = {size: np.flatnonzero(np.maximum.accumulate(counts) <= size)[-1] for size in sizes}
        for size, point in (within | {TUNED: fit.point}).items():
            used, formula = fit.panel(point)
            values = task.matrix.values(test, fit.problem.columns[used], formula)
            yield number, size, roc.auc(y[test], formula.scores(values)[:, 0]), counts[point]


def peer_aucs(peer: str, X, y, splits: list[Split]):
    for size, fits in fit_peer(peer, X, y, splits).items():
        for number, ((_, test), fit) in enumerate(zip(splits, fits, strict=True)):
            yield number, size, roc.auc(y[test], fit.scores), len(fit.features)


def as_table(results: dict[str, list]) -> pd.DataFrame:
    rows = [(method, *row) for method, found in results.items() for row in found]
    return pd.DataFrame(rows, columns=["method", "split", "size", "auc", "markers"])


def measure(task: Task, n_splits: int, seed: int) -> pd.DataFrame:
    splits, expert = task.splits(n_splits, seed), task.expert_values()

    def ours(classifier, X=task.X, sizes=SIZES):
        return list(path_aucs(classifier, X, task.y, splits, task.groups, sizes))

    results = {
        OURS: ours(PanelClassifier(), sizes=range(1, 11)),
        ON_EXPERT_VALUES: ours(PanelClassifier(log=False, counts=False), expert),
        "TGDR": ours(TGDRClassifier(n_checkpoints=None)),
        "PTIFS": ours(PTIFSClassifier()),
        "lasso, on our log": ours(LassoClassifier()),
        "lasso, on our log and squash": ours(LassoClassifier(squash=True)),
    }
    for peer in ACCURACY_PEERS:
        results[PEER_NAMES[peer]] = list(peer_aucs(peer, expert, task.y, splits))
    return as_table(results).assign(task=task.name)
