"""A whole default run, from start to exit, beside the last release and beside R."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import released
from benchmarks.cohorts import data_folder
from benchmarks.speed.scale import apart

SHARE_OF_CASES, N_FEATURES = 0.05, 3000
R_SIZES = {"splits": 200, "permutations": 200, "splits-per-permutation": 10}


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the main process, which for a large study is the only one


def cost(*line: object) -> Cost:
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen(list(map(str, line)), **quiet).pid, 0)
    if status:
        raise ChildProcessError(f"Failed: {' '.join(map(str, line))}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def command(*arguments: object, python: object = sys.executable, repeats: int = 1) -> Cost:
    """The quickest of some calls of `rocpanel`."""
    return min(cost(python, "-I", "-m", "rocpanel", *arguments) for _ in range(repeats))


def write_large(path: Path, n: int) -> None:
    X = np.random.default_rng(0).standard_normal((N_FEATURES, n), dtype=np.float32).T
    y = (np.arange(n) % round(1 / SHARE_OF_CASES) == 0).astype(int)
    X[:, :20] += np.outer(y, np.linspace(0.8, 0.2, 20))
    table = pd.DataFrame(X, copy=False).add_prefix("m").rename("s{}".format).rename_axis("sample")
    table.assign(label=y).to_parquet(path)


def measure() -> tuple[pd.DataFrame, pd.Series]:
    """The runs of both versions; and with the release's numbers of splits, ours and R's."""
    sets, rows = data_folder() / "sets", {}
    colon = sets / "colon_alon.csv.gz"
    with TemporaryDirectory() as name:
        run = "run", "--label", "label", "--force", "--out", Path(name, "out")
        studies = {
            "Colon": (colon, "--case", "tumor"),
            "Singh": (sets / "prostate_singh.csv.gz", "--case", "tumor"),
        }
        for n in (10_000, 50_000):
            studies[f"{n:,} x {N_FEATURES:,}"] = (Path(name, f"{n}.parquet"),)
            apart(write_large, Path(name, f"{n}.parquet"), n)  # a child inherits our peak memory
        # The versions take turns, since the machine's speed drifts, and each keeps its best time.
        # The release would take half an hour on the largest study.
        for (study, given), repeats in zip(studies.items(), (5, 5, 1, 1), strict=True):
            pythons = [sys.executable, released.python()][: 1 + (len(rows) + 1 < len(studies))]
            turns = [[command(*run, *given, python=p) for p in pythons] for _ in range(repeats)]
            now, *old = map(min, zip(*turns, strict=True))
            peak = now.megabytes if repeats == 1 else np.nan  # a small run's is below our own
            rows[study] = {"seconds": now.seconds, "peak MB": peak}
            for then, _ in old:
                rows[study] |= {released.VERSION: then, "times faster": then / now.seconds}
        sizes = [word for flag, size in R_SIZES.items() for word in (f"--{flag}", size)]
        script = Path(__file__).with_name("whole_job.R")
        beside_r = {
            "rocpanel": command(*run, *studies["Colon"], *sizes).seconds,
            "R": cost("Rscript", script, colon, "tumor", *R_SIZES.values()).seconds,
        }
    return pd.DataFrame(rows).T.rename_axis("study"), pd.Series(beside_r)
