"""The concordance of a score with a time to an event: the AUC over comparable pairs.

A pair is comparable where one sample had the event and the other is known to have outlived it: by
a later time, or by being censored at the same one. Two events at one time are not comparable.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.roc.follow_up import censoring_weights
from rocpanel.roc.inputs import as_codes, as_follow_up, as_scores_of


def concordance(
    event: ArrayLike, time: ArrayLike, scores: ArrayLike, batches: ArrayLike | None = None
) -> float:
    """Harrell's: the share of comparable pairs in which the earlier event scores higher.

    A tie in score counts one half. NaN if no pair is comparable.

    Parameters
    ----------
    batches : array-like of shape (n_samples,), optional
        Compare only within these. A batch weighs by its pairs over its samples.
    """
    event, time = as_follow_up(event, time)
    codes = None if batches is None else as_codes(batches, len(time), "batches")
    return ComparablePairs(event, time, codes).share_in_order(as_scores_of(scores, len(time)))


def uno_concordance(
    event: ArrayLike, time: ArrayLike, scores: ArrayLike, horizon: float = np.inf
) -> float:
    """The concordance for events before `horizon`, reweighted so that censoring has no part in it.

    The censoring is estimated from these same samples (Uno et al. 2011, Stat Med 30:1105).
    """
    event, time = as_follow_up(event, time)
    weights = censoring_weights(event, time) ** 2 * (time < horizon)
    return ComparablePairs(event, time).share_in_order(as_scores_of(scores, len(time)), weights)


class Blocks(NamedTuple):
    """In each block, every `earlier` sample is paired with every `later` one."""

    earlier: Ints
    earlier_block: Ints
    later: Ints
    later_block: Ints


class ComparablePairs:
    """The comparable pairs, within any batches. They are counted, and never listed."""

    def __init__(self, event: Flags, time: Floats, batches: Ints | None = None) -> None:
        self._event = event
        self._batches = np.zeros(len(time), np.intp) if batches is None else batches
        # A pair is comparable where its event has outlived fewer event times than the other.
        self._outlived = np.unique(time[event]).searchsorted(time, "right") - event

    def share_in_order(self, scores: Floats, weights: Floats | float = 1.0) -> float:
        """`weights` are for each pair's earlier sample."""
        right, pairs = self._as_earlier(_ranks(scores)) @ (self._weights * self._event * weights)
        return min(float(right / pairs), 1.0) if pairs else np.nan

    def with_variance(
        self, scores: Floats, groups: Ints | None = None, less: Floats | None = None
    ) -> tuple[float, float]:
        """The concordance, `less` that of other scores, and its jackknife variance over groups."""
        value, influence = self._with_influence(scores)
        if less is not None:
            other, of_other = self._with_influence(less)
            value, influence = value - other, influence - of_other
        by_unit = influence if groups is None else np.bincount(groups, influence)
        return value, float(by_unit @ by_unit)

    def blocks(self) -> Blocks:
        """Each pair is in exactly one block, and a sample is in at most log2(n) of them.

        Of two counts of outlived times, the smaller has a 0 in the highest bit where they differ.
        So a block is the samples that agree above some bit, parted by that bit.
        """
        n_bits = max(int(self._outlived.max()).bit_length(), 1)
        bits = np.arange(n_bits)[:, None]
        from_bit = (self._batches << n_bits | self._outlived) >> bits
        blocks = np.unique((from_bit >> 1) * n_bits + bits, return_inverse=True)[1]
        blocks, is_later = blocks.reshape(from_bit.shape), from_bit & 1 == 1
        is_earlier = ~is_later & self._event
        return Blocks(
            is_earlier.nonzero()[1], blocks[is_earlier], is_later.nonzero()[1], blocks[is_later]
        )

    @cached_property
    def _weights(self) -> Floats:
        return 1 / np.bincount(self._batches)[self._batches]

    @cached_property
    def _latest_first(self) -> Ints:
        return np.lexsort((-self._outlived, self._batches))

    def _with_influence(self, scores: Floats) -> tuple[float, Floats]:
        """The concordance, and its slope along each sample's weight."""
        from rocpanel.roc.pairs import count_passed

        ranks, weights = _ranks(scores), self._weights
        as_earlier = self._as_earlier(ranks) * (weights * self._event)
        sweep = self._latest_first[::-1].copy(), self._outlived, self._batches
        as_later = count_passed(*sweep, self._event, len(ranks) - 1 - ranks) * weights
        right, pairs = as_earlier.sum(axis=1)
        value = min(float(right / pairs), 1.0) if pairs else 0.5
        return value, np.array([1, -value]) @ (as_earlier + as_later) / (pairs or 1)

    def _as_earlier(self, ranks: Ints) -> Floats:
        from rocpanel.roc.pairs import count_passed  # compiled, so kept out of scoring

        everyone = np.ones(len(ranks), dtype=bool)
        return count_passed(self._latest_first, self._outlived, self._batches, everyone, ranks)


def _ranks(scores: Floats) -> Ints:
    return np.sort(scores).searchsorted(scores)
