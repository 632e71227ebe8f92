"""Forest plots across cohorts: of the panel, and of each of its markers."""

import numpy as np
import pandas as pd

from rocpanel.analysis import Analysis
from rocpanel.plots.chart import Chart, rows, rows_per_inch
from rocpanel.plots.comparisons import MOST_ROWS
from rocpanel.plots.results import Validated, required, validation_of
from rocpanel.plots.style import CHOSEN, DOT, INK, LINE, Style, colour
from rocpanel.plots.text import capitalised

MOST_FOREST_MARKERS = 10
_SHAPES = "os^DvPX"  # past this many cohorts, all look alike
_MEAN: Style = DOT | {"color": INK, "marker": "D", "markersize": 5.5}
_STEP = 0.07  # inches between the cohorts of one marker


def cohorts(result: Validated) -> Chart:
    """The AUC in each cohort when it was left out, their weighted mean, and a new site's range."""
    found = validation_of(result)
    effects = required(found.cohorts, "cohorts")
    shown = effects.left_out.index.isin(effects.left_out["weight"].nlargest(2 * MOST_ROWS).index)
    each = effects.left_out.loc[shown, ["auc", "auc_low", "auc_high", "weight"]].reset_index()
    summary = [("Weighted mean", found.auc, *found.auc_interval, np.nan)]
    if effects.heterogeneity and effects.heterogeneity.new_site:
        summary.append(("At a new site", np.nan, *effects.heterogeneity.new_site, np.nan))
    table = pd.concat([each, pd.DataFrame(summary, columns=each.columns)], ignore_index=True)
    keys = [
        ("Left out", DOT | {"marker": "s"}),
        ("Mean", _MEAN),
        ("95% interval", LINE),
        ("Chance", CHOSEN),
    ]
    chart, axes = rows(table, table["cohort"], f"Held-out {found.metric}", keys, height=0.22)
    axes.axvline(found.chance, **CHOSEN)
    axes.plot(table[["auc_low", "auc_high"]].T, [table.index, table.index], **LINE)
    areas = 10 + 50 * each["weight"] / each["weight"].max()
    axes.scatter(each["auc"], each.index, areas, DOT["color"], marker="s", clip_on=False)
    axes.plot(found.auc, len(each), **_MEAN, clip_on=False)
    axes.set_xlim(right=1)
    return chart


def markers_by_cohort(analysis: Analysis) -> Chart:
    """Each of the weightiest markers alone, in each cohort, with its 95% interval."""
    found, markers = analysis.validation, analysis.model.markers[:MOST_FOREST_MARKERS]
    names = required(found.cohorts, "cohorts").left_out.index
    table = analysis.cohort_markers[analysis.cohort_markers["marker"].isin(markers)]
    told_apart = len(names) <= len(_SHAPES)
    styles: list[Style] = [
        DOT | ({"color": colour(place), "marker": _SHAPES[place]} if told_apart else {})
        for place in range(len(names))
    ]
    keys = [*zip(names if told_apart else ["A cohort"], styles, strict=False), ("Chance", CHOSEN)]
    span = _STEP * min(len(names), len(_SHAPES))
    labels = list(map(analysis.model.schema.label, markers))
    label = f"{capitalised(found.metric)} of the marker alone"
    chart, axes = rows(table, labels, label, keys, height=span + 0.1)
    axes.axvline(found.chance, **CHOSEN)
    offsets = (np.arange(len(names)) - (len(names) - 1) / 2) * span / len(names)
    for name, style, offset in zip(names, styles, offsets * rows_per_inch(axes), strict=True):
        own, places = table[table["cohort"] == name], np.arange(len(markers)) + offset
        line: Style = LINE | {"color": style["color"], "linewidth": 0.8}
        axes.plot(own[["auc_low", "auc_high"]].T, [places, places], **line)
        axes.plot(own["auc"], places, **style, clip_on=False)
    axes.set_xlim(right=1)
    return chart
