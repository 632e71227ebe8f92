"""The record of a call's files and options, which names its results."""

from pathlib import Path
from typing import Any

from rocpanel.cli.call import Call
from rocpanel.cli.flags import flags_of
from rocpanel.common.results import ResultsFolder, digest
from rocpanel.report.provenance import Provenance


def _recorded(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_recorded, value))
    return f"sha256:{digest(value)}" if isinstance(value, Path) else value


def results_of(call: Call, *sections: type) -> tuple[ResultsFolder, Provenance]:
    """Where the call writes, and what it takes to repeat it. `sections` can change the result.

    Spelling out a default does not make a run different, and neither does renaming a file.
    """
    options: dict[str, Any] = {}
    for flag in flags_of(*sections):
        value = call.values.get(flag.keyword, flag.default)
        name = flag.name.removeprefix("--").replace("-", "_")
        options[name] = _recorded(value)
    # A report goes to strangers, so it names files and never the folders that they are in.
    files = list(dict.fromkeys(call.inputs))
    names: dict[Path, str] = {}
    for file in files:
        namesakes = sum(other.name == file.name for other in names)
        names[file] = f"{file.stem} ({namesakes + 1}){file.suffix}" if namesakes else file.name
    line = call.line(show=lambda path: names.get(path.expanduser(), path.name or "."))
    provenance = Provenance(line, options, {name: digest(file) for file, name in names.items()})
    return ResultsFolder(call.values["out"], provenance.run_id, files, call.force), provenance
