"""The page's two figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.papers.microarrays import Microarray
from rocpanel.plots.style import FAINT, PANEL, series


def distributions(studies: dict[str, Microarray]) -> Figure:
    figure, panels = _panels()
    for axes, (name, study) in zip(panels, studies.items(), strict=True):
        bins, repeats = np.linspace(0, 1, 26), study.paper_order
        axes.hist(repeats.permuted["auc"], bins, color=FAINT, label="Permuted labels")
        axes.hist(
            repeats.splits["auc"], bins, histtype="step", color=PANEL, lw=1.5, label="Real labels"
        )
        axes.set(title=name, xlabel="Test AUC", ylabel="Splits")
    panels[0].legend(frameon=False, loc="upper left")
    return figure


def lambda_sweep(sweep: pd.DataFrame) -> Figure:
    figure, (sizes, errors) = _panels()
    sizes.plot(sweep["n_markers"], marker="o", **series(0))
    errors.plot(sweep["error"], marker="o", label="Test", **series(0))
    errors.plot(sweep["training_error"], marker="s", label="Training", **series(1))
    sizes.set(xlabel="Lambda", ylabel="Mean markers", ylim=(0, 1.15 * sweep["n_markers"].max()))
    errors.set(xlabel="Lambda", ylabel="Mean error", ylim=(0, 1.15 * sweep["error"].max()))
    errors.legend(frameon=False)
    return figure


def _panels():
    figure = Figure(figsize=(7.5, 2.8), layout="constrained")
    panels = figure.subplots(1, 2)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels
