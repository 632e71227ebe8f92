"""`rocpanel evaluate`: a locked model on a new labelled cohort."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from rocpanel.cli import inputs, terminal
from rocpanel.cli import options as o
from rocpanel.cli.name_files import respellings
from rocpanel.cli.outputs import ResultsFolder
from rocpanel.cli.parser import Call
from rocpanel.common.errors import InputError
from rocpanel.common.names import fold, listing, value_key
from rocpanel.model import LockedPanel, load_model
from rocpanel.outcomes import outcome_of
from rocpanel.readers import read_study
from rocpanel.report import write_evaluation
from rocpanel.study import Study
from rocpanel.validation import evaluate


def execute(call: Call) -> None:
    model = load_model(call.files["MODEL"])
    mapping = inputs.mapping_for(call, model)
    _require_own_covariates(call, model, mapping)
    study = _read(call, model, mapping)
    mapping = respellings(model.columns, study.X.columns) | mapping
    inputs.announce(study)
    terminal.warn(*study.warnings)

    options = inputs.settings(call, (*o.STUDY, *o.MATCHING), read_study, evaluate)
    provenance = inputs.provenance(call, options)
    folder = ResultsFolder(
        call.values["out"], provenance.run_id, inputs.input_files(call), "force" in call.values
    )
    with folder.claim(("report.html", "summary.json", "scores.csv")) as staging:
        try:
            evaluation = evaluate(model, study, mapping=mapping, ppm=call.values.get("ppm"))
        except InputError as error:
            raise InputError(f"{study.source}: {error}") from None
        terminal.note_some([note for note in evaluation.notes if note not in study.notes])
        write_evaluation(evaluation, staging, provenance)
    terminal.result(f"\n{evaluation}\n\nReport: {folder.path / 'report.html'}")


def _require_own_covariates(call: Call, model: LockedPanel, mapping: Mapping[str, str]) -> None:
    known = {fold(name) for own in model.covariates for name in (own, mapping.get(own, own))}
    if other := [name for name in call.values.get("covariates", ()) if fold(name) not in known]:
        raise InputError(
            f"The model has no covariate {listing(other)}, and a locked model cannot take one. "
            "Leave out --covariate: the model's own are read unasked."
        )


def _read(call: Call, model: LockedPanel, mapping: Mapping[str, str]) -> Study:
    """The study, with its classes in the order of the model's."""
    read = partial(inputs.read_for_model, call, model, mapping, multiclass=False)
    if call.values.keys() & {"case", "control", "order"}:
        study = read()
        if len(study.classes) != len(model.classes):
            raise InputError(
                f"The model has {len(model.classes)} classes, {listing(model.classes)}, and "
                f"{len(study.classes)} were given. {_how_to_name_classes(model)}"
            )
    else:
        try:
            study = read(**_class_options([[name] for name in model.classes]))
        except InputError:
            # The model may have pooled classes. Any other fault is raised again here.
            study = read(**_class_options(_pools(read(multiclass=True), model)))
    return replace(study, outcome=outcome_of(study.classes, model.outcome.kind == "ordered"))


def _class_options(pools: list[list[str]]) -> dict[str, Any]:
    if len(pools) == 2:
        return {"control": pools[0], "case": pools[1]}
    return {"order": [pool[0] for pool in pools]}


def _pools(study: Study, model: LockedPanel) -> list[list[str]]:
    """The study's labels for each class of the model, where "A+B" stands for A and B."""
    pools = []
    for name in map(value_key, model.classes):
        whole = [label for label in study.classes if value_key(label) == name]
        parts = [label for label in study.classes if f"+{value_key(label)}+" in f"+{name}+"]
        pools.append(whole or sorted(parts, key=lambda label: name.find(value_key(label))))
    if not all(pools):
        raise InputError(
            f"The model's classes are {listing(model.classes)}, and the labels in {study.source} "
            f"are {listing(study.classes)}. {_how_to_name_classes(model)}"
        )
    return pools


def _how_to_name_classes(model: LockedPanel) -> str:
    if len(model.classes) == 2:
        return f"Say which label is {model.classes[1]!r} with --case, and any other with --control."
    return "Give the label for each of the model's classes with --order, in the model's order."
