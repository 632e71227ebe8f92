"""From raw values to scores: the one place where a sample is scored.

Among the values, NaN is a blank, and minus infinity stands for "not detected". Once a level is
removed, infinity stands for "unknown": the sample has no level.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints

PER_MILLION = 1e6
_LARGEST_SQUARABLE = 1e150
LevelRule = Literal["ratio", "difference", "total"]


class Reading(NamedTuple):
    """What is done to every measured value before anything else."""

    zero_is_missing: bool = False
    floor: float = -np.inf
    ceiling: float = np.inf

    def apply(self, values: Floats) -> Floats:
        values = np.asarray(values, dtype=float)
        if self.zero_is_missing:
            values = np.where(values == 0, np.nan, values)
        return values.clip(self.floor, self.ceiling)


@dataclass(frozen=True)
class Level:
    """A sample's overall level, such as its loading or depth, as its reference features show it.

    Attributes
    ----------
    rule : {"ratio", "difference", "total"}
        The level is the median ratio of the references to their `typical` values, and values are
        divided by it. Or, for logged values, it is the median difference, and is subtracted. Or
        it is the references' total in millions.
    references : ndarray
        Their names in a locked model, and otherwise their columns in the matrix.
    quantile : float
        Taken in place of the median. It is higher where most of a sample's references may be blank.
    """

    rule: LevelRule
    references: np.ndarray
    typical: Floats
    quantile: float = 0.5

    def of(self, references: Floats) -> Floats:
        """Each sample's level, or NaN where too few references were detected to tell."""
        detected = np.isfinite(references) & ((references > 0) | (self.rule == "difference"))
        if self.rule == "total":
            totals = np.where(detected, references, 0).sum(axis=1)
            return np.where(totals > 0, totals / PER_MILLION, np.nan)
        relative = references / self.typical if self.rule == "ratio" else references - self.typical
        # A reference that was not detected is low. Left out, it would raise a low sample's level.
        lowest = np.where(detected, relative, np.inf).min(axis=1, keepdims=True)
        filled = np.sort(np.where(detected, relative, np.where(lowest < np.inf, lowest, 0)))
        below, share = divmod(self.quantile * (filled.shape[1] - 1), 1)  # quicker than NumPy's
        levels = (1 - share) * filled[:, int(below)] + share * filled[:, int(below) + (share > 0)]
        return np.where(detected.sum(axis=1) >= self.fewest_detected, levels, np.nan)

    @property
    def fewest_detected(self) -> int:
        return len(self.references) // 4 + 1

    def remove(self, values: Floats, levels: Floats) -> Floats:
        """Without a level nothing is known. As lows, its values would show its loading."""
        removed = values - levels if self.rule == "difference" else values / levels
        unknown = np.isnan(levels)
        return np.where(unknown, np.inf, removed) if unknown.any() else removed


class Transforms(NamedTuple):
    """For each column, what puts its values on the scale on which they are compared.

    Attributes
    ----------
    knees : the c of asinh(x / c), which is a log for x well above c, and linear near and below
        zero. It is 0 where the column is not logged.
    undetected : on that scale, the value of a cell that was not detected.
    limits : on that scale, the highest value that counts as not detected.
    blank_is_low : whether a blank counts as not detected too. Otherwise it stays NaN.
    """

    knees: Floats
    undetected: Floats
    limits: Floats
    blank_is_low: Flags

    @classmethod
    def of_logs(cls, knees: Floats) -> "Transforms":
        """Logs alone: no limits, neutral blanks, and no stand-in yet for what is not detected."""
        size = len(knees)
        return cls(knees, np.full(size, np.nan), np.full(size, -np.inf), np.zeros(size, dtype=bool))

    def take(self, columns: Ints) -> "Transforms":
        return Transforms(*(part[columns] for part in self))  # type: ignore[arg-type]

    def putting(self, columns: Flags, others: "Transforms") -> "Transforms":
        """A copy, in which these columns have the `others`."""
        copy = self.take(np.arange(len(columns)))
        for part, other in zip(copy, others, strict=True):
            part[columns] = other
        return copy

    def log(self, values: Floats) -> Floats:
        if not (logged := self.knees > 0).any():
            return values
        return np.where(logged, np.arcsinh(values / np.where(logged, self.knees, 1)), values)

    def unlog(self, values: Floats) -> Floats:
        logged = self.knees > 0
        return np.where(logged, np.sinh(np.where(logged, values, 0)) * self.knees, values)

    def apply(self, values: Floats) -> Floats:
        logs = self.log(values)
        low = (logs <= self.limits) | (np.isnan(logs) & self.blank_is_low)
        return np.where(low, self.undetected, np.where(logs < np.inf, logs, np.nan))


@dataclass(frozen=True)
class Formula:
    """A weighted sum of terms, each made from one column.

    A `measured` column is read, and has any level removed: `levels[level_of[term]]`, or none for
    -1. Every column is then transformed to x, and its term is u = (x - centre) / spread, or 0 for
    a blank. Where `squashed` the term is u / sqrt(1 + u^2), so that no outlier can carry a score.
    """

    reading: Reading
    levels: tuple[Level, ...]
    level_of: Ints
    measured: Flags
    transforms: Transforms
    squashed: Flags
    centres: Floats
    spreads: Floats
    weights: Floats  # scores x terms

    def sample_levels(self, references: list[Floats]) -> list[Floats]:
        """Each level of each sample, from the raw values of that level's references."""
        pairs = zip(self.levels, references, strict=True)
        return [level.of(self.reading.apply(raw)) for level, raw in pairs]

    def normalise(self, raw: Floats, sample_levels: list[Floats]) -> Floats:
        """Samples x terms, read and with the levels removed."""
        values = np.where(self.measured, self.reading.apply(raw), raw)
        for position, (level, found) in enumerate(zip(self.levels, sample_levels, strict=True)):
            own = self.level_of == position
            values[:, own] = level.remove(values[:, own], found[:, None])
        return values

    def terms(self, values: Floats) -> Floats:
        """Samples x terms, from normalised `values`."""
        standard = (self.transforms.apply(values) - self.centres) / self.spreads
        standard[np.isnan(standard)] = 0
        tame = standard.clip(-_LARGEST_SQUARABLE, _LARGEST_SQUARABLE)
        return np.where(self.squashed, tame / np.sqrt(1 + tame * tame), standard)

    def scores(self, values: Floats) -> Floats:
        """Samples x scores."""
        # One memory order and no BLAS: a sample's score never depends on its neighbours.
        terms = np.ascontiguousarray(self.terms(values))
        return np.einsum("it,st->is", terms, np.ascontiguousarray(self.weights))
