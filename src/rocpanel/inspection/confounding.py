"""Things other than biology that differ between the classes: site and gaps."""

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Ints
from rocpanel.inspection.values import Profile
from rocpanel.study import Factor, Study

# A study in a hundred is flagged although its batches were assigned at random.
_CONFOUNDED_BELOW_P = 0.01
# A warning needs a difference that is both beyond chance and large enough to matter.
_LEAST_GAP_DIFFERENCE = 0.02


def rank_test(values: np.ndarray, strata: Ints) -> float:
    """The Kruskal-Wallis p-value for a difference between the classes."""
    from scipy.stats import kruskal  # a slow import, which most inspections do not need

    classes = [part.dropna() for _, part in pd.Series(values).groupby(strata) if part.count()]
    varies = len(classes) > 1 and np.nanmin(values) < np.nanmax(values)
    return float(kruskal(*classes).pvalue) if varies else 1.0


def goes_with_label(
    batches: Ints, strata: Ints, groups: Ints | None, within: Ints | None = None
) -> bool:
    """Whether batch and class are confounded: Pearson's test, with replicates counted once.

    It is summed over the parts of `within`, which are allowed for already. Many small batches
    give the test little power, so it is enough that each holds one class.
    """
    from scipy.stats import chi2, contingency  # a slow import

    parts = np.zeros_like(strata) if within is None else within
    if groups is not None:
        _, batches, strata, parts = np.unique([groups, batches, strata, parts], axis=1)
    tables = [
        contingency.crosstab(batches[parts == p], strata[parts == p]).count for p in set(parts)
    ]
    tables = [counts for counts in tables if min(counts.shape) > 1]
    if not tables:
        return False
    if all(2 * np.count_nonzero(counts) == 2 * len(counts) <= counts.sum() for counts in tables):
        return True
    tests = [contingency.chi2_contingency(counts, correction=False) for counts in tables]
    statistic, freedom = sum(test.statistic for test in tests), sum(test.dof for test in tests)
    return bool(chi2.sf(statistic, freedom) < _CONFOUNDED_BELOW_P)


def most_one_sided(batches: pd.Series, study: Study, within: Factor | None = None) -> str | None:
    """The counts of the most one-sided batches, if batch and class go together."""
    codes, names = pd.factorize(batches)
    strata = study.strata
    others = (None if factor is None else factor.codes for factor in (study.design.groups, within))
    if not goes_with_label(codes, strata, *others):
        return None
    counts = pd.crosstab(codes, strata)
    surplus = (counts - np.outer(counts.sum(axis=1), counts.sum()) / len(codes)).abs().sum(axis=1)
    return "; ".join(
        f"{names[batch]!r} has "
        + " and ".join(f"{n} {study.classes[code]}" for code, n in counts.loc[batch].items())
        for batch in surplus.nlargest(3).index
    )


def batch_warnings(study: Study) -> list[str]:
    if (
        study.y is None
        or study.batches is None
        or not (tie := most_one_sided(study.batches, study, study.design.cohorts))
    ):
        return []
    return [
        f"The batch {study.batches.name or 'column'!r} is tied to the label: {tie}. Trust only the "
        "figures within batches, as the verdict does."
    ]


def gap_warnings(study: Study, profile: Profile) -> list[str]:
    if study.y is None:
        return []
    y = study.strata
    shares = pd.Series(profile.missing).groupby(y).mean()
    if np.ptp(shares) < _LEAST_GAP_DIFFERENCE or rank_test(profile.missing, y) > 0.001:
        return []
    shown = ", ".join(f"{share:.1%} in {study.classes[place]}" for place, share in shares.items())
    return [
        f"The share of missing values differs by class: {shown}. If the classes were handled or "
        "measured differently, a panel may learn that and not the disease."
    ]
