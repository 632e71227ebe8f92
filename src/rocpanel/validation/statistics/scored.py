"""The predictions for sets of test samples, and the figures that follow for any part of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rocpanel import roc
from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.fitting import Labels
from rocpanel.outcomes.base import Contrast, Estimate, Outcome, Scored
from rocpanel.roc.intervals import Interval, effective_size, proportion_interval
from rocpanel.validation.statistics.intervals import mean_interval, split_variance, tested_units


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

    @cached_property
    def contrasts(self) -> list[list[Contrast]]:
        """The ROC curves of each test set that has any."""
        outcome, y = self.labels.outcome, self.labels.y
        return list(filter(None, (outcome.contrasts(y[t.rows], t.scores) for t in self.test_sets)))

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
        if self.test_to_train is not None or labels.batches is not None:
            return Estimate(value, self.interval_of(outcome, figures, units))
        scores = self.test_sets[0].scores
        return Estimate(value, outcome.cohort_interval(labels.y, scores, labels.groups, units))

    def interval_of(self, outcome: Outcome, figures: Floats, units: Floats) -> Interval:
        """For the mean over the test sets of a figure that varies as `outcome`'s metric does."""
        if self.test_to_train is None:
            return outcome.interval(float(figures.mean()), 0.0, units)
        return mean_interval(outcome, figures, units, self.test_to_train)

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
    counts, information = count_by_batch(labels), labels.outcome.information
    kept = information(counts).sum() / information(counts.sum(axis=0)[None])[0]
    return labels.units_by_class() * kept


def count_by_batch(labels: Labels) -> Ints:
    """Batches x classes, with a row for every batch of the study."""
    assert labels.design.batches is not None
    counts = np.zeros((len(labels.design.batches.names), len(labels.outcome.classes)), dtype=int)
    np.add.at(counts, (labels.design.batches.codes, labels.strata), 1)
    return counts
