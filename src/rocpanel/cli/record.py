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
    files = list(dict.fromkeys(call.inputs))
    names = [file.name for file in files]
    inputs = {
        file.name if names.count(file.name) == 1 else str(file): digest(file) for file in files
    }
    provenance = Provenance(call.line(), options, inputs)
    return ResultsFolder(call.values["out"], provenance.run_id, files, call.force), provenance
