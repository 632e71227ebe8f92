"""Tall and wide matrices, at full size and at a tenth. Memory is read from /proc, so Linux only."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from benchmarks.memory import extra_megabytes
from benchmarks.peers import TIMING_PEERS, time_peer
from benchmarks.speed.tasks import METHODS, seconds

SHAPES = {"tall": ((5_000, 3_000), (50_000, 3_000)), "wide": ((500, 85_000), (500, 850_000))}
PEER_TIME_LIMIT = 120
N_SHIFTED = 20


def draw(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = np.random.default_rng(0).standard_normal((n, p), dtype=np.float32), np.arange(n) % 2
    X[:, :N_SHIFTED] += np.outer(y, np.linspace(0.8, 0.2, N_SHIFTED))
    return X, y


def _ours(name: str, n: int, p: int) -> tuple[float, float]:
    X, y = draw(n, p)
    with extra_megabytes() as extra:
        METHODS[name]().fit(X, y)
    return seconds(METHODS[name]().fit, X, y), extra()


def _peer(peer: str, n: int, p: int) -> float:
    split = (np.arange(n), np.arange(2))
    timing = time_peer(peer, *draw(n, p), [split], time_limit=PEER_TIME_LIMIT)
    return np.nan if timing.failure else timing.seconds[0]


def apart(work, *arguments):
    """In a process of its own, whose memory is all given back."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def measure() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Seconds for a tuned fit, and our extra memory as a share of the matrix."""
    times, memory = {}, {}
    for kind, shapes in SHAPES.items():
        for n, p in shapes:
            label = f"{kind}, {n:,} x {p:,}"
            ours = {name: apart(_ours, name, n, p) for name in METHODS}
            times[label] = {name: spent for name, (spent, _) in ours.items()}
            times[label] |= {peer: apart(_peer, peer, n, p) for peer in TIMING_PEERS}
            memory[label] = {"matrix": 4e-6 * n * p} | {name: mb for name, (_, mb) in ours.items()}
    return tuple(pd.DataFrame(table).T.rename_axis("data") for table in (times, memory))
