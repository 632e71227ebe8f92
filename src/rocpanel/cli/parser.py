"""The commands, each a list of option classes, as a Cyclopts application."""

import inspect
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from rocpanel.cli.call import Call, Command
from rocpanel.cli.flags import Flag
from rocpanel.common.errors import InputError
from rocpanel.common.version import __version__
from rocpanel.options import classifiers, output, reading, transfer, validation

_FILES = {
    "model": "The model.json that `rocpanel run` wrote.",
    "data": "The table of values, in any supported format.",
    "reference": "A table of samples from the new site or assay.",
    "more": "A table for each further cohort.",
}
_STUDY = (reading.LabelOptions, reading.SampleOptions, reading.DesignOptions)
_VALIDATION = (validation.SplitOptions, validation.ComputingOptions)
_PANEL = (classifiers.MethodOptions, classifiers.SelectionOptions, classifiers.ValueOptions)
_METHODS = classifiers.METHOD_OPTIONS.values()
_CLINICAL = (classifiers.PrevalenceOption, validation.ClinicalOptions)
_FIRST = "Most runs need only these"

COMMANDS = (
    Command(
        "demo",
        "Do the whole job on data that comes with the install.",
        (),
        (output.DemoOutput, *_VALIDATION),
    ),
    Command(
        "inspect",
        "Say what was read, what was dropped and what looks wrong.",
        ("data",),
        (*_STUDY, reading.FormatOptions),
        last_file_repeats=True,
    ),
    Command(
        "run",
        "Choose and validate a panel; write its report and locked model.",
        ("data",),
        (
            *_STUDY,
            *_PANEL,
            *_METHODS,
            *_CLINICAL,
            *_VALIDATION,
            reading.FormatOptions,
            output.FolderOutput,
        ),
        last_file_repeats=True,
    ),
    Command(
        "transfer",
        "Put a locked model on the scale of a new site or assay.",
        ("model", "reference"),
        (
            transfer.ReferenceOptions,
            transfer.AssayOptions,
            reading.MatchOptions,
            reading.SampleOptions,
            reading.FormatOptions,
            output.ModelOutput,
        ),
    ),
    Command(
        "score",
        "Score new samples with a locked model; no labels needed.",
        ("model", "data"),
        (
            transfer.SiteOption,
            reading.MatchOptions,
            reading.SampleOptions,
            classifiers.PrevalenceOption,
            reading.FormatOptions,
            output.FileOutput,
        ),
    ),
    Command(
        "evaluate",
        "Measure a locked model on a new labelled cohort.",
        ("model", "data"),
        (
            *_STUDY,
            *_CLINICAL,
            transfer.SiteOption,
            reading.MatchOptions,
            reading.FormatOptions,
            output.FolderOutput,
        ),
    ),
    Command(
        "plan",
        "Say how many cases and controls a validation study needs.",
        ("model",),
        (validation.PlanOptions,),
    ),
)


def parse(arguments: Sequence[str]) -> Call | None:
    """The call that was typed, or None where it was for the help, the version or completion."""
    app = application(brief="-h" in arguments)
    try:
        result = app(list(arguments))
    except CycloptsError as error:
        where = " ".join(["rocpanel", *(error.command_chain or ())])
        problem = str(error)
        if isinstance(error, UnusedCliTokensError):
            problem = _unexpected((error.unused_tokens or [""])[0])
        raise InputError(f"{problem} See `{where} --help`.") from None
    if not isinstance(result, Call):
        return None
    for more in result.paths[len(result.command.files) :]:
        if not more.exists():
            raise InputError(f"{_unexpected(str(more))} If it is a cohort's file, check its path.")
    return result


def _unexpected(argument: str) -> str:
    return (
        f"Unexpected argument {argument!r}. Quote a pattern or a name with spaces, and repeat an "
        "option to give it several values."
    )


def application(brief: bool = False) -> App:
    """`brief` keeps the help to the options that most runs need."""
    app = App(
        name="rocpanel",
        help="Small biomarker panels chosen by smoothed ROC AUC, with honest validation.\n\n"
        "Start with `rocpanel demo`. After a command, -h shows its main options and --help all.",
        version=f"rocpanel {__version__}",
        help_format="plaintext",
        default_parameter=Parameter(negative=(), json_list=False, show_default=False),
        print_error=False,
        exit_on_error=False,
        result_action="return_value",
    )
    app.register_install_completion_command()
    for position, command in enumerate(COMMANDS):
        app.command(_receiver(command, brief), command.name, help=command.help, sort_key=position)
    return app


def _receiver(command: Command, brief: bool) -> Any:
    """A function with the command's files and flags for a signature, which Cyclopts goes by."""

    def receive(*files: Path, **typed: Any) -> Call:
        return Call(command, files, typed)

    titles = [_FIRST, *(str(section.__doc__) for section in command.sections)]
    groups = {title: Group(title, sort_key=titles.index(title)) for title in titles}
    parameters = [
        inspect.Parameter(
            name,
            inspect.Parameter.VAR_POSITIONAL
            if name == "more"
            else inspect.Parameter.POSITIONAL_ONLY,
            annotation=Annotated[Path, Parameter(help=_FILES[name], group=groups[_FIRST])],
        )
        for name in command.files + ("more",) * command.last_file_repeats
    ]
    for flag, *namesakes in command.flags_by_keyword().values():
        first = flag.option.common or flag.required
        settings = Parameter(
            name=flag.name,
            help=_help(flag, namesakes),
            metavar=flag.placeholder,
            group=groups[_FIRST if first else str(flag.section.__doc__)],
            show=first or not brief or not command.files,
            completer=partial(_complete, flag) if flag.words else None,
            converter=None if flag.type is bool else _as_typed,
        )
        parameters.append(
            inspect.Parameter(
                flag.keyword,
                inspect.Parameter.KEYWORD_ONLY,
                default=inspect.Parameter.empty if flag.required else None,
                annotation=Annotated[_shape(flag), settings],
            )
        )
    receive.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    receive.__annotations__ = {each.name: each.annotation for each in parameters}
    return receive


def _shape(flag: Flag) -> Any:
    """The type that tells Cyclopts how many words a flag takes, and whether to complete a path."""
    if flag.type is bool or flag.takes_several:
        return flag.type
    return list[Path] if Path in flag.kinds else list[str]


def _complete(flag: Flag, _: object) -> list[str]:
    return list(flag.words)


def _as_typed(_: type, tokens: Sequence[Any]) -> list[str]:
    return [token.value for token in tokens]


def _help(flag: Flag, namesakes: list[Flag]) -> str:
    """Several methods can have an option of one name, each with its own default."""
    default = flag.shown_default
    if any(other.default != flag.default for other in namesakes):
        names = {section: name for name, section in classifiers.METHOD_OPTIONS.items()}
        default = ", ".join(f"{f.shown_default} for {names[f.section]}" for f in (flag, *namesakes))
    remarks = ["May repeat."] * flag.repeats + [f"Default: {default}."] * bool(default)
    return " ".join([flag.option.help, *remarks])
