"""Whether a feature's blanks mean "not detected", and so are low, or "not measured"."""

from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.options.classifiers import Gaps
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.passes import Summary
from rocpanel.preprocess.values import TrainingValues, summary_of

_SDS_BELOW_LOWEST = 0.5
# Log likelihood ratios: what it takes to accept that blanks are low, and to overrule the table.
_EVIDENCE, _CONTRARY_EVIDENCE = 2.0, 3.0
# Blanks that are low correlate at -0.1 to -0.3 with the prediction from other features. Random
# blanks, and whole assays that were not run, stay within 0.08 of zero.
_LEAST_CORRELATION = 0.09
_LEAST_LEVEL_CORRELATION = 0.6
_SIGNIFICANT = 2.0  # standard errors
# From the lowest value to the lower quartile is 0.9 interquartile ranges or more in a normal sample
# of 16. It is 0.5 once the lowest fifth is cut off.
_SHORT_TAIL, _FEWEST_FOR_A_SHAPE, _LEAST_SHARE_CUT = 2 / 3, 16, 0.2
_MOST_COMPARED = 200
# Blanks that come with those of at least this share of the features are an assay that was not run.
_SMALLEST_BLOCK = 0.1


class Incomplete(NamedTuple):
    """For each column with blanks or undetected values: the two stand-ins, and which blanks get."""

    undetected: Floats
    means: Floats
    blank_is_low: Flags
    mostly_known: Flags  # whether it varies, and is blank in at most half of the samples
    usually_low: bool  # for the features that had no blanks to learn from


def undetected_values(summary: Summary) -> Floats:
    """Somewhat under each feature's lowest value. A feature of one value is present or absent."""
    return summary.lowest - np.where(summary.sds > 0, _SDS_BELOW_LOWEST * summary.sds, 1.0)


def learn_gaps(
    values: TrainingValues, columns: Ints, knees: Floats, layout: Layout, gaps: Gaps
) -> Incomplete:
    """Decide for the table, and then let a feature's own evidence overrule that if it is strong.

    Blanks that are low fall where related features are low. They also fall in the class whose
    measured values are lower, and so add to a marker's signal, where other blanks take from it.
    """
    blanks = [np.isnan(values.raw(part)) for part in values.tiles(columns)]
    by_sample = np.sum([blank.sum(axis=1) for blank in blanks], axis=0)
    parts = [
        _weigh_evidence(values.logged(part, knees), by_sample, len(knees), layout)
        for part in values.tiles(columns)
    ]
    undetected, means, known, if_low, if_neutral = np.concatenate(parts, axis=1)
    if gaps != "auto":
        low = np.full(len(columns), gaps == "low")
        return Incomplete(undetected, means, low, known > 0, gaps == "low")
    if any(_fall_with_level(by_sample, levels) for levels in values.sample_levels):
        return Incomplete(undetected, means, np.ones(len(columns), dtype=bool), known > 0, True)
    from_half_blank = np.abs(np.concatenate([blank.mean(axis=0) for blank in blanks]) - 0.5)
    telling = columns[from_half_blank.argsort(kind="stable")[:_MOST_COMPARED]]
    usually_low = bool(
        np.logaddexp.reduce(if_low) - np.logaddexp.reduce(if_neutral) > _EVIDENCE
        or _fall_where_others_are_low(values.logged(telling, knees))
        or _are_cut_off_below(values, telling)
    )
    # One of many features can seem low by luck.
    needed = -_CONTRARY_EVIDENCE if usually_low else _EVIDENCE + np.log(len(columns))
    return Incomplete(undetected, means, if_low - if_neutral > needed, known > 0, usually_low)


def _fall_with_level(blank_counts: Ints, levels: Floats) -> bool:
    """Whether samples with a lower overall level clearly have more blanks."""
    known = np.isfinite(levels)
    counts, ranks = blank_counts[known].astype(float), levels[known].argsort().argsort()
    counts, ranks = counts - counts.mean(), ranks - ranks.mean()
    correlation = counts @ ranks / (np.linalg.norm(counts) * np.linalg.norm(ranks) + 1e-300)
    return bool(correlation < -max(_LEAST_LEVEL_CORRELATION, _SIGNIFICANT / np.sqrt(len(counts))))


def _fall_where_others_are_low(tile: Floats) -> bool:
    """Whether features tend to be blank where those that go with them predict a low value."""
    summary, blank = summary_of(tile), np.isnan(tile)
    standard = np.where(np.isfinite(tile), (tile - summary.means) / (summary.sds + 1e-300), 0.0)
    likeness = standard.T @ standard
    np.fill_diagonal(likeness, 0)
    predicted, surprise = standard @ likeness, blank - blank.mean(axis=0)
    by_sample = (surprise * predicted / (np.linalg.norm(predicted, axis=0) + 1e-300)).sum(axis=1)
    correlation = by_sample.sum() / (np.linalg.norm(surprise, axis=0).sum() + 1e-300)
    significant = by_sample.sum() < -_SIGNIFICANT * np.linalg.norm(by_sample)
    return bool(significant and correlation < -_LEAST_CORRELATION)


def _are_cut_off_below(values: TrainingValues, columns: Ints) -> bool:
    """Whether the features with many blanks lack the lower tail that the others have."""
    tile = values.raw(columns)
    tile = tile[:, np.isnan(tile).mean(axis=0) >= _LEAST_SHARE_CUT]
    n_short, n_judged = _count_short_tails(tile)
    if 2 * n_short - n_judged <= _SIGNIFICANT * np.sqrt(n_judged):
        return False
    # A floor of background noise shortens every feature's tail.
    some = values.raw(
        np.arange(0, values.matrix.shape[1], values.matrix.shape[1] // _MOST_COMPARED + 1)
    )
    n_short, n_judged = _count_short_tails(some[:, ~np.isnan(some).any(axis=0)])
    return 2 * n_short <= n_judged


def _count_short_tails(tile: Floats) -> tuple[int, int]:
    """How many columns have a short lower tail on a log scale, and how many can be judged."""
    ascending = np.sort(np.where(np.isfinite(tile), tile, np.nan), axis=0)
    counts = np.isfinite(ascending).sum(axis=0)
    marks = np.take_along_axis(ascending, np.outer([0, 1, 3], counts) // 4, axis=0)
    lowest, lower, upper = np.log(marks, out=marks, where=ascending[0] > 0)
    judged = (counts >= _FEWEST_FOR_A_SHAPE) & (lowest < lower) & (lower < upper)
    short = lower - lowest < _SHORT_TAIL * (upper - lower)
    return int((judged & short).sum()), int(judged.sum())


def _weigh_evidence(tile: Floats, blank_counts: Ints, n_features: int, layout: Layout) -> Floats:
    """Rows of: `undetected`, `means`, `mostly_known`, and the log likelihood if low and neutral."""
    summary, blank = summary_of(tile), np.isnan(tile)
    undetected = undetected_values(summary)
    drop = undetected - summary.means
    neutral = np.where(tile < np.inf, np.maximum(tile - summary.means, drop), 0.0)
    contrasts, shares = layout.contrasts[-1], layout.shares[-1]

    # A sample that lacks many features says little by lacking one more, so that part is left out.
    others = (blank_counts[:, None] - blank) / n_features
    others -= shares @ others
    slopes = shares @ (blank * others) / (shares @ others**2 + 1e-300)
    own_blanks = blank - slopes.clip(0, 1 / _SMALLEST_BLOCK) * others

    def log_likelihood(filled: Floats, covariances: Floats) -> Floats:
        variances = shares @ filled**2 - (shares @ filled) ** 2
        explained = (covariances**2).max(axis=0) / (variances + 1e-300)
        return -np.log1p(-explained.clip(0, 0.99)) / (2 * layout.per_unit(-1))

    observed = contrasts @ neutral
    if_low = log_likelihood(neutral + blank * drop, observed + drop * (contrasts @ own_blanks))
    known = (blank.mean(axis=0) <= 0.5) & neutral.any(axis=0)
    return np.array([undetected, summary.means, known, if_low, log_likelihood(neutral, observed)])
