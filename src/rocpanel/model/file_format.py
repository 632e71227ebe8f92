"""The fields of a model file, and how they must agree. docs/model-file.md describes each."""

from itertools import compress
from typing import Annotated, Literal

import msgspec

from rocpanel.model.formula import LevelRule
from rocpanel.model.record import Record
from rocpanel.model.transfers import Transfer
from rocpanel.outcomes import KINDS, Outcome

FORMAT_VERSION = 2

Positive = Annotated[float, msgspec.Meta(gt=0)]


class Header(msgspec.Struct):
    format_version: Annotated[int, msgspec.Meta(ge=1)]


class Transform(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    sample_level: int | None
    log_knee: Positive | None
    undetected: float
    limit: float | None
    blank: Literal["low", "centre"]


class Term(Transform, forbid_unknown_fields=True):
    kind: Literal["marker", "covariate"]
    level: str | None
    centre: float
    spread: Positive
    squash: bool
    training_mean: float
    training_sd: Positive


class Level(msgspec.Struct, forbid_unknown_fields=True):
    rule: LevelRule
    references: Annotated[list[str], msgspec.Meta(min_length=1)]
    typical: list[float]
    quantile: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.5

    def is_whole(self) -> bool:
        usable = self.rule != "ratio" or all(value > 0 for value in self.typical)
        return usable and len(self.typical) == len(self.references) * (self.rule != "total")


class SiteTerm(Transform, forbid_unknown_fields=True):
    offset: float
    slope: Positive


class Site(msgspec.Struct, forbid_unknown_fields=True):
    terms: list[SiteTerm]
    levels: list[Level]


class Profile(msgspec.Struct, forbid_unknown_fields=True):
    shares: list[Annotated[float, msgspec.Meta(ge=0)]]
    means: list[list[float]]
    sds: list[list[Annotated[float, msgspec.Meta(ge=0)]]]
    term_means: list[list[float]]
    term_covariance: list[list[float]] | None

    def suits(self, n_classes: int, n_terms: int) -> bool:
        by_class = self.means, self.sds, self.term_means
        return (
            len(self.shares) == n_classes
            and any(self.shares)
            and all([*map(len, table)] == [n_terms] * n_classes for table in by_class)
            and [*map(len, self.term_covariance or [])] in ([], [n_terms] * n_terms)
        )


def _uses_its_levels(part: "Site | File") -> bool:
    return {term.sample_level for term in part.terms} - {None} == set(range(len(part.levels)))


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
    horizon: Annotated[float, msgspec.Meta(ge=0)] | None = None
    display_names: dict[str, str] = {}
    ambiguous: list[str] = []
    record: Record | None = None
    profile: Profile | None = None
    sites: dict[str, Site] = {}
    substitutes: dict[str, dict[str, Annotated[float, msgspec.Meta(ge=-1, le=1)]]] = {}
    transfers: tuple[Transfer, ...] = ()

    def predicted(self) -> Outcome:
        if self.outcome not in KINDS:
            raise ValueError(f"`outcome` is none of {', '.join(KINDS)}")
        return KINDS[self.outcome].restored(tuple(self.classes), self.horizon)

    def __post_init__(self) -> None:
        outcome, n_classes = self.predicted(), len(self.classes)
        n_scores, is_marker = len(outcome.score_names), [t.kind == "marker" for t in self.terms]
        sites, names = self.sites.values(), [t.name for t in self.terms]
        parts: list[Site | File] = [self, *sites]
        for field, agrees in (
            ("weights", [len(row) for row in self.weights] == [len(self.terms)] * n_scores),
            ("logit_slopes", [len(row) for row in self.logit_slopes] == [n_scores] * n_classes),
            ("logit_intercepts", len(self.logit_intercepts) == n_classes),
            ("cut_off", (self.cut_off is not None) == outcome.has_cut_off),
            ("case", self.case == outcome.case),
            ("classes", len(set(self.classes)) == n_classes),
            ("terms", len({(t.name, t.level) for t in self.terms}) == len(self.terms)),
            ("level", all(t.level is None for t in compress(self.terms, is_marker))),
            ("floor", self.floor is None or self.ceiling is None or self.floor < self.ceiling),
            ("levels", all(map(_uses_its_levels, parts))),
            ("typical", all(level.is_whole() for part in parts for level in part.levels)),
            ("sites", all([t.name for t in site.terms] == names for site in sites)),
            ("profile", self.profile is None or self.profile.suits(n_classes, len(names))),
            ("record", self.record is None or self.record.suits(outcome)),
            ("markers", self.markers == [t.name for t in compress(self.terms, is_marker)]),
        ):
            if not agrees:
                raise ValueError(f"`{field}` does not agree with the rest of the file")
