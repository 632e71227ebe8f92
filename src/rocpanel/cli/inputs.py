"""What a command reads: its study, and the record of its files and options."""

from collections.abc import Callable, Mapping
from inspect import signature
from pathlib import Path
from typing import Any

from rocpanel.cli import options as o
from rocpanel.cli import terminal
from rocpanel.cli.name_files import read_mapping
from rocpanel.cli.outputs import digest
from rocpanel.cli.parser import Call
from rocpanel.common.names import counted, listing
from rocpanel.model import LockedPanel
from rocpanel.readers import read_study
from rocpanel.report.provenance import Provenance
from rocpanel.study import Study


def read(call: Call, **instead: Any) -> Study:
    return read_study(call.files["DATA"], **(call.keywords(o.STUDY) | instead))


def mapping_for(call: Call, model: LockedPanel) -> dict[str, str]:
    return read_mapping(call.values["mapping"], model.columns) if "mapping" in call.values else {}


def read_for_model(
    call: Call, model: LockedPanel, mapping: Mapping[str, str], **instead: Any
) -> Study:
    """The study in DATA, with the model's covariates, and oriented by the model's markers."""
    return read(
        call,
        markers=[mapping.get(name, name) for name in model.markers],
        covariates=[mapping.get(name, name) for name in model.covariates],
        **instead,
    )


def announce(study: Study) -> None:
    """Say what was read and what was left out."""
    counts = ""
    if study.y is not None:
        sizes = study.y.value_counts()
        counts = f" ({', '.join(f'{sizes[c]:,} {name}' for c, name in enumerate(study.classes))})"
    n_features = study.X.shape[1] - len(study.covariates)
    terminal.note(
        f"Read {study.source}: {counted(len(study.X), 'sample')}{counts}, "
        f"{counted(n_features, 'feature')}."
    )
    for left in study.exclusions:
        names = counted(len(left.names), left.kind)
        terminal.note(f"Left out {names} ({left.reason}): {listing(left.names, 3)}.")
    terminal.note_some(study.notes)


def input_files(call: Call) -> list[Path]:
    given = (value for name, value in call.values.items() if name != "out")
    return [*call.files.values(), *(value for value in given if isinstance(value, Path))]


def settings(call: Call, options: o.Options, *takers: Callable[..., Any]) -> dict[str, Any]:
    """Each option that the `takers` have, with their default where it was not given.

    So spelling out a default does not make a run different, and neither does renaming a file.
    """
    defaults = {n: p.default for taker in takers for n, p in signature(taker).parameters.items()}
    found = {}
    for option in options:
        if option.keyword in defaults:
            value = call.values.get(option.keyword, defaults[option.keyword])
            found[option.name] = f"sha256:{digest(value)}" if isinstance(value, Path) else value
    return found


def provenance(call: Call, options: Mapping[str, Any]) -> Provenance:
    """Files go by their names alone, unless two share one."""
    files = list(dict.fromkeys(input_files(call)))
    names = [file.name for file in files]
    inputs = {
        file.name if names.count(file.name) == 1 else str(file): digest(file) for file in files
    }
    return Provenance(call.line(), options, inputs)
