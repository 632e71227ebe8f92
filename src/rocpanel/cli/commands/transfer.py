"""`rocpanel transfer`: a locked model put on the scale of a new site or assay."""

from typing import Any

from rocpanel.cli import terminal
from rocpanel.cli.call import Call
from rocpanel.common.compiled import on_first_compilation
from rocpanel.common.errors import naming
from rocpanel.common.results import save_file
from rocpanel.model import load_model, read_for_scoring
from rocpanel.model.storage import encode_model
from rocpanel.options.reading import FormatOptions, SampleOptions
from rocpanel.options.transfer import TransferOptions
from rocpanel.readers.name_files import read_mapping
from rocpanel.sites import transfer


def execute(call: Call) -> None:
    model = load_model(call.files["model"])
    mapping = read_mapping(call.values.get("mapping"), [*model.columns, *model.every_reference])
    options: dict[str, Any] = call.keywords(TransferOptions) | {"mapping": mapping}
    described = [options[name] for name in ("label", "time", "event", "group") if name in options]
    reading = call.keywords(SampleOptions, FormatOptions)
    study = read_for_scoring(
        model, call.files["reference"], mapping, described=described, **reading
    )
    terminal.announce(study)
    terminal.warn(*study.warnings)
    with naming(study.source), on_first_compilation(terminal.compiling):
        moved = transfer(model, study, **options)
    out = call.values["out"]
    save_file(out, encode_model(moved), call.inputs, call.force)
    advice = "To test it here, run `rocpanel evaluate` on patients whose labels it has never seen."
    terminal.result("\n".join(["", *moved.transfers[-1].notes, advice, "", f"Model: {out}"]))
