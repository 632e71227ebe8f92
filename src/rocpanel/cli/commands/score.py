"""`rocpanel score`: a locked model on new samples. Loads neither scikit-learn nor the compiler."""

from rocpanel.cli import inputs, terminal
from rocpanel.cli.name_files import respellings
from rocpanel.cli.outputs import save_table
from rocpanel.cli.parser import Call
from rocpanel.common.errors import InputError
from rocpanel.common.names import counted
from rocpanel.model import load_model, match_markers


def execute(call: Call) -> None:
    model = load_model(call.files["MODEL"])
    mapping = inputs.mapping_for(call, model)
    study = inputs.read_for_model(call, model, mapping)
    mapping = respellings(model.columns, study.X.columns) | mapping
    inputs.announce(study)
    terminal.warn(*study.warnings)
    try:
        match = match_markers(study.X, model.columns, mapping=mapping, ppm=call.values.get("ppm"))
        scores = model.score(match.table)
    except InputError as error:
        raise InputError(f"{study.source}: {error}") from None
    terminal.note_some(match.notes)

    out = call.values["out"]
    save_table(out, scores, inputs.input_files(call), "force" in call.values)
    flags = scores["warning"][scores["warning"] != ""]
    if len(flags):
        terminal.warn(
            f"The `warning` column flags {counted(len(flags), 'sample')}, most often with "
            f'"{flags.mode()[0]}".'
        )
    calls = ", ".join(f"{(scores['call'] == name).sum():,} {name}" for name in model.classes)
    terminal.result(f"Scored {counted(len(scores), 'sample')}: called {calls}.\nScores: {out}")
