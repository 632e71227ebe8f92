"""Colours and line styles. No two series differ by colour alone."""

from typing import Any

INK = "#1c2630"
MUTED = "#66717c"
FAINT = "#b4bcc4"
GRID = "#e8ebee"
PANEL = "#0b5c75"
BAND = "#cfe2e8"

# Okabe and Ito's palette, less its yellow. A control is blue and a case vermilion.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (2, 1)), (0, (8, 1.5)))

REFERENCE: dict[str, Any] = {"color": FAINT, "linewidth": 0.8, "linestyle": (0, (3, 2.5))}
CHOSEN: dict[str, Any] = {"color": INK, "linewidth": 0.8, "linestyle": (0, (4, 2))}
LINE: dict[str, Any] = {"color": PANEL, "linewidth": 1.5, "linestyle": "-"}
DOT: dict[str, Any] = {"color": PANEL, "marker": "o", "markersize": 3.6, "linestyle": ""}
RING: dict[str, Any] = DOT | {
    "color": _COLOURS[1],
    "markersize": 8,
    "markerfacecolor": "none",
    "markeredgewidth": 1.3,
    "clip_on": False,
}


def colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


def series(position: int) -> dict[str, Any]:
    """The style of one line among several."""
    return LINE | {"color": colour(position), "linestyle": _DASHES[position % len(_DASHES)]}
