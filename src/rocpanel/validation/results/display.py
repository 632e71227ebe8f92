"""A short account of a result, for the terminal and for a notebook."""

import textwrap
from abc import ABC, abstractmethod
from html import escape
from math import isnan

from rocpanel.roc.intervals import Interval

_HANGING = " " * 13  # the width of a check's result


class Summarised(ABC):
    @abstractmethod
    def summary_lines(self) -> tuple[list[str], list[tuple[str, str]]]:
        """Sentences, the first a headline; then rows of a name and a value."""

    def _warning_lines(self) -> list[str]:
        return [f"Warning: {warning}" for warning in getattr(self, "warnings", ())]

    def __repr__(self) -> str:
        sentences, rows = self.summary_lines()
        width = max(len(name) for name, _ in rows)
        lines = [
            textwrap.fill(sentence, 100, subsequent_indent=_HANGING * sentence.startswith(" "))
            for sentence in self._warning_lines() + sentences
        ]
        return "\n".join([*lines, "", *(f"{name:<{width}}  {value}" for name, value in rows)])

    def _repr_html_(self) -> str:
        (headline, *details), rows = self.summary_lines()
        cell = '<td style="text-align:left">{}</td>'.format
        table = "".join(
            f"<tr>{cell(escape(name))}{cell(escape(value))}</tr>" for name, value in rows
        )
        text = "".join(f"<br>{escape(line)}" for line in details)
        top = "".join(f"<p><strong>{escape(line)}</strong></p>" for line in self._warning_lines())
        return f"{top}<p><strong>{escape(headline)}</strong>{text}</p><table>{table}</table>"


def figure_line(name: str, value: float, interval: Interval | None = None) -> tuple[str, str]:
    bounds = (
        ""
        if interval is None or isnan(interval[0])
        else f" (95% interval {interval[0]:.3f} to {interval[1]:.3f})"
    )
    return name, f"{value:.3f}{bounds}"


def p_value_text(p_value: float | None, is_smallest: bool) -> str:
    if p_value is None:
        return "not tested"
    return f"{p_value:.3g}" + " (the smallest that this many permutations can give)" * is_smallest
