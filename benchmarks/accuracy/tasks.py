"""Every method at every size on one task, split by split."""

import numpy as np
import pandas as pd

from benchmarks.cohorts import Split, Task
from benchmarks.peers import ACCURACY_PEERS, SIZES, fit_peer
from rocpanel import PanelClassifier, PTIFSClassifier, TGDRClassifier, roc
from rocpanel.estimators import BasePanel
from rocpanel.fitting import tune

OURS = "rocpanel"
LEVEL_REMOVED = "rocpanel, removing a level that differs by class"
RIDGE = "ridge on all features"
TUNED = 0  # in place of a size
PEER_NAMES = {
    "lasso": "glmnet lasso",
    "relaxed_lasso": "glmnet relaxed lasso",
    "abess": "abess",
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


def peer_aucs(peer: str, X, y, splits: list[Split], sizes=SIZES):
    for size, fits in fit_peer(peer, X, y, splits, sizes).items():
        for number, ((_, test), fit) in enumerate(zip(splits, fits, strict=True)):
            yield number, size or TUNED, roc.auc(y[test], fit.scores), len(fit.features)


def as_table(results: dict[str, list]) -> pd.DataFrame:
    rows = [(method, *row) for method, found in results.items() for row in found]
    return pd.DataFrame(rows, columns=["method", "split", "size", "auc", "markers"])


def measure(task: Task, n_splits: int, seed: int) -> pd.DataFrame:
    splits, expert = task.splits(n_splits, seed), task.expert_values()
    # The peers keep a level that differs by class, so we do too. Whether a table holds counts,
    # whose depth both sides remove, does not depend on the labels.
    counts = any(level.is_depth for level in PanelClassifier().fit(task.X, task.y).levels_)
    like_peers = {"normalise": "auto" if counts else "no"}

    def ours(classifier, sizes=SIZES):
        return list(path_aucs(classifier, task.X, task.y, splits, task.groups, sizes))

    results = {
        OURS: ours(PanelClassifier(**like_peers), range(1, 11)),
        LEVEL_REMOVED: ours(PanelClassifier()),
        "TGDR": ours(TGDRClassifier(n_checkpoints=None, **like_peers)),
        "PTIFS": ours(PTIFSClassifier(**like_peers)),
        RIDGE: list(peer_aucs("ridge", expert, task.y, splits, [None])),
    }
    for peer in ACCURACY_PEERS:
        results[PEER_NAMES[peer]] = list(peer_aucs(peer, expert, task.y, splits))
    return as_table(results).assign(task=task.name)
