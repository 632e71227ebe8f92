"""Write docs/benchmarks/speed.md, or with `scale`, docs/benchmarks/scale.md."""

import argparse
import sys

import numpy as np
import pandas as pd

from benchmarks import released
from benchmarks.cohorts import load_task, task_names
from benchmarks.pages import markdown_table, target_table, write_page
from benchmarks.peers import TIMING_PEERS, peer_versions
from benchmarks.speed import interfaces, runs, scale, tasks

PEERS = list(TIMING_PEERS)
METHODS = list(tasks.METHODS)
FITS = {"default": 15, "TGDR": 5, "PTIFS": 5}


def speed_page() -> None:
    interfaces.warm_up()
    names = task_names()[: tasks.N_TASKS]
    times = pd.DataFrame({name: tasks.measure(load_task(name)) for name in names}).T
    ratios = times[METHODS].rdiv(times[PEERS].min(axis=1), axis=0)
    means = np.exp(np.log(ratios).mean())
    print(means, file=sys.stderr)
    whole, beside_r = runs.measure()
    print(whole, file=sys.stderr)
    calls = interfaces.measure()
    by_command = calls.filter(like="command").loc[list(interfaces.RUNS)]
    slowness = (by_command / by_command.loc[interfaces.PLAIN]).max(axis=1)
    faster, largest = whole["times faster"].dropna(), whole.iloc[-1]
    least = [
        *(
            (f"One fit, {name}, over the fastest peer's", means[name], n)
            for name, n in FITS.items()
        ),
        *(
            (f"A run on {s} over {released.VERSION}'s", faster[s], n)
            for s, n in zip(faster.index, (2, 2, 10), strict=True)
        ),
    ]
    most = [
        (f"Seconds for {largest.name}", largest["seconds"], 120),
        ("Its peak memory over its matrix's, as float32", largest["peak MB"] / 600, 3),
        *(
            (f"Time with {s} over a plain run's", slowness[s], 3)
            for s in slowness.nlargest(3).index
        ),
    ]
    write_page(
        "speed",
        "Speed",
        "## Targets",
        target_table(least, ".1f"),
        target_table(most, ".1f", most=True),
        "## One tuned fit",
        "A tuned fit is preprocessing, screening, five folds, a final fit, a cut-off and the "
        "locked model. The peers are `cv.glmnet` (`dfmax = 10`), adelie and abess, each tuned over "
        "sizes up to 10 by 5-fold cross-validation, on values that were transformed and filled "
        f"beforehand. Each figure is the median, in milliseconds, of one call on {tasks.N_SPLITS} "
        "training sets, with one thread. The targets take the geometric mean over the tasks.",
        markdown_table(
            times.assign(**{"default, times faster": ratios["default"]}).rename_axis("task"),
            ".1f",
            index=True,
        ),
        "## A whole run",
        "Seconds from start to exit on two cores, once compiled, with default options. The "
        f"large studies are simulated Parquet files, with {runs.SHARE_OF_CASES:.0%} cases.",
        markdown_table(
            whole,
            {"peak MB": ",.0f"} | dict.fromkeys(whole.columns.drop("peak MB"), ".1f"),
            index=True,
        ),
        "On Colon with {splits} splits and {permutations} shuffles of {splits-per-permutation} "
        "splits each, ".format_map(runs.R_SIZES)
        + f"a run takes {beside_r['rocpanel']:.1f} s. In R it takes {beside_r['R']:.1f} s "
        "on two cores, with `cv.glmnet` for the splits, plain `glmnet` for the shuffles, pROC, and "
        "no baselines or report.",
        "## Options and commands",
        f"Seconds, by the number of simulated samples, with {interfaces.N_FEATURES} features in a "
        "CSV file. Python reads the same file and writes no report. A larger study gets fewer "
        "splits. The readers are on [their own page](reading.md).",
        markdown_table(calls.rename_axis("call"), ".2f", index=True),
        peers=peer_versions(),
    )


def scale_page() -> None:
    times, memory = scale.measure()
    full = times.index[1::2]
    fastest = times[PEERS].min(axis=1).fillna(scale.PEER_TIME_LIMIT)
    rows = [
        (f"{name}, {data}: {what}", value, 1)
        for data in full
        for name in METHODS
        for what, value in (
            ("time over the fastest peer's", times.loc[data, name] / fastest[data]),
            ("extra memory over the matrix", memory.loc[data, name] / memory.loc[data, "matrix"]),
        )
    ]
    growth = times.iloc[1::2].to_numpy() / times.iloc[::2].to_numpy()
    growth = pd.DataFrame(growth, pd.Index(scale.SHAPES, name="data"), times.columns)
    write_page(
        "scale",
        "Tall and wide data",
        f"One tuned fit on normal float32 values, {scale.N_SHIFTED} features shifted, with one "
        "thread. The peers are those of the [speed page](speed.md).",
        target_table(rows, ".2f", most=True),
        "## Seconds",
        f"A blank is a peer that ran out of memory or took over {scale.PEER_TIME_LIMIT} s.",
        markdown_table(times, ".2f", index=True),
        "## Growth in time from a tenth of the size",
        markdown_table(growth, ".1f", index=True),
        "## Extra memory at the peak, in MB",
        "This includes loading the compiled kernels. A matrix of up to 16.8 million values is "
        "copied to float64; a larger one is used in place.",
        markdown_table(memory, ".0f", index=True),
        command="python -m benchmarks.speed scale",
        peers=peer_versions(),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", choices=["speed", "scale"], default="speed")
    {"speed": speed_page, "scale": scale_page}[parser.parse_args().page]()
