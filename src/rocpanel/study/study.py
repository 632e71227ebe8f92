"""Values, outcome and design, with an account of everything that was left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags, Ints
from rocpanel.common.names import require
from rocpanel.outcomes import Outcome
from rocpanel.study.design import Design, Factor
from rocpanel.study.schema import Schema


@dataclass(frozen=True)
class Exclusion:
    """Samples or columns that were in a file and are not in the study."""

    kind: Literal["sample", "feature"]
    reason: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Study:
    """A table with all that is known about its samples and columns.

    Attributes
    ----------
    X : DataFrame of shape (n_samples, n_features + n_covariates)
        Indexed by sample id, with the covariates last. A gap is NaN.
    y : Series or None
        Each sample's position in `classes`, so 1 is a case. None where no label was asked for.
    outcome : Outcome or None
        What is to be predicted: the classes, and whether they are ordered.
    design : Design
        The groups, batches and cohorts.
    schema : Schema
        Each column's display name, role and type.
    censoring : int8 ndarray of shape (n_samples, n_features), or None
        -1 where a cell was below a limit of detection, 1 where it was above one, and otherwise 0.
        `X` holds the limit there, or NaN if the file did not state it. None if there is no such
        cell.
    quality_controls : DataFrame or None
        The values of the pooled QC injections, with the feature columns of `X`.
    metadata : DataFrame
        The sample columns that are not in `X`, as text.
    preprocessing : dict
        What the format knows about the values, as arguments for a classifier. Where joined files
        differ, `counts` and `log` are tuples, with a bool or "auto" for each of `schema.blocks`.
    format, orientation, source : str
        How the file was read, in words, and its name.
    exclusions : tuple of Exclusion
        What was dropped, and why.
    notes, warnings : tuple of str
        What the reader did, and what needs a second look.
    measured : tuple of str
        Columns that the user vouches for, so that they are never taken for a leak.
    """

    X: pd.DataFrame
    y: pd.Series | None = None
    outcome: Outcome | None = None
    design: Design = field(default_factory=Design)
    schema: Schema = field(default_factory=Schema)
    censoring: np.ndarray | None = None
    quality_controls: pd.DataFrame | None = None
    metadata: pd.DataFrame = field(default_factory=pd.DataFrame().copy)  # quicker than a new one
    preprocessing: dict[str, Any] = field(default_factory=dict)
    format: str = "table"
    orientation: str = "samples in rows"
    exclusions: tuple[Exclusion, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    source: str = "the table"
    measured: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.y is not None:
            # Given on its own, `y` must still say that its 0 and 1 are positions and not labels.
            self.y.attrs["outcome"] = self.outcome

    @property
    def classes(self) -> tuple[str, ...]:
        """(control, case), or every class. A pooled class is named like "CAB+CCD"."""
        return self.outcome.classes if self.outcome else ()

    @property
    def strata(self) -> Ints:
        """Each sample's position in `classes`. Only a study with labels has them."""
        assert self.outcome is not None and self.y is not None
        return self.outcome.strata(self.y.to_numpy())

    @property
    def covariates(self) -> tuple[str, ...]:
        return tuple(self.schema.covariates)

    @property
    def n_features(self) -> int:
        return self.X.shape[1] - len(self.schema.covariates)

    @property
    def groups(self) -> pd.Series | None:
        return self._by_sample(self.design.groups)

    @property
    def batches(self) -> pd.Series | None:
        return self._by_sample(self.design.batches)

    @property
    def cohorts(self) -> pd.Series | None:
        return self._by_sample(self.design.cohorts)

    def column(self, option: str, wanted: str) -> pd.Series:
        """The column that an option names, among the metadata or else in `X`."""
        names = [*self.metadata.columns, *self.X.columns]
        name = names[require(option, wanted, names, self.source)]
        return (self.metadata if name in self.metadata else self.X)[name]

    def take(self, rows: Flags) -> "Study":
        """The study of some of the samples."""
        return replace(
            self,
            X=self.X.loc[rows],
            y=None if self.y is None else self.y.loc[rows],
            design=self.design.take(rows).renumbered(),
            censoring=None if self.censoring is None else self.censoring[rows],
            metadata=self.metadata.loc[rows] if len(self.metadata) else self.metadata,
        )

    def with_covariates(self, ids: Iterable[str]) -> "Study":
        """The study with these columns of `X` as covariates too, and so moved to its end."""
        new = [id for id in ids if id not in self.schema.covariates]
        if not new:
            return self
        X, censoring = without_columns(self.X, new), self.censoring
        for id in new:
            X[id] = self.X[id]
        if censoring is not None:
            censoring = np.delete(censoring, self.X.columns.get_indexer(new), axis=1)
        schema = self.schema.with_covariates(self.X, new)
        return replace(self, X=X, schema=schema, censoring=censoring)

    def set_aside(self, ids: Sequence[str], reason: str) -> "Study":
        """The study with these features among its metadata, where they cannot be markers."""
        if not ids:
            return self
        censoring, places = self.censoring, self.X.columns.get_indexer(ids)
        moved = {id: self.X[id].map(str).str.removesuffix(".0").replace("nan", "") for id in ids}
        return replace(
            self,
            X=without_columns(self.X, ids),
            censoring=None if censoring is None else np.delete(censoring, places, axis=1),
            metadata=self.metadata.assign(**moved),
            schema=self.schema.without_features(places),
            exclusions=(*self.exclusions, Exclusion("feature", reason, tuple(ids))),
        )

    def _by_sample(self, factor: Factor | None) -> pd.Series | None:
        return factor and pd.Series(factor.values, self.X.index, name=factor.column)


def without_columns(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A view of the other columns, which pandas 2 would copy if these were sliced or dropped."""
    rest = table.copy(deep=False) if names else table
    for name in names:
        del rest[name]
    return rest
