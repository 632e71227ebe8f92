"""Columns that are bookkeeping and not measurements: ids, row counters and the label recoded.

Separating the classes is never the evidence, since a good marker does that too. The evidence is a
pattern of values that a measurement would almost never make, even among so many columns.
"""

import re
import shlex
from dataclasses import dataclass
from math import lgamma, log
from typing import Literal

import numpy as np
import pandas as pd

from rocpanel.inspection.values import BLOCK_CELLS
from rocpanel.study import Study

LeakKind = Literal["label", "counter", "id", "group"]

_PROBE_ROWS = 32
# A few codes may be any numbers. More are a grade, such as an outcome from 1 to 8.
_FEW_CODES, _MOST_CODES, _HIGHEST_GRADE = 4, 8, 9
# More columns than this with one pattern are the data: genotypes, ranks or low counts.
_MOST_LEAKS = 20
# The accepted chance that any measured column of a study makes a given pattern.
_LOG_CHANCE = log(0.001)
_ID_NAME = re.compile(
    r"(?i:(.*[ ._-])?(id|idx|subject|patient|participant|donor|barcode|mrn|pair)"
    r"|(.*[ ._-])?(subject|patient|participant|donor|sample|case|record|row|run|injection)"
    r"[ ._-]?(id|no\.?|nr|num|number|index|order|#)|index|row|order|sample|#)|.*[a-z]I[Dd]"
)
_FINDINGS = {
    "label": "gives away the label: each of its few values belongs to one class",
    "counter": "counts the rows",
    "id": "looks like an id",
    "group": "looks like the id of a patient or a pair, repeated for each of its samples",
}


@dataclass(frozen=True)
class Leak:
    """A column that would be fitted as a marker, and what it looks like instead."""

    column: str
    kind: LeakKind
    is_covariate: bool = False

    def __str__(self) -> str:
        name = shlex.quote(self.column)
        remedy = f"Give --exclude {name}"
        if self.is_covariate:
            remedy = f"Leave out --covariate {name}"
        elif self.kind == "id":
            remedy += f" (or --id {name} if it names the samples, --group {name} if patients)"
        elif self.kind == "group":
            remedy = f"Give --group {name} to keep those samples together, or --exclude {name}"
        return (
            f"The column {self.column!r} {_FINDINGS[self.kind]}. {remedy}. "
            f"If it is a real measurement, give --measured {name}."
        )


def _count_distinct(columns: np.ndarray) -> np.ndarray:
    ordered = np.sort(columns, axis=1)
    return (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1) + (ordered.shape[1] > 0)


def _is_whole(values: np.ndarray) -> np.ndarray:
    return (values == np.rint(values)).all(axis=-1)


def _by_column(block: np.ndarray) -> np.ndarray:
    """A row for each column, with a gap as one more value: stage is blank in every control."""
    columns = np.array(block.T, dtype=float, order="C")
    columns[np.isnan(columns)] = np.inf
    return columns


def _log_choose(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)


def _is_recoded(distinct: int, y: np.ndarray, rivals: int) -> bool:
    """For a column of few values that never straddle classes, among `rivals` such columns."""
    sizes = np.bincount(y)
    orders = lgamma(len(y) + 1) - sum(lgamma(size + 1) for size in sizes)
    chance = distinct * log(len(sizes)) - orders + log(rivals)
    if distinct == len(sizes):
        return chance < 0
    return rivals <= _MOST_LEAKS and 4 * distinct <= len(y) and chance < _LOG_CHANCE


