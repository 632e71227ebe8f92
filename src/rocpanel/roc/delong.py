"""DeLong's variance, for scores that were fixed before these samples were seen.

With groups it is the clustered variance of Obuchowski (1997), which is DeLong's when every
sample is its own group.
"""

from dataclasses import dataclass
from math import erfc, sqrt
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.errors import InputError
from rocpanel.roc.area import auc, count_below
from rocpanel.roc.inputs import as_codes, two_classes
from rocpanel.roc.intervals import normal_quantile, score_interval


@dataclass(frozen=True)
class AucInterval:
    """An AUC, its DeLong variance, and the bounds of its interval."""

    auc: float
    variance: float
    low: float
    high: float


@dataclass(frozen=True)
class AucComparison:
    """Two AUCs on the same samples. All after the first two fields is about `auc_a - auc_b`."""

    auc_a: float
    auc_b: float
    difference: float
    variance: float
    low: float
    high: float
    z: float
    p_value: float


def delong_interval(
    y: ArrayLike,
    scores: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    level: float = 0.95,
    method: Literal["score", "wald"] = "score",
) -> AucInterval:
    """The AUC with an interval inside [0, 1].

    Parameters
    ----------
    y, scores, groups : array-like of shape (n_samples,)
        1 for a case, a score that rises with disease, and optionally each sample's patient.
    level : float
    method : {"score", "wald"}
        "score" is `score_interval`, widened to DeLong's variance where that is larger. It has
        width at perfect separation. "wald" is pROC's, which is too narrow near 0 and 1.
    """
    if method not in ("score", "wald"):
        raise InputError(f"method must be 'score' or 'wald', not {method!r}.")
    is_case, values = two_classes(y, scores)
    clusters = _Clusters(is_case, groups)
    area = auc(is_case, values)
    variance = clusters.variance(_placements(is_case, values) - area)
    if method == "score":
        low, high = score_interval(
            area, clusters.with_cases, clusters.with_controls, variance=variance, level=level
        )
    else:
        margin = normal_quantile(level) * sqrt(variance)
        low, high = max(area - margin, 0.0), min(area + margin, 1.0)
    return AucInterval(area, variance, low, high)


def delong_test(
    y: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    level: float = 0.95,
) -> AucComparison:
    """The two-sided paired test that scores `a` and `b` have the same AUC.

    Returns
    -------
    AucComparison
        Equal AUCs give p = 1. Unequal ones with no variance, as for a perfect score against a
        constant one, cannot be tested: z and p are NaN.
    """
    is_case, first = two_classes(y, a)
    _, second = two_classes(y, b)
    auc_a, auc_b = auc(is_case, first), auc(is_case, second)
    difference = auc_a - auc_b
    deviations = _placements(is_case, first) - _placements(is_case, second) - difference
    variance = _Clusters(is_case, groups).variance(deviations)
    se = sqrt(variance)
    untestable = float("nan") if difference else 0.0
    z = difference / se if se > 1e-14 else untestable  # below that, se is rounding error
    margin = normal_quantile(level) * se
    low, high = max(difference - margin, -1.0), min(difference + margin, 1.0)
    return AucComparison(auc_a, auc_b, difference, variance, low, high, z, erfc(abs(z) / sqrt(2)))


def _placements(is_case: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The share of each sample's pairs that are in the right order. Each class's mean is AUC."""
    cases, controls = values[is_case], values[~is_case]
    placements = np.empty(len(values))
    placements[is_case] = count_below(cases, controls) / len(controls)
    placements[~is_case] = 1 - count_below(controls, cases) / len(cases)
    return placements


class _Clusters:
    """The independent units of a study: its groups, or else its samples."""

    def __init__(self, is_case: np.ndarray, groups: ArrayLike | None) -> None:
        n = len(is_case)
        self.is_case = is_case
        self.codes = np.arange(n) if groups is None else as_codes(groups, n, "groups")
        self.count = int(self.codes.max()) + 1
        self.with_cases = len(np.unique(self.codes[is_case]))
        self.with_controls = len(np.unique(self.codes[~is_case]))
        if min(self.with_cases, self.with_controls) < 2:
            units = "samples" if groups is None else "groups"
            raise InputError(
                f"A DeLong variance needs at least 2 {units} in each class, but the cases have "
                f"{self.with_cases} and the controls {self.with_controls}."
            )

    def variance(self, deviations: np.ndarray) -> float:
        """The variance of an AUC, from each sample's placement minus that AUC."""
        cases, controls = (
            np.bincount(self.codes[members], deviations[members], self.count) / members.sum()
            for members in (self.is_case, ~self.is_case)
        )
        total = (
            cases @ cases * self.with_cases / (self.with_cases - 1)
            + controls @ controls * self.with_controls / (self.with_controls - 1)
            + 2 * (cases @ controls) * self.count / (self.count - 1)
        )
        return max(float(total), 0.0)
