"""The fields of a model file, and how they must agree. docs/model-file.md describes each."""

from itertools import compress
from typing import Annotated, Literal

import msgspec

from rocpanel.model.formula import LevelRule
from rocpanel.model.record import Record
from rocpanel.outcomes import KINDS, Outcome

FORMAT_VERSION = 2

Positive = Annotated[float, msgspec.Meta(gt=0)]


class Header(msgspec.Struct):
    format_version: Annotated[int, msgspec.Meta(ge=1)]


class Term(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    kind: Literal["marker", "covariate"]
    level: str | None
    sample_level: int | None
    log_knee: Positive | None
    undetected: float
    limit: float | None
    blank: Literal["low", "centre"]
    centre: float
    spread: Positive
    squash: bool
    training_mean: float
    training_sd: Positive


class Level(msgspec.Struct, forbid_unknown_fields=True):
    rule: LevelRule
    references: Annotated[list[str], msgspec.Meta(min_length=1)]
    typical: list[float]

    def is_whole(self) -> bool:
        usable = self.rule != "ratio" or all(value > 0 for value in self.typical)
        return usable and len(self.typical) == len(self.references) * (self.rule != "total")


class File(Header, forbid_unknown_fields=True):
    rocpanel_version: str
    method: str
    outcome: str
    classes: Annotated[list[str], msgspec.Meta(min_length=2)]
    case: str | None
    markers: list[str]
    zero_is_missing: bool
    floor: float | None
    ceiling: float | None
    terms: Annotated[list[Term], msgspec.Meta(min_length=1)]
    weights: list[list[float]]
    cut_off: float | None
    cut_off_rule: str
    logit_slopes: list[list[float]]
    logit_intercepts: list[float]
    levels: list[Level]
    display_names: dict[str, str] = {}
    ambiguous: list[str] = []
    record: Record | None = None

    def predicted(self) -> Outcome:
        if self.outcome not in KINDS:
            raise ValueError(f"`outcome` is none of {', '.join(KINDS)}")
        return KINDS[self.outcome](tuple(self.classes))

    def __post_init__(self) -> None:
        outcome, n_classes = self.predicted(), len(self.classes)
        n_scores, is_marker = len(outcome.score_names), [t.kind == "marker" for t in self.terms]
        levels = {t.sample_level for t in self.terms} - {None}
        for field, agrees in (
            ("weights", [len(row) for row in self.weights] == [len(self.terms)] * n_scores),
            ("logit_slopes", [len(row) for row in self.logit_slopes] == [n_scores] * n_classes),
            ("logit_intercepts", len(self.logit_intercepts) == n_classes),
            ("cut_off", (self.cut_off is None) == (outcome.case is None)),
            ("case", self.case == outcome.case),
            ("classes", len(set(self.classes)) == n_classes),
            ("terms", len({(t.name, t.level) for t in self.terms}) == len(self.terms)),
            ("level", all(t.level is None for t in compress(self.terms, is_marker))),
            ("floor", self.floor is None or self.ceiling is None or self.floor < self.ceiling),
            ("levels", levels == set(range(len(self.levels)))),
            ("typical", all(level.is_whole() for level in self.levels)),
            ("record", self.record is None or self.record.suits(outcome)),
            ("markers", self.markers == [t.name for t in compress(self.terms, is_marker)]),
        ):
            if not agrees:
                raise ValueError(f"`{field}` does not agree with the rest of the file")
