"""The options of `read_study`, and of matching a model's markers to a table's columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from rocpanel.common.errors import InputError
from rocpanel.options.declaring import option

Texts = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """The outcome"""

    label: str | None = option(
        None, "The column, or row, that holds the classes.", "COLUMN", common=True
    )
    case: Texts = option(
        (), "The diseased class; several are pooled. 0/1 labels need none.", "VALUE", common=True
    )
    control: Texts = option(
        (), "The class to compare it with; needed if there are more than two.", "VALUE", common=True
    )
    multiclass: bool = option(False, "Instead of a case: one panel that tells every class apart.")
    order: Texts = option(
        (), "Instead of a case: one score, from the least to the most diseased class.", "VALUE"
    )
    time: str | None = option(
        None, "Instead of a label: the time to an event, or to the end of follow-up.", "COLUMN"
    )
    event: str | None = option(
        None, "Whether that time ended in the event. --case says which value does.", "COLUMN"
    )
    horizon: float | None = option(
        None, "The time by which to state risks, if not one near the median follow-up.", "T"
    )


@dataclass(frozen=True, kw_only=True)
class SampleOptions:
    """Samples and columns"""

    samples: Path | None = option(
        None, "A second file of labels and clinical columns, or a CLS file.", "SHEET", common=True
    )
    id: str | None = option(None, "The sample ids, where they are not found unasked.", "COLUMN")
    where: Mapping[str, Texts] = option(
        (),
        "Keep only the samples that have one of the values given for each column.",
        "COLUMN=VALUE",
        typed=Texts,
    )
    join: tuple[Path, ...] = option(
        (), "More features of the same samples, such as another ion mode or omics layer.", "FILE"
    )
    feature_id: str | None = option(
        None, "The column that identifies a feature, where samples are in columns.", "COLUMN"
    )
    feature_name: str | None = option(
        None, "The column to show beside the id, such as a gene symbol.", "COLUMN"
    )
    qc: str | None = option(
        None, "The label of pooled QC injections. Features that vary in them are dropped.", "VALUE"
    )
    exclude: Texts = option((), "Names or patterns of columns that are never markers.", "GLOB")


@dataclass(frozen=True, kw_only=True)
class DesignOptions:
    """Design"""

    group: str | None = option(
        None,
        "A patient or matched pair, never split between training and test.",
        "COLUMN",
        common=True,
    )
    batch: str | None = option(
        None, "A site or run; classes are compared within it.", "COLUMN", common=True
    )
    cohort: str | None = option(
        None,
        "A cohort, which is put on its own scale, and left out in turn.",
        "COLUMN",
        common=True,
    )
    covariates: Texts = option(
        (),
        "A clinical column that is always in, and is not a marker.",
        "COLUMN",
        flag="--covariate",
        common=True,
    )
    measured: Texts = option(
        (), "A real measurement, though it looks like an id, a batch or the label.", "COLUMN"
    )


@dataclass(frozen=True, kw_only=True)
class FormatOptions:
    """File format (needed only where a message asks)"""

    orientation: Literal["auto", "rows", "columns"] | None = option(None, "Where the samples are.")
    long: Texts = option(
        (),
        "The three columns of a table with a row for each value.",
        "SAMPLE FEATURE VALUE",
        typed=tuple[str, str, str],
    )
    sheet: str | None = option(None, "The sheet of a workbook.", "NAME")
    layer: str | None = option(
        None, "A layer of an h5ad file (or raw), or a program's kind of value.", "NAME"
    )
    decimal: str | None = option(None, "The decimal mark, '.' or ','.", "MARK")
    encoding: str | None = option(None, "The text encoding, such as cp1252.", "NAME")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(FormatOptions, DesignOptions, SampleOptions, LabelOptions):
    """All of them, each in one form: one value does for several, and text for a path."""

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            if each.type == Texts:
                object.__setattr__(self, each.name, as_texts(value))
            elif each.type == Path | None and value is not None:
                object.__setattr__(self, each.name, Path(value).expanduser())
        files = tuple(Path(name).expanduser() for name in as_texts(self.join))
        object.__setattr__(self, "join", files)
        object.__setattr__(self, "where", _conditions(self.where))

        if bool(self.case or self.control) + bool(self.multiclass or self.order) > 1:
            raise InputError("Give --case and --control, or --multiclass or --order; not both.")
        if bool(self.time) != bool(self.event) or (self.horizon is not None and not self.time):
            raise InputError("A time to an event needs both --time and --event.")
        if self.time and (self.label or self.multiclass or self.order):
            raise InputError(
                "--time and --event take the place of --label, and have no classes for "
                "--multiclass, --order or --pairwise. Give one kind of outcome."
            )
        if len(self.order) == 1:
            raise InputError("--order needs every class, from least to most diseased.")
        if self.orientation not in (None, "auto", "rows", "columns"):
            raise InputError(
                f"--orientation is where the samples are, 'rows' or 'columns', "
                f"not {self.orientation!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is '.' or ',', not {self.decimal!r}.")
        if len(self.long) not in (0, 3):
            raise InputError("--long takes three columns: the sample, the feature and the value.")


@dataclass(frozen=True, kw_only=True)
class MatchOptions:
    """Markers under other names"""

    mapping: Mapping[str, str] | Path | None = option(
        None,
        "For each name in the model, its name in the table: a file of two columns.",
        "FILE",
        typed=Path,
    )
    ppm: float | None = option(
        None, "Match peaks by m/z, within this many ppm; 10 if they have a retention time.", "X"
    )
    rt_window: float = option(0.2, "How far a peak's retention time may have moved.", "MINUTES")
    near_names: bool = option(
        False, "Accept names that differ by R's changes, an Ensembl version or a group's members."
    )

    def __post_init__(self) -> None:
        for name in ("ppm", "rt_window"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"{name} must be above 0, not {value}.")


def as_texts(values: object) -> Texts:
    if values is None:
        return ()
    if isinstance(values, str) or not isinstance(values, Iterable):
        return (str(values),)
    return tuple(str(value) for value in values)


def _conditions(where: object) -> dict[str, Texts]:
    if isinstance(where, Mapping):
        return {str(column): as_texts(values) for column, values in where.items()}
    conditions: dict[str, Texts] = {}
    for condition in as_texts(where):
        column, equals, value = (part.strip() for part in condition.partition("="))
        if not column or not equals:
            raise InputError(f"--where takes COLUMN=VALUE, not {condition!r}.")
        conditions[column] = (*conditions.get(column, ()), value)
    return conditions
