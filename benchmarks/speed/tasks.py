"""One tuned fit, timed alone, on each of the first 15 tasks."""

import time

import numpy as np

from benchmarks.cohorts import REPORTING_SEED, Task
from benchmarks.peers import TIMING_PEERS, time_peer
from rocpanel import PanelClassifier, PTIFSClassifier, TGDRClassifier

METHODS = {"default": PanelClassifier, "TGDR": TGDRClassifier, "PTIFS": PTIFSClassifier}
N_TASKS, N_SPLITS = 15, 7


def seconds(work, *arguments, **options) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def measure(task: Task) -> dict[str, float]:
    """Milliseconds a tuned fit: the median over the same training sets, after a warm-up."""
    X, splits = np.ascontiguousarray(task.X), task.splits(N_SPLITS, REPORTING_SEED)
    times = {
        peer: time_peer(peer, task.expert_values(), task.y, splits, groups=task.groups).seconds
        for peer in TIMING_PEERS
    }
    sets = [
        (X[train], task.y[train], None if task.groups is None else task.groups[train])
        for train, _ in splits
    ]
    for name, method in METHODS.items():
        spent = [seconds(method().fit, X, y, groups=groups) for X, y, groups in [sets[0], *sets]]
        times[name] = spent[1:]
    return {name: 1000 * np.median(spent) for name, spent in times.items()}
