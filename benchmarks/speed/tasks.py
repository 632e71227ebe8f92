"""One tuned fit on each of the 15 tasks, and what a second worker adds."""

import time

import numpy as np
import pandas as pd

from benchmarks.cohorts import Split, Task, load_task
from benchmarks.peers import TIMING_PEERS, time_peer
from rocpanel import PanelClassifier, PTIFSClassifier, TGDRClassifier, validate

METHODS = {"default": PanelClassifier, "TGDR": TGDRClassifier, "PTIFS": PTIFSClassifier}
N_SPLITS = 100
N_PEER_SPLITS = 10


def seconds(work, *arguments, **options) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def _first_splits(X: np.ndarray, task: Task) -> list[Split]:
    """The splits that `validate` itself draws first."""
    options = {"n_splits": N_PEER_SPLITS, "n_permutations": 0, "n_jobs": 1, "progress": False}
    held_out = validate(PanelClassifier(), X, task.y, groups=task.groups, **options).held_out
    tests = (rows.to_numpy() for _, rows in held_out.groupby("split")["sample"])
    return [(np.setdiff1d(np.arange(len(X)), test), test) for test in tests]


def measure(task: Task) -> dict[str, float]:
    """Milliseconds a tuned fit: each peer's, ours inside `validate`, and the default's `fit`."""
    X = np.ascontiguousarray(task.X)
    splits = _first_splits(X, task)
    times = {}
    for peer in TIMING_PEERS:
        timing = time_peer(peer, task.expert_values(), task.y, splits, groups=task.groups)
        times[peer] = np.median(timing.seconds)
    options = {"groups": task.groups, "n_permutations": 0, "n_jobs": 1, "progress": False}
    for name, method in METHODS.items():
        validate(method(), X, task.y, n_splits=2, **options)
        times[name] = (
            seconds(validate, method(), X, task.y, n_splits=N_SPLITS, **options) / N_SPLITS
        )
    fits = [seconds(PanelClassifier().fit, X[train], task.y[train]) for train, _ in splits]
    return {name: 1000 * value for name, value in (times | {"`fit`": np.median(fits)}).items()}


def measure_workers() -> pd.DataFrame:
    task = load_task("singh")
    options = {"n_permutations": 400, "progress": False}
    runs = {"one worker": 1, "two, started for this run": 2, "two, already running": 2}
    times = {
        name: seconds(validate, PanelClassifier(), task.X, task.y, n_jobs=n_jobs, **options)
        for name, n_jobs in runs.items()
    }
    table = pd.DataFrame({"seconds": times}).rename_axis("workers")
    return table.assign(**{"speed-up": times["one worker"] / table["seconds"]})
