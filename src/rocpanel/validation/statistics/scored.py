"""The predictions for sets of test samples, and the figures that follow for any part of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rocpanel import roc
from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.fitting import Labels
from rocpanel.roc.intervals import Interval, effective_size, proportion_interval
from rocpanel.validation.statistics.intervals import mean_interval, split_variance, tested_units


class Scored(NamedTuple):
    """`rows` are positions in the study. A classifier may give no `probabilities`."""

    rows: Ints
    scores: Floats
    calls: Ints
    probabilities: Floats | None

    def take(self, kept: Flags) -> "Scored":
        return Scored(*(None if part is None else part[kept] for part in self))  # type: ignore[arg-type]


class Estimate(NamedTuple):
    value: float
    interval: Interval


class Rate(NamedTuple):
    """A share of one class, and the number of independent samples that it is worth."""

    value: float
    interval: Interval
    size: float


UNKNOWN = Estimate(np.nan, (np.nan, np.nan))


@dataclass(frozen=True)
class Predictions:
    """The truth, and the predictions for the test samples of each split, or for one new cohort.

    `test_to_train` is the ratio of the two sides of a split, and None for a new cohort.
    """

    labels: Labels
    test_sets: tuple[Scored, ...]
    test_to_train: float | None = None

    @cached_property
    def pooled(self) -> Scored:
        """One set after another, so that a sample appears once for each time that it was tested."""
        rows, scores, calls, probabilities = zip(*self.test_sets, strict=True)
        known = None if probabilities[0] is None else np.concatenate(probabilities)
        return Scored(np.concatenate(rows), np.concatenate(scores), np.concatenate(calls), known)

    def among(self, members: Flags) -> "Predictions":
        """The same for some of the samples, which are numbered afresh."""
        places = members.cumsum() - 1
        kept = (tested.take(members[tested.rows]) for tested in self.test_sets)
        test_sets = tuple(tested._replace(rows=places[tested.rows]) for tested in kept)
        return replace(self, labels=self.labels.take(members.nonzero()[0]), test_sets=test_sets)

    def figures(self) -> Floats:
        """The metric in each test set that can give one, within any batches."""
        parts = ((self.labels.take(t.rows), t.scores) for t in self.test_sets if len(t.rows))
        figures = np.array(
            [p.outcome.measure(p.y, s, p.batches) for p, s in parts if p.has_every_class()]
        )
        return figures[~np.isnan(figures)]

    def estimate(self) -> Estimate:
        """The mean of `figures`, with its interval."""
        labels, outcome, figures = self.labels, self.labels.outcome, self.figures()
        if not len(figures):
            return UNKNOWN
        value, units = float(figures.mean()), comparable_units(labels)
        if self.test_to_train is not None:
            return Estimate(value, mean_interval(outcome, figures, units, self.test_to_train))
        if labels.batches is not None:
            return Estimate(value, outcome.interval(value, 0.0, units))
        scores = self.test_sets[0].scores
        return Estimate(value, outcome.cohort_interval(labels.y, scores, labels.groups, units))

    def shares_right(self, code: int) -> Floats:
        """The share of one class that was called rightly, in each test set that has the class."""
        called = (t.calls[self.labels.strata[t.rows] == code] for t in self.test_sets)
        return np.array([np.mean(calls == code) for calls in called if len(calls)])

    def rate(self, code: int) -> Rate:
        """Their mean. The interval is exact for independent samples, and otherwise Wilson's."""
        shares = self.shares_right(code)
        if not len(shares):
            return Rate(*UNKNOWN, 0)
        value, size = float(shares.mean()), self.labels.units_by_class()[code]
        if self.test_to_train is not None:
            worth = float(tested_units(size, len(shares), self.test_to_train))
            size = effective_size(value, split_variance(shares, self.test_to_train), worth)
        elif size == np.count_nonzero(self.labels.strata == code):
            return Rate(value, roc.exact_interval(round(value * size), size), size)
        return Rate(value, proportion_interval(value, 0.0, size), size)


def comparable_units(labels: Labels) -> Floats:
    """Each class's units, less the share of the labels' variance that any batches explain."""
    if labels.batches is None:
        return labels.units_by_class().astype(float)
    counts = count_by_batch(labels)
    return labels.units_by_class() * (mixing(counts).sum() / mixing(counts.sum(axis=0)[None])[0])


def count_by_batch(labels: Labels) -> Ints:
    """Batches x classes, with a row for every batch of the study."""
    assert labels.design.batches is not None
    counts = np.zeros((len(labels.design.batches.names), len(labels.outcome.classes)), dtype=int)
    np.add.at(counts, (labels.design.batches.codes, labels.strata), 1)
    return counts


def mixing(counts: Ints) -> Floats:
    """Each row's size, discounted as its classes are uneven: 0 where it holds only one."""
    sizes = counts.sum(axis=1)
    return sizes - (counts**2).sum(axis=1) / np.maximum(sizes, 1)
