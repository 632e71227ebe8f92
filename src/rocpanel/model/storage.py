"""The model file: plain JSON with a format version. docs/model-file.md describes it."""

from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from rocpanel.common.arrays import Ints
from rocpanel.common.errors import InputError
from rocpanel.common.files import write_atomically
from rocpanel.common.version import __version__
from rocpanel.model import file_format, version_1
from rocpanel.model.file_format import FORMAT_VERSION, File, Header
from rocpanel.model.formula import Formula, Level, Reading, Transforms
from rocpanel.model.locked import LockedPanel, Term
from rocpanel.model.scales import Profile, Scale
from rocpanel.study import Schema
from rocpanel.study.schema import ColumnType

_LARGEST_FILE = 256 * 2**20


def save_model(panel: LockedPanel, path: str | Path) -> None:
    write_atomically(path, encode_model(panel))


def encode_model(panel: LockedPanel) -> bytes:
    formula, calibration = panel.formula, panel.calibration
    content = File(
        format_version=FORMAT_VERSION,
        rocpanel_version=__version__,
        method=panel.method,
        outcome=panel.outcome.kind,
        classes=list(panel.classes),
        case=panel.outcome.case,
        markers=panel.markers,
        zero_is_missing=formula.reading.zero_is_missing,
        floor=_finite(formula.reading.floor),
        ceiling=_finite(formula.reading.ceiling),
        terms=[_stored_term(term, formula, i) for i, term in enumerate(panel.terms)],
        weights=formula.weights.tolist(),
        cut_off=calibration.cut_off,
        cut_off_rule=calibration.rule,
        logit_slopes=calibration.slopes.tolist(),
        logit_intercepts=calibration.intercepts.tolist(),
        levels=_stored_levels(formula.levels),
        display_names=dict(panel.schema.names),
        ambiguous=sorted(panel.schema.ambiguous),
        record=panel.record,
        profile=None if panel.profile is None else _stored_profile(panel.profile),
        sites={name: _stored_site(panel.terms, scale) for name, scale in panel.sites.items()},
        substitutes={marker: dict(others) for marker, others in panel.substitutes.items()},
        transfers=panel.transfers,
        **panel.outcome.settings,
    )
    return msgspec.json.format(msgspec.json.encode(content)) + b"\n"


def _stored_transform(term: Term, own: Formula | Scale, i: int) -> dict[str, Any]:
    return {
        "name": term.name,
        "sample_level": int(own.level_of[i]) if own.level_of[i] >= 0 else None,
        "log_knee": float(own.transforms.knees[i]) or None,
        "undetected": float(own.transforms.undetected[i]),
        "limit": _finite(own.transforms.limits[i]),
        "blank": "low" if own.transforms.blank_is_low[i] else "centre",
    }


def _stored_term(term: Term, formula: Formula, i: int) -> file_format.Term:
    return file_format.Term(
        **_stored_transform(term, formula, i),
        kind="marker" if formula.measured[i] else "covariate",
        level=term.level,
        centre=float(formula.centres[i]),
        spread=float(formula.spreads[i]),
        squash=bool(formula.squashed[i]),
        training_mean=term.mean,
        training_sd=term.sd,
    )


def _stored_levels(levels: tuple[Level, ...]) -> list[file_format.Level]:
    return [
        file_format.Level(
            level.rule, level.references.tolist(), level.typical.tolist(), level.quantile
        )
        for level in levels
    ]


def _stored_site(terms: tuple[Term, ...], scale: Scale) -> file_format.Site:
    offsets, slopes = scale.offsets.tolist(), scale.slopes.tolist()
    stored = [
        file_format.SiteTerm(
            **_stored_transform(term, scale, i), offset=offsets[i], slope=slopes[i]
        )
        for i, term in enumerate(terms)
    ]
    return file_format.Site(stored, _stored_levels(scale.levels))


