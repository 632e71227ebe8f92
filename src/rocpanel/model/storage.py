"""The model file: plain JSON with a format version. docs/model-file.md describes it."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from rocpanel.common.errors import InputError
from rocpanel.common.files import write_atomically
from rocpanel.common.version import __version__
from rocpanel.model.formula import Formula, ValueScale
from rocpanel.model.locked import LockedPanel, Term
from rocpanel.outcomes import Calibration, OrderedClasses, outcome_of
from rocpanel.study import Schema

FORMAT_VERSION = 1
_LARGEST_FILE = 256 * 2**20

_Positive = Annotated[float, msgspec.Meta(gt=0)]


class _Header(msgspec.Struct):
    format_version: Annotated[int, msgspec.Meta(ge=1)]


class _Term(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    kind: Literal["marker", "covariate"]
    level: str | None
    centre: float
    spread: _Positive
    squash: bool
    training_mean: float
    training_sd: _Positive


class _File(_Header, forbid_unknown_fields=True):
    rocpanel_version: str
    method: str
    classes: Annotated[list[str], msgspec.Meta(min_length=2)]
    case: str | None
    ordered: bool
    markers: list[str]
    zero_is_missing: bool
    floor: float | None
    ceiling: float | None
    log_knee: _Positive | None
    missing_value: Literal["centre"]
    terms: Annotated[list[_Term], msgspec.Meta(min_length=1)]
    weights: list[list[float]]
    cut_off: float | None
    cut_off_rule: str
    logit_slopes: list[list[float]]
    logit_intercepts: list[float]
    library: list[str]

    def __post_init__(self) -> None:
        n_classes = len(self.classes)
        two = n_classes == 2
        n_scores = 1 if two or self.ordered else n_classes
        for field, agrees in (
            ("weights", [len(row) for row in self.weights] == [len(self.terms)] * n_scores),
            ("logit_slopes", [len(row) for row in self.logit_slopes] == [n_scores] * n_classes),
            ("logit_intercepts", len(self.logit_intercepts) == n_classes),
            ("cut_off", (self.cut_off is not None) == two),
            ("case", self.case == (self.classes[1] if two else None)),
            ("classes", len(set(self.classes)) == n_classes),
            ("terms", len({(t.name, t.level) for t in self.terms}) == len(self.terms)),
            ("level", all(t.level is None for t in self.terms if t.kind == "marker")),
            ("floor", self.floor is None or self.ceiling is None or self.floor < self.ceiling),
            ("library", not self.library or set(self.markers) <= set(self.library)),
            ("markers", self.markers == [t.name for t in self.terms if t.kind == "marker"]),
        ):
            if not agrees:
                raise ValueError(f"`{field}` does not agree with the rest of the file")


def save_model(panel: LockedPanel, path: str | Path) -> None:
    formula, calibration = panel.formula, panel.calibration
    terms = [
        _Term(
            name=term.name,
            kind="marker" if formula.measured[i] else "covariate",
            level=term.level,
            centre=float(formula.centres[i]),
            spread=float(formula.spreads[i]),
            squash=bool(formula.squashed[i]),
            training_mean=term.mean,
            training_sd=term.sd,
        )
        for i, term in enumerate(panel.terms)
    ]
    content = _File(
        format_version=FORMAT_VERSION,
        rocpanel_version=__version__,
        method=panel.method,
        classes=list(panel.classes),
        case=panel.classes[1] if len(panel.classes) == 2 else None,
        ordered=isinstance(panel.outcome, OrderedClasses),
        markers=panel.markers,
        zero_is_missing=formula.scale.zero_is_missing,
        floor=_plain(formula.scale.floor),
        ceiling=_plain(formula.scale.ceiling),
        log_knee=_plain(formula.scale.log_knee),
        missing_value="centre",
        terms=terms,
        weights=formula.weights.tolist(),
        cut_off=calibration.cut_off,
        cut_off_rule=calibration.rule,
        logit_slopes=calibration.slopes.tolist(),
        logit_intercepts=calibration.intercepts.tolist(),
        library=list(panel.library),
    )
    write_atomically(path, msgspec.json.format(msgspec.json.encode(content)) + b"\n")


def _plain(number: float | None) -> float | None:
    """A user's option may be a NumPy number, which the encoder refuses."""
    return None if number is None else float(number)


def load_model(path: str | Path) -> LockedPanel:
    """Open a model file. Raises InputError if it is damaged, or from a newer rocpanel."""
    file = _decode(Path(path))
    formula = Formula(
        scale=ValueScale(
            file.zero_is_missing, bool(file.library), file.log_knee, file.floor, file.ceiling
        ),
        measured=np.array([term.kind == "marker" for term in file.terms]),
        squashed=np.array([term.squash for term in file.terms]),
        centres=np.array([term.centre for term in file.terms]),
        spreads=np.array([term.spread for term in file.terms]),
        weights=np.array(file.weights),
    )
    return LockedPanel(
        method=file.method,
        outcome=outcome_of(file.classes, file.ordered),
        schema=Schema(
            {
                term.name: "number" if term.level is None else "category"
                for term in file.terms
                if term.kind == "covariate"
            }
        ),
        terms=tuple(Term(t.name, t.level, t.training_mean, t.training_sd) for t in file.terms),
        formula=formula,
        calibration=Calibration(
            np.array(file.logit_slopes),
            np.array(file.logit_intercepts),
            file.cut_off,
            file.cut_off_rule,
        ),
        library=tuple(file.library),
    )


def _decode(path: Path) -> _File:
    remedy = "Give the model.json that `rocpanel run` wrote."
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is over 256 MiB, too large for a model file. {remedy}")
        text = path.read_text(encoding="utf-8-sig")
        version = msgspec.json.decode(text, type=_Header).format_version
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, from a newer rocpanel; this one reads up "
                f"to version {FORMAT_VERSION}. Upgrade rocpanel."
            )
        return msgspec.json.decode(text, type=_File)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {remedy}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged or is not a model file ({error}). {remedy}") from None
