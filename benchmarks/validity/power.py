"""How often the permutation test finds a real effect. The last release can run this too."""

import zlib

import numpy as np
from joblib import Memory

from benchmarks import released
from benchmarks.cohorts import CHECKOUT
from benchmarks.validity.designs import Design
from rocpanel import validate

N_SETS, PERMUTATIONS = 150, 39
DESIGNS = [
    Design("20 + 20, one marker in 500", (20, 20), shift=1.5, n_true=1, n_features=500),
    Design("20 + 20, five markers", (20, 20), shift=0.7),
    Design("30 + 30, 25 weak markers in 200", (30, 30), shift=0.4, n_true=25, n_features=200),
    Design("50 + 8, five markers", (50, 8), shift=0.9),
    Design("15 pairs", (15, 15), "pairs", shift=0.6),
    Design("two sites", (40, 40), "sites", shift=0.8),
    Design("three classes", (15, 15, 15), "unordered", shift=0.6),
    Design("three ordered classes", (15, 15, 15), "ordered", shift=0.4),
]


def found(design: Design, n_sets: int, seed: int) -> np.ndarray:
    """For each of the same simulated studies, whether p is at most 0.05."""
    rng, p_values = np.random.default_rng([seed, zlib.crc32(design.name.encode())]), []
    options = {"n_splits": 10, "n_permutations": PERMUTATIONS, "n_jobs": 1, "progress": False}
    for _ in range(n_sets):
        X, y, groups, batches = design.draw(rng)
        result = validate(design.classifier(), X, y, groups=groups, batches=batches, **options)
        p_values.append(result.p_value)
    return np.array(p_values) <= 0.05


def beside_the_release(design: Design, n_sets: int, seed: int) -> dict[str, float]:
    then = Memory(CHECKOUT / "benchmarks" / ".cache" / "power", verbose=0).cache(_in_release)
    return {
        "power": found(design, n_sets, seed).mean(),
        "before": then(design, n_sets, seed).mean(),
    }


def _in_release(design: Design, n_sets: int, seed: int) -> np.ndarray:
    return released.call(found, design, n_sets, seed)
