"""`rocpanel inspect`: what was read, what was dropped, what looks wrong."""

from dataclasses import replace

from rocpanel.cli import inputs, terminal
from rocpanel.cli import options as o
from rocpanel.cli.parser import Call
from rocpanel.inspection import inspect_study


def execute(call: Call) -> None:
    # A label alone is how one finds out what the classes are.
    unnamed = call.keywords(o.LABELS).keys() == {"label"} or "multiclass" in call.values
    study = inputs.read(call, multiclass=unnamed)
    if unnamed and len(study.classes) == 2:
        note = f"No --case was given: {study.classes[1]!r} stands in for it, as it sorts last."
        study = replace(study, notes=(note, *study.notes))
    terminal.result(inspect_study(study))
