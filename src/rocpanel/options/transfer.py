"""The options of `transfer`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from rocpanel.common.errors import InputError
from rocpanel.options.classifiers import Choice
from rocpanel.options.declaring import option
from rocpanel.options.reading import MatchOptions, Texts, as_texts


@dataclass(frozen=True, kw_only=True)
class ReferenceOptions:
    """The reference samples"""

    label: str | None = option(
        None, "The column of their classes. A blank is an unlabelled sample.", "COLUMN", common=True
    )
    control: Texts = option((), "The label of the known controls.", "VALUE", common=True)
    case: Texts = option((), "The label of any known cases.", "VALUE", common=True)
    time: str | None = option(None, "For a prognostic panel: their follow-up, if any.", "COLUMN")
    event: str | None = option(None, "Whether that time ended in the event.", "COLUMN")
    group: str | None = option(None, "The patient, where some have several samples.", "COLUMN")


@dataclass(frozen=True, kw_only=True)
class AssayOptions:
    """The new assay"""

    drop: Texts = option((), "A marker that it cannot measure.", "NAME")
    swap: Mapping[str, str] | Texts = option(
        (), "A marker, and the feature that is to take its place.", "OLD=NEW", typed=Texts
    )
    level_from: Texts = option(
        (), "A feature that measures a sample's level, in place of the model's references.", "NAME"
    )
    normalise: Literal["auto", "no"] = option(
        "auto", "auto removes a sample's level if training did; no says that it is gone already."
    )
    ct: bool = option(False, "The values are qPCR cycles, which fall as the amount rises.")
    log: Choice = option("auto", "Whether to log the values. auto logs each skewed marker.")


@dataclass(frozen=True, kw_only=True)
class TransferOptions(MatchOptions, AssayOptions, ReferenceOptions):
    """All of them, each in one form."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("control", "case", "drop", "level_from"):
            object.__setattr__(self, name, as_texts(getattr(self, name)))
        if self.normalise not in ("auto", "no") or self.log not in ("auto", True, False):
            raise InputError("normalise is 'auto' or 'no', and log is 'auto', True or False.")
        if self.level_from and self.normalise == "no":
            raise InputError("--level-from removes a sample's level, and --normalise no keeps it.")

    @property
    def swaps(self) -> list[tuple[str, str]]:
        if isinstance(self.swap, Mapping):
            return [(str(old), str(new)) for old, new in self.swap.items()]
        pairs = [text.partition("=") for text in as_texts(self.swap)]
        for old, equals, new in pairs:
            if not (old and new):
                raise InputError(f"--swap takes OLD=NEW, not {old + equals + new!r}.")
        return [(old.strip(), new.strip()) for old, _, new in pairs]


@dataclass(frozen=True, kw_only=True)
class SiteOption:
    """The site"""

    site: str | None = option(
        None, "For a model from several cohorts: the one that these samples are from.", "NAME"
    )
