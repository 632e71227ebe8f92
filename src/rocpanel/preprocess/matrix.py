"""The numbers behind a table: measured features, and covariates with levels spelled out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, starmap

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.model import Formula
from rocpanel.model.columns import indicator, levels_of, numeric_values, term_label
from rocpanel.model.formula import Reading
from rocpanel.preprocess import passes
from rocpanel.study import Schema, without_columns
from rocpanel.study.schema import ColumnType

_MOST_LEVELS = 50
_CELLS_AT_ONCE, _FEWEST_ROWS_AT_ONCE = 2**16, 32
# Up to this size a matrix is copied into the one layout that is compiled already. Past it, the
# kernels are compiled for the layout that came, because a copy would double the memory.
_LARGEST_COPY = 2**24


@dataclass(frozen=True)
class Matrix:
    """Raw values for every sample. Columns are numbered features first, then covariate terms.

    `block_sizes` is the number of features from each file, if there were several. `portable` marks
    the features that are measured wherever the panel is to be used, if not all are.
    """

    features: Floats
    clinical: Floats
    block_sizes: tuple[int, ...] = ()
    portable: Flags | None = None

    @property
    def n_features(self) -> int:
        return self.features.shape[1]

    @property
    def blocks(self) -> tuple[range, ...]:
        edges = accumulate(self.block_sizes or [self.n_features], initial=0)
        return tuple(starmap(range, pairwise(edges)))

    def terms(self, rows: Ints, columns: Ints, formula: Formula) -> Iterator[Floats]:
        """The formula's terms, for as many of the rows at a time as stay in the cache."""
        step = max(_CELLS_AT_ONCE // max(len(columns), 1), _FEWEST_ROWS_AT_ONCE)
        for start in range(0, len(rows), step):
            yield formula.terms(self.values(rows[start : start + step], columns, formula))

    def values(self, rows: Ints, columns: Ints, formula: Formula) -> Floats:
        """The formula's `columns` for the given rows, normalised as it expects them."""
        raw = passes.gather(read_only(self.features), rows, columns * formula.measured, *Reading())
        if not formula.measured.all():
            clinical = columns[~formula.measured] - self.n_features
            raw[:, ~formula.measured] = self.clinical[rows[:, None], clinical]
        references = [self.features[rows[:, None], level.references] for level in formula.levels]
        return formula.normalise(raw, formula.sample_levels(references))


@dataclass(frozen=True)
class ColumnNames:
    """What a Matrix's columns are called."""

    features: pd.Index
    clinical: tuple[tuple[str, str | None], ...]

    def term(self, column: int) -> tuple[str, str | None]:
        """A column's name, and its level if it is one."""
        if column < len(self.features):
            return str(self.features[column]), None
        return self.clinical[column - len(self.features)]

    def labels(self, columns: Ints) -> list[str]:
        return [term_label(*self.term(column)) for column in columns.tolist()]


def read_only(values: Floats) -> Floats:
    """A view that cannot be written, since kernels are compiled apart for each kind of array."""
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view


def split_table(table: pd.DataFrame, schema: Schema) -> tuple[Matrix, ColumnNames]:
    """Part `table` into its features and its covariates."""
    measured = without_columns(table, list(schema.covariates))
    if not measured.shape[1]:
        raise InputError("The table has no features to choose markers from.")
    features = numeric_values(measured)
    if features.size <= _LARGEST_COPY:
        features = np.ascontiguousarray(features, dtype=float)
    terms = [term for id, type in schema.covariates.items() for term in _encode(table[id], type)]
    clinical = np.empty((len(table), len(terms)))
    for position, (_, values) in enumerate(terms):
        clinical[:, position] = values
    names = ColumnNames(measured.columns, tuple(name for name, _ in terms))
    return Matrix(read_only(features), read_only(clinical), schema.blocks), names


def _encode(column: pd.Series, type: ColumnType) -> Sequence[tuple[tuple[str, str | None], Floats]]:
    name = str(column.name)
    if (column if type == "number" else levels_of(column)).nunique() < 2:
        raise InputError(
            f"The covariate {name!r} is empty, or the same for every sample. Leave it out."
        )
    if type == "number":
        return [((name, None), numeric_values(column.to_frame())[:, 0])]
    # Every level gets a column. One that no training sample has is constant, and so is dropped.
    levels = sorted(levels_of(column).dropna().unique())
    if len(levels) > _MOST_LEVELS:
        raise InputError(
            f"Covariate {name!r} is text with {len(levels)} different values; the limit is "
            f"{_MOST_LEVELS}. Merge them into fewer, or correct it if it should be numbers."
        )
    return [((name, level), indicator(column, level)) for level in levels]
