"""Format version 1, and its migration. It had one log for all markers, and neutral blanks."""

from typing import Annotated, Any, Literal

import msgspec

from rocpanel.model import file_format
from rocpanel.model.file_format import Header, Positive
from rocpanel.outcomes import outcome_of

# Version 1 had no value for "not detected": it becomes this many training SDs under the mean.
_UNDETECTED_IN_SDS = 3


class _Term(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    kind: Literal["marker", "covariate"]
    level: str | None
    centre: float
    spread: Positive
    squash: bool
    training_mean: float
    training_sd: Positive


class File(Header, forbid_unknown_fields=True):
    rocpanel_version: str
    method: str
    classes: Annotated[list[str], msgspec.Meta(min_length=2)]
    case: str | None
    ordered: bool
    markers: list[str]
    zero_is_missing: bool
    floor: float | None
    ceiling: float | None
    log_knee: Positive | None
    missing_value: Literal["centre"]
    terms: Annotated[list[_Term], msgspec.Meta(min_length=1)]
    weights: list[list[float]]
    cut_off: float | None
    cut_off_rule: str
    logit_slopes: list[list[float]]
    logit_intercepts: list[float]
    library: list[str]

    def migrated(self) -> file_format.File:
        markers = [term.name for term in self.terms if term.kind == "marker"]
        for field, agrees in (
            ("case", self.case == outcome_of(self.classes, self.ordered).case),
            ("library", not self.library or set(markers) <= set(self.library)),
        ):
            if not agrees:
                raise ValueError(f"`{field}` does not agree with the rest of the file")
        kept = set(self.__struct_fields__) & set(file_format.File.__struct_fields__)
        fields: dict[str, Any] = {name: getattr(self, name) for name in kept}
        fields |= {
            "format_version": file_format.FORMAT_VERSION,
            "outcome": outcome_of(self.classes, self.ordered).kind,
            "terms": [self._term(term) for term in self.terms],
            "levels": [file_format.Level("total", self.library, [])] if self.library else [],
        }
        return file_format.File(**fields)

    def _term(self, term: _Term) -> file_format.Term:
        is_marker = term.kind == "marker"
        return file_format.Term(
            **msgspec.structs.asdict(term),
            sample_level=0 if is_marker and self.library else None,
            log_knee=self.log_knee if is_marker else None,
            undetected=term.training_mean - _UNDETECTED_IN_SDS * term.training_sd,
            limit=None,
            blank="centre",
        )
