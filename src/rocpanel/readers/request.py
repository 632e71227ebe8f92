"""What the user asked for, and the running account of what was done about it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from rocpanel.common.errors import InputError
from rocpanel.study import Exclusion


@dataclass(frozen=True)
class Request:
    """The options of `read_study`, each in one form."""

    label: str | None = None
    case: tuple[str, ...] = ()
    control: tuple[str, ...] = ()
    multiclass: bool = False
    order: tuple[str, ...] = ()
    samples: Path | None = None
    id: str | None = None
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)
    exclude: tuple[str, ...] = ()
    group: str | None = None
    batch: str | None = None
    covariates: tuple[str, ...] = ()
    measured: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()
    orientation: str | None = None
    long: tuple[str, ...] = ()
    sheet: str | None = None
    layer: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if bool(self.case or self.control) + bool(self.multiclass or self.order) > 1:
            raise InputError("Give --case and --control, or --multiclass or --order; not both.")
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

    @property
    def wants_labels(self) -> bool:
        return bool(self.label or self.case or self.control or self.multiclass or self.order)

    @property
    def roles(self) -> list[tuple[str, str]]:
        """(option, column) for each column that says something about the samples."""
        single = [("--label", self.label), ("--group", self.group), ("--batch", self.batch)]
        return (
            [(option, name) for option, name in single if name]
            + [("--where", name) for name in self.where]
            + [("--covariate", name) for name in self.covariates]
        )

    @property
    def text_columns(self) -> list[str]:
        """The columns in which `001` is not the number 1."""
        return [name for _, name in self.roles] + [*self.long[:2]] + ([self.id] if self.id else [])


@dataclass
class Account:
    """Everything that the reader did to a file besides copying its values."""

    exclusions: list[Exclusion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def drop(self, kind: Literal["sample", "feature"], reason: str, names: list[str]) -> None:
        if names:
            self.exclusions.append(Exclusion(kind, reason, tuple(names)))
