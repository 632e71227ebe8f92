"""Class labels together with the study's design, and the random partitions that respect it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rocpanel.common.arrays import Flags, Ints


@dataclass(frozen=True)
class Labels:
    """Codes from 0 for each sample's class (1 is a case), group and batch.

    A unit is what must stay on one side of a split: a group, or without groups a sample.
    """

    y: Ints
    n_classes: int
    ordered: bool = False
    groups: Ints | None = None
    batches: Ints | None = None

    def take(self, rows: Ints) -> "Labels":
        return Labels(
            self.y[rows],
            self.n_classes,
            self.ordered,
            None if self.groups is None else self.groups[rows],
            None if self.batches is None else self.batches[rows],
        )

    @cached_property
    def _units(self) -> tuple[Ints, Ints]:
        """Each sample's unit, and each unit's classes as the bits of a number."""
        if self.groups is None:
            return np.arange(len(self.y)), 1 << self.y
        units = np.cumsum(np.bincount(self.groups) > 0)[self.groups] - 1
        kinds = np.zeros(units.max() + 1, dtype=np.int64)
        np.bitwise_or.at(kinds, units, 1 << self.y)
        return units, kinds

    def has_every_class(self) -> bool:
        return np.count_nonzero(np.bincount(self.y)) == self.n_classes

    def units_by_class(self) -> Ints:
        """How many independent units hold each class."""
        return np.array([np.count_nonzero(self._units[1] >> c & 1) for c in range(self.n_classes)])

    def _shuffled_units(self, rng: np.random.Generator) -> Ints:
        """The units in random order, with those of a kind together, and within that of a batch."""
        units, keys = self._units
        order = rng.permutation(len(keys))
        if self.batches is not None:
            places = rng.permutation(int(self.batches.max()) + 1)
            keys = keys * len(places)
            np.maximum.at(keys, units, keys[units] + places[self.batches])
        return order[keys[order].argsort(kind="stable")]

    def folds(self, n_folds: int, rng: np.random.Generator) -> Ints:
        """Each sample's fold: units are dealt out like cards, so the classes spread evenly."""
        order = self._shuffled_units(rng)
        folds = np.empty(len(order), dtype=np.int64)
        folds[order] = np.arange(len(order)) % n_folds
        return folds[self._units[0]]

    def split(self, train_fraction: float, rng: np.random.Generator) -> Flags:
        """Which samples train. Each kind of unit is split apart, and is on both sides if it can be.

        Within a kind, units are taken at even steps from a random start, so that every batch
        gives its share to both sides.
        """
        order = self._shuffled_units(rng)
        training = np.zeros(len(order), dtype=bool)
        start, phase = 0, rng.random()
        for count in self._kind_counts:
            n_train = max(min(round(count * train_fraction), count - 1), 1)
            first = int(phase * count)
            steps = np.arange(first, first + n_train * count, count) // n_train
            training[order[start + steps]] = True
            start += count
        return training[self._units[0]]

    @cached_property
    def _kind_counts(self) -> list[int]:
        return np.unique(self._units[1], return_counts=True)[1].tolist()

    def permuted(self, rng: np.random.Generator) -> "Labels":
        """Labels shuffled only in ways that the design makes exchangeable under no effect.

        A unit with one class trades it with such a unit from the same batches. A unit with
        several, such as a matched pair, shuffles them among its own samples within a batch.
        """
        units, kinds = self._units
        unit_pools, sample_pools = self._pools
        pure = (kinds & (kinds - 1)) == 0
        unit_classes = np.empty(len(kinds), dtype=np.int64)
        unit_classes[units] = self.y
        unit_classes[pure] = _shuffle_within(unit_classes[pure], unit_pools[pure], rng)
        y = unit_classes[units]
        mixed = ~pure[units]
        y[mixed] = _shuffle_within(self.y[mixed], sample_pools[mixed], rng)
        return replace(self, y=y)

    @cached_property
    def _pools(self) -> tuple[np.ndarray, Ints]:
        """A number for the set of batches that each unit is in, and one for each sample's cell."""
        batches = np.zeros_like(self.y) if self.batches is None else self.batches
        # A sum of large random numbers, one a batch, names a set of batches.
        tags = np.random.default_rng(0).integers(2**40, size=batches.max() + 1)
        cells = self._units[0] * len(tags) + batches
        placed = np.unique(cells)
        return np.bincount(placed // len(tags), tags[placed % len(tags)]), cells


def _shuffle_within(values: Ints, pools: np.ndarray, rng: np.random.Generator) -> Ints:
    shuffled = np.empty_like(values)
    shuffled[pools.argsort(kind="stable")] = values[np.lexsort((rng.random(len(pools)), pools))]
    return shuffled
