"""A declared option as a flag: its name, its entry in the help, and the value of what is typed."""

import math
from contextlib import suppress
from dataclasses import MISSING, Field, fields
from fractions import Fraction
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from rocpanel.common.errors import InputError
from rocpanel.options.declaring import Option

_EXPECTED = {int: "a whole number", float: "a number", Path: "a path", str: "text"}


class Flag:
    """One field of an options class. `words` and `kinds` are what may be typed after it."""

    def __init__(self, field: Field[Any], section: type) -> None:
        self.option: Option = field.metadata[Option]
        self.keyword, self.default, self.section = field.name, field.default, section
        self.name = self.option.flag or f"--{field.name.replace('_', '-')}"
        self.type = self.option.typed or field.type
        self.repeats = Ellipsis in get_args(self.type)
        self.takes_several = get_origin(self.type) is tuple and not self.repeats
        several = get_origin(self.type) in (Union, UnionType, tuple)
        kinds = get_args(self.type) if several else (self.type,)
        self.kinds = [kind for kind in _EXPECTED if kind in kinds]
        literals = (kind for kind in kinds if get_origin(kind) is Literal)
        self.words: dict[str, Any] = {word: word for kind in literals for word in get_args(kind)}
        if bool in kinds and several:
            self.words |= {"yes": True, "no": False}
        if self.option.none:
            self.words[self.option.none] = None

    @property
    def required(self) -> bool:
        return self.default is MISSING

    @property
    def placeholder(self) -> str:
        return "|".join(filter(None, [self.option.value, *self.words]))

    @property
    def shown_default(self) -> str:
        if self.required or self.default in (None, ()) or self.default is False:
            return ""
        if isinstance(self.default, float) and len(str(self.default)) > len("0.0001"):
            return str(Fraction(self.default).limit_denominator())
        return str(self.default).removesuffix(".0")

    def value(self, texts: list[str]) -> Any:
        """What the library takes. Cyclopts would round 2.5 to 2, and read a class named "none"
        as None, so the text is converted here."""
        if self.type is bool:
            return True
        if self.repeats and self.kinds == [float]:
            numbers = [self._convert(part) for text in texts for part in text.split(",")]
            return numbers if len(numbers) > 1 else numbers[0]
        values = [self._convert(text) for text in texts]
        if self.repeats or self.takes_several:
            return values
        if len(set(values)) > 1:
            raise InputError(f"{self.name} is given more than once, and takes one value. Keep one.")
        return values[0]

    def _convert(self, text: str) -> Any:
        if text.casefold() in self.words:
            return self.words[text.casefold()]
        return convert(self.name, text, self.kinds, *self.words)


def convert(name: str, text: str, kinds: list[type], *words: str) -> Any:
    """The text as the first of `kinds` that it can be. `words` would have done too."""
    for kind in kinds:
        with suppress(ValueError, ArithmeticError, RuntimeError):
            return _parse(kind, text)
    *first, last = [*map(_EXPECTED.__getitem__, kinds), *words]
    expected = f"{', '.join(first)} or {last}" if first else last
    raise InputError(f"{name} takes {expected}, not {text!r}.")


def flags_of(*sections: type) -> list[Flag]:
    """The options of these classes that the command offers."""
    return [
        Flag(field, section)
        for section in sections
        for field in fields(section)
        if field.metadata[Option].flag is not None
    ]


def _parse(kind: type, text: str) -> Any:
    value: Any = float(Fraction(text)) if kind is float and "/" in text else kind(text)
    if (kind is float and not math.isfinite(value)) or (kind is Path and not text):
        raise ValueError(text)
    return value.expanduser() if kind is Path else value
