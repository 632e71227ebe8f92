"""Many fits of one estimator, kept on disk so that rewording the page costs nothing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks import kept
from benchmarks.cohorts import REPORTING_SEED
from rocpanel import validate
from rocpanel.roc import auc
from rocpanel.validation.trials.learners import PanelLearner

MEMORY = kept.memory("papers")


@dataclass(frozen=True)
class Repeats:
    """`splits` has each split's `auc`, `error` and `n_markers`; `permuted` the first two."""

    splits: pd.DataFrame
    permuted: pd.DataFrame
    test_rows: list[np.ndarray]
    frequency: pd.Series


@MEMORY.cache
def on_splits(estimator, X, y, n_splits, n_permutations=0, train_fraction=2 / 3) -> Repeats:
    """Estimators given the same labels get the same splits, and fewer splits are the first ones."""
    result = validate(
        estimator,
        X.reset_index(drop=True),
        y,
        n_splits=n_splits,
        n_permutations=n_permutations,
        splits_per_permutation=1,
        refit_shuffles=True,
        train_fraction=train_fraction,
        random_state=REPORTING_SEED,
        n_jobs=1,
        progress=False,
    )
    return Repeats(
        result.splits[["auc", "error", "n_markers"]],
        pd.DataFrame({"auc": result.permuted_aucs, "error": result.permuted_errors}),
        [rows.to_numpy() for _, rows in result.held_out.groupby("split")["sample"]],
        result.selection_frequency,
    )


def on_one_split(estimator, X, y, train, test, rng) -> dict[str, float]:
    """One tuned fit as `validate` makes it, with the error on its training rows too."""
    task = estimator.prepare(X, y)
    predict = PanelLearner(task.matrix, task.plan).fit(task.labels.take(train), train, rng, True)
    found = predict(np.arange(len(y)))
    wrong = found.calls != y
    return {
        "n_markers": len(found.markers),
        "auc": auc(y[test], found.scores[test, 0]),
        "training_error": wrong[train].mean(),
        "error": wrong[test].mean(),
    }
