"""Both papers' simulation studies."""

import numpy as np
import pandas as pd

from benchmarks.cohorts import REPORTING_SEED, make_splits
from benchmarks.papers.repeats import MEMORY, on_one_split
from rocpanel import PTIFSClassifier, TGDRClassifier, simulate

N_DATA_SETS_2005 = 200
N_REPLICATES_2007 = 1000
STEP_LIMITS = (100, 200, 500)
LAMBDAS = (0, 0.25, 0.5, 1, 2, 4)
LAMBDA_SETTING = {"fraction": 0.05, "shift": 1.5, "correlation": 0.0}


def grid_2005() -> pd.DataFrame:
    """A row for each data set of each setting."""
    return pd.concat(
        _ma_huang(TGDRClassifier(cut_off="probability"), setting, N_DATA_SETS_2005).assign(
            **setting
        )
        for setting in simulate.MA_HUANG_SETTINGS
    )


def grid_2007() -> pd.DataFrame:
    """A row for each replicate of each setting, for each method."""
    methods = {"PTIFS": PTIFSClassifier(cut_off="probability")}
    methods |= {
        f"TGDR{limit}": TGDRClassifier(cut_off="probability", max_steps=limit)
        for limit in STEP_LIMITS
    }
    return pd.concat(
        _wang(estimator, setting, N_REPLICATES_2007).assign(method=name, **setting)
        for setting in simulate.WANG_SETTINGS
        for name, estimator in methods.items()
    )


def lambda_sweep() -> pd.DataFrame:
    """The mean of each measure, by lambda."""
    means = {
        weight: _wang(
            PTIFSClassifier(cut_off="probability", misclassified_weight=float(weight)),
            LAMBDA_SETTING,
            N_REPLICATES_2007,
        ).mean()
        for weight in LAMBDAS
    }
    return pd.DataFrame(means).T


@MEMORY.cache
def _ma_huang(estimator, setting, n_data_sets) -> pd.DataFrame:
    rows = []
    for index in range(n_data_sets):
        rng = np.random.default_rng([REPORTING_SEED, 2005, index])
        X, y, _ = simulate.ma_huang(**setting, random_state=rng)
        rows.append(on_one_split(estimator, X, y, *make_splits(y, 1, index)[0], rng))
    return pd.DataFrame(rows)


@MEMORY.cache
def _wang(estimator, setting, n_replicates) -> pd.DataFrame:
    rows = []
    for index in range(n_replicates):
        rng = np.random.default_rng([REPORTING_SEED, 2007, index])
        training, testing = simulate.wang(**setting, random_state=rng)
        X, y = np.vstack([training.X, testing.X]), np.concatenate([training.y, testing.y])
        train, test = np.split(np.arange(len(y)), [len(training.y)])
        rows.append(on_one_split(estimator, X, y, train, test, rng))
    return pd.DataFrame(rows)
