"""Ranking every feature by its t statistic, for all inner folds in one pass over the values."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rocpanel.common.arrays import Flags, Floats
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

    t: Floats  # fits x scores x features, signed; the strongest for each score is +-1
    eligible: Flags

    @property
    def n_eligible(self) -> int:
        return int(np.count_nonzero(self.eligible))

    def best(self, size: int | None) -> Flags:
        """Fits x features: the top `size` eligible features of each fit; of equals, the first."""
        if size is None or size >= self.n_eligible:
            return np.tile(self.eligible, (len(self.t), 1))
        merits = np.abs(self.t).max(axis=1) - ~self.eligible
        bar = np.partition(merits, -size, axis=1)[:, [-size]]
        kept = merits >= bar
        for fit in np.flatnonzero(kept.sum(axis=1) > size):
            on_the_bar = np.flatnonzero(merits[fit] == bar[fit])
            kept[fit, on_the_bar[size - np.count_nonzero(kept[fit]) :]] = False
        return kept


def rank_features(found: Survey, layout: Layout, eligible: Flags, screen: Screen) -> Ranking:
    n_fits, n_scores, _ = layout.contrasts.shape
    columns = (found.usable if screen.pull else eligible).nonzero()[0]
    parts = [_contrast(found.transformed(part), layout) for part in found.values.tiles(columns)]
    covariances, squares = (np.concatenate(side, axis=-1) for side in zip(*parts, strict=True))
    sds = np.sqrt(squares)
    if screen.pull:
        degrees = np.maximum(layout.training @ layout.weights - len(np.unique(layout.cells)), 1)
        sds /= np.sqrt(degrees)[:, None]
        sds += screen.pull * (np.median(sds[-1]) - sds)
    statistics = covariances / sds[:, None] * eligible[columns]
    statistics /= np.abs(statistics).max(axis=2, keepdims=True) + 1e-300
    if len(columns) == len(eligible):
        return Ranking(statistics, eligible)
    t = np.zeros((n_fits, n_scores, len(eligible)))
    t[:, :, columns] = statistics
    return Ranking(t, eligible)


def _contrast(tile: Floats, layout: Layout) -> tuple[Floats, Floats]:
    """Each fit's covariances with the targets, and its sums of squares within the cells."""
    tile -= tile[0].copy()  # so that a large offset does not swamp the squares
    weights, contrasts = layout.training * layout.weights, layout.contrasts
    covariances = contrasts.reshape(-1, len(tile)) @ tile
    explained = np.zeros((len(weights), tile.shape[1]))
    for start, stop in pairwise(layout.bounds.tolist()):
        own = weights[:, start:stop]
        explained += (
            own / np.sqrt(own.sum(axis=1, keepdims=True) + 1e-300) @ tile[start:stop]
        ) ** 2
    # The small excess keeps rounding from passing for a difference of means.
    squares = (1 + 1e-9) * weights @ np.square(tile, out=tile) - explained + 1e-300
    return covariances.reshape(*contrasts.shape[:2], -1), squares
