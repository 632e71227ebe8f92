"""The training rows of a matrix, read a tile at a time so that it is never copied whole."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.model.formula import Level, Reading
from rocpanel.preprocess import passes
from rocpanel.preprocess.matrix import read_only
from rocpanel.preprocess.passes import Summary

# A tile of about this many values stays in the processor's cache from one pass to the next.
_TILE_CELLS = 2**16
_NARROWEST_TILE = 32


@dataclass(frozen=True)
class TrainingValues:
    """`levels` has the level that is removed from each range of columns that has one."""

    matrix: Floats
    rows: Ints
    reading: Reading = field(default_factory=Reading)
    levels: tuple[tuple[range, Level], ...] = ()

    def raw(self, columns: Ints) -> Floats:
        return passes.gather(read_only(self.matrix), self.rows, columns, *self.reading)

    def normalised(self, columns: Ints) -> Floats:
        tile = self.raw(columns)
        for (block, level), sample_levels in zip(self.levels, self.sample_levels, strict=True):
            own = (columns >= block.start) & (columns < block.stop)
            if own.all():
                return level.remove(tile, sample_levels[:, None])
            tile[:, own] = level.remove(tile[:, own], sample_levels[:, None])
        return tile

    def logged(self, columns: Ints, knees: Floats) -> Floats:
        """`knees` has an entry for every column of the matrix."""
        tile, own = self.normalised(columns), knees[columns]
        if own.any():
            passes.take_logs(tile, own)
        return tile

    @cached_property
    def sample_levels(self) -> list[Floats]:
        return [self.level_of_rows(level) for _, level in self.levels]

    def level_of_rows(self, level: Level) -> Floats:
        if level.rule != "total":
            return level.of(self.raw(level.references))
        totals = sum(
            np.nan_to_num(level.of(self.raw(part))) for part in self.tiles(level.references)
        )
        return np.where(totals, totals, np.nan)

    def tiles(self, columns: Ints) -> Iterator[Ints]:
        width = max(_NARROWEST_TILE, _TILE_CELLS // len(self.rows))
        return (columns[start : start + width] for start in range(0, len(columns), width))

    def summarise(self) -> tuple[Summary, Floats]:
        """A summary of every column, and a key by which to order the rows."""
        keys, columns = np.zeros(len(self.rows)), np.arange(self.matrix.shape[1])
        parts = [passes.summarise(self.normalised(part), keys) for part in self.tiles(columns)]
        return Summary(*np.concatenate(parts, axis=1)), keys

    def reordered(self, order: Ints) -> "TrainingValues":
        return replace(self, rows=self.rows[order])

    def probe(self, columns: Ints) -> tuple[Floats, Ints]:
        """Some raw cells of these columns, evenly scattered, and the row that each is in."""
        places = (_PROBES[0] * len(self.rows)).astype(np.intp)
        picked = columns[(_PROBES[1] * len(columns)).astype(np.intp)]
        return self.matrix[self.rows[places], picked].astype(float), places


# Evenly scattered points of the unit square, from the plastic number.
_PROBES = np.outer([0.7548776662466927, 0.5698402909980532], np.arange(1, 2049)) % 1


def summary_of(tile: Floats) -> Summary:
    return Summary(*passes.summarise(tile, np.zeros(len(tile))))
