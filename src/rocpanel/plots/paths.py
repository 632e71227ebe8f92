"""How a fitted classifier came to its panel. Everything here is from the training samples."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from rocpanel.analysis import Analysis
from rocpanel.plots.chart import Chart, Key, plane
from rocpanel.plots.performance import count_along_x, stop_at_one
from rocpanel.plots.results import required
from rocpanel.plots.style import CHOSEN, DOT, FAINT, LINE, RING, Style, series
from rocpanel.selection import Selector

Fitted = Analysis | Selector

_NAMED_TERMS = 6
_MOST_POINTS = 100


def coefficient_path(result: Fitted) -> Chart:
    """Every term's weight along the method's path, with names for the weightiest in the panel.

    With a score a class, a term's line is the largest magnitude among its weights.
    """
    path, chosen = _attribute(result, "coef_path_"), _attribute(result, "chosen_")
    label = "Weight"
    if path.columns.nlevels > 1:
        path, label = path.abs().T.groupby(level=1, sort=False).max().T, "Largest absolute weight"
    strength = path.loc[chosen].abs()
    named = strength[strength > 0].nlargest(_NAMED_TERMS).index
    path = _thinned(path)
    others = path.drop(columns=named)
    faint: Style = {"color": FAINT, "linewidth": 0.5}
    shown = _classifier(result).model_.schema.label
    keys: list[Key] = [(shown(name), series(position)) for position, name in enumerate(named)]
    keys += [(f"{others.shape[1]} more", faint)] * bool(others.size) + [("Chosen", CHOSEN)]
    data = path.reset_index(allow_duplicates=True)
    chart, axes = plane(data, _classifier(result).path_axis, label, keys)
    lines = [np.c_[path.index, weights] for weights in others.to_numpy().T]
    axes.add_collection(LineCollection(lines, **faint))
    for position, name in enumerate(named):
        axes.plot(path.index, path[name], **series(position), zorder=3)
    axes.axvline(chosen, **CHOSEN)
    _path_along_x(axes, path.index)
    return chart


def cv_curve(result: Fitted) -> Chart:
    """The cross-validated score that chose the size, the number of steps or the threshold."""
    scores, chosen = _attribute(result, "cv_scores_"), _attribute(result, "chosen_")
    shown = _thinned(scores)
    line = DOT | LINE if len(shown) <= 20 else LINE
    keys = [("Inner cross-validation", line), ("Chosen", RING)]
    chart, axes = plane(shown.reset_index(), _classifier(result).path_axis, "CV score", keys)
    axes.plot(shown.index, shown, **line)
    axes.plot(chosen, scores[chosen], **RING)
    _path_along_x(axes, scores.index)
    stop_at_one(axes)
    return chart


def largest_gradient(result: Fitted) -> Chart:
    """TGDR's largest gradient by step, which falls as the fit converges."""
    gradient = _thinned(_attribute(result, "max_gradient_", "a fitted TGDRClassifier"))
    keys = [("Largest over the features", LINE), ("Chosen", CHOSEN)]
    chart, axes = plane(gradient.reset_index(), "Step", "Absolute gradient", keys)
    axes.plot(gradient.index, gradient, **LINE)
    axes.axvline(_attribute(result, "chosen_"), **CHOSEN)
    axes.set_ylim(bottom=0)
    _path_along_x(axes, gradient.index)
    return chart


def selection_trace(result: Fitted) -> Chart:
    """PTIFS's apparent smoothed AUC as features enter, and the threshold at which it stops."""
    trace = _attribute(result, "trace_", "a fitted PTIFSClassifier")
    stages = trace[trace["event"] != "stored"].drop_duplicates("stage", keep="last")
    stages = stages[["stage", "smoothed_auc", "before_stop"]]
    taken, beyond = DOT | LINE, DOT | LINE | {"color": FAINT}
    keys = [("Taken", taken), ("Threshold", CHOSEN)]
    keys += [("Past the stop", beyond)] * (not stages["before_stop"].all())
    chart, axes = plane(stages, "Stage", "Apparent smoothed AUC", keys)
    for part, style in ((stages, beyond), (stages[stages["before_stop"]], taken)):
        axes.plot(part["stage"], part["smoothed_auc"], **style)
    axes.axhline(_attribute(result, "chosen_"), **CHOSEN)
    count_along_x(axes)
    return chart


def _classifier(result: Fitted) -> Selector:
    return result.classifier if isinstance(result, Analysis) else result


def _attribute(result: Fitted, name: str, need: str = "a fitted classifier") -> Any:
    return required(getattr(_classifier(result), name, None), need)


def _thinned(table: Any) -> Any:
    """At most a few hundred rows, closer together at the start, where a path changes fastest."""
    if len(table) <= 2 * _MOST_POINTS:
        return table
    even, early = (spread(1, len(table), _MOST_POINTS) for spread in (np.linspace, np.geomspace))
    return table.iloc[np.unique(np.r_[even, early].round().astype(int)) - 1]


def _path_along_x(axes: Axes, index: pd.Index) -> None:
    if pd.api.types.is_integer_dtype(index):
        count_along_x(axes)
