"""The compiled passes over a tile of values: training rows x some of the columns."""

import math
from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel, strict_kernel

_LN2 = math.log(2)
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))
_COLUMNS_AT_ONCE, _LONG_RUN = 8, 32


class Summary(NamedTuple):
    """For each column, of its finite values: how many, their range and their moments."""

    counts: Floats
    nonzero: Floats
    lowest: Floats
    highest: Floats
    least_positive: Floats
    means: Floats
    at_ends: Floats  # how many equal the lowest or the highest
    sds: Floats
    skews: Floats


@kernel
def gather(
    matrix: Floats, rows: Ints, columns: Ints, zero_is_missing: bool, floor: float, ceiling: float
) -> Floats:
    """The compiled twin of `Reading.apply`."""
    tile = np.empty((len(rows), len(columns)))
    # Where columns are contiguous, a few of them at a time stay in the cache.
    width = _COLUMNS_AT_ONCE if matrix.strides[0] < matrix.strides[1] else max(len(columns), 1)
    runs = np.empty(len(columns) + 1, np.uint64)
    for start in range(0, len(columns), width):
        some, n_runs = columns[start : start + width], 0
        for j in range(len(some)):
            runs[n_runs] = j
            n_runs += j == 0 or some[j] != some[j - 1] + 1
        runs[n_runs] = len(some)
        for i in range(len(rows)):
            source, out = matrix[rows[i]], tile[i, start:]
            if n_runs * _LONG_RUN > len(some):
                for j in range(len(some)):
                    out[j] = source[np.uint64(some[j])]
                continue
            for run in range(n_runs):  # neighbouring columns are copied several at a time
                first, column = runs[run], np.uint64(some[runs[run]])
                for step in range(runs[run + 1] - first):
                    out[first + step] = source[column + step]
    for out in tile:
        for j in range(len(columns) if zero_is_missing else 0):
            out[j] = np.nan if zero_is_missing and out[j] == 0 else out[j]
        for j in range(len(columns) if floor > -np.inf or ceiling < np.inf else 0):
            out[j] = floor if out[j] < floor else ceiling if out[j] > ceiling else out[j]
    return tile


@kernel
def summarise(tile: Floats, row_keys: Floats) -> Floats:
    """The rows of a `Summary`.

    Also adds to each row's key the sum of its values, each relative to its column's spread. The
    keys give the rows an order that owes nothing to a file's order or units.
    """
    out = np.zeros((9, tile.shape[1]))
    _tally(tile, out[0], out[1], out[2], out[3], out[4], out[5])
    counts, lowest, highest, means = out[0], out[2], out[3], out[5]
    at_ends, sds, skews, scales = out[6], out[7], out[8], np.empty(tile.shape[1])
    for j in range(len(scales)):
        varies = highest[j] > means[j] > lowest[j] and out[1, j] > 1
        scales[j] = 1 / (means[j] - lowest[j]) if varies else 0.0
    for i in range(len(tile)):
        row, key = tile[i], 0.0
        for j in range(len(row)):
            away = row[j] - means[j] if abs(row[j]) < np.inf else 0.0
            at_ends[j] += 1.0 if row[j] == lowest[j] or row[j] == highest[j] else 0.0
            sds[j] += away * away
            skews[j] += away * away * away
            key += away * scales[j]
        row_keys[i] += key
    for j in range(len(scales)):
        sds[j] = np.sqrt(sds[j] / max(counts[j], 1.0))
        skews[j] = skews[j] / (counts[j] * sds[j] ** 3) if scales[j] else 0.0
    return out


@kernel
def _tally(
    tile: Floats,
    counts: Floats,
    nonzero: Floats,
    lowest: Floats,
    highest: Floats,
    least_positive: Floats,
    means: Floats,
) -> None:
    for j in range(len(counts)):
        lowest[j], highest[j], least_positive[j] = np.inf, -np.inf, np.inf
    for i in range(len(tile)):
        row = tile[i]
        for j in range(len(row)):
            x = row[j] if abs(row[j]) < np.inf else np.nan
            lowest[j] = x if x < lowest[j] else lowest[j]
            highest[j] = x if x > highest[j] else highest[j]
            least_positive[j] = x if (x > 0) & (x < least_positive[j]) else least_positive[j]
        for j in range(len(row)):
            finite = abs(row[j]) < np.inf
            counts[j] += 1.0 if finite else 0.0
            nonzero[j] += 1.0 if finite & (row[j] != 0) else 0.0
            means[j] += row[j] if finite else 0.0
    for j in range(len(counts)):
        means[j] /= max(counts[j], 1.0)
        if not counts[j]:
            lowest[j] = highest[j] = 0.0


@strict_kernel
def take_logs(tile: Floats, knees: Floats) -> None:
    """The compiled twin of `Transforms.log`, in place and to 1e-15. Unlike libm, it vectorises."""
    inverses = np.empty(len(knees))
    for j in range(len(knees)):
        inverses[j] = 1 / knees[j] if knees[j] else 0.0
    for i in range(len(tile)):
        row = tile[i]
        for j in range(len(row)):
            x = row[j] * inverses[j]
            bits = np.float64(abs(x) + math.sqrt(x * x + 1)).view(np.int64)
            # Split the argument of the log into 2^exponent * mantissa, the mantissa near 1.
            exponent = (bits - _SQRT_HALF_BITS) >> 52
            mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
            ratio = (mantissa - 1) / (mantissa + 1)
            series = 0.0
            for coefficient in _ATANH_SERIES:
                series = series * (ratio * ratio) + coefficient
            log = math.copysign(np.int32(exponent) * _LN2 + ratio * series, x)
            row[j] = log if (inverses[j] > 0) & (abs(x) < np.inf) else row[j]


@kernel
def substitute(tile: Floats, limits: Floats, undetected: Floats, blanks: Floats) -> None:
    """In place, give each value at or under its limit, and each blank, its column's stand-in.

    An unknown value becomes NaN.
    """
    for i in range(len(tile)):
        row = tile[i]
        for j in range(len(row)):
            x = undetected[j] if row[j] <= limits[j] else row[j]
            row[j] = np.nan if x == np.inf else x if x == x else blanks[j]
