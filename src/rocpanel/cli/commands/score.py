"""`rocpanel score`: a locked model on new samples. Loads neither scikit-learn nor the compiler."""

from rocpanel.cli import terminal
from rocpanel.cli.call import Call
from rocpanel.common.errors import naming
from rocpanel.common.names import counted
from rocpanel.common.results import save_table
from rocpanel.model import load_model, match_markers, read_for_scoring
from rocpanel.options.reading import MatchOptions, ReadOptions
from rocpanel.readers.name_files import read_mapping


def execute(call: Call) -> None:
    model = load_model(call.files["model"]).at_prevalence(call.values.get("prevalence"))
    model = model.at_site(call.values.get("site"))
    model.require_scale()
    mapping = read_mapping(call.values.get("mapping"), model.columns)
    study = read_for_scoring(model, call.files["data"], mapping, **call.keywords(ReadOptions))
    terminal.announce(study)
    terminal.warn(*study.warnings)
    matching = call.keywords(MatchOptions) | {"mapping": mapping}
    with naming(study.source):
        match = match_markers(study, model.columns, model.schema, **matching)
        scores = model.score(match.table)
    terminal.note_some(match.notes)
    if known := int(model.training_samples(study, match.table).sum()):
        terminal.warn(
            f"The model was trained on {known:,} of these samples, so their scores flatter it."
        )
    if model.record and not model.record.is_doubtful:  # which `score` has warned of
        terminal.note(model.record.sentence)

    out = call.values["out"]
    save_table(out, scores, call.inputs, call.force)
    flags = scores["warning"][scores["warning"] != ""]
    if len(flags):
        terminal.warn(
            f"The `warning` column flags {counted(len(flags), 'sample')}, most often with "
            f'"{flags.mode()[0]}".'
        )
    calls = ", ".join(f"{(scores['call'] == name).sum():,} {name}" for name in model.classes)
    terminal.result(f"Scored {counted(len(scores), 'sample')}: called {calls}.\nScores: {out}")
