"""A command, and one call of it: what was typed, what that means, and the record of it."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, cycle
from pathlib import Path
from typing import Any, NamedTuple

from rocpanel.cli.flags import Flag, convert, flags_of
from rocpanel.options.validation import ComputingOptions


class Command(NamedTuple):
    name: str
    help: str
    files: tuple[str, ...]
    sections: tuple[type, ...]
    last_file_repeats: bool = False

    def flags_by_keyword(self) -> dict[str, list[Flag]]:
        flags: dict[str, list[Flag]] = {}
        for flag in flags_of(*self.sections):
            flags.setdefault(flag.keyword, []).append(flag)
        return flags

    @property
    def resumes(self) -> bool:
        return ComputingOptions in self.sections


class Call:
    """A command with its `files`, and the `values` of the options that were given.

    Only those reach the library, which has the defaults.
    """

    def __init__(self, command: Command, files: Sequence[Path], typed: Mapping[str, Any]) -> None:
        self.command = command
        names = chain(command.files, cycle(command.files[-1:]))
        self.paths: list[Path] = [
            convert(name.upper(), str(file), [Path])
            for name, file in zip(names, files, strict=False)
        ]
        self.files = dict(zip(command.files, self.paths, strict=False))
        # Of methods that share an option, the last accepts all that the others do.
        flags = {flag.keyword: flag for flag in flags_of(*command.sections)}
        self._typed = {flag: typed[name] for name, flag in flags.items() if typed.get(name)}
        self.values = {flag.keyword: flag.value(texts) for flag, texts in self._typed.items()}
        self.force = "force" in self.values

    def keywords(self, *sections: type) -> dict[str, Any]:
        """The options of `sections` that were given, as arguments for the library."""
        given = (flag.keyword for flag in flags_of(*sections) if flag.keyword in self.values)
        return {keyword: self.values[keyword] for keyword in given}

    def words(self, *keywords: str, show: Callable[[Path], str] = str) -> list[str]:
        """Those of these options that were given, as they would be typed again."""
        words = []
        for flag, texts in self._typed.items():
            if flag.keyword in keywords and flag.type is bool:
                words.append(flag.name)
            elif flag.keyword in keywords:
                texts = [show(Path(text)) if Path in flag.kinds else text for text in texts]
                for use in [texts] if flag.takes_several else [[text] for text in texts]:
                    joined = len(use) == 1 and use[0].startswith("-")
                    words += [f"{flag.name}={use[0]}"] if joined else [flag.name, *use]
        return words

    def line(self, show: Callable[[Path], str] = str) -> str:
        """The shell command that repeats this call on any machine. `show` spells each path."""
        kept = self.values.keys() - self.keywords(ComputingOptions).keys() - {"force"}
        files = (as_argument(show(file)) for file in self.paths)
        return shlex.join(["rocpanel", self.command.name, *files, *self.words(*kept, show=show)])

    @property
    def inputs(self) -> list[Path]:
        given = (value for name, value in self.values.items() if name != "out")
        each = chain(*(value if isinstance(value, list | tuple) else [value] for value in given))
        return [*self.paths, *(value for value in each if isinstance(value, Path))]


def as_argument(path: str | Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
