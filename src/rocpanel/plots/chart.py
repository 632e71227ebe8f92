"""The frame that every figure is drawn in.

Margins are worked out in inches from the text that they hold. A layout engine would draw each
figure twice, and would squeeze the data to make room for a long name.
"""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from rocpanel.plots.style import FAINT, GRID, INK, MUTED, REFERENCE, Style
from rocpanel.plots.text import LITERAL, SIZE, any_glyphs, fitted, width

# A legend's entry: its text, and the style of a line.
Key = tuple[str, Style]

WIDTH, HEIGHT = 3.5, 1.9
KEY_TEXT_WIDTH = 2.95
_LEFT, _RIGHT, _BOTTOM, _TOP, _EDGE = 0.54, 0.14, 0.42, 0.1, 0.04
SQUARE = WIDTH - _LEFT - _RIGHT
_KEY_ROW, _KEY_HANDLE = 0.155, 0.42
_WIDEST_SIDE_LABEL, _LABEL_ROW = 1.5, 0.15
_SVG: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "rocpanel",
    "font.sans-serif": ["Arial", "Helvetica", "DejaVu Sans"],
}


class Chart(Figure):
    """A matplotlib Figure with one set of axes, and in `data` the numbers that it shows."""

    data: pd.DataFrame

    def to_svg(self) -> str:
        """SVG whose text is still text, and whose bytes are the same from run to run."""
        out = io.StringIO()
        with mpl.rc_context(_SVG), any_glyphs():
            self.savefig(out, format="svg", metadata={"Date": None, "Creator": None})
        return out.getvalue()

    def _repr_svg_(self) -> str:
        return self.to_svg()


def block(colour: str) -> Style:
    """The legend's style for a filled area."""
    return {"color": colour, "linewidth": 6, "solid_capstyle": "butt"}


def plane(
    data: pd.DataFrame,
    xlabel: str,
    ylabel: str,
    keys: Sequence[Key] = (),
    height: float = HEIGHT,
    below: float = 0.0,
) -> tuple[Chart, Axes]:
    """Axes for y against x, `height` inches high, with `below` inches free under their label."""
    chart, axes = _frame(data, _LEFT, height, xlabel, keys, below)
    axes.set_ylabel(ylabel, **LITERAL)
    axes.yaxis.set_label_coords(-(_LEFT - 0.14) / (WIDTH - _LEFT - _RIGHT), 0.5)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.grid(axis="y", color=GRID, linewidth=0.6)
    return chart, axes


def as_proportions(axes: Axes) -> None:
    """Run both axes from 0 to 1, and draw the diagonal."""
    axes.set(xlim=(-0.015, 1.015), ylim=(-0.015, 1.015))
    axes.grid(axis="x", color=GRID, linewidth=0.6)
    axes.plot([0, 1], [0, 1], **REFERENCE)


def rows(
    data: pd.DataFrame,
    names: Sequence[object],
    xlabel: str,
    keys: Sequence[Key] = (),
    *,
    height: float = 0.2,
) -> tuple[Chart, Axes]:
    """Axes with a row for each name, from the top; row i is centred on y = i.

    A row is `height` inches high, or has that height for its data and a line more for its name.
    `rows_per_inch` converts a thickness.
    """
    labels = [fitted(name, WIDTH - 2 * _RIGHT) for name in names]
    widest = max(map(width, labels), default=0.0)
    beside = widest <= _WIDEST_SIDE_LABEL
    headroom = 0 if beside else _LABEL_ROW
    pitch, count = height + headroom, max(len(labels), 1)
    left = widest + 0.12 if beside else _RIGHT
    chart, axes = _frame(data, left, pitch * count + 0.05, xlabel, keys)
    top = -(height / 2 + headroom) / pitch
    axes.set(ylim=(top + count + 0.05 / pitch, top), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color=GRID, linewidth=0.6)
    place: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "va": "center"}
    if beside:
        x, rise, place["ha"] = -0.07 / (WIDTH - left - _RIGHT), 0.0, "right"
    else:
        x, rise = 0.0, (height + headroom - 0.06) / 2 / pitch
        place["bbox"] = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    for row, label in enumerate(labels):
        axes.text(x, row - rise, label, **place, **LITERAL)
    return chart, axes


def rule_rows(axes: Axes, count: int) -> None:
    """Draw a line between each row and the next."""
    between = axes.get_ylim()[1] + np.arange(1, count)
    axes.hlines(between, 0, 1, colors=FAINT, linewidth=0.4, transform=axes.get_yaxis_transform())


def rows_per_inch(axes: Axes) -> float:
    bottom, top = axes.get_ylim()
    return (bottom - top) / (axes.bbox.height / axes.figure.dpi)


def _frame(
    data: pd.DataFrame,
    left: float,
    height: float,
    xlabel: str,
    keys: Sequence[Key],
    below: float = 0.0,
) -> tuple[Chart, Axes]:
    labels = [fitted(label, KEY_TEXT_WIDTH) for label, _ in keys]
    n_columns = _key_columns(labels)
    total = _BOTTOM + below + height + _TOP + _KEY_ROW * -(-len(keys) // n_columns)
    chart = Chart(figsize=(WIDTH, total), facecolor="white")
    chart.set_layout_engine("none")
    chart.data = data
    inner = WIDTH - left - _RIGHT
    axes = chart.add_axes((left / WIDTH, (_BOTTOM + below) / total, inner / WIDTH, height / total))
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set(color=MUTED, linewidth=0.6)
    axes.tick_params(
        color=MUTED, labelcolor=INK, labelsize=SIZE - 0.5, length=2.5, width=0.6, pad=2
    )
    axes.ticklabel_format(useOffset=False)
    axes.xaxis.set_major_locator(MaxNLocator(6 if inner > 2.2 else 5, steps=[1, 2, 5, 10]))
    axes.set_xlabel(xlabel, **LITERAL)
    middle = min(left + inner / 2, WIDTH - _EDGE - width(xlabel) / 2)
    axes.xaxis.set_label_coords((middle - left) / inner, -0.23 / height)
    if keys:
        _add_legend(chart, labels, [Line2D([], [], **style) for _, style in keys], n_columns)
    return chart, axes


def _key_columns(labels: list[str]) -> int:
    """The most that fit, given that matplotlib fills a column at a time, longest first."""
    widths = [width(label) + _KEY_HANDLE for label in labels]
    for count in range(min(len(labels), 4), 1, -1):
        depth, extra = divmod(len(labels), count)
        edges = [column * depth + min(column, extra) for column in range(count + 1)]
        if sum(max(widths[edges[i] : edges[i + 1]]) for i in range(count)) <= WIDTH - _EDGE:
            return count
    return 1


def _add_legend(chart: Chart, labels: list[str], handles: list[Line2D], n_columns: int) -> None:
    # The labels go in afterwards: older matplotlibs drop one that starts with an underscore.
    legend = chart.legend(
        handles,
        ["label"] * len(handles),
        loc="upper center",
        ncols=n_columns,
        frameon=False,
        fontsize=SIZE,
        borderpad=0.1,
        borderaxespad=0.1,
        labelspacing=0.4,
        handlelength=2,
        handletextpad=0.6,
        columnspacing=1.3,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **LITERAL)
