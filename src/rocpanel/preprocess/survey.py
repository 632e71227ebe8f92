"""A label-free look at the training values: which features are usable, and on what scale."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rocpanel.common.arguments import finite_number
from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.compiled import kernel
from rocpanel.model import ValueScale
from rocpanel.model.formula import depth_factors
from rocpanel.options.classifiers import Choice

# Features handled at a time, so that their running totals stay in the fastest cache.
TILE = 512

# Evenly scattered points of the unit square: which cells stand for the whole table.
_PROBES = np.outer([0.7548776662466927, 0.5698402909980532], np.arange(1, 2049)) % 1


@dataclass(frozen=True)
class ScaleOptions:
    log: Choice = "auto"
    counts: Choice = "auto"
    zero_is_missing: bool = False
    floor: float | None = None
    ceiling: float | None = None
    min_fold: float | None = None
    min_range: float | None = None

    def __post_init__(self) -> None:
        for name, choice in (("log", self.log), ("counts", self.counts)):
            if choice not in ("auto", True, False):
                raise InputError(f"{name} must be 'auto', True or False, not {choice!r}.")
        for name in ("floor", "ceiling", "min_fold", "min_range"):
            if getattr(self, name) is not None:
                finite_number(name, getattr(self, name))
        if self.floor is not None and self.ceiling is not None and self.floor >= self.ceiling:
            raise InputError(f"floor ({self.floor}) must be below ceiling ({self.ceiling}).")
        if self.min_fold is not None and not (self.floor is not None and self.floor > 0):
            raise InputError("A fold change needs positive values: give min_fold a floor above 0.")
        if self.clips and self.counts is True:
            raise InputError("A floor or ceiling cannot be combined with counts. Drop one of them.")

    @property
    def clips(self) -> bool:
        return self.floor is not None or self.ceiling is not None

    def reading(self, knee: float | None = None) -> "Reading":
        return Reading(
            bool(self.zero_is_missing),
            -np.inf if self.floor is None else float(self.floor),
            np.inf if self.ceiling is None else float(self.ceiling),
            knee or 0.0,
        )


class Reading(NamedTuple):
    """A ValueScale as the kernels take it. A knee of 0 means no log."""

    zero_is_missing: bool
    floor: float
    ceiling: float
    knee: float


@kernel
def read(value: float, reading: Reading) -> float:
    x = np.nan if reading.zero_is_missing and value == 0 else np.float64(value)
    x = reading.floor if x < reading.floor else x
    return reading.ceiling if x > reading.ceiling else x


@dataclass(frozen=True)
class Survey:
    """The scale for the training rows, and what is needed to apply it quickly."""

    scale: ValueScale
    usable: Flags
    row_factors: Floats
    lowest: Floats
    reading: Reading


def usable_features(
    features: Floats, rows: Ints, options: ScaleOptions
) -> tuple[Flags, Floats, Floats]:
    """Which features are usable in `rows`, each feature's lowest value, and each row's total.

    A feature is usable if it varies, is present in half the rows, is non-zero in two, and passes
    any filter on fold change and range.
    """
    usable, lowest, highest, totals = _tally(features, rows, options.reading())
    if options.min_fold is not None:
        usable &= highest >= options.min_fold * lowest
    if options.min_range is not None:
        usable &= highest - lowest >= options.min_range
    return usable, lowest, totals


def survey(features: Floats, rows: Ints, options: ScaleOptions) -> Survey:
    """Choose the scale from `rows` alone."""
    usable, lowest, totals = usable_features(features, rows, options)
    columns = np.flatnonzero(usable)
    if not len(columns):
        raise InputError(
            "No feature is left: each is constant among the training samples, missing in over "
            "half of them, or filtered out."
        )
    probe_rows = (_PROBES[0] * len(rows)).astype(np.intp)
    probe = features[rows[probe_rows], columns[(_PROBES[1] * len(columns)).astype(np.intp)]]
    counts = options.counts
    if counts == "auto":
        possible = len(columns) >= 50 and not options.clips
        counts = possible and _are_counts(probe, totals) and lowest.min() >= 0
    elif counts and lowest.min() < 0:
        raise InputError("Counts cannot be negative, and some values are. Use --counts no.")
    factors = depth_factors(totals) if counts else np.ones(len(rows))
    probe = np.sort(probe * factors[probe_rows])
    probe = probe[probe != 0] if options.zero_is_missing else probe
    knee = _log_knee(probe[: np.searchsorted(probe, np.inf)], options.log, bool(counts))
    if knee and options.floor is not None and options.floor > 0:
        knee = options.floor / 1000  # the floor has dealt with the noise, so take a plain log
    scale = ValueScale(
        bool(options.zero_is_missing), bool(counts), knee, options.floor, options.ceiling
    )
    return Survey(scale, usable, factors, lowest, options.reading(knee))


def _are_counts(probe: Floats, totals: Floats) -> bool:
    """Whole numbers alone may be intensities; only sequencing gives totals this far apart."""
    if (probe > np.floor(probe)).any():
        return False
    totals = np.sort(totals)
    tenth = len(totals) // 10
    return bool(totals[-1 - tenth] > 3 * totals[tenth])


def _log_knee(ascending: Floats, log: Choice, counts: bool) -> float | None:
    positive = ascending[np.searchsorted(ascending, 0, side="right") :]
    if not log or not len(positive):
        return None
    top, middle = positive[len(positive) * 99 // 100], positive[len(positive) // 2]
    negative_share = np.searchsorted(ascending, 0) / len(ascending)
    # Intensities have a long right tail. Those with background subtracted have negatives too,
    # but unlike log ratios they are mostly positive, and reach far higher than any log.
    intensities = top > 5 * middle and (
        negative_share < 0.02 or (negative_share < 0.4 and top > 40)
    )
    if log == "auto" and not (intensities or counts):
        return None
    # The more values are at or below zero, the higher the noise reaches into the positive ones.
    noise_share = 0.05 + 1 - len(positive) / len(ascending)
    noise = float(positive[int(len(positive) * min(noise_share, 0.5))])
    # A plain log is safe, and best, where even the lowest values stay well clear of zero.
    clearance = max(ascending[len(ascending) // 200], 0) / noise
    return 2 * noise * float(np.clip(1.5 - 5 * clearance, 0.05, 1))


@kernel
def _tally(features: Floats, rows: Ints, reading: Reading) -> tuple[Flags, Floats, Floats, Floats]:
    n_features = features.shape[1]
    usable = np.empty(n_features, np.bool_)
    lowest, highest = np.empty(n_features), np.empty(n_features)
    totals = np.zeros(len(rows))
    tile = np.empty((4, TILE))
    low, high, present, nonzero = tile[0], tile[1], tile[2], tile[3]
    for start in range(0, n_features, TILE):
        width = min(TILE, n_features - start)
        for j in range(width):
            low[j], high[j], present[j], nonzero[j] = np.inf, -np.inf, 0.0, 0.0
        for i in range(len(rows)):
            values = features[rows[i], start : start + width]
            total = 0.0
            for j in range(width):
                x = read(values[j], reading)
                low[j] = x if x < low[j] else low[j]
                high[j] = x if x > high[j] else high[j]
                present[j] += 1.0 if x == x else 0.0
                nonzero[j] += 1.0 if abs(x) > 0 else 0.0
                total += x if x == x else 0.0
            totals[i] += total
        for j in range(width):
            usable[start + j] = low[j] < high[j] and 2 * present[j] >= len(rows) and nonzero[j] > 1
            lowest[start + j] = low[j] if present[j] else 0.0
            highest[start + j] = high[j]
    return usable, lowest, highest, totals
