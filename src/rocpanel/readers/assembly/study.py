"""Which samples are in the study, and all that is known about them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import absent, counted, find, listing, repeated, value_key
from rocpanel.outcomes import outcome_of
from rocpanel.readers.assembly.features import choose_features, name_features
from rocpanel.readers.assembly.values import extract_values
from rocpanel.readers.formats.arrangement import Arrangement
from rocpanel.readers.request import Account, Request
from rocpanel.readers.samples.columns import read_covariate, read_factor, require_variation
from rocpanel.readers.samples.labels import assign_classes, select
from rocpanel.readers.samples.sheet import SampleSheet
from rocpanel.study import Design, Schema, Study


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


def assemble(
    arranged: Arrangement,
    request: Request,
    sheet: SampleSheet | None,
    account: Account,
) -> Study:
    samples = arranged.samples
    if len(samples) < 1 + request.wants_labels:
        raise _too_few(arranged.source, len(samples))
    kept, joined = np.ones(len(samples), dtype=bool), dict[str, np.ndarray]()
    if sheet is not None:
        kept, joined = sheet.join(samples, arranged.source, account)
    columns = _SampleColumns(arranged, joined, sheet.name if sheet else None)
    source = columns.source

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
    names = name_features(arranged, positions, account)
    matrix, censoring = extract_values(arranged, kept, positions, account)
    X = pd.DataFrame(matrix, index=index, columns=names, copy=False)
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
        schema=Schema(covariates=types),
        censoring=censoring,
        metadata=pd.DataFrame(metadata, index=index),
        preprocessing=dict(arranged.preprocessing),
        format=arranged.format,
        orientation=arranged.orientation,
        exclusions=tuple(account.exclusions),
        notes=tuple(account.notes),
        warnings=tuple(account.warnings),
        source=arranged.source,
        measured=tuple(
            X.columns[place]
            for name in request.measured
            if (place := find(name, list(X.columns), source)) is not None
        ),
    )
