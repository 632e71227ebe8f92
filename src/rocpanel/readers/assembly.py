"""From a file's layout and the user's options to a study."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rocpanel.common.errors import InputError
from rocpanel.common.names import absent, counted, find, listing, repeated, value_key
from rocpanel.outcomes import outcome_of
from rocpanel.readers.features import choose_features, extract_values, name_features
from rocpanel.readers.labels import assign_classes, merge_spellings, select
from rocpanel.readers.layout import Layout
from rocpanel.readers.numbers import NOT_MEASURED, Marks, as_cells, parse_numbers
from rocpanel.readers.request import Account, Request
from rocpanel.readers.sample_sheet import SampleSheet
from rocpanel.study import Design, Schema, Study


class _SampleColumns:
    """Finds the columns that options name, in the sheet or the table, and remembers them."""

    def __init__(self, layout: Layout, joined: dict[str, np.ndarray], sheet: str | None) -> None:
        self._layout, self._joined = layout, joined
        self.source = f"{layout.source} with {sheet}" if sheet else layout.source
        self.annotations = layout.annotations | joined
        self.positions: set[int] = set()

    def get(self, option: str, wanted: str) -> tuple[str, np.ndarray]:
        layout = self._layout
        found = []
        for columns in (self._joined, layout.annotations):
            if (place := find(wanted, list(columns), self.source)) is not None:
                found.append(list(columns.items())[place])
        # A gene SEX is not the sheet's column `sex`.
        if not found or wanted in layout.names or found[0][0] in layout.names:
            name = found[0][0] if found and wanted not in layout.names else wanted
            if (place := find(name, layout.names, layout.source)) is not None:
                self.positions.add(place)
                found.append((layout.names[place], layout.text(place)))
        if not found:
            raise absent(option, wanted, [*self.annotations, *layout.names], self.source)
        name, values = found[0]
        for _, other in found[1:]:
            for sample, one, two in zip(layout.samples, values, other, strict=True):
                if one and two and value_key(one) != value_key(two):
                    raise InputError(
                        f"{self.source}: both have a column {name!r}, and for sample {sample!r} "
                        f"they say {two!r} and {one!r}. Correct or rename one of them."
                    )
        self.annotations[name] = values
        return name, values


def _design(
    option: str, name: str, values: np.ndarray, index: pd.Index, source: str, account: Account
) -> pd.Series:
    values = merge_spellings(values, name, account)
    if (values == "").any():
        raise InputError(
            f"{source}: column {name!r}, given as {option}, is blank for "
            f"{listing(index[values == ''])}. Give every sample a value, its own if it shares none."
        )
    return pd.Series(values, index=index, name=name)


def _covariate(
    name: str, values: np.ndarray, marks: Marks, index: pd.Index, source: str, account: Account
) -> pd.Series:
    """Numbers where the column is numbers, and otherwise categories as text."""
    numbers = parse_numbers(as_cells(values.tolist()), marks)
    words = [value for value in values[~np.isfinite(numbers)] if not NOT_MEASURED.fullmatch(value)]
    distinct = len(np.unique(numbers[np.isfinite(numbers)]))
    if not words and (distinct or "none" not in map(value_key, values)):
        return pd.Series(numbers, index=index)
    # Stages such as 1, 2 and 3a are categories; ages with one slip of the hand are not.
    decimals = any(
        re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*( ?\D{1,6})?|-?inf", value.lower()) for value in values
    )
    if words and (decimals or distinct > min(10, len(values) / 2)):
        raise InputError(
            f"{source}: the covariate {name!r} is numbers, but sample "
            f"{index[values == words[0]][0]!r} has {words[0]!r}. Correct or empty the cell, "
            "or give --decimal if its mark is the trouble."
        )
    values = merge_spellings(values, name, account)
    return pd.Series(values, index=index, dtype=object).where(values != "")


def _too_few(source: str, count: int) -> InputError:
    return InputError(
        f"{source} has too few samples: {counted(count, 'sample')}. Give a file with the whole "
        "study in it, and check --where and --orientation."
    )


def assemble(
    layout: Layout, request: Request, sheet: SampleSheet | None, account: Account
) -> Study:
    samples = layout.samples
    if len(samples) < 1 + request.wants_labels:
        raise _too_few(layout.source, len(samples))
    kept, joined = np.ones(len(samples), dtype=bool), dict[str, np.ndarray]()
    if sheet is not None:
        kept, joined = sheet.join(samples, layout.source, account)
    columns = _SampleColumns(layout, joined, sheet.name if sheet else None)
    source = columns.source

    for column, wanted in request.where.items():
        if column not in layout.filtered:
            meets = select(columns.get("--where", column)[1], column, wanted, source)
            reason = f"{column} is not {' or '.join(wanted)}"
            account.drop("sample", reason, samples[kept & ~meets].tolist())
            kept &= meets
    if len(samples[kept]) < 1 + request.wants_labels:
        raise _too_few(source, len(samples[kept]))

    y, classes, label = None, tuple[str, ...](), request.label or layout.own_label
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
            f"{layout.source} has repeated sample ids: {listing(twice)}. Give each sample its own "
            "id, or name another column with --id. If they are one patient's replicates, give "
            "the patient's column as --group; if the table has a row for each value, give --long."
        )
    index = pd.Index(samples[kept].tolist(), name="sample")

    design = {}
    for option, given in (("--group", request.group), ("--batch", request.batch)):
        if given:
            name, values = columns.get(option, given)
            design[option] = _design(option, name, values[kept], index, source, account)
    covariates = {}
    for given in request.covariates:
        name, values = columns.get("--covariate", given)
        if y is not None and name == label:
            raise InputError(f"{name!r} is the label, so it cannot be a --covariate too.")
        marks = sheet.marks if sheet and name in joined else layout.marks
        # A locked model asks for a covariate under the name that it knows.
        covariates[given if request.markers else name] = _covariate(
            name, values[kept], marks, index, source, account
        )

    positions, aside = choose_features(layout, columns.positions, request, account)
    if not len(positions) and not covariates:
        raise InputError(
            f"{layout.source} has no columns of numbers left to use as features. It was read as "
            f"{layout.format}, {layout.orientation}, with the columns {listing(layout.names)}. "
            "Check --exclude and --orientation; if it is a sample sheet, give it as --samples."
        )
    names = name_features(layout, positions, account)
    matrix = extract_values(layout, kept, positions, account)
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
        design=Design.of(len(X), groups=design.get("--group"), batches=design.get("--batch")),
        schema=Schema().with_covariates(X, covariates),
        metadata=pd.DataFrame(metadata, index=index),
        preprocessing=dict(layout.preprocessing),
        format=layout.format,
        orientation=layout.orientation,
        exclusions=tuple(account.exclusions),
        notes=tuple(account.notes),
        warnings=tuple(account.warnings),
        source=layout.source,
        measured=tuple(
            X.columns[place]
            for name in request.measured
            if (place := find(name, list(X.columns), source)) is not None
        ),
    )
