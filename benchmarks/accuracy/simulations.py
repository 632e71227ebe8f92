"""Designs that the real tasks lack: a known truth, from 40 to 1,000 samples."""

import numpy as np
import pandas as pd

from benchmarks.accuracy.tasks import OURS, PEER_NAMES, TUNED, as_table, path_aucs, peer_aucs
from rocpanel import PanelClassifier

N_FEATURES = 1000
N_TEST = 1000
REPLICATES = {40: 30, 150: 20, 1000: 10}
DESIGNS = {
    "blocks": "Blocks of 10 features correlate at 0.6. One feature in each of 8 blocks is shifted, "
    "by 1 down to 0.4 SD.",
    "logistic": "The same blocks. The label follows a logistic model on 8 features, some of them "
    "in one block with opposite signs.",
    "suppressors": "Three markers are shifted by 0.6 to 0.9 SD. Each shares 75% of its variance "
    "with a partner that is not shifted.",
    "outliers": "As blocks, with noise of 6 SD added to 3% of all values.",
}


def draw(design: str, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, y = rng.normal(size=(n, N_FEATURES)), np.arange(n) % 2
    if design == "suppressors":
        X[:, :6] = 0.5 * X[:, :6] + np.sqrt(0.75) * rng.normal(size=(n, 3)).repeat(2, axis=1)
        X[:, 0:6:2] += np.outer(y, [0.9, 0.7, 0.6])
        return X, y
    X = np.sqrt(0.4) * X + np.sqrt(0.6) * rng.normal(size=(n, N_FEATURES // 10)).repeat(10, axis=1)
    if design == "logistic":
        logits = X[:, [0, 1, 10, 11, 20, 30, 40, 50]] @ [1.2, -0.8, 1, 0.6, -0.9, 0.7, 0.5, 0.4]
        return X, (logits + rng.logistic(size=n) > 0).astype(int)
    X[:, :80:10] += np.outer(y, np.linspace(1, 0.4, 8))
    if design == "outliers":
        X += (rng.random(X.shape) < 0.03) * rng.normal(0, 6, X.shape)
    return X, y


def measure(seed: int) -> pd.DataFrame:
    tables = []
    for number, design in enumerate(DESIGNS):
        for n, replicates in REPLICATES.items():
            split = [(np.arange(n), np.arange(n, n + N_TEST))]
            for replicate in range(replicates):
                X, y = draw(design, n + N_TEST, np.random.default_rng([seed, number, n, replicate]))
                results = {OURS: list(path_aucs(PanelClassifier(), X, y, split))}
                results |= {
                    PEER_NAMES[p]: list(peer_aucs(p, X, y, split)) for p in ("abess", "lasso")
                }
                tables.append(as_table(results).assign(design=design, n=n))
    table = pd.concat(tables)
    return table[table["size"] != TUNED]
