"""The five commands and their options, and one parsed call of a command."""

import argparse
import shlex
from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from rocpanel.cli import options as o
from rocpanel.cli.options import Option, Options
from rocpanel.cli.values import NUMBERS, PATH, Kind
from rocpanel.common.errors import InputError
from rocpanel.common.version import __version__


class Command(NamedTuple):
    name: str
    help: str
    files: tuple[str, ...]
    sections: dict[str, Options]
    farewell: str = "Stopped."

    @property
    def options(self) -> Options:
        return tuple(option for section in self.sections.values() for option in section)


_FILES = {
    "MODEL": "the model.json that `rocpanel run` wrote",
    "DATA": "the table of values, in any supported format",
}
_SAMPLES = {"samples and columns": (*o.SAMPLES, *o.DESIGN)}
_FORMAT = {"file format (needed only where a message asks)": o.FORMAT}
_VALIDATION = {"validation": (*o.VALIDATION, *o.COMPUTING)}
_MATCHING = {"markers under other names": o.MATCHING}
_RESUME = "Stopped. Finished splits are kept: run the same command again to resume."

COMMANDS = (
    Command(
        "demo",
        "do the whole job on data that comes with the install",
        (),
        {"output": (o.OUT_DEMO, o.FORCE), **_VALIDATION},
        _RESUME,
    ),
    Command(
        "inspect",
        "say what was read, what was dropped and what looks wrong",
        ("DATA",),
        {"classes": o.LABELS, **_SAMPLES, **_FORMAT},
    ),
    Command(
        "run",
        "choose and validate a panel; write its report and locked model",
        ("DATA",),
        {
            "output": (o.OUT_FOLDER, o.FORCE),
            "classes": (*o.LABELS, o.PAIRWISE),
            **_SAMPLES,
            "the panel": (o.METHOD, *o.SELECTION),
            **_VALIDATION,
            "values and the gene filter": o.VALUES,
            "--method tgdr and ptifs": o.PAPERS,
            "--method tgdr": o.TGDR,
            "--method ptifs": o.PTIFS,
            **_FORMAT,
        },
        _RESUME,
    ),
    Command(
        "score",
        "score new samples with a locked model; no labels needed",
        ("MODEL", "DATA"),
        {"output": (o.OUT_FILE, o.FORCE), **_MATCHING, "samples and columns": o.SAMPLES, **_FORMAT},
    ),
    Command(
        "evaluate",
        "measure a locked model on a new labelled cohort",
        ("MODEL", "DATA"),
        {
            "output": (o.OUT_FOLDER, o.FORCE),
            "classes (the model's, where the labels have their names)": o.LABELS,
            **_MATCHING,
            **_SAMPLES,
            **_FORMAT,
        },
    ),
)


class Call:
    """A command with its `files`, and the options that were given, as `typed` and as `values`."""

    def __init__(self, command: Command, parsed: dict[str, Any]) -> None:
        self.command = command
        self.files: dict[str, Path] = {
            name: _convert(name, PATH, parsed[name]) for name in command.files
        }
        self.typed: dict[Option, list[list[str]]] = {
            option: parsed[option.name] for option in command.options if option.name in parsed
        }
        self.values = {option.keyword: _value(option, uses) for option, uses in self.typed.items()}

    def keywords(self, options: Options) -> dict[str, Any]:
        """Those of `options` that were given, as arguments for the library."""
        return {o.keyword: self.values[o.keyword] for o in options if o in self.typed}

    def words(self, options: Options) -> list[str]:
        """Those of `options` that were given, as they would be typed again."""
        words = []
        for option in options:
            for use in self.typed.get(option, ()):
                joined = len(use) == 1 and use[0].startswith("-")
                words += [f"{option.flag}={use[0]}"] if joined else [option.flag, *use]
        return words

    def line(self) -> str:
        """The shell command that repeats this call on any machine."""
        kept = [option for option in self.command.options if option not in (*o.COMPUTING, o.FORCE)]
        kept.sort(key=lambda option: option.name == "out")
        files = map(as_argument, self.files.values())
        return shlex.join(["rocpanel", self.command.name, *files, *self.words(tuple(kept))])


def as_argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def parse(arguments: Sequence[str]) -> Call:
    parsed, unknown = _parser().parse_known_args(arguments or ["--help"])
    if unknown:
        raise _unexpected(parsed.command, unknown[0])
    return Call(parsed.command, vars(parsed))


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        layout = partial(argparse.HelpFormatter, max_help_position=32)
        super().__init__(allow_abbrev=False, formatter_class=layout, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def _parser() -> _Parser:
    parser = _Parser(
        prog="rocpanel",
        description="Small biomarker panels chosen by smoothed ROC AUC, with honest validation.",
        epilog="Start with `rocpanel demo`. `rocpanel COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"rocpanel {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        required = [option.usage for option in command.options if _is_required(option)]
        subparser = commands.add_parser(
            command.name,
            help=command.help,
            description=f"{command.help[0].upper()}{command.help[1:]}.",
            usage=" ".join(["%(prog)s", *command.files, *required, "[options]"]),
        )
        subparser.set_defaults(command=command)
        for name in command.files:
            subparser.add_argument(name, help=_FILES[name])
        for title, options in command.sections.items():
            section = subparser.add_argument_group(title)
            for option in options:
                section.add_argument(option.flag, **_settings(option))
    return parser


def _is_required(option: Option) -> bool:
    return option.name == "out" and option.default is None


def _settings(option: Option) -> dict[str, Any]:
    """Every use of an option is kept, as a list of the words after it."""
    remarks = ["may repeat"] * option.repeats + [f"default: {option.default}"] * bool(
        option.default
    )
    settings: dict[str, Any] = {
        "help": option.help + f" ({'; '.join(remarks)})" * bool(remarks),
        "default": argparse.SUPPRESS,
        "required": _is_required(option),
    }
    if words := option.placeholders:
        return settings | {"action": "append", "nargs": len(words), "metavar": words}
    return settings | {"action": "append_const", "const": []}


def _value(option: Option, uses: list[list[str]]) -> Any:
    if not option.placeholders:
        return True
    if not option.repeats and any(use != uses[0] for use in uses):
        raise InputError(f"{option.flag} is given more than once, and takes one value. Keep one.")
    words = [word for use in uses for word in use] if option.repeats else uses[0]
    values = [_convert(option.flag, option.kind, word) for word in words]
    if option.kind is NUMBERS:
        values = [number for numbers in values for number in numbers]
    elif option.repeats:
        return values
    return values if len(values) > 1 else values[0]


def _convert(name: str, kind: Kind, text: str) -> Any:
    try:
        return kind.convert(text)
    except (ValueError, ArithmeticError, RuntimeError):
        raise InputError(f"{name} takes {kind.expected}, not {text!r}.") from None


def _unexpected(command: Command, word: str) -> InputError:
    if not word.startswith("-"):
        return InputError(
            f"Unexpected argument {word!r}. Quote a pattern or a name with spaces, and repeat an "
            "option to give it several values."
        )
    flag = word.partition("=")[0]
    close = get_close_matches(flag, [option.flag for option in command.options], 1, 0.75)
    hint = f"Did you mean {close[0]}?" if close else f"See `rocpanel {command.name} --help`."
    return InputError(f"`rocpanel {command.name}` has no option {flag}. {hint}")
