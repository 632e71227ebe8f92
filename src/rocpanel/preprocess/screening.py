"""Ranking every feature by its t statistic, for all inner folds in one pass over the values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.survey import Survey


@dataclass(frozen=True)
class Screen:
    """Keep `size` features (None for all) by their difference of means over their SD.

    For Ma and Huang's adjusted t, that SD is moved `pull` of the way to the median feature's.
    """

    size: int | None
    pull: float = 0.0


@dataclass(frozen=True)
class Ranking:
    """For each fit: how well each feature does alone."""

    t: Floats  # fits x scores x features, signed, and in proportion to the t statistic
    eligible: Flags

    @cached_property
    def n_eligible(self) -> int:
        return int(np.count_nonzero(self.eligible))

    def best(self, size: int | None) -> Flags:
        """Fits x features: the top `size` eligible features of each fit; of equals, the first."""
        if size is None or size >= self.n_eligible:
            return np.tile(self.eligible, (len(self.t), 1))
        merits = np.abs(self.t)
        if merits.shape[1] > 1:  # each score's strongest feature then counts the same
            merits = (merits / (merits.max(axis=2, keepdims=True) + 1e-300)).max(axis=1)
        merits = merits.reshape(len(merits), -1)
        merits[:, (~self.eligible).nonzero()[0]] = -1.0
        bar = np.partition(merits, -size, axis=1)[:, -size, None]
        kept = merits >= bar
        for fit, own in enumerate(kept):
            if excess := np.count_nonzero(own) - size:
                own[np.flatnonzero(merits[fit] == bar[fit])[-excess:]] = False
        return kept


def rank_features(found: Survey, layout: Layout, eligible: Flags, screen: Screen) -> Ranking:
    n_fits, n_scores, n_rows = layout.contrasts.shape
    columns = (found.usable if screen.pull else eligible).nonzero()[0]
    t, sds = np.empty((n_fits * n_scores, len(columns))), np.empty((n_fits, len(columns)))
    start, contrasts = 0, layout.contrasts.reshape(-1, n_rows).T.copy()
    for part in found.values.tiles(columns):
        tile = found.transformed(part)
        _spread_within_cells(tile, layout.bounds, layout.training, layout.weights, sds, start)
        t[:, start : start + len(part)] = (tile.T @ contrasts).T  # the quicker way round
        start += len(part)
    t = t.reshape(n_fits, n_scores, -1)
    if screen.pull:
        n_cells = np.count_nonzero(np.diff(layout.bounds))
        roots = np.sqrt(np.maximum(layout.training @ layout.weights - n_cells, 1))[:, None]
        median = np.median(sds[-1]) / roots[-1]
        sds *= (1 - screen.pull) / roots
        sds += screen.pull * median
    t /= sds[:, None]
    if len(columns) < len(eligible):
        t, known = np.zeros((n_fits, n_scores, len(eligible))), t
        t[:, :, columns] = known
    t[:, :, (~eligible).nonzero()[0]] = 0.0
    return Ranking(t, eligible)


@kernel
def _spread_within_cells(
    tile: Floats, bounds: Ints, training: Flags, weights: Floats, out: Floats, start: int
) -> None:
    """Each fit's root sum of squares within the cells, into `out` from column `start` on.

    Sums are kept by the fit that holds a row out, and a fit takes the total less its own. The tile
    is left with its first row subtracted, so that a large offset does not swamp the squares.
    """
    (n_fits, _), width, origin = training.shape, tile.shape[1], tile[0].copy()
    squares, explained = np.zeros((n_fits, width)), np.zeros((n_fits, width))
    for cell in range(len(bounds) - 1):
        sums, sizes = np.zeros((n_fits, width)), np.zeros((n_fits, 1))
        for i in range(bounds[cell], bounds[cell + 1]):
            fit, weight, row = 0, weights[i], tile[i]
            while fit < n_fits - 1 and training[fit, i]:
                fit += 1
            sizes[fit, 0] += weight
            for j in range(width):
                row[j] = value = row[j] - origin[j]
                sums[fit, j] += weight * value
                squares[fit, j] += weight * value * value
        _from_held_out(sums)
        _from_held_out(sizes)
        for fit in range(n_fits):
            share = 1 / sizes[fit, 0] if sizes[fit, 0] > 1e-9 else 0.0
            for j in range(width):
                explained[fit, j] += share * sums[fit, j] ** 2
    _from_held_out(squares)
    for fit in range(n_fits):
        own = out[fit, start:]
        for j in range(width):
            # The small excess keeps rounding from passing for a difference of means.
            own[j] = np.sqrt(squares[fit, j] - explained[fit, j] + 1e-9 * squares[-1, j] + 1e-300)


@kernel
def _from_held_out(sums: Floats) -> None:
    """Turn sums over the rows that each fit holds out into sums over those that it learns from."""
    last = len(sums) - 1
    for fit in range(last):
        for j in range(sums.shape[1]):
            sums[last, j] += sums[fit, j]
    for fit in range(last):
        for j in range(sums.shape[1]):
            sums[fit, j] = sums[last, j] - sums[fit, j]
