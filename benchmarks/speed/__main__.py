"""Write docs/benchmarks/speed.md, or with `scale`, docs/benchmarks/scale.md."""

import argparse

import numpy as np
import pandas as pd

from benchmarks.cohorts import load_tasks
from benchmarks.pages import markdown_table, target_table, write_page
from benchmarks.peers import TIMING_PEERS, peer_versions
from benchmarks.speed import interfaces, scale, tasks

PEERS = list(TIMING_PEERS)
METHODS = list(tasks.METHODS)


def speed_page() -> None:
    times = pd.DataFrame({task.name: tasks.measure(task) for task in load_tasks()}).T
    ratios = times[METHODS].rdiv(times[PEERS].min(axis=1), axis=0)
    means = np.exp(np.log(ratios).mean())
    workers, commands = tasks.measure_workers(), interfaces.measure_commands()
    least = [
        ("Default method over the fastest peer, geometric mean", means["default"], 10),
        (f"The same on its worst task ({ratios['default'].idxmin()})", ratios["default"].min(), 4),
        ("TGDR, geometric mean", means["TGDR"], 4),
        ("PTIFS, geometric mean", means["PTIFS"], 4),
        *(
            (
                f"One `fit` over `cv.glmnet`, {name}",
                times["cv_glmnet"][name] / times["`fit`"][name],
                4,
            )
            for name in ("colon", "adam_late_vs_early", "singh")
        ),
        *((f"Workers: {name}", value, 1.8) for name, value in workers["speed-up"].iloc[1:].items()),
    ]
    limits = {"`--help`": 0.3, "`run`": 15, "The ": 10, "Compilation": 30, "`score`, 100 ": 1}
    most = [
        (name, value, next((s for start, s in limits.items() if name.startswith(start)), np.nan))
        for name, value in commands.items()
    ]
    write_page(
        "speed",
        "Speed",
        "A tuned fit is preprocessing, screening, five inner folds, a final fit and a cut-off. The "
        "peers are `cv.glmnet` (`dfmax = 10`), adelie and abess, each tuned over sizes up to 10 by "
        "5-fold cross-validation. Everything has one thread unless it says otherwise.",
        "## Times faster",
        target_table(least, ".2f"),
        "## Each task",
        f"Milliseconds a tuned fit. Ours is a whole call of `validate` on raw values, over its "
        f"{tasks.N_SPLITS} splits. A peer's is the median of its fit alone on the first "
        f"{tasks.N_PEER_SPLITS} of those splits, with the values transformed and filled "
        "beforehand. `fit` is the median of `PanelClassifier().fit` on those, from NumPy arrays.",
        markdown_table(
            times.join(ratios.add_suffix(", times faster")).rename_axis("task"), ".1f", index=True
        ),
        "## Two workers",
        "`validate` on singh, with 200 splits and 400 permutations.",
        markdown_table(workers, ".2f", index=True),
        "## Commands",
        "Seconds from start to exit on two cores, once compiled. `run` includes reading, baselines "
        "and the report. The 2005 protocol is 1,000 splits and 1,000 permuted splits with TGDR.",
        target_table(most, ".2f", most=True),
        "## Python calls",
        f"Seconds on simulated samples x features. `validate` has {interfaces.N_SPLITS} splits and "
        "no permutations. The readers are on [their own page](reading.md).",
        markdown_table(interfaces.measure_python(), ".3f", index=True),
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
