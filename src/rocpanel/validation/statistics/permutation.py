"""The test statistic on the real labels and on the shuffles, gathered from their trials."""

from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats
from rocpanel.validation.statistics.stability import shares_by_rank
from rocpanel.validation.trials.job import TrialResult
from rocpanel.validation.trials.shuffles import ShuffleBlock

_ROUNDING = 1e-5  # statistics that differ by less than this share are a tie


class NullDistribution(NamedTuple):
    """`aucs` and `errors` are of one split for each shuffle. `frequency` is `shares_by_rank`'s."""

    observed: float
    shuffled: Floats
    aucs: Floats
    errors: Floats
    frequency: Floats

    @property
    def n_as_good(self) -> int:
        bar = self.observed - _ROUNDING * abs(self.observed)
        return int(np.count_nonzero(self.shuffled >= bar))

    @property
    def p_value(self) -> float | None:
        """The real labels count as one more shuffle, so it is never 0."""
        return (1 + self.n_as_good) / (1 + len(self.shuffled)) if len(self.shuffled) else None


def of_refits(
    observed: list[TrialResult], permuted: list[TrialResult], repeats: int, weights: Floats | None
) -> NullDistribution:
    """`permuted` has `repeats` splits of each shuffle in turn, and `weights` is for those."""
    by_split = np.reshape([each.statistic for each in observed[:repeats] + permuted], (-1, repeats))
    real, *shuffled = np.average(by_split, axis=1, weights=weights)
    panels = [each.markers for each in permuted if each.markers is not None]
    return NullDistribution(
        float(real),
        np.array(shuffled),
        np.array([each.auc for each in permuted[::repeats]]),
        np.array([each.error for each in permuted[::repeats]]),
        shares_by_rank(
            [np.concatenate(panels[at : at + repeats]) for at in range(0, len(panels), repeats)],
            repeats,
        ),
    )


def of_blocks(blocks: list[ShuffleBlock], repeats: int, size: int) -> NullDistribution:
    """`blocks` has `repeats` splits of each block in turn. Markers are counted up to `size`."""
    parts, markers = [], list[np.ndarray]()
    for start in range(0, len(blocks), repeats):
        splits = blocks[start : start + repeats]
        means = np.mean([each.statistics for each in splits], axis=0)
        figures = np.array([means, splits[0].aucs, splits[0].errors])
        parts.append(figures[:, 1:] if start else figures)
        markers.extend(np.hstack([each.markers[1:, :size] for each in splits]))
    statistics, aucs, errors = np.hstack(parts)
    frequency = shares_by_rank(markers if size else [], repeats)
    return NullDistribution(float(statistics[0]), statistics[1:], aucs[1:], errors[1:], frequency)
