"""Ranking every feature by its adjusted t, for all inner folds in one pass over the values."""

from dataclasses import dataclass

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.compiled import kernel, soft_log
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.survey import TILE, Reading, Survey, read


@dataclass(frozen=True)
class Screen:
    """Keep `size` features (None for all) by difference of means over an adjusted SD.

    The adjusted SD is `pull` of the way from the feature's own to the median feature's, which
    guards against a small SD that is luck. It is at most `most_inflation` times the feature's
    own, so that a marker in small units is not lost.
    """

    size: int | None
    pull: float = 0.5
    most_inflation: float = np.inf


@dataclass(frozen=True)
class Ranking:
    """For each fit: how well each feature does alone."""

    t: Floats  # fits x scores x features, signed; the strongest for each score is +-1
    merit: Floats  # fits x features: the largest |t| over the scores, or -1 if not eligible
    inflation: Floats  # fits x features: adjusted SD over the feature's own
    n_eligible: int

    def best(self, size: int | None) -> Flags:
        """Fits x features: the top `size` eligible features of each fit."""
        if size is None or size >= self.merit.shape[1]:
            return self.merit >= 0
        bar = np.partition(self.merit, -size, axis=1)[:, -size]
        return _first_at_least(self.merit, bar, size)


def rank_features(
    features: Floats, rows: Ints, found: Survey, layout: Layout, eligible: Flags, screen: Screen
) -> Ranking:
    # Sums of squares are taken about each feature's minimum, so that a large offset cancels.
    origin = found.lowest.copy()
    if found.reading.knee:
        soft_log(origin, found.reading.knee)
    t, sd = _contrast(features, rows, found.row_factors, found.reading, origin, layout)
    spread = np.sort(sd[-1, found.usable])
    median_sd = (spread[len(spread) // 2] + spread[(len(spread) - 1) // 2]) / 2
    merit = _adjust(t, sd, eligible, median_sd, screen.pull, screen.most_inflation)
    return Ranking(t, merit, sd, int(np.count_nonzero(eligible)))


@kernel
def _contrast(
    features: Floats,
    rows: Ints,
    row_factors: Floats,
    reading: Reading,
    origin: Floats,
    layout: Layout,
) -> tuple[Floats, Floats]:
    """Each fit's covariances with the class codes, and its within-stratum SDs."""
    bounds, folds, _, sizes, _, contrasts = layout
    n_fits, n_scores, n_strata = contrasts.shape
    n_features = features.shape[1]
    covariance = np.zeros((n_fits, n_scores, n_features))
    sd = np.zeros((n_fits, n_features))
    tile = min(TILE, n_features)
    row, mean = np.empty(tile), np.empty(tile)
    # Sums, sums of squares and gaps for each stratum and fold; the last fold has all rows.
    cells = np.empty((n_strata, n_fits, 3, tile))
    flat_cells = cells.reshape(cells.size)
    for start in range(0, n_features, tile):
        width = min(tile, n_features - start)
        zero = origin[start : start + width]
        for j in range(len(flat_cells)):
            flat_cells[j] = 0.0
        for s in range(n_strata):
            for i in range(bounds[s], bounds[s + 1]):
                values = features[rows[i], start : start + width]
                for j in range(width):
                    row[j] = read(values[j], reading) * row_factors[i]
                if reading.knee:
                    soft_log(row[:width], reading.knee)
                cell = cells[s, folds[i]]
                for j in range(width):
                    present = row[j] == row[j]
                    x = row[j] - zero[j] if present else 0.0
                    cell[0, j] += x
                    cell[1, j] += x * x
                    cell[2, j] += 0.0 if present else 1.0
        _fill_gaps(cells, len(rows), mean, row)
        for fit in range(n_fits):
            squares = sd[fit, start : start + width]
            held_out = 1.0 if fit < n_fits - 1 else 0.0
            degrees = 0.0
            for s in range(n_strata):
                if not sizes[fit, s]:
                    continue
                degrees += sizes[fit, s] - 1
                whole, part, per_row = cells[s, n_fits - 1], cells[s, fit], 1 / sizes[fit, s]
                for j in range(width):
                    row[j] = whole[0, j] - held_out * part[0, j]
                    # The small excess keeps rounding from passing for a difference of means.
                    excess = 1e-9 * whole[1, j]
                    squares[j] += (
                        whole[1, j] - held_out * part[1, j] - row[j] ** 2 * per_row + excess
                    )
                for k in range(n_scores):
                    out, contrast = covariance[fit, k, start : start + width], contrasts[fit, k, s]
                    for j in range(width):
                        out[j] += contrast * row[j]
            per_degree = 1 / max(degrees, 1.0)
            for j in range(width):
                squares[j] = np.sqrt(squares[j] * per_degree + 1e-300)
    return covariance, sd


@kernel
def _fill_gaps(cells: Floats, n_rows: int, mean: Floats, present: Floats) -> None:
    """Count each gap as its feature's mean, and add the folds up into the last."""
    n_strata, n_fits, _, width = cells.shape
    for j in range(width):
        mean[j], present[j] = 0.0, n_rows
    for s in range(n_strata):
        for fold in range(n_fits - 1):
            cell = cells[s, fold]
            for j in range(width):
                mean[j] += cell[0, j]
                present[j] -= cell[2, j]
    for j in range(width):
        mean[j] /= max(present[j], 1.0)
    for s in range(n_strata):
        whole = cells[s, n_fits - 1]
        for fold in range(n_fits - 1):
            cell = cells[s, fold]
            for j in range(width):
                cell[0, j] += cell[2, j] * mean[j]
                cell[1, j] += cell[2, j] * mean[j] ** 2
            for j in range(width):
                whole[0, j] += cell[0, j]
                whole[1, j] += cell[1, j]


@kernel
def _adjust(
    t: Floats, sd: Floats, eligible: Flags, median_sd: float, pull: float, most_inflation: float
) -> Floats:
    """Turn covariances into scaled t, and SDs into inflations, in place. Returns the merits."""
    n_fits, n_scores, n_features = t.shape
    merit = np.zeros((n_fits, n_features))
    adjusted = np.empty(n_features)
    for fit in range(n_fits):
        own, best = sd[fit], merit[fit]
        for j in range(n_features):
            adjusted[j] = min(own[j] + pull * (median_sd - own[j]), most_inflation * own[j])
            own[j] = adjusted[j] / own[j]
        for k in range(n_scores):
            statistic = t[fit, k]
            for j in range(n_features):
                statistic[j] = statistic[j] / adjusted[j] if eligible[j] else 0.0
            # Non-negative floats order as their bits do, and an integer maximum vectorises.
            bits = np.float64(1e-300).view(np.int64)
            for j in range(n_features):
                bits = max(bits, np.float64(abs(statistic[j])).view(np.int64))
            scale = 1 / np.int64(bits).view(np.float64)
            for j in range(n_features):
                statistic[j] *= scale
                best[j] = max(best[j], abs(statistic[j])) if eligible[j] else -1.0
    return merit


@kernel
def _first_at_least(merit: Floats, bar: Floats, size: int) -> Flags:
    """Those above the bar, and the first of those on it, up to `size` in all."""
    kept = np.empty(merit.shape, np.bool_)
    for fit in range(len(merit)):
        room, level = size, max(bar[fit], 0.0)
        for j in range(merit.shape[1]):
            kept[fit, j] = merit[fit, j] > level
            room -= merit[fit, j] > level
        for j in range(merit.shape[1]):
            if merit[fit, j] == level and room > 0:
                kept[fit, j] = True
                room -= 1
    return kept
