"""The panel beside glmnet's Cox lasso on the public cohorts: concordance, and time."""

import time
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Memory
from scipy.stats import rankdata

from benchmarks.cohorts import (
    REPORTING_SEED,
    TRANSFORMS,
    data_folder,
    fill_gaps,
    load_cohort,
    make_splits,
)
from benchmarks.peers.workers import CACHE, R_SCRIPT, worker_for
from rocpanel import SurvivalPanel, read_study, roc, validate

SIZES = (3, 5, 10)
N_FOLDS, TIMED_REPEATS = 5, 5


class Cohort(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    expert_values: np.ndarray

    @property
    def signed_ranks(self) -> np.ndarray:
        """What the peer is sent. It takes no time of 0, and only the order of the times matters."""
        return rankdata(self.y["time"], "dense") * np.where(self.y["event"], 1, -1)


def transforms() -> pd.Series:
    """The expert's transform for each cohort."""
    table = pd.read_csv(data_folder() / "cohorts.csv", index_col="name")
    return table.loc[table["kind"] == "survival", "peer_transform"]


def load(name: str) -> Cohort:
    table = load_cohort(name, "cohorts")[0]
    X, y = table.drop(columns=["time", "event"]), table[["event", "time"]].astype({"event": bool})
    return Cohort(X, y.to_records(index=False), TRANSFORMS[transforms()[name]](X.to_numpy()))


@Memory(CACHE / "cox", verbose=0).cache
def _lasso_scores(name: str, train: np.ndarray, script_text: str) -> np.ndarray:
    """Sizes x samples."""
    cohort = load(name)
    X, y = fill_gaps(cohort.expert_values, train)[0], cohort.signed_ranks[train]
    return worker_for(R_SCRIPT).fit("cox_lasso", X[train], y, 0 * y, SIZES)[0][:, 0, 1:] @ X.T


def concordances(name: str, n_splits: int) -> np.ndarray:
    """Splits x (the panel, the lasso) x sizes, on the test samples."""
    (X, y, _), found = load(name), []
    for train, test in make_splits(y["event"], n_splits, REPORTING_SEED):
        panels = [SurvivalPanel(n_markers=size).fit(X.iloc[train], y[train]) for size in SIZES]
        scores = [
            panel.model_.formula.scores(panel.model_.values(X.iloc[test]))[:, 0] for panel in panels
        ]
        scores += list(_lasso_scores(name, train, R_SCRIPT.read_text())[:, test])
        found.append([roc.concordance(y["event"][test], y["time"][test], s) for s in scores])
    return np.reshape(found, (n_splits, 2, len(SIZES)))


def left_out() -> pd.DataFrame:
    """The default panel on each cohort of breast_os, when it was chosen on the other two."""
    path = data_folder() / "cohorts" / "breast_os.csv.gz"
    study = read_study(path, time="time", event="event", cohort="meta_cohort")
    result = validate(SurvivalPanel(), study, n_permutations=0, n_jobs=1, progress=False)
    table = result.cohorts.left_out[["auc", "auc_low", "auc_high"]].copy()
    table.loc["**mean**"] = result.auc, *result.auc_interval
    return table.set_axis(["concordance", "95% from", "to"], axis=1)


def fit_seconds(name: str) -> dict[str, float]:
    """CPU seconds of a tuned fit on all samples: the median of ours, and one of each peer's."""
    cohort, spent = load(name), []
    for _ in range(TIMED_REPEATS + 1):  # the first loads the compiled code
        start = time.process_time()
        SurvivalPanel().fit(cohort.X, cohort.y)
        spent.append(time.process_time() - start)
    X, y = fill_gaps(cohort.expert_values, np.arange(len(cohort.y)))[0], cohort.signed_ranks
    folds = y.argsort().argsort() % N_FOLDS
    free, capped = (worker_for(R_SCRIPT).fit("cv_cox", X, y, folds, [most])[2] for most in (0, 10))
    return {"rocpanel": float(np.median(spent[1:])), "cv.glmnet": free, "with dfmax = 10": capped}
