"""Figures with a row for each baseline, batch, pair of classes or marker."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rocpanel.analysis import Analysis, PairwiseAnalysis
from rocpanel.plots.chart import Chart, block, rows, rows_per_inch
from rocpanel.plots.results import Validated, required, validation_of
from rocpanel.plots.style import BAND, CHOSEN, DOT, FAINT, LINE, PANEL, Style, colour
from rocpanel.plots.text import capitalised, fitted
from rocpanel.validation import Evaluation

MOST_ROWS = 15
_ESTIMATE: Style = DOT | {"markersize": 5, "clip_on": False}
_TICK: Style = {
    "color": colour(1),
    "linestyle": "",
    "marker": "|",
    "markersize": 9,
    "markeredgewidth": 1.5,
}


def baselines(result: Validated) -> Chart:
    """The panel's held-out AUC less each baseline's on the same splits, with 95% intervals.

    With batches it compares only samples of the same batch, as the verdict does.
    """
    found = validation_of(result)
    table = (found.batches or found).baselines
    required(len(table) or None, "baselines=True")
    keys = [("Difference, 95% interval", _ESTIMATE | LINE), ("No difference", CHOSEN)]
    label = f"Panel\u2019s gain in {found.metric}" + " within batches" * bool(found.batches)
    chart, axes = rows(table.reset_index(), table.index, label, keys, height=0.42)
    axes.axvline(0, **CHOSEN)
    _estimates(axes, table["difference"], table["low"], table["high"])
    return chart


def batches(result: Validated) -> Chart:
    """Held-out AUC overall, within batches, from the batch alone, and on each batch left out."""
    found = validation_of(result)
    effects = required(found.batches, "batches")
    left_out = effects.left_out.dropna().head(MOST_ROWS)
    table = pd.DataFrame(
        [
            ("All samples", found.auc, *found.auc_interval),
            ("Within batches", effects.within_auc, *effects.within_interval),
            ("Batch alone", effects.batch_auc, np.nan, np.nan),
            *((f"Left out: {name}", auc, np.nan, np.nan) for name, auc in left_out.items()),
        ],
        columns=["comparison", "auc", "low", "high"],
    )
    keys = [(capitalised(found.metric), _ESTIMATE), ("95% interval", LINE), ("Chance", CHOSEN)]
    chart, axes = rows(table, table["comparison"], f"Held-out {found.metric}", keys, height=0.22)
    axes.axvline(found.chance, **CHOSEN)
    _estimates(axes, table["auc"], table["low"], table["high"])
    axes.set_xlim(right=1)
    return chart


def pairs(analyses: Iterable[Analysis]) -> Chart:
    """Each pair of classes' held-out AUC, with its 95% interval."""
    table = PairwiseAnalysis.of(analyses).table[["case", "control", "auc", "auc_low", "auc_high"]]
    names = [
        f"{fitted(case, 1.45)} vs {fitted(control, 1.45)}"
        for case, control in zip(table["case"], table["control"], strict=True)
    ]
    keys = [("AUC, 95% interval", _ESTIMATE | LINE), ("Chance", CHOSEN)]
    chart, axes = rows(table, names, "Held-out AUC", keys, height=0.3)
    axes.axvline(0.5, **CHOSEN)
    _estimates(axes, table["auc"], table["auc_low"], table["auc_high"])
    axes.set_xlim(right=1)
    return chart


def selection_frequency(result: Validated) -> Chart:
    """The features that the most splits chose; of an Analysis, those in the panel stand out."""
    found = validation_of(result)
    shares = found.selection_frequency
    table = shares[shares > 0].head(MOST_ROWS).rename_axis("feature").reset_index()
    colours, keys = [PANEL] * len(table), []
    if isinstance(result, Analysis):
        table["in_panel"] = table["feature"].isin(result.model.markers)
        colours = [PANEL if inside else FAINT for inside in table["in_panel"]]
        keys = [("In the panel", block(PANEL)), ("Not in it", block(FAINT))]
    if len(found.shuffled_frequency):
        table["same_rank_if_shuffled"] = found.shuffled_frequency[: len(table)]
        keys.append(("Shuffled labels", _TICK))
    names = table["feature"].map(found.schema.label).tolist()
    chart, axes = rows(table, names, "Splits that chose it (%)", keys, height=0.17)
    percent = 100 * table["selection_frequency"]
    axes.barh(table.index, percent, 0.11 * rows_per_inch(axes), color=colours, linewidth=0)
    if len(found.shuffled_frequency):
        axes.plot(100 * table["same_rank_if_shuffled"], table.index, **_TICK)
    axes.set_xlim(0, 100)
    return chart


def marker_shifts(evaluation: Evaluation) -> Chart:
    """How far each marker's mean is from its mean in training; the farthest, in a large panel."""
    shifts = evaluation.markers["shift"]
    farthest = shifts.abs().sort_values(ascending=False).index[:MOST_ROWS]
    table = shifts[shifts.index.isin(farthest)].reset_index()
    keys = [("Mean in this cohort", _ESTIMATE), ("Within 1 SD", block(BAND))]
    names = table["marker"].map(evaluation.model.schema.label).tolist()
    chart, axes = rows(table, names, "Shift from training (training SDs)", keys)
    axes.axvspan(-1, 1, color=BAND, alpha=0.6, linewidth=0)
    axes.axvline(0, **CHOSEN)
    axes.plot(table["shift"], table.index, **_ESTIMATE)
    reach = 1.15 * np.nanmax(table["shift"].abs().to_numpy(), initial=1.5)
    axes.set_xlim(-reach, reach)
    return chart


def _estimates(axes: Axes, values: pd.Series, low: pd.Series, high: pd.Series) -> None:
    places = np.arange(len(values))
    axes.plot(np.array([low, high]), np.array([places, places]), **LINE)
    axes.plot(values, places, **_ESTIMATE)
