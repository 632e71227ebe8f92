"""Colours and line styles. No two series differ by colour alone."""

from typing import Any

# Keyword arguments for a matplotlib line.
Style = dict[str, Any]

INK = "#1c2630"
MUTED = "#66717c"
FAINT = "#b4bcc4"
GRID = "#e8ebee"
PANEL = "#0b5c75"
BAND = "#cfe2e8"

# Okabe and Ito's palette, less its yellow. A control is blue and a case vermilion.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (2, 1)), (0, (8, 1.5)))

REFERENCE: Style = {"color": FAINT, "linewidth": 0.8, "linestyle": (0, (3, 2.5))}
CHOSEN: Style = {"color": INK, "linewidth": 0.8, "linestyle": (0, (4, 2))}
LINE: Style = {"color": PANEL, "linewidth": 1.5, "linestyle": "-"}
DOT: Style = {"color": PANEL, "marker": "o", "markersize": 3.6, "linestyle": ""}
RING: Style = DOT | {
    "color": _COLOURS[1],
    "markersize": 8,
    "markerfacecolor": "none",
    "markeredgewidth": 1.3,
    "clip_on": False,
}


def colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


def series(position: int) -> Style:
    """The style of one line among several."""
    dashes = _DASHES[position % len(_DASHES)]
    return {"color": colour(position), "linewidth": 1.3, "linestyle": dashes}
