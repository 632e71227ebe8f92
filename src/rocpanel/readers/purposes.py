"""Reading a study for one purpose, where the options alone do not settle its classes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rocpanel.common.errors import InputError
from rocpanel.common.names import listing, spellings
from rocpanel.readers import read_study
from rocpanel.readers.name_files import names_in
from rocpanel.readers.request import Request
from rocpanel.study import Study
from rocpanel.study.cohorts import comparable


def read_for_inspection(path: Sequence[Path], **options: Any) -> Study:
    """A label alone keeps every class, since that is how one finds out what the classes are."""
    asked = Request(**options)
    if not asked.wants_labels or asked.case or asked.control or asked.order or asked.time:
        return read_study(path, **options)
    study = read_study(path, **options | {"multiclass": True})
    if study.outcome and study.outcome.case:
        note = f"No --case was given: {study.outcome.case!r} stands in for it, as it sorts last."
        study = replace(study, notes=(note, *study.notes))
    return study


def read_for_training(path: Sequence[Path], **options: Any) -> Study:
    """No class is taken for the case only because of how its name sorts."""
    asked = Request(**options)
    if not asked.wants_labels:
        raise InputError(
            "Name the column that holds the classes with --label, and the diseased class with "
            "--case; or give --time and --event. `rocpanel inspect` lists the columns that could "
            "be the label."
        )
    study = read_study(path, **options)
    if asked.multiclass and not asked.order and study.outcome and study.outcome.case:
        raise InputError(
            f"{study.source} has only two classes, {listing(study.classes)}. Name the diseased one "
            "with --case, instead of --multiclass or --pairwise."
        )
    return comparable(study)


def read_for_pairs(path: Sequence[Path], needs_case: bool, **options: Any) -> Study:
    """Every class, or those of `order`, to be compared two at a time."""
    asked = Request(**options)
    if asked.case or asked.control or asked.multiclass:
        raise InputError(
            "--pairwise compares every pair of classes, so leave out --case, --control and "
            "--multiclass. To choose the classes and say which are the cases, give --order."
        )
    if asked.order:
        return read_for_training(path, **options)
    if needs_case:
        raise InputError(
            "--specificity, --sensitivity and --prevalence need to know the case of each pair. "
            "Give --order too."
        )
    study = read_for_training(path, **options | {"multiclass": True})
    caution = (
        "Of each pair, the class that sorts last is called the case. That sets which way the "
        "score runs, and which rate is the sensitivity. To choose, give --order."
    )
    return replace(study, warnings=(*study.warnings, caution))


def read_features(path: Path, study: Study) -> list[str]:
    """Those of the study's features that another table has, or a list. No value of it is used."""
    features = study.X.columns[: study.n_features].tolist()
    try:
        ids = read_study(path, markers=features).X.columns.tolist()
    except InputError:
        ids = []
    shared = spellings(features, ids) or spellings(features, names_in(path))
    if not shared:
        raise InputError(
            f"{path.name}, given as --also-in, has none of the features of {study.source}, such as "
            f"{listing(features[:3])}. Give both the same ids."
        )
    return list(shared)
