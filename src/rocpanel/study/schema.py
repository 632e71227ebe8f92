"""What each column is: decided once, when a table is read, and kept in the model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from rocpanel.common.names import shorten

ColumnType = Literal["number", "category"]


class Column(NamedTuple):
    """One column. A model finds it by its `id`; people know it by its `name`."""

    id: str
    name: str
    role: Literal["feature", "covariate"]
    type: ColumnType


@dataclass(frozen=True)
class Schema:
    """The description of a table's columns, by id.

    A table can have a million columns, so only the exceptions are stored: any other column is a
    numeric feature whose name is its id.

    Attributes
    ----------
    covariates : mapping of str to {"number", "category"}
        The clinical columns, and the type of each.
    names : mapping of str to str
        The names to show beside the ids, such as gene symbols.
    ambiguous : frozenset of str
        Ids that more than one column had in the file, before a suffix told them apart.
    blocks : tuple of int
        The number of features from each joined file, in column order. Empty for one file.
    """

    covariates: Mapping[str, ColumnType] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)
    ambiguous: frozenset[str] = frozenset()
    blocks: tuple[int, ...] = ()

    def __getitem__(self, id: str) -> Column:
        name = self.names.get(id, id)
        if id in self.covariates:
            return Column(id, name, "covariate", self.covariates[id])
        return Column(id, name, "feature", "number")

    def label(self, id: str, limit: int = 60) -> str:
        """A column as a table, figure or message shows it: its name, and its id if that differs."""
        name = self.names.get(id, id)
        if name == id:
            return shorten(id, limit)
        short_id = shorten(id, max(limit // 3, limit - len(name) - 3))
        return f"{shorten(name, limit - len(short_id) - 3)} ({short_id})"

    def with_covariates(self, table: pd.DataFrame, ids: Iterable[str]) -> Self:
        """Make these columns covariates too. One whose type is not known yet goes by its dtype."""
        found: dict[str, ColumnType] = {
            id: "number" if pd.api.types.is_numeric_dtype(table[id].infer_objects()) else "category"
            for id in ids
            if id not in self.covariates
        }
        rest = self.without_features(table.columns.get_indexer(list(found)))
        return replace(rest, covariates={**self.covariates, **found})

    def without_features(self, places: np.ndarray) -> Self:
        """The same where the columns at these positions are no longer features."""
        block_of = np.searchsorted(np.cumsum(self.blocks), places, "right")
        sizes = (size - int((block_of == place).sum()) for place, size in enumerate(self.blocks))
        return replace(self, blocks=tuple(sizes))

    def restricted_to(self, ids: Iterable[str]) -> Self:
        kept = list(ids)
        return type(self)(
            {id: self.covariates[id] for id in kept if id in self.covariates},
            {id: self.names[id] for id in kept if id in self.names},
            self.ambiguous.intersection(kept),
        )
