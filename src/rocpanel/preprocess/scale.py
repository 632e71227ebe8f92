"""Which features to log, and where each one's log bends. No label is used."""

import numpy as np

from rocpanel.common.arrays import Floats
from rocpanel.model.drift import LARGEST_LOG
from rocpanel.options.classifiers import Choice
from rocpanel.preprocess.passes import Summary

# A normal sample is seldom this skewed, and a concentration that spans a few-fold mostly is.
_LEAST_SKEW_TO_LOG = 1.0


def own_knees(summary: Summary, log: Choice) -> Floats:
    """A knee for each feature, or 0 for no log. It scales with the feature, so no unit matters.

    Values under the knee are not stretched apart, so it goes where the noise is: at the size of
    the most negative value, or at the least positive one. Where there are zeros, the values just
    above them are mostly noise too, and it goes geometrically halfway up to the mean of them all.
    """
    least = np.where(summary.least_positive < np.inf, summary.least_positive, 0.0)
    positive_mean = np.abs(summary.means) * summary.counts / np.maximum(summary.nonzero, 1)
    knees = np.where(summary.lowest == 0, np.sqrt(least * positive_mean), np.abs(summary.lowest))
    if log == "auto":
        return knees * ((summary.skews > _LEAST_SKEW_TO_LOG) & (summary.at_ends < summary.counts))
    return knees * log


def shared_knee(probe: Floats, log: Choice, floor: float) -> float:
    """One knee for a whole table, from a `probe` of its values, or 0 for no log."""
    ascending = np.sort(probe[np.isfinite(probe)])
    positive = ascending[ascending > 0]
    if not log or not len(positive):
        return 0.0
    top, middle = positive[len(positive) * 99 // 100], positive[len(positive) // 2]
    negative_share = np.mean(ascending < 0)
    # Intensities have a long right tail. Those with background subtracted have negatives too,
    # but unlike log ratios they are mostly positive, and reach far higher than any log.
    intensities = top > 5 * middle and (
        negative_share < 0.02 or (negative_share < 0.4 and top > LARGEST_LOG)
    )
    if log == "auto" and not intensities:
        return 0.0
    if floor > 0:
        return floor / 1000  # the floor has dealt with the noise, so take a plain log
    # The more values are at or below zero, the higher the noise reaches into the positive ones.
    noise_share = 0.05 + 1 - len(positive) / len(ascending)
    noise = float(positive[int(len(positive) * min(noise_share, 0.5))])
    # A plain log is safe, and best, where even the lowest values stay well clear of zero.
    clearance = max(ascending[len(ascending) // 200], 0) / noise
    return 2 * noise * float(np.clip(1.5 - 5 * clearance, 0.05, 1))
