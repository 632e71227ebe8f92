"""The course of the risk groups over time."""

import numpy as np
import pandas as pd

from rocpanel.plots.chart import HEIGHT, Chart, plane
from rocpanel.plots.results import Validated, required, validation_of
from rocpanel.plots.style import CHOSEN, MUTED, Style, series
from rocpanel.plots.text import SIZE
from rocpanel.validation import Evaluation

_ROW, _FIRST_ROW = 0.15, 0.5  # inches, for the numbers at risk
_MOST_TICKS = 300  # past this many, the marks of censoring would hide the curve
_TICK: Style = {"linestyle": "", "marker": "|", "markersize": 4, "markeredgewidth": 0.6}


def kaplan_meier(result: Validated | Evaluation) -> Chart:
    """The share of each risk group that is free of the event, above the numbers at risk."""
    found = validation_of(result)
    prognosis = required(found.prognosis, "a time to an event")
    curves, names = prognosis.curves, found.outcome.call_names
    data = pd.concat(
        pd.DataFrame({"group": name, **vars(curve), "survival": curve.survival})
        for name, curve in curves.items()
    ).rename(columns={"times": "time"})
    styles = {name: series(names.index(name)) for name in curves}
    keys = [*((name.capitalize(), style) for name, style in styles.items()), ("Horizon", CHOSEN)]
    chart, axes = plane(data, "Time", "Free of the event", keys, below=_ROW * (len(curves) + 1))
    end = data["time"].max()
    axes.set(xlim=(-0.04 * end, 1.02 * end), ylim=(0, 1.02))
    axes.axvline(min(prognosis.horizon, 2 * end), **CHOSEN)
    times = [tick for tick in axes.get_xticks() if 0 <= tick <= end]

    def write(time: float, row: int, text: str, colour: str, ha: str = "center") -> None:
        y, place = -(_FIRST_ROW + _ROW * row) / HEIGHT, axes.get_xaxis_transform()
        axes.text(time, y, text, transform=place, color=colour, size=SIZE - 0.5, ha=ha)

    write(-0.04 * end, 0, "Number at risk", MUTED, "left")
    for row, (name, curve) in enumerate(curves.items(), 1):
        colour = styles[name]["color"]
        axes.step(np.r_[0, curve.times], np.r_[1, curve.survival], where="post", **styles[name])
        censored = -np.diff(curve.at_risk, append=0) > curve.events + 1e-9
        if censored.sum() <= _MOST_TICKS:
            axes.plot(curve.times[censored], curve.survival[censored], color=colour, **_TICK)
        write(-0.09 * end, row, name.split()[0].capitalize(), colour, "right")
        for time, count in zip(times, curve.followed_to(times), strict=True):
            write(time, row, f"{count:,.0f}", colour)
    return chart
