"""Write docs/benchmarks/validity.md. Finished rows are kept until the code behind them changes."""

import argparse
import sys
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks import kept
from benchmarks.cohorts import REPORTING_SEED
from benchmarks.pages import write_page
from benchmarks.validity import measurements, page, power, traps
from benchmarks.validity.designs import METHODS, Design

# Each row is a design and its number of data sets.
NOISE = [
    (Design("20 against 20", (20, 20)), 500),
    (Design("10 cases, 50 controls", (50, 10)), 500),
    (Design("20 against 20, in duplicate", (20, 20), "replicates"), 500),
    (Design("20 matched pairs", (20, 20), "pairs"), 500),
    (Design("20 against 20", (20, 20), method="TGDR"), 200),
    (Design("20 against 20", (20, 20), method="PTIFS"), 200),
    (Design("3 classes of 15", (15,) * 3, "unordered"), 200),
    (Design("3 ordered classes of 15", (15,) * 3, "ordered"), 200),
    (Design("20 against 20, mostly zeros", (20, 20), "sparse"), 200),
    (Design("40 against 40, a site effect only", (40, 40), "sites"), 200),
    (Design("30 against 30, a real covariate only", (30, 30), "covariate"), 200),
    (Design("30 against 30, the lowest 40% blank", (30, 30), "censored"), 200),
    (Design("30 against 30, cases loaded 1.5 times", (30, 30), "loading"), 200),
    (Design("60 against 60, loaded so and 40% blank", (60, 60), "loading and censored"), 200),
    (Design("60 against 60, sparse counts, cases 3 times as deep", (60, 60), "depth"), 200),
]
SHIFTS = {20: (0, 0.81, 1.12, 1.53), 100: (0, 0.57, 0.88, 1.35)}
COVERAGE = [
    (Design(f"n = {2 * n}", (n, n), shift=shift), 300) for n in SHIFTS for shift in SHIFTS[n]
]
OTHER_COVERAGE = [
    (design, 150)
    for design in (
        Design("n = 40, one true marker", (20, 20), shift=1.5, n_true=1),
        Design("n = 200, one true marker", (100, 100), shift=0.6, n_true=1),
        Design("10 cases, 50 controls", (50, 10), shift=1.0),
        Design("20 against 20, in duplicate", (20, 20), "replicates", 0.85),
        Design("20 matched pairs", (20, 20), "pairs", 0.85),
        Design("40 against 40, within sites", (40, 40), "sites", 1.0),
        Design("30 against 30, the lowest 40% blank", (30, 30), "censored", 1.0),
        Design("30 against 30, cases loaded 1.5 times", (30, 30), "loading", 1.0),
        Design("n = 60, 5,000 correlated features", (30, 30), "correlated", 1.2, n_features=5000),
        *(Design("3 classes of 20", (20,) * 3, "unordered", d, 2) for d in (0, 1.1)),
        *(Design("3 ordered classes of 20", (20,) * 3, "ordered", d) for d in (0, 0.7, 1.3)),
    )
]
CUT_OFF = [
    (Design("50 against 50", (50, 50), shift=shift, method=method), 200)
    for method in METHODS
    for shift in (0, 0.65, 1.0)
]
DISCOVERIES = [
    (Design(name, sizes, kind, 1.0, n_true=50, n_features=1000), 100)
    for name, sizes, kind in (
        ("30 against 30", (30, 30), "plain"),
        ("Correlated features", (30, 30), "correlated"),
        ("In duplicate", (30, 30), "replicates"),
        ("Matched pairs", (30, 30), "pairs"),
        ("60 against 60, within sites", (60, 60), "sites"),
        ("The lowest 40% blank", (30, 30), "censored"),
        ("Cases loaded 1.5 times", (30, 30), "loading"),
        ("Mostly zeros, 20 cases and 200 controls", (200, 20), "sparse"),
    )
]
SECTIONS = {
    "false_claims": (traps.false_claims, [(name, 150) for name in traps.TRAPS]),
    "added_value": (traps.added_value, [(gain, 100) for gain in (0, 0.015, 0.035)]),
    "discoveries": (traps.discoveries, DISCOVERIES),
    "power": (power.beside_the_release, [(design, power.N_SETS) for design in power.DESIGNS]),
    "noise": (measurements.on_noise, NOISE),
    "coverage": (measurements.coverage, COVERAGE),
    "cut_off": (measurements.specificity_reached, CUT_OFF),
    "other": (measurements.coverage, OTHER_COVERAGE),
}


def _heading(design: Design | str | float) -> dict[str, str]:
    if isinstance(design, Design):
        return {"design": design.name, "kind": design.kind, "method": design.method}
    return {"design": design if isinstance(design, str) else f"A true gain of {design:g}"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.validity", description=__doc__)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one a core")
    parser.add_argument("--seed", type=int, default=REPORTING_SEED)
    parser.add_argument("--share", type=float, default=1, help="of the data sets, for a trial")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    options = parser.parse_args()

    here, tables = Path(__file__).parent, {}
    memory = kept.memory(
        "validity",
        here / "designs.py",
        here / "measurements.py",
        here / "traps.py",
        here / "power.py",
    )
    for section in options.only:
        measure, rows = SECTIONS[section]
        rows = [(design, max(round(n_sets * options.share), 1)) for design, n_sets in rows]
        found = Parallel(options.jobs)(
            delayed(memory.cache(measure))(*row, options.seed) for row in rows
        )
        tables[section] = pd.DataFrame(
            _heading(design) | {"sets": n_sets} | figures
            for (design, n_sets), figures in zip(rows, found, strict=True)
        )
        print(tables[section].round(3).to_string(index=False), file=sys.stderr, flush=True)
    if (options.seed, options.share, len(tables)) == (REPORTING_SEED, 1, len(SECTIONS)):
        print(write_page("validity", "Validity of the validation", *page.blocks(**tables)))


if __name__ == "__main__":
    main()
