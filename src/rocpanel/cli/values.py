"""From what is typed after an option to what the library takes."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple


class Kind(NamedTuple):
    """`convert` raises ValueError for text that is not `expected`."""

    expected: str
    convert: Callable[[str], Any]


def _number(text: str) -> float:
    number = float(Fraction(text)) if "/" in text else float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _path(text: str) -> Path:
    if not text:
        raise ValueError(text)
    return Path(text).expanduser()


TEXT = Kind("text", str)
PATH = Kind("a path", _path)
WHOLE = Kind("a whole number", int)
NUMBER = Kind("a number", _number)
NUMBERS = Kind("numbers with commas between", lambda text: [_number(n) for n in text.split(",")])


def words(*plain: str, meaning: Mapping[str, Any] | None = None, other: Kind | None = None) -> Kind:
    """One of some words, in any letter case, or else a value of the `other` kind."""
    known = {word: word for word in plain} | dict(meaning or {})

    def convert(text: str) -> Any:
        if text.casefold() in known:
            return known[text.casefold()]
        if other is None:
            raise ValueError(text)
        return other.convert(text)

    *first, last = [other.expected, *known] if other else known
    return Kind(f"{', '.join(first)} or {last}", convert)


AUTO_YES_NO = words("auto", meaning={"yes": True, "no": False})
WHOLE_OR_ALL = words(meaning={"all": None}, other=WHOLE)
