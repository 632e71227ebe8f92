"""How an option is declared, and how its declaration becomes a signature and a docstring."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

_Documented = TypeVar("_Documented", bound=Callable[..., Any])


@dataclass(frozen=True)
class Option:
    """What a field needs, beside its name, type and default, to be offered to users.

    Attributes
    ----------
    help : str
        For `--help` and for the docstring alike.
    value : str
        What stands for the value in `--help`, such as COLUMN.
    flag : str or None
        The command's name for it, where Python follows scikit-learn's. None keeps it to Python.
    typed : type or None
        What the command reads, where the field's own type allows more than can be typed.
    none : str or None
        The word that is typed for None.
    common : bool
        Whether most runs need it, so that the short help shows it.
    """

    help: str
    value: str = ""
    flag: str | None = ""
    typed: Any = None
    none: str | None = None
    common: bool = False


def option(default: Any, help: str, value: str = "", **details: Any) -> Any:
    """A dataclass field that is an option. The arguments after `default` are `Option`'s."""
    return field(default=default, metadata={Option: Option(help, value, **details)})


def documented(options: type | None = None) -> Callable[[_Documented], _Documented]:
    """Write the options into a docstring, in place of the line `{options}`.

    A class has its own fields. A function names the dataclass that its `**options` go to, and
    then shows those fields in its signature too.
    """

    def decorate(target: Any) -> Any:
        declared = [each for each in fields(options or target) if Option in each.metadata]
        entries = [
            f"{each.name} : {_type_name(each.type)}, default={each.default!r}\n"
            + textwrap.indent(textwrap.fill(each.metadata[Option].help, 84), "    ")
            for each in declared
        ]
        target.__doc__ = (inspect.getdoc(target) or "").replace("{options}", "\n".join(entries))
        if options:
            signature = inspect.signature(target)
            *own, _ = signature.parameters.values()
            added = inspect.signature(options).parameters.values()
            target.__signature__ = signature.replace(parameters=[*own, *added])
        return target

    return decorate


def _type_name(annotation: Any) -> str:
    name = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return name.replace("collections.abc.", "")
