"""Write docs/benchmarks/survival.md. `--no-timing` leaves out what needs an idle machine."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.kept import memory
from benchmarks.pages import markdown_table, target_table, write_page
from benchmarks.peers.workers import worker_for
from benchmarks.survival import cohorts, validity

N_SPLITS, N_STUDIES = 50, 400
KEPT = memory("survival", cohorts.R_SCRIPT, Path(cohorts.__file__), Path(validity.__file__))


def accuracy() -> list[str]:
    names = cohorts.transforms().index
    found = np.array([KEPT.cache(cohorts.concordances)(name, N_SPLITS) for name in names])
    columns = [f"{who}, {size}" for who in ("rocpanel", "lasso") for size in cohorts.SIZES]
    table = pd.DataFrame(found.mean(axis=1).reshape(len(names), -1), names, columns)
    table["lead"] = (found[:, :, 0] - found[:, :, 1]).mean(axis=(1, 2))
    lead, error = table["lead"].mean(), table["lead"].sem()
    table.loc["**mean**"] = table.mean()
    return [
        "## Accuracy",
        f"Held-out concordance at 3, 5 and 10 markers, over {N_SPLITS} shared splits that train on "
        "two thirds. glmnet's Cox lasso gets an expert's transform. No constant was tuned on "
        f"these cohorts, some of which share patients. The lead's standard error "
        f"over cohorts is {error:.3f}.",
        markdown_table(table, index=True),
        target_table([("Mean lead over the Cox lasso", lead, 0.005)], ".4f"),
        "The three cohorts of breast_os, on three platforms, each left out in turn:",
        markdown_table(cohorts.left_out(), index=True),
    ]


def honesty() -> list[str]:
    rows = [
        {"signal": effect, "censored": censored}
        | KEPT.cache(validity.row)(effect, censored, N_STUDIES)
        for effect in validity.EFFECTS
        for censored in (0.3, 0.7)
    ]
    shares = dict.fromkeys(("covered", "p ≤ 0.05"), ".1%") | {"censored": ".0%"}
    return [
        "## Validity",
        f"{N_STUDIES} studies a row from `simulate.proportional_hazards`, each of "
        f"{validity.N_SAMPLES} samples and {validity.N_FEATURES} features, with "
        f"{validity.N_SPLITS} splits and {validity.PERMUTATIONS} permutations. The truth is the "
        "mean concordance "
        "on new samples of panels fitted at the training size. The targets are a coverage of "
        "90%, and p ≤ 0.05 in at most 8%. A share near 5% or 95% has a standard error of "
        f"{np.sqrt(0.05 * 0.95 / N_STUDIES):.1%}.",
        markdown_table(pd.DataFrame(rows), shares),
    ]


def speed() -> list[str]:
    names = cohorts.transforms().index
    table = pd.DataFrame(map(cohorts.fit_seconds, names), names)
    ratios = table.iloc[:, 1:].div(table["rocpanel"], axis=0)
    return [
        "## Speed",
        "CPU seconds of one tuned fit, with 5 folds on all samples. rocpanel's includes its "
        'preprocessing. The last column stops the path of `cv.glmnet(family = "cox")` at 10 '
        "markers.",
        markdown_table(table, index=True),
        target_table(
            [
                ("Times faster than cv.glmnet, at the least", ratios.iloc[:, 0].min(), 10),
                ("Times faster than with dfmax = 10, the median", ratios.iloc[:, 1].median(), None),
            ],
            ".1f",
        ),
    ]


if __name__ == "__main__":
    timing = [] if "--no-timing" in sys.argv else speed()
    peers = worker_for(cohorts.R_SCRIPT).versions
    print(write_page("survival", "Time to an event", *accuracy(), *honesty(), *timing, peers=peers))
