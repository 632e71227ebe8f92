"""A study as the rest of the package sees it, whatever file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd


@dataclass(frozen=True)
class Exclusion:
    """Samples or columns that were in a file and are not in the study."""

    kind: Literal["sample", "feature"]
    reason: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Study:
    """Values, labels and design, with an account of everything that was left out.

    Attributes
    ----------
    X : samples x features, indexed by sample id; a gap is NaN. Covariates, numeric or text,
        are its last columns.
    y : each sample's position in `classes`, so 1 is a case. None where no label was asked for.
    classes : (control, case), or every class; a pooled class is named like "CAB+CCD".
    ordered : whether `classes` run from least to most diseased.
    groups, batches : a patient or pair, and a site or run, for each sample.
    covariates : the columns of `X` that are clinical variables.
    metadata : the sample columns that are not in `X`, as text.
    preprocessing : what the format knows (`log`, `counts`, `zero_is_missing`), as arguments
        for a classifier.
    format, orientation : how the file was read, in words.
    exclusions : what was dropped, and why.
    notes, warnings : what the reader did, and what needs a second look, as sentences.
    source : the name of the file.
    measured : columns that the user vouches for, so that they are never taken for a leak.
    """

    X: pd.DataFrame
    y: pd.Series | None = None
    classes: tuple[str, ...] = ()
    ordered: bool = False
    groups: pd.Series | None = None
    batches: pd.Series | None = None
    covariates: tuple[str, ...] = ()
    metadata: pd.DataFrame = field(default_factory=pd.DataFrame)
    preprocessing: dict[str, bool] = field(default_factory=dict)
    format: str = "table"
    orientation: str = "samples in rows"
    exclusions: tuple[Exclusion, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    source: str = "the table"
    measured: tuple[str, ...] = ()


def without_columns(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A view of the other columns, which pandas 2 would copy if these were sliced or dropped."""
    rest = table.copy(deep=False) if names else table
    for name in names:
        del rest[name]
    return rest
