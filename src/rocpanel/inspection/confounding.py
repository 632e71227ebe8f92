"""Things other than biology that differ between the classes: site, gaps and sequencing depth."""

import re
import shlex

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from rocpanel.inspection.values import Profile
from rocpanel.study import Study

_BATCH_NAME = re.compile(
    r"(.*[ ._-])?(site|batch|plate|cent(er|re)|hospital|clinic|lab|instrument)([ ._-]?(id|no))?",
    re.IGNORECASE,
)
# A warning needs a difference that is both beyond chance and large enough to matter.
_LEAST_ASSOCIATION = 0.3
_LEAST_GAP_DIFFERENCE = 0.02
_LEAST_TOTAL_RATIO = 1.1
_FEWEST_COUNTED_FEATURES = 10


def _rank_test(values: np.ndarray, y: np.ndarray) -> float:
    """The Kruskal-Wallis p-value for a difference between the classes."""
    ranks = pd.Series(values).rank()
    if ranks.nunique() < 2:
        return 1.0
    classes = ranks.groupby(y)
    between = (classes.size() * (classes.mean() - ranks.mean()) ** 2).sum()
    return float(chdtrc(classes.ngroups - 1, between / ranks.var()))


def _tie(batches: pd.Series, study: Study, y: np.ndarray) -> str | None:
    """The counts of the most one-sided batches, if batch and class go together."""
    codes, names = pd.factorize(batches)
    counts = np.zeros((len(names), len(study.classes)))
    np.add.at(counts, (codes, y), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(y)
    excess = ((counts - expected) ** 2 / np.maximum(expected, 1e-12)).sum(axis=1)
    freedom, smaller = (counts.shape[0] - 1) * (counts.shape[1] - 1), min(counts.shape) - 1
    if not freedom:
        return None
    cramers_v = np.sqrt(excess.sum() / (len(y) * smaller))
    determined = ((counts > 0).sum(axis=1) == 1).all() and 2 * len(names) <= len(y)
    if not determined and (cramers_v < _LEAST_ASSOCIATION or chdtrc(freedom, excess.sum()) > 0.01):
        return None
    return "; ".join(
        f"{names[batch]!r} has "
        + " and ".join(
            f"{n:.0f} {name}" for n, name in zip(counts[batch], study.classes, strict=True)
        )
        for batch in np.argsort(-excess, kind="stable")[:3]
    )


def batch_warnings(study: Study) -> list[str]:
    """For the batch, and for any other column that is named like one."""
    if study.y is None:
        return []
    y, warnings = study.y.to_numpy(), []
    given = None if study.batches is None else study.batches.name
    risk = "A panel can tell the classes apart by where or when they were measured"
    if study.batches is not None and (tie := _tie(study.batches, study, y)):
        warnings.append(
            f"The batch {given or 'column'!r} is tied to the label: {tie}. {risk}, so trust only "
            "the AUC within batches."
        )
    for name, column in study.metadata.items():
        named = name not in (given, study.y.name) and _BATCH_NAME.fullmatch(str(name))
        if named and (tie := _tie(column.fillna(""), study, y)):
            warnings.append(
                f"The column {name!r} is tied to the label: {tie}. {risk}. "
                f"Give --batch {shlex.quote(str(name))} to measure how much."
            )
    return warnings


def gap_warnings(study: Study, profile: Profile) -> list[str]:
    if study.y is None:
        return []
    y = study.y.to_numpy()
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
    y = study.y.to_numpy()
    medians = pd.Series(profile.totals).groupby(y).median()
    if medians.max() < _LEAST_TOTAL_RATIO * medians.min() or _rank_test(profile.totals, y) > 0.05:
        return []
    shown = ", ".join(f"{total:,.0f} in {study.classes[place]}" for place, total in medians.items())
    return [
        f"The values are whole numbers, and a sample's median total differs by class: {shown}. "
        "If they are sequencing counts, give --counts yes, so that depth is not taken for disease."
    ]
