"""Things other than biology that differ between the classes: site, gaps and sequencing depth."""

import re
import shlex

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Ints
from rocpanel.inspection.values import Profile
from rocpanel.study import Study

_BATCH_NAME = re.compile(
    r"(.*[ ._-])?(site|batch|plate|cent(er|re)|hospital|clinic|lab|instrument)([ ._-]?(id|no))?",
    re.IGNORECASE,
)
# A study in a hundred is flagged although its batches were assigned at random.
_CONFOUNDED_BELOW_P = 0.01
# These warnings need a difference that is both beyond chance and large enough to matter.
_LEAST_GAP_DIFFERENCE = 0.02
_LEAST_TOTAL_RATIO = 1.1
_FEWEST_COUNTED_FEATURES = 10


def _rank_test(values: np.ndarray, strata: Ints) -> float:
    """The Kruskal-Wallis p-value for a difference between the classes."""
    from scipy.stats import kruskal  # a slow import, which most inspections do not need

    return float(kruskal(*(values[strata == code] for code in np.unique(strata))).pvalue)


def goes_with_label(batches: Ints, strata: Ints, groups: Ints | None) -> bool:
    """Whether batch and class are confounded: Pearson's test, with replicates counted once.

    Many small batches give that test little power, so it is enough that each holds one class.
    """
    from scipy.stats.contingency import chi2_contingency, crosstab  # a slow import

    if groups is not None:
        _, batches, strata = np.unique([groups, batches, strata], axis=1)
    counts = crosstab(batches, strata).count
    if min(counts.shape) < 2:
        return False
    each_holds_one = (np.count_nonzero(counts, axis=1) == 1).all() and 2 * len(counts) <= len(
        strata
    )
    return each_holds_one or chi2_contingency(counts, correction=False).pvalue < _CONFOUNDED_BELOW_P


def _tie(batches: pd.Series, study: Study) -> str | None:
    """The counts of the most one-sided batches, if batch and class go together."""
    codes, names = pd.factorize(batches)
    strata, groups = study.strata, study.design.groups
    if not goes_with_label(codes, strata, None if groups is None else groups.codes):
        return None
    counts = pd.crosstab(codes, strata)
    surplus = (counts - np.outer(counts.sum(axis=1), counts.sum()) / len(codes)).abs().sum(axis=1)
    return "; ".join(
        f"{names[batch]!r} has "
        + " and ".join(f"{n} {study.classes[code]}" for code, n in counts.loc[batch].items())
        for batch in surplus.nlargest(3).index
    )


def batch_warnings(study: Study) -> list[str]:
    """For the batch, and for any other column that is named like one."""
    if study.y is None:
        return []
    warnings = []
    given = None if study.batches is None else study.batches.name
    risk = "A panel can tell the classes apart by where or when they were measured"
    if study.batches is not None and (tie := _tie(study.batches, study)):
        warnings.append(
            f"The batch {given or 'column'!r} is tied to the label: {tie}. {risk}, so trust only "
            "the AUC within batches."
        )
    for name, column in study.metadata.items():
        named = name not in (given, study.y.name) and _BATCH_NAME.fullmatch(str(name))
        if named and (tie := _tie(column.fillna(""), study)):
            warnings.append(
                f"The column {name!r} is tied to the label: {tie}. {risk}. "
                f"Give --batch {shlex.quote(str(name))} to measure how much."
            )
    return warnings


def gap_warnings(study: Study, profile: Profile) -> list[str]:
    if study.y is None:
        return []
    y = study.strata
    shares = pd.Series(profile.missing).groupby(y).mean()
    if np.ptp(shares) < _LEAST_GAP_DIFFERENCE or _rank_test(profile.missing, y) > 0.001:
        return []
    shown = ", ".join(f"{share:.1%} in {study.classes[place]}" for place, share in shares.items())
    return [
        f"The share of missing values differs by class: {shown}. If the classes were handled or "
        "measured differently, a panel may learn that and not the disease."
    ]


def total_warnings(study: Study, profile: Profile) -> list[str]:
    counts_like = profile.scale.whole and profile.scale.minimum >= 0
    many = len(profile.varies) >= _FEWEST_COUNTED_FEATURES
    if study.y is None or "counts" in study.preprocessing or not counts_like or not many:
        return []
    y = study.strata
    medians = pd.Series(profile.totals).groupby(y).median()
    if medians.max() <= _LEAST_TOTAL_RATIO * medians.min() or _rank_test(profile.totals, y) > 0.05:
        return []
    shown = ", ".join(f"{total:,.0f} in {study.classes[place]}" for place, total in medians.items())
    return [
        f"The values are whole numbers, and a sample's median total differs by class: {shown}. "
        "If they are sequencing counts, give --counts yes, so that depth is not taken for disease."
    ]
