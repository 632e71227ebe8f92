"""How numbers and lists are written on a page. A number that is absent is a dash."""

from collections.abc import Callable, Iterable
from typing import Any

from rocpanel.common.names import counted, shorten
from rocpanel.plots.text import capitalised

_ABSENT = "\N{EN DASH}"


def formatted(value: float | None, spec: str) -> str:
    if value is None:
        return _ABSENT
    text = format(value, spec)
    if not text.strip("+-0.%"):  # what rounds to zero has no sign
        text = text.lstrip("+-")
    return text.replace("-", "\N{MINUS SIGN}")


def p_value(value: float | None) -> str:
    """Three decimals, or as many as it takes to show two digits."""
    if value is None or value >= 0.01:
        return formatted(value, ".3f")
    return f"{value:.{1 - int(f'{value:.1e}'.partition('e')[2])}f}"


def measure(value: float | None) -> str:
    """Three significant digits, but a large value in full and not as a power of ten."""
    return formatted(value, ",.0f" if value is not None and 100 <= abs(value) < 1e9 else ".3g")


def in_words(items: Iterable[object], most: int = 12) -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    names = [str(item) for item in items]
    shown = names[:most] + [f"{len(names) - most:,} more"] * (len(names) > most)
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def _in_format(spec: str) -> Callable[[float | None], str]:
    return lambda value: formatted(value, spec)


FILTERS: dict[str, Callable[..., Any]] = {
    "capitalised": capitalised,
    "whole": _in_format(",d"),
    "counted": counted,
    "fixed": _in_format(".3f"),
    "in_words": in_words,
    "measure": measure,
    "p_value": p_value,
    "percent": _in_format(".1%"),
    "plain": _in_format("g"),
    "rough": _in_format(".2f"),
    "share": _in_format(".0%"),
    "shorten": shorten,
    "signed": _in_format("+.3f"),
    "target": lambda share: f"{100 * share:g}%",
}
