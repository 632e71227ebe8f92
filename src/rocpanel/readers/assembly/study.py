"""A study from its samples, their columns and the blocks of features."""

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import find, listing
from rocpanel.readers.assembly.blocks import (
    Block,
    known_of_all,
    read_block,
    read_joined,
    side_by_side,
    steady_in_controls,
    told_apart,
)
from rocpanel.readers.assembly.features import choose_features
from rocpanel.readers.assembly.selection import Selection
from rocpanel.readers.formats.arrangement import Arrangement
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.columns import read_covariate, read_factor, require_variation
from rocpanel.readers.samples.sheet import SampleSheet
from rocpanel.study import Design, Schema, Study
from rocpanel.study.schema import ColumnType


def _design(samples: Selection, request: Request, account: Account) -> Design:
    parts = {"groups": ("--group", request.group), "batches": ("--batch", request.batch)}
    parts["cohorts"] = "--cohort", request.cohort
    for described in request.described:
        samples.column("--label, --time, --event or --group", described)
    factors = {
        part: read_factor(option, samples.column(option, name), samples.source, account)
        for part, (option, name) in parts.items()
        if name
    }
    return Design.of(len(samples.index), **factors)


def _covariates(
    samples: Selection, y: pd.Series | None, request: Request, account: Account
) -> tuple[dict[str, pd.Series], dict[str, ColumnType]]:
    covariates, types, source = {}, {}, samples.source
    for given in request.covariates:
        column = samples.column("--covariate", given)
        if y is not None and column.name == y.name:
            raise InputError(f"{y.name!r} is the label, so it cannot be a --covariate too.")
        # A locked model asks for a covariate under the name that it knows.
        name = given if request.is_scoring else str(column.name)
        known = request.schema.covariates.get(given) if request.schema else None
        marks = samples.marks_of(str(column.name))
        covariates[name], types[name] = read_covariate(column, known, marks, source, account)
        if y is not None and not (request.is_scoring or request.is_part):
            require_variation(name, covariates[name], source)
    return covariates, types


def _schema(blocks: list[Block], covariates: dict[str, ColumnType]) -> Schema:
    names, ambiguous = dict[str, str](), set[str]()
    for block in blocks:
        shown = (block.names != "") & (block.names != block.unique_ids)
        names.update(zip(block.unique_ids[shown], block.names[shown], strict=True))
        ambiguous.update(block.unique_ids[pd.Index(block.ids).duplicated(False)])
    sizes = tuple(len(block.ids) for block in blocks) if len(blocks) > 1 else ()
    return Schema(covariates, names, frozenset(ambiguous), sizes)


def assemble(
    arranged: Arrangement,
    others: list[Arrangement],
    request: Request,
    sheet: SampleSheet | None,
    account: Account,
) -> Study:
    """The study of `arranged`, with the features of the `others` beside its own."""
    samples = Selection(arranged, sheet, request, account)
    controls = samples.take_controls()
    places = [samples.keep_shared(other) for other in others]
    samples.keep_where()
    y, outcome = samples.keep_labelled() if request.wants_labels else (None, None)
    samples.require_unique_ids()
    design = _design(samples, request, account)
    covariates, types = _covariates(samples, y, request, account)
    kept, index, source = samples.kept, samples.index, samples.source

    positions, aside = choose_features(arranged, samples.positions, request, account)
    if not len(positions) and not covariates:
        raise InputError(
            f"{arranged.source} has no columns of numbers left to use as features. It was read as "
            f"{arranged.format}, {arranged.orientation}, with the columns "
            f"{listing(arranged.names)}. Check --exclude and --orientation; if it is a sample "
            "sheet, give it as --samples."
        )
    rows, n = np.concatenate([np.flatnonzero(kept), np.flatnonzero(controls)]), len(index)
    blocks = [read_block(arranged, rows, positions, account)]
    for other, place in zip(others, places, strict=True):
        blocks.append(read_joined(other, place[rows], n, request, account))
    if others:
        blocks = told_apart(blocks, request.markers)
    if controls.any() and not request.is_scoring:
        blocks = [steady_in_controls(block, n, account) for block in blocks]
    matrix, censoring = side_by_side(blocks)
    ids = pd.Index(np.concatenate([block.unique_ids for block in blocks]).tolist())
    X = pd.DataFrame(matrix[:n], index=index, columns=ids, copy=False)
    injections = pd.DataFrame(matrix[n:], index=arranged.samples[controls], columns=ids)
    for name, covariate in covariates.items():
        X[name] = covariate
    metadata = {
        name: values[kept]
        for name, values in (aside | samples.annotations).items()
        if name not in covariates
    }
    study = Study(
        X=X,
        y=y,
        outcome=outcome,
        design=design,
        schema=_schema(blocks, types),
        censoring=None if censoring is None else censoring[:n],
        quality_controls=injections if controls.any() else None,
        metadata=pd.DataFrame(metadata, index=index),
        preprocessing=known_of_all(blocks),
        format=arranged.format,
        orientation=arranged.orientation,
        exclusions=tuple(account.exclusions),
        notes=tuple(account.notes),
        warnings=tuple(account.warnings),
        source=arranged.source,
        measured=tuple(
            known[position]
            for name in request.measured
            for known in (list(X.columns), list(metadata))
            if (position := find(name, known, source)) is not None
        ),
    )
    return study if request.is_scoring else _without_echoes(study, matrix[:n])


def _without_echoes(study: Study, features: np.ndarray) -> Study:
    """Set aside the features that are the outcome in another form, and refuse such a covariate."""
    if study.outcome is None:
        return study
    y, X, names = np.asarray(study.y), study.X, study.X.columns
    clinical = X[list(study.covariates)].apply(pd.to_numeric, errors="coerce").to_numpy(float)
    of_features, of_covariates = (
        ids[study.outcome.echoes(y, ids.tolist(), values)].difference(study.measured, sort=False)
        for ids, values in (
            (names[: study.n_features], features),
            (names[study.n_features :], clinical),
        )
    )
    if len(of_covariates):
        raise InputError(
            f"The covariate {listing(of_covariates)} looks like a form of the outcome. Leave it "
            "out or, if it was known at the start of follow-up, give it as --measured too."
        )
    return study.set_aside(of_features.tolist(), "looks like the outcome; if not, give --measured")
