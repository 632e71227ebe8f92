"""Every feature at once, and every sample."""

import numpy as np
import pandas as pd

from rocpanel.analysis import Analysis
from rocpanel.analysis.features import FALSE_DISCOVERY_RATE
from rocpanel.plots.chart import Chart, Key, plane
from rocpanel.plots.style import CHOSEN, FAINT, INK, PANEL, RING, Style, colour

_MOST_DOTS = 3000
_SHAPES = "os^vDP<>"
_SMALLEST_P = 1e-300
_DOT: Style = {"linestyle": "", "marker": "o", "markersize": 2.6, "markeredgewidth": 0}
_CROSS: Style = {"linestyle": "", "marker": "x", "color": INK, "markersize": 4}


def volcano(analysis: Analysis) -> Chart:
    """Each feature's fold change against its p-value. Of many, the weakest are thinned."""
    table = analysis.features.dropna(subset=["log2_fold_change", "p_value"]).sort_values("p_value")
    place, kept = np.arange(len(table)), _MOST_DOTS // 2
    in_panel = table.index.isin(analysis.model.markers)
    shown = in_panel | (place < kept) | (place % (len(table) // kept + 1) == 0)
    table = table.assign(in_panel=in_panel).loc[
        shown, ["log2_fold_change", "p_value", "q_value", "in_panel"]
    ]
    x, y = table["log2_fold_change"], -np.log10(table["p_value"].clip(_SMALLEST_P))
    found = table["q_value"] <= FALSE_DISCOVERY_RATE
    layers: list[tuple[str, pd.Series, Style]] = [
        ("Other", ~found, _DOT | {"color": FAINT}),
        (f"q \N{LESS-THAN OR EQUAL TO} {FALSE_DISCOVERY_RATE:g}", found, _DOT | {"color": PANEL}),
        ("In the panel", table["in_panel"], RING | {"markersize": 6, "markeredgewidth": 1}),
    ]
    keys = [(name, style) for name, _, style in layers]
    chart, axes = plane(table.reset_index(), "log2 fold change", "\N{MINUS SIGN}log10 p", keys)
    axes.axvline(0, **CHOSEN)
    for _, members, style in layers:
        axes.plot(x[members], y[members], **style)
    return chart


def principal_components(analysis: Analysis) -> Chart:
    """The samples on the first two components, by class and batch, with any QC injections."""
    table, shares = analysis.components
    classes, batches = analysis.study.classes, table["batch"].dropna().unique()
    by_shape = list(batches) if 1 < len(batches) <= len(_SHAPES) else []
    dot = _DOT | {"markersize": 3.6 if len(table) < 300 else 2.4}
    keys: list[Key] = [(name, dot | {"color": colour(code)}) for code, name in enumerate(classes)]
    keys += [
        (str(name), dot | {"color": FAINT, "marker": _SHAPES[place]})
        for place, name in enumerate(by_shape)
    ]
    controls = table[table["class"].isna()]
    keys += [("QC injections", _CROSS)] * bool(len(controls))
    labels = [f"Component {number} ({share:.0%})" for number, share in enumerate(shares, 1)]
    chart, axes = plane(table, labels[0], labels[1], keys)
    shapes = pd.Index(by_shape).get_indexer(table["batch"]).clip(0)
    style: Style
    for (name, shape), part in table.groupby([table["class"], shapes]):
        style = dot | {"color": colour(classes.index(name)), "marker": _SHAPES[shape], "alpha": 0.7}
        axes.plot(part["first"], part["second"], **style)
    axes.plot(controls["first"], controls["second"], **_CROSS)
    return chart
