"""What the user asked for, and the running account of what was done about it."""

from dataclasses import dataclass, field, replace
from typing import Literal

from rocpanel.common.names import counted, listing
from rocpanel.options.declaring import option
from rocpanel.options.reading import ReadOptions, Texts
from rocpanel.study import Exclusion, Schema


@dataclass(frozen=True, kw_only=True)
class Request(ReadOptions):
    """The options of `read_study`."""

    markers: Texts = option((), "The names that a locked model needs. Only a hint.", flag=None)
    schema: Schema | None = option(
        None,
        "A locked model's columns. Its covariates are read too, each with the type that it says.",
        flag=None,
    )

    described: Texts = option((), "More columns to keep as text, which are no features.", flag=None)
    # Whether the file is one cohort of several, so that a covariate need not vary in it.
    is_part: bool = False

    # Whether this is the request for a `join` file, in which an option holds only if it fits.
    is_joined: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        needed = self.schema.covariates if self.schema else ()
        object.__setattr__(self, "covariates", tuple(dict.fromkeys([*self.covariates, *needed])))

    def for_joined_file(self) -> "Request":
        joined = replace(
            self, samples=None, sheet=None, layer=None, orientation=None, id=None, where={}
        )
        object.__setattr__(joined, "is_joined", True)
        return joined

    @property
    def is_scoring(self) -> bool:
        return self.schema is not None or bool(self.markers)

    @property
    def outcome_column(self) -> str | None:
        return self.label or self.event

    @property
    def wants_labels(self) -> bool:
        return bool(
            self.outcome_column or self.case or self.control or self.multiclass or self.order
        )

    @property
    def roles(self) -> list[tuple[str, str]]:
        """(option, column) for each column that says something about the samples."""
        single = [("--label", self.label), ("--group", self.group), ("--batch", self.batch)]
        single += [("--time", self.time), ("--event", self.event)]
        return (
            [(option, name) for option, name in single if name]
            + [("--cohort", name) for name in filter(None, [self.cohort])]
            + [("a column", name) for name in self.described]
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

    def leave_out(self, reason: str, samples: list[str], worded: str = "") -> None:
        """Drop samples that nobody asked to have dropped, and so warn of it."""
        self.drop("sample", reason, samples)
        if samples:
            self.warnings.append(
                f"Left out {counted(len(samples), 'sample')} {worded or reason}: "
                f"{listing(samples)}."
            )
