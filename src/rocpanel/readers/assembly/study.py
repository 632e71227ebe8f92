"""Which samples are in the study, and all that is known about them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags
from rocpanel.common.errors import InputError
from rocpanel.common.names import absent, counted, find, listing, repeated, value_key
from rocpanel.outcomes import outcome_of
from rocpanel.readers.assembly.blocks import (
    FEWEST_INJECTIONS,
    Block,
    known_of_all,
    read_block,
    read_joined,
    rows_in,
    side_by_side,
    steady_in_controls,
    told_apart,
)
from rocpanel.readers.assembly.features import choose_features
from rocpanel.readers.formats.arrangement import Arrangement
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.columns import read_covariate, read_factor, require_variation
from rocpanel.readers.samples.labels import assign_classes, select, tally
from rocpanel.readers.samples.sheet import SampleSheet
from rocpanel.study import Design, Schema, Study
from rocpanel.study.schema import ColumnType


class _SampleColumns:
    """Finds the columns that options name, in the sheet or the table, and remembers them."""

    def __init__(
        self, arranged: Arrangement, joined: dict[str, np.ndarray], sheet: str | None
    ) -> None:
        self._arranged, self._joined = arranged, joined
        self.source = f"{arranged.source} with {sheet}" if sheet else arranged.source
        self.annotations = arranged.annotations | joined
        self.positions: set[int] = set()

    def get(self, option: str, wanted: str) -> tuple[str, np.ndarray]:
        arranged = self._arranged
        found = []
        for columns in (self._joined, arranged.annotations):
            if (place := find(wanted, list(columns), self.source)) is not None:
                found.append(list(columns.items())[place])
        # A gene SEX is not the sheet's column `sex`.
        if not found or wanted in arranged.names or found[0][0] in arranged.names:
            name = found[0][0] if found and wanted not in arranged.names else wanted
            if (place := find(name, arranged.names, arranged.source)) is not None:
                self.positions.add(place)
                found.append((arranged.names[place], arranged.text(place)))
        if not found:
            raise absent(option, wanted, [*self.annotations, *arranged.names], self.source)
        name, values = found[0]
        for _, other in found[1:]:
            for sample, one, two in zip(arranged.samples, values, other, strict=True):
                if one and two and value_key(one) != value_key(two):
                    raise InputError(
                        f"{self.source}: both have a column {name!r}, and for sample {sample!r} "
                        f"they say {two!r} and {one!r}. Correct or rename one of them."
                    )
        self.annotations[name] = values
        return name, values


def _too_few(source: str, count: int) -> InputError:
    return InputError(
        f"{source} has too few samples: {counted(count, 'sample')}. Give a file with the whole "
        "study in it, and check --where and --orientation."
    )


def _controls(arranged: Arrangement, columns: _SampleColumns, request: Request) -> Flags:
    """The QC injections: by the label, or else by any other column that has their name."""
    if request.qc is None:
        return np.zeros(len(arranged.samples), dtype=bool)
    labels = [columns.get("--label", request.label)[1]] if request.label else []
    for values in [*labels, *columns.annotations.values()]:
        found = np.array([value_key(value) == value_key(request.qc) for value in values])
        if found.sum() >= FEWEST_INJECTIONS or (found.any() and request.is_scoring):
            return found
    seen = f" The labels are {tally(labels[0].tolist())}." if labels else " Give --label too."
    raise InputError(
        f"--qc needs at least {FEWEST_INJECTIONS} injections labelled {request.qc!r}, and "
        f"{columns.source} has fewer.{seen}"
    )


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
    samples = arranged.samples
    if len(samples) < 1 + request.wants_labels:
        raise _too_few(arranged.source, len(samples))
    kept, joined = np.ones(len(samples), dtype=bool), dict[str, np.ndarray]()
    if sheet is not None:
        spelled = [samples] if arranged.headings is None else [samples, arranged.headings]
        kept, joined = sheet.join(max(spelled, key=sheet.count_matches), arranged.source, account)
    columns = _SampleColumns(arranged, joined, sheet.name if sheet else None)
    source = columns.source

    controls = _controls(arranged, columns, request)
    account.drop("sample", "QC injection", samples[controls].tolist())
    kept &= ~controls
    places = [rows_in(other, samples, account) for other in others]
    for other, place in zip(others, places, strict=True):
        if (place < 0).all():
            raise InputError(
                f"No sample of {arranged.source} ({listing(samples, 3)}) is in {other.source} "
                f"({listing(other.samples, 3)}), given as --join. Spell the ids alike in both."
            )
        lost, unused = kept & (place < 0), np.delete(other.samples, place[place >= 0])
        account.leave_out(f"in {arranged.source} but not in {other.source}", samples[lost].tolist())
        account.leave_out(f"in {other.source} but not in {arranged.source}", unused.tolist())
        kept &= ~lost

    for column, wanted in request.where.items():
        if column not in arranged.filtered:
            meets = select(columns.get("--where", column)[1], column, wanted, source)
            reason = f"{column} is not {' or '.join(wanted)}"
            account.drop("sample", reason, samples[kept & ~meets].tolist())
            kept &= meets
    if len(samples[kept]) < 1 + request.wants_labels:
        raise _too_few(source, len(samples[kept]))

    y, classes, label = None, tuple[str, ...](), request.label or arranged.own_label
    if request.wants_labels:
        if label is None:
            raise InputError(
                f"Name the column of {source} that holds the classes with --label. "
                "`rocpanel inspect` lists those that could."
            )
        label, values = columns.get("--label", label)
        request = replace(request, label=label)
        y, classes = assign_classes(values[kept], samples[kept], source, request, account)
        kept[kept], y = y >= 0, y[y >= 0]
    if twice := repeated(samples[kept]):
        raise InputError(
            f"{arranged.source} has repeated sample ids: {listing(twice)}. Give each sample its "
            "own id, or name another column with --id. If they are one patient's replicates, give "
            "the patient's column as --group; if the table has a row for each value, give --long."
        )
    index = pd.Index(samples[kept].tolist(), name="sample")

    def column_of(option: str, wanted: str) -> pd.Series:
        name, values = columns.get(option, wanted)
        return pd.Series(values[kept], index=index, name=name, dtype=object)

    design = {
        part: read_factor(option, column_of(option, given), source, account)
        for part, option, given in (
            ("groups", "--group", request.group),
            ("batches", "--batch", request.batch),
        )
        if given
    }
    covariates, types = {}, {}
    for given in request.covariates:
        column = column_of("--covariate", given)
        if y is not None and column.name == label:
            raise InputError(f"{label!r} is the label, so it cannot be a --covariate too.")
        marks = sheet.marks if sheet and column.name in joined else arranged.cells.marks
        # A locked model asks for a covariate under the name that it knows.
        name = given if request.is_scoring else str(column.name)
        known = request.schema.covariates.get(given) if request.schema else None
        covariates[name], types[name] = read_covariate(column, known, marks, source, account)
        if y is not None and not request.is_scoring:
            require_variation(name, covariates[name], source)

    positions, aside = choose_features(arranged, columns.positions, request, account)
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
    for name, covariate in covariates.items():
        X[name] = covariate
    metadata = {
        name: values[kept]
        for name, values in (aside | columns.annotations).items()
        if name not in covariates
    }
    return Study(
        X=X,
        y=None if y is None else pd.Series(y, index=index, name=label),
        outcome=None if y is None else outcome_of(classes, bool(request.order)),
        design=Design.of(len(X), **design),
        schema=_schema(blocks, types),
        censoring=None if censoring is None else censoring[:n],
        quality_controls=pd.DataFrame(matrix[n:], samples[controls], ids)
        if controls.any()
        else None,
        metadata=pd.DataFrame(metadata, index=index),
        preprocessing=known_of_all(blocks),
        format=arranged.format,
        orientation=arranged.orientation,
        exclusions=tuple(account.exclusions),
        notes=tuple(account.notes),
        warnings=tuple(account.warnings),
        source=arranged.source,
        measured=tuple(
            X.columns[position]
            for name in request.measured
            if (position := find(name, list(X.columns), source)) is not None
        ),
    )
