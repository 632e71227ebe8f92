"""A figure in each cohort, their weighted mean, and how far the cohorts disagree."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtrit

from rocpanel.common.arrays import Floats, Ints
from rocpanel.fitting import Labels
from rocpanel.roc.intervals import Interval, normal_quantile
from rocpanel.validation.statistics.intervals import baseline_table
from rocpanel.validation.statistics.scored import (
    UNKNOWN,
    Estimate,
    comparable_units,
    count_by_batch,
)

# Two cohorts each train the panel that the other tests, so luck that they share counts twice.
# That at most doubles the variance of the mean.
_SHARED_LUCK = 2.0


class Heterogeneity(NamedTuple):
    """Cochran's test, I-squared, and the SD of the cohorts' true figures (DerSimonian and Laird).

    `new_site` is the 95% prediction interval for one more cohort, which takes three to estimate.
    """

    p_value: float
    i_squared: float
    tau: float
    new_site: Interval | None


@dataclass(frozen=True)
class Forest:
    """Some cohorts of a study. Each weighs by its size, less as its classes are uneven."""

    labels: Labels
    members: list[Ints]

    @cached_property
    def weights(self) -> Floats:
        parts = [self.labels.take(rows) for rows in self.members]
        sizes = np.array(
            [
                part.outcome.information(count_by_batch(part)).sum()
                * part.units_by_class().sum()
                / len(part.y)
                for part in parts
            ]
        )
        return sizes / sizes.sum()

    def intervals(self, figures: Floats) -> list[Interval]:
        """Each cohort's own."""
        interval = self.labels.outcome.interval
        return [
            interval(float(figure), 0.0, comparable_units(self.labels.take(rows)))
            for figure, rows in zip(figures, self.members, strict=True)
        ]

    def variance(self, figures: Floats) -> float:
        """That of the weighted mean, going by how much the cohorts differ."""
        weights = self.weights
        squares = weights @ (figures - weights @ figures) ** 2
        return float(squares * (weights @ weights) / (1 - weights @ weights + 1e-12))

    def mean(self, figures: Floats, with_differences: bool = True) -> Estimate:
        """The interval allows for the samples or, if that is more, for how the cohorts differ."""
        value = float(np.clip(self.weights @ figures, 0, 1))
        units = comparable_units(self.labels.take(np.concatenate(self.members)))
        variance, luck = self.variance(figures) * with_differences, min(len(figures), _SHARED_LUCK)
        return Estimate(value, self.labels.outcome.interval(value, variance, units, luck))

    def difference(self, gains: Floats) -> tuple[float, float, float]:
        """The mean of paired differences, and its t interval."""
        value, half = float(self.weights @ gains), 2.0
        if len(gains) > 1:
            half = stdtrit(len(gains) - 1, 0.975) * math.sqrt(self.variance(gains))
        return value, max(value - half, -1.0), min(value + half, 1.0)

    def heterogeneity(self, figures: Floats) -> Heterogeneity | None:
        n, mean = len(figures), self.mean(figures).value
        if n < 2:
            return None
        # Errors are taken at the common figure, since a cohort's own is no guide to them near 1.
        widths = np.diff(self.intervals(np.full(n, mean)))[:, 0]
        precisions = (2 * normal_quantile(0.95) / widths) ** 2
        q = float(precisions @ (figures - np.average(figures, weights=precisions)) ** 2)
        excess = max(q - (n - 1), 0.0)
        tau_squared = excess / (precisions.sum() - precisions @ precisions / precisions.sum())
        new_site = None
        if n > 2:
            variance = tau_squared + self.weights**2 @ (1 / precisions + tau_squared)
            half = stdtrit(n - 2, 0.975) * math.sqrt(variance)
            new_site = max(mean - half, 0.0), min(mean + half, 1.0)
        i_squared = excess / q if excess else 0.0
        return Heterogeneity(float(chdtrc(n - 1, q)), i_squared, math.sqrt(tau_squared), new_site)


@dataclass(frozen=True)
class CohortEffects:
    """How a panel did in each cohort, when it was chosen on the others.

    Attributes
    ----------
    left_out : DataFrame
        A row for each cohort that was tested: `auc` with `auc_low` and `auc_high`, its `weight` in
        the mean, and with two classes the `sensitivity` and `specificity`.
    counts : DataFrame
        Every cohort x classes.
    heterogeneity : Heterogeneity or None
    in_these : Estimate
        The mean, with an interval for these very cohorts, which ignores how they differ.
    most_telling, without_it : str or None, and Estimate
        The cohort that does most for the mean, and the mean of the others.
    """

    left_out: pd.DataFrame
    counts: pd.DataFrame
    heterogeneity: Heterogeneity | None
    in_these: Estimate
    most_telling: str | None
    without_it: Estimate

    @classmethod
    def of(cls, forest: Forest, figures: Floats, splits: pd.DataFrame) -> Self:
        labels, names = forest.labels, pd.Index(splits["cohort"])
        assert labels.design.cohorts is not None
        table = pd.DataFrame({"auc": figures}, names)
        table[["auc_low", "auc_high"]] = forest.intervals(figures)
        table["weight"] = forest.weights
        for rate in labels.outcome.rates:
            table[rate] = splits[rate].to_numpy()
        counts = pd.crosstab(labels.design.cohorts.values.astype(str), labels.strata)
        counts = counts.reindex(columns=range(len(labels.outcome.classes)), fill_value=0)
        counts = counts.set_axis(labels.outcome.classes, axis=1).rename_axis("cohort")
        most_telling, without_it = None, UNKNOWN
        if len(figures) > 1:
            best = int(np.argmax(forest.weights * (figures - labels.outcome.chance)))
            others = Forest(labels, forest.members[:best] + forest.members[best + 1 :])
            most_telling, without_it = names[best], others.mean(np.delete(figures, best), False)
        found = forest.heterogeneity(figures), forest.mean(figures, False)
        return cls(table, counts, *found, most_telling, without_it)


def compare_in_cohorts(forest: Forest, figures: Floats, names: list[str]) -> pd.DataFrame:
    """As `compare_with_baselines`. `figures` is cohorts x (the panel, then each baseline)."""
    own, *rivals = figures.T
    rows = [
        (mean.value, *forest.difference(own - rival), *mean.interval)
        for rival, mean in zip(rivals, map(forest.mean, rivals), strict=True)
    ]
    return baseline_table(rows, names)
