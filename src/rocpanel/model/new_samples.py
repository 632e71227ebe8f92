"""Reading a file for a locked model, which says what its columns and classes are."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rocpanel.common.errors import InputError
from rocpanel.common.names import listing, spellings, value_key
from rocpanel.model.locked import LockedPanel
from rocpanel.options.reading import ReadOptions
from rocpanel.readers import read_study
from rocpanel.study import Schema, Study


def read_for_scoring(
    model: LockedPanel, path: str | Path, mapping: Mapping[str, str] | None = None, **options: Any
) -> Study:
    """Read new samples, oriented by the model's markers and with its covariates in their types.

    Parameters
    ----------
    model : LockedPanel
    path : str or path
    mapping : mapping of str to str, optional
        For any name in the model, its name in the file.
    **options
        As for `read_study`.
    """
    renamed = {name: (mapping or {}).get(name, name) for name in model.columns}
    types = {renamed[name]: kind for name, kind in model.schema.covariates.items()}
    named = ReadOptions(covariates=options.pop("covariates", ())).covariates
    own = spellings(named, [*model.covariates, *types])
    if other := [name for name in named if name not in own]:
        raise InputError(
            f"The model has no covariate {listing(other)}, and a locked model cannot take one. "
            "Leave out --covariate: the model's own are read unasked."
        )
    markers = [renamed[name] for name in model.columns if name not in model.schema.covariates]
    return read_study(path, markers=markers, schema=Schema(types), **options)


def read_for_evaluation(
    model: LockedPanel, path: str | Path, mapping: Mapping[str, str] | None = None, **options: Any
) -> Study:
    """Read a labelled cohort as `read_for_scoring` does, with its classes in the model's order.

    Unless `case`, `control` or `order` names them, they are the labels that have the model's names.
    """
    if options.get("horizon") not in (None, model.outcome.settings.get("horizon")):
        raise InputError("A locked model keeps the horizon of its run. Leave out --horizon.")
    options.pop("horizon", None)
    read = partial(read_for_scoring, model, path, mapping, **options | {"multiclass": False})
    outcome = model.outcome
    if any(options.get(name) is not None for name in ("case", "control", "order", "time")):
        study = read()
    else:
        try:
            study = read(**outcome.label_options([[name] for name in model.classes]))
        except InputError:
            # The model may have pooled classes. Any other fault is raised again here.
            study = read(**outcome.label_options(_pools(read(multiclass=True), model)))
    if study.outcome is None:
        raise InputError(outcome.how_to_label)
    outcome.require_like(study.outcome)
    return replace(study, outcome=replace(outcome, classes=study.classes))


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
            f"are {listing(study.classes)}. {model.outcome.how_to_label}"
        )
    return pools
