"""The outcome together with the study's design, and the random partitions that respect it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.errors import InputError
from rocpanel.outcomes import Outcome
from rocpanel.study import Design, Study

_MOST_BATCHES = 1000


@dataclass(frozen=True)
class Labels:
    """Each sample's outcome, and its place in the design.

    A unit is what must stay on one side of a split: a group, or without groups a sample.
    Splits and shuffles take the samples in `order`, that of their ids, so that they do not depend
    on the order of a file's rows.
    """

    outcome: Outcome
    y: np.ndarray
    design: Design = field(default_factory=Design)
    order: Ints | None = None

    @classmethod
    def of(cls, study: Study) -> Self:
        if study.y is None or study.outcome is None:
            raise InputError(f"{study.source} was read without labels. Give read_study a label.")
        order = np.arange(len(study.X))
        if not study.X.index.equals(pd.RangeIndex(len(order))):
            ids = study.X.index.to_numpy().astype(str)
            order = np.lexsort((ids, np.char.str_len(ids)))  # s2 comes before s10
        return cls(study.outcome, study.y.to_numpy(), study.design.nested(), order)

    @property
    def groups(self) -> Ints | None:
        return None if self.design.groups is None else self.design.groups.codes

    @property
    def batches(self) -> Ints | None:
        return None if self.design.batches is None else self.design.batches.codes

    @cached_property
    def strata(self) -> Ints:
        """Each sample's position in the outcome's classes."""
        return self.outcome.strata(self.y)

    def take(self, rows: Ints) -> "Labels":
        return Labels(self.outcome, self.y[rows], self.design.take(rows))

    def reordered(self, order: Ints) -> "Labels":
        """The samples in this order, with nothing left to show the order that they had."""
        return Labels(self.outcome, self.y[order], self.design.take(order).renumbered())

    @cached_property
    def _in_order(self) -> tuple["Labels", Ints]:
        """The samples in `order`, and what puts them back."""
        assert self.order is not None
        return self.reordered(self.order), self.order.argsort()

    @cached_property
    def _units(self) -> tuple[Ints, Ints]:
        """Each sample's unit, and each unit's classes as the bits of a number."""
        if self.groups is None:
            return np.arange(len(self.y)), 1 << self.strata
        units = np.cumsum(np.bincount(self.groups) > 0)[self.groups] - 1
        kinds = np.zeros(units.max() + 1, dtype=np.int64)
        np.bitwise_or.at(kinds, units, 1 << self.strata)
        return units, kinds

    def has_every_class(self) -> bool:
        """Every class, that is, which the outcome needs."""
        counts = np.bincount(self.strata, minlength=len(self.outcome.classes))
        return bool(counts[self.outcome.needed].all())

    def units_by_class(self) -> Ints:
        """How many independent units hold each class."""
        codes = range(len(self.outcome.classes))
        return np.array([np.count_nonzero(self._units[1] >> code & 1) for code in codes])

    def fewest_units(self) -> int:
        """The independent units of the scarcest class that the outcome needs."""
        return int(self.units_by_class()[self.outcome.needed].min())

    def require_units(self, fewest: int, purpose: str) -> None:
        if self.fewest_units() < fewest:
            unit = "samples" if self.groups is None else "groups"
            raise InputError(self.outcome.too_few(self.units_by_class(), fewest, purpose, unit))

    def has_a_comparison(self) -> bool:
        """Whether some batch holds enough classes for anything to be compared within it."""
        assert self.batches is not None
        counts = np.zeros((self.batches.max() + 1, len(self.outcome.classes)), dtype=int)
        np.add.at(counts, (self.batches, self.strata), 1)
        enough = np.count_nonzero(counts, axis=1) >= self.outcome.classes_in_a_comparison
        return bool(self.outcome.information(counts)[enough].any())

    def require_comparable_batches(self) -> None:
        if self.batches is None:
            return
        if (n_batches := self.batches.max() + 1) > _MOST_BATCHES:
            raise InputError(f"There are {n_batches} batches; the limit is {_MOST_BATCHES}.")
        if not self.has_a_comparison():
            raise InputError(
                f"No batch holds {self.outcome.a_comparison}, so a batch effect cannot be told "
                "from the disease. No analysis can mend that: measure some samples of each class "
                "in the same batch."
            )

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

    def split(self, train_fraction: float, rng: np.random.Generator, turn: int = 0) -> Flags:
        """Which samples train. Each kind of unit is split apart, and is on both sides if it can be.

        Within a kind, units are taken at even steps from a random start, so that every batch
        gives its share to both sides. Given the same `rng`, each next `turn` tests other units.
        """
        if self.order is not None:
            in_order, back = self._in_order
            return in_order.split(train_fraction, rng, turn)[back]
        order = self._shuffled_units(rng)
        training = np.zeros(len(order), dtype=bool)
        start, phase = 0, rng.random()
        for count in self._kind_counts:
            n_train = max(min(round(count * train_fraction), count - 1), 1)
            first = (int(phase * count) + turn * (count - n_train)) % count
            steps = np.arange(first, first + n_train * count, count) // n_train
            training[order[start + steps]] = True
            start += count
        return training[self._units[0]]

    @cached_property
    def _kind_counts(self) -> list[int]:
        return np.unique(self._units[1], return_counts=True)[1].tolist()

    def donors(self, rng: np.random.Generator, count: int) -> Ints:
        """Shuffles x samples: whose outcome each sample takes, as the design allows.

        A unit with one class trades it with such a unit from the same batches. A unit with
        several, such as a matched pair, shuffles them among its own samples within a batch. One
        whose outcomes differ within a class, as times do, trades them with a unit of its size.
        """
        if self.order is not None:
            in_order, back = self._in_order
            return self.order[in_order.donors(rng, count)[:, back]]
        units, (unit_pools, sample_pools) = self._units[0], self._pools
        luck, pure = rng.random((count, len(units))), self._pure
        leaders = np.unique(units, return_index=True)[1]
        by_unit = np.tile(leaders, (count, 1))
        by_unit[:, pure] = _shuffle_within(leaders[pure], unit_pools[pure], luck)
        donors, mixed = by_unit[:, units], np.flatnonzero(~pure[units])
        donors[:, mixed] = _shuffle_within(mixed, sample_pools[mixed], luck)
        for rows in self._alike_in_size:
            donors[:, rows] = rows[rng.random((count, len(rows))).argsort(axis=1)]
        return donors

    def permuted(self, rng: np.random.Generator) -> "Labels":
        return replace(self, y=self.y[self.donors(rng, 1)[0]])

    def blind(self) -> "Labels":
        """The same design with one outcome for all, so that its splits do not depend on them."""
        return replace(self, y=self.y[:1].repeat(len(self.y)))

    @cached_property
    def _pure(self) -> Flags:
        """Whether each unit's samples all have the same outcome."""
        units, kinds = self._units
        some = np.empty(len(kinds), dtype=self.y.dtype)
        some[units] = self.y
        return np.bincount(units, self.y != some[units]) == 0

    @cached_property
    def _alike_in_size(self) -> list[Ints]:
        """Units x samples, for each set of units that can trade all their outcomes at once."""
        units, kinds = self._units
        rows = np.flatnonzero((((kinds & (kinds - 1)) == 0) & ~self._pure)[units])
        rows = rows[self._pools[1][rows].argsort(kind="stable")]
        keys = np.c_[np.bincount(units), self._pools[0]][units[rows]]
        return [
            rows[(keys == key).all(axis=1)].reshape(-1, int(key[0]))
            for key in np.unique(keys, axis=0)
        ]

    @cached_property
    def _pools(self) -> tuple[np.ndarray, Ints]:
        """A number for the set of batches that each unit is in, and one for each sample's cell."""
        batches = np.zeros_like(self.strata) if self.batches is None else self.batches
        # A sum of large random numbers, one a batch, names a set of batches.
        tags = np.random.default_rng(0).integers(2**40, size=batches.max() + 1)
        cells = self._units[0] * len(tags) + batches
        placed = np.unique(cells)
        return np.bincount(placed // len(tags), tags[placed % len(tags)]), cells


def _shuffle_within(samples: Ints, pools: np.ndarray, luck: Floats) -> Ints:
    """For each row of `luck`, which has a number from 0 to 1 for every sample of the study."""
    places = np.unique(pools, return_inverse=True)[1]
    shuffled = samples[(places + luck[:, samples]).argsort(axis=1)]
    return shuffled[:, places.argsort(kind="stable").argsort()]
