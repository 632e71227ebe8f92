"""How much the chosen markers depend on which samples were in training."""

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats, Ints
from rocpanel.validation.trials.job import TrialResult

_RANKS_KEPT, _MOST_SHUFFLES = 20, 200


def selection_shares(results: list[TrialResult], features: pd.Index) -> tuple[pd.Series, pd.Series]:
    """How often each feature is chosen, and how often a chosen one has a positive weight."""
    chosen, positive = np.zeros(len(features)), np.zeros(len(features))
    for result in results:
        if result.markers is not None and (detail := result.detail) is not None:
            chosen[result.markers] += 1
            positive[result.markers] += np.nan if detail.signs is None else detail.signs > 0
    order = np.argsort(-chosen, kind="stable")
    ever = order[chosen[order] > 0]
    return (
        pd.Series(chosen[order] / len(results), features[order], name="selection_frequency"),
        pd.Series(positive[ever] / chosen[ever], features[ever], name="positive_share"),
    )


def shares_by_rank(chosen: list[Ints], repeats: int) -> Floats:
    """The share of a shuffle's splits that chose its favourite feature, its second, and so on.

    `chosen` has, for each shuffle, the markers of all its splits together.
    """
    shares = np.zeros(_RANKS_KEPT if chosen else 0)
    for markers in chosen[:_MOST_SHUFFLES]:
        counts = np.sort(np.unique(markers, return_counts=True)[1])[::-1][:_RANKS_KEPT]
        shares[: len(counts)] += counts / (repeats * min(len(chosen), _MOST_SHUFFLES))
    return shares


def stability_index(frequencies: pd.Series, n_splits: int) -> float | None:
    """Nogueira, Sechidis and Brown 2018: one less the variance of selection over that by chance."""
    shares = frequencies.to_numpy()
    by_chance = shares.mean() * (1 - shares.mean())
    if n_splits < 2 or not by_chance:
        return None
    return float(1 - n_splits / (n_splits - 1) * (shares * (1 - shares)).mean() / by_chance)
