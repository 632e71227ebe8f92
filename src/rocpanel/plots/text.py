"""Users' names in a figure: never markup, and never wider than their place."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from rocpanel.plots.style import INK

SIZE = 7.5
LITERAL: dict[str, Any] = {"fontsize": SIZE, "color": INK, "parse_math": False, "usetex": False}

# It comes with matplotlib, and is wider than the fonts that a viewer may put in its place.
_RULER = FontProperties(family=["DejaVu Sans"], size=SIZE)
_MOST_CHARACTERS = 100


@contextmanager
def any_glyphs() -> Iterator[None]:
    """A glyph that matplotlib's font lacks is no loss in SVG, where the viewer draws the text."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing|Matplotlib currently does not")
        yield


def width(text: str) -> float:
    """In inches."""
    with any_glyphs():
        return text_to_path.get_text_width_height_descent(text, _RULER, ismath=False)[0] / 72


def fitted(name: object, inches: float, ending: str = "") -> str:
    """`name` and `ending` on one line, with the middle of the name cut out if need be.

    The tail is kept because that is where isoforms and probes of one gene differ.
    """
    text = "".join(c if c.isprintable() else " " for c in str(name))
    keep = min(len(text), _MOST_CHARACTERS)
    while True:
        tail = keep // 3
        short = text if keep == len(text) else f"{text[: keep - tail]}…{text[len(text) - tail :]}"
        excess = width(short + ending) / inches
        if excess <= 1 or not keep:
            return short + ending
        keep = min(keep - 1, int(keep / excess))


def capitalised(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]
