"""How long files take to read and to inspect, and in how much memory. Linux only."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cohorts import CHECKOUT
from benchmarks.memory import megabytes
from benchmarks.pages import markdown_table, write_page
from rocpanel.inspection import inspect_study
from rocpanel.outcomes import outcome_of
from rocpanel.readers import read_study
from rocpanel.study import Study
from tests.readers.writers import WRITERS, random_study

CACHE = CHECKOUT / "benchmarks" / ".cache" / "reading"
SAMPLES, FEATURES = 500, 50_000
SMALL, LARGE = (60, 200), (100, 10_000)


def _measure_here(task: str, argument: str) -> dict[str, float]:
    if task.startswith("inspect"):
        shape, random = json.loads(argument), np.random.default_rng(0)
        values = random.standard_normal(shape)
        if task == "inspect counts":
            np.rint(np.exp(np.add(values, 3, out=values), out=values), out=values)
        y = pd.Series(np.arange(shape[0]) % 2)
        study = Study(pd.DataFrame(values, copy=False), y, outcome_of(("control", "case")))
    before, start = megabytes("VmRSS"), time.perf_counter()
    if task == "pandas":
        pd.read_csv(argument, low_memory=False)
    elif task == "pandas default":
        pd.read_csv(argument)
    elif task == "rocpanel":
        read_study(argument, label="label", case="case")
    else:
        inspect_study(study)
    return {"seconds": time.perf_counter() - start, "MB": megabytes("VmHWM") - before}


def measure(task: str, argument: object, repeats: int = 1) -> dict[str, float]:
    """The fastest of some runs, each in a new process so that its peak memory is its own."""
    command = [sys.executable, "-m", "benchmarks.reading", task, str(argument)]
    runs = [json.loads(subprocess.check_output(command, cwd=CHECKOUT)) for _ in range(repeats)]
    return min(runs, key=lambda run: run["seconds"])


def wide_csv(in_rows: bool, times: int) -> Path:
    """The test file. A larger one has the same lines again under new names."""
    path = CACHE / f"{'rows' if in_rows else 'columns'}-{times}.csv"
    if path.exists():
        return path
    scratch = path.with_suffix(".partial")
    with scratch.open("w") as file:
        if times == 1:
            X, labels = random_study(SAMPLES, FEATURES)
            if in_rows:
                file.write(",".join(["sample", "label", *X.columns]) + "\n")
                names = X.index + "," + labels.to_numpy()
            else:
                file.write(f"sample,{','.join(X.index)}\nlabel,{','.join(labels)}\n")
                X, names = X.T, X.columns
            for name, values in zip(names, X.to_numpy(), strict=True):
                file.write(f"{name},{','.join(map(repr, values.tolist()))}\n")
        else:
            lines = wide_csv(in_rows, 1).read_text().splitlines(keepends=True)
            heading = 1 if in_rows else 2
            file.writelines(lines[:heading])
            for copy in range(times):
                file.writelines(f"c{copy}{line}" for line in lines[heading:])
    return scratch.replace(path)


def numbers_only(path: Path) -> Path:
    """Without the row of labels, which would make pandas read every column as text."""
    plain = path.with_suffix(".numbers.csv")
    if not plain.exists():
        header, _, *lines = path.read_text().splitlines(keepends=True)
        plain.write_text("".join([header, *lines]))
    return plain


def wide_table() -> pd.DataFrame:
    rows = []
    for in_rows in (True, False):
        for times in (1, 10):
            path = wide_csv(in_rows, times)
            ours = measure("rocpanel", path, 3 if times == 1 else 1)
            theirs = np.nan
            if times == 1:
                plain = path if in_rows else numbers_only(path)
                theirs = min(
                    measure(task, plain, 1 if in_rows else 3)["seconds"]
                    for task in ("pandas", "pandas default")
                )
            shape = (SAMPLES * times, FEATURES) if in_rows else (SAMPLES, FEATURES * times)
            rows.append(
                {
                    "Samples are": "rows" if in_rows else "columns",
                    "Samples x features": "{:,} x {:,}".format(*shape),
                    "read_study (s)": ours["seconds"],
                    "pandas.read_csv (s)": theirs,
                    "Peak (MB)": round(ours["MB"]),
                    "Peak / matrix": ours["MB"] / (8e-6 * shape[0] * shape[1]),
                }
            )
    return pd.DataFrame(rows)


def time_format(name: str, shape: tuple[int, int]) -> float:
    stem = CACHE / re.sub(r"\W+", "-", f"{name} {shape[0]} {shape[1]}")
    record = stem.with_suffix(".json")
    if not record.exists():
        record.write_text(json.dumps(WRITERS[name](stem, *random_study(*shape)), default=str))
    path, options = json.loads(record.read_text())
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        study = read_study(path, case="case", **options)
        seconds.append(time.perf_counter() - start)
    assert study.X.shape == shape
    return min(seconds)


def format_table() -> pd.DataFrame:
    columns = {
        "{:,} x {:,} (s)".format(*shape): [time_format(name, shape) for name in WRITERS]
        for shape in (SMALL, LARGE)
    }
    return pd.DataFrame({"Format": list(WRITERS), **columns})


def inspection_table() -> pd.DataFrame:
    rows = []
    for task, shape in (
        ("inspect", [SAMPLES, FEATURES]),
        ("inspect counts", [SAMPLES, FEATURES]),
        ("inspect", [50_000, 3_000]),
        ("inspect", [500, 850_000]),
    ):
        run = measure(task, shape)
        rows.append(
            {
                "Samples x features": "{:,} x {:,}".format(*shape),
                "Values": "counts" if task.endswith("counts") else "continuous",
                "Time (s)": run["seconds"],
                "Extra memory (MB)": round(run["MB"]),
                "Matrix (MB)": round(8e-6 * shape[0] * shape[1]),
            }
        )
    return pd.DataFrame(rows)


def main() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    page = write_page(
        "reading",
        "Reading and inspecting files",
        "## A wide CSV",
        "Log-normal values with three decimals. Each time is taken in a new process, after its "
        "imports; those of `read_study` on the smaller files are the best of three. Peak is the "
        "most resident memory above start-up, and the matrix is 8 bytes a value. "
        f"pandas {pd.__version__} only parses the file, at the faster setting of `low_memory`. "
        "With samples in columns it gets the best of three too, and the file without its row of "
        "labels, which would slow it down.",
        markdown_table(wide_table(), ".2f"),
        "## Each format",
        "`read_study` on samples x features with their labels, the better of two runs.",
        markdown_table(format_table()),
        "## Inspection",
        "`inspect_study` on random values that are already in memory.",
        markdown_table(inspection_table(), ".2f"),
    )
    print(page.read_text())


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(json.dumps(_measure_here(*sys.argv[1:])))
    else:
        main()