def _stored_profile(profile: Profile) -> file_format.Profile:
    return file_format.Profile(
        *msgspec.to_builtins([*vars(profile).values()], enc_hook=np.ndarray.tolist)
    )


def _finite(number: float) -> float | None:
    return float(number) if np.isfinite(number) else None


def load_model(path: str | Path) -> LockedPanel:
    """Open a model file of this or any earlier format version.

    Parameters
    ----------
    path : str or path
        The model.json that `rocpanel run` or a classifier's `save` wrote.

    Returns
    -------
    LockedPanel

    Raises
    ------
    InputError
        If the file is damaged, or from a newer rocpanel.
    """
    file = _decode(Path(path))
    covariates: dict[str, ColumnType] = {
        term.name: "number" if term.level is None else "category"
        for term in file.terms
        if term.kind == "covariate"
    }
    outcome = file.predicted()
    slopes, intercepts = np.array(file.logit_slopes), np.array(file.logit_intercepts)
    return LockedPanel(
        method=file.method,
        outcome=outcome,
        schema=Schema(covariates, file.display_names, frozenset(file.ambiguous)),
        terms=tuple(Term(t.name, t.level, t.training_mean, t.training_sd) for t in file.terms),
        formula=_formula(file),
        calibration=outcome.calibration_type(slopes, intercepts, file.cut_off, file.cut_off_rule),
        record=file.record,
        profile=None if file.profile is None else _profile(file.profile),
        sites={
            name: Scale(*_transforms(site), _each(site, "offset"), _each(site, "slope"))
            for name, site in file.sites.items()
        },
        substitutes=file.substitutes,
        transfers=file.transfers,
    )


def _each(part: File | file_format.Site, field: str, if_null: Any = None) -> np.ndarray:
    values = (getattr(term, field) for term in part.terms)
    return np.array([if_null if value is None else value for value in values])


def _transforms(part: File | file_format.Site) -> tuple[tuple[Level, ...], Ints, Transforms]:
    """The levels, each term's level, and the terms' transforms."""
    each = partial(_each, part)
    levels = tuple(
        Level(
            level.rule,
            np.array(level.references, dtype=object),
            np.array(level.typical),
            level.quantile,
        )
        for level in part.levels
    )
    transforms = Transforms(
        each("log_knee", 0.0), each("undetected"), each("limit", -np.inf), each("blank") == "low"
    )
    return levels, each("sample_level", -1), transforms


def _formula(file: File) -> Formula:
    floor = -np.inf if file.floor is None else file.floor
    ceiling = np.inf if file.ceiling is None else file.ceiling
    levels, level_of, transforms = _transforms(file)
    return Formula(
        reading=Reading(file.zero_is_missing, floor, ceiling),
        levels=levels,
        level_of=level_of,
        measured=_each(file, "kind") == "marker",
        transforms=transforms,
        squashed=_each(file, "squash"),
        centres=_each(file, "centre"),
        spreads=_each(file, "spread"),
        weights=np.array(file.weights),
    )


def _profile(stored: file_format.Profile) -> Profile:
    *parts, covariance = msgspec.structs.astuple(stored)
    shares, means, sds, term_means = map(np.array, parts)
    return Profile(shares, means, sds, term_means, np.array(covariance) if covariance else None)


def _decode(path: Path) -> File:
    remedy = "Give the model.json that `rocpanel run` wrote."
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is over 256 MiB, too large for a model file. {remedy}")
        text = path.read_text(encoding="utf-8-sig")
        version = msgspec.json.decode(text, type=Header).format_version
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, from a newer rocpanel; this one reads up "
                f"to version {FORMAT_VERSION}. Upgrade rocpanel."
            )
        if version == 1:
            return msgspec.json.decode(text, type=version_1.File).migrated()
        return msgspec.json.decode(text, type=File)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. {remedy}") from None
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged or is not a model file ({error}). {remedy}") from None