def bookkeeping(
    values: np.ndarray, name: str, y: np.ndarray | None, rivals: int
) -> LeakKind | None:
    """What a column of whole numbers is, if not a measurement, among `rivals` such columns."""
    known = np.isfinite(values)
    values, bar = values[known], _LOG_CHANCE - log(rivals)
    levels, first, repeats = np.unique(values, return_index=True, return_counts=True)
    size, count = len(values), len(levels)
    if count < 4 or 2 * size < len(known):
        return None
    steps = np.diff(values)
    if (steps == 1).all() and (size >= 8 or (values[0] in (0, 1) and rivals <= _MOST_LEAKS)):
        return "counter"
    if count == size and ((steps > 0).all() or (steps < 0).all()) and size >= 12:
        return "counter" if np.median(np.abs(steps)) <= 2 else "id"
    if _ID_NAME.fullmatch(name) and (count >= 8 or 2 * count >= size):
        return "id" if 5 * count > 4 * size else "group"
    if count == size:
        # The birthday problem: measurements this close together would have ties.
        spacing = np.sort(np.diff(levels))[: max(1, size * 9 // 10)].mean()
        return "id" if np.log1p(-np.arange(size) / (size * spacing)).sum() < bar - 3 else None
    # Nearly every value comes the same number of times, which by chance under half would.
    usual = np.bincount(repeats).argmax()
    even = int((repeats == usual).sum())
    if usual > 1 and 4 * even >= 3 * count and _log_choose(count, even) + even * log(0.45) < bar:
        return "group"
    # Or each value stays in one class, although the classes take turns along the values.
    if y is not None and len(set(zip(values, y[known], strict=True))) == count:
        classes = y[known][first[repeats > 1]]
        mixed = np.count_nonzero(np.diff(classes)) >= max(4, len(classes) / 4)
        if mixed and len(classes) * log(np.bincount(y).max() / len(y)) < bar:
            return "group"
    return None


@dataclass(frozen=True)
class _Screen:
    """For each column that was screened: what `_is_recoded` and `bookkeeping` need."""

    distinct: np.ndarray
    whole: np.ndarray
    pure: np.ndarray
    patterned: np.ndarray


def _patterns(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For sorted columns: their distinct values, and whether `bookkeeping` should look closer."""
    width, height = ordered.shape
    starts = np.ones(ordered.shape, dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=starts[:, 1:])
    distinct = starts.sum(axis=1)
    known = np.isfinite(ordered).sum(axis=1)
    adjacent = (ordered[:, 1:] <= ordered[:, :-1] + max(2, height / 15)).sum(axis=1)
    crowded = (distinct >= known) & (2 * adjacent >= known)
    places = np.flatnonzero(starts)
    repeats = np.diff(places, append=starts.size)
    alike = (repeats[1:] == repeats[:-1]) & (repeats[1:] > 1)
    even = 2 * np.bincount(places[1:][alike] // height, minlength=width) >= distinct - 2
    return distinct, ((distinct >= 4) & crowded) | ((distinct >= 8) & even)


def _screen(matrix: np.ndarray, y: np.ndarray | None) -> _Screen:
    height, width = matrix.shape
    screen = _Screen(np.zeros(width, dtype=int), *np.zeros((3, width), dtype=bool))
    classes = [] if y is None else [y == position for position in np.unique(y)]
    probe = np.unique(np.linspace(0, height - 1, _PROBE_ROWS).astype(int))
    chosen: list[int] = []
    for left in range(0, width, BLOCK_CELLS // _PROBE_ROWS):
        some = _by_column(matrix[probe, left : left + BLOCK_CELLS // _PROBE_ROWS])
        coded = _is_whole(some) | (_count_distinct(some) <= len(classes))
        chosen.extend(left + np.flatnonzero(coded))
    step = max(8, BLOCK_CELLS // height)
    for start in range(0, len(chosen), step):
        at = np.array(chosen[start : start + step])
        columns = _by_column(
            matrix.take(at, axis=1) if matrix.flags.c_contiguous else matrix[:, at]
        )
        screen.whole[at] = _is_whole(columns)
        by_class = sum(_count_distinct(columns[:, members]) for members in classes)
        rises = (columns[:, 1:] > columns[:, :-1]).sum(axis=1)
        columns.sort(axis=1)
        screen.distinct[at], patterned = _patterns(columns)
        screen.pure[at] = by_class == screen.distinct[at]
        in_order = (screen.distinct[at] == height) & ((rises == 0) | (rises == height - 1))
        screen.patterned[at] = patterned | in_order
    return screen


def _find(matrix: np.ndarray, names: list[str], y: np.ndarray | None) -> dict[str, LeakKind]:
    screen = _screen(matrix, y)
    found: dict[str, LeakKind] = {}
    if y is not None:
        sizes = (screen.distinct > 1) & (screen.distinct <= _MOST_CODES)
        few = (screen.whole & sizes) | (screen.distinct == y.max() + 1)
        rivals = int(few.sum())
        for j in np.flatnonzero(few & screen.pure):
            distinct = int(screen.distinct[j])
            is_grade = not (np.abs(matrix[:, j]) > _HIGHEST_GRADE).any()
            is_code = is_grade or distinct <= max(_FEW_CODES, y.max() + 1)
            if is_code and _is_recoded(distinct, y, rivals):
                found[names[j]] = "label"
    rivals = int(screen.whole.sum())
    others: dict[str, LeakKind] = {}
    repeats_in_class = screen.pure & (screen.distinct < len(matrix) - 4)
    for j in np.flatnonzero(screen.whole):
        suspect = screen.patterned[j] or repeats_in_class[j] or _ID_NAME.fullmatch(names[j])
        if suspect and (kind := bookkeeping(matrix[:, j], names[j], y, rivals)):
            others[names[j]] = kind
    if len(others) > _MOST_LEAKS:
        others = {name: kind for name, kind in others.items() if _ID_NAME.fullmatch(name)}
    return others | found


def find_leaks(study: Study, matrix: np.ndarray) -> tuple[Leak, ...]:
    y = None if study.y is None else study.strata
    names = [str(name) for name in study.X.columns[: matrix.shape[1]].tolist()]
    leaks = [Leak(name, kind) for name, kind in _find(matrix, names, y).items()]
    for name in study.covariates:
        column = study.X[name]
        is_text = not pd.api.types.is_numeric_dtype(column)
        values = pd.factorize(column)[0] if is_text else column.to_numpy()
        kind = _find(values.astype(float)[:, None], [name], y).get(name)
        # Categories come in even numbers by design, so only their tie to the label counts.
        if kind and (not is_text or kind != "group"):
            leaks.append(Leak(name, "id" if is_text and kind != "label" else kind, True))
    return tuple(leak for leak in leaks if leak.column not in study.measured)
