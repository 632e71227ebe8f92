"""How much the chosen markers depend on which samples were in training."""

import numpy as np
import pandas as pd

from rocpanel.validation.trials.job import Detail


def selection_shares(details: list[Detail], features: pd.Index) -> tuple[pd.Series, pd.Series]:
    """How often each feature is chosen, and how often a chosen one has a positive weight."""
    chosen, positive = np.zeros(len(features)), np.zeros(len(features))
    for detail in details:
        if detail.markers is not None:
            chosen[detail.markers] += 1
            positive[detail.markers] += np.nan if detail.signs is None else detail.signs > 0
    order = np.argsort(-chosen, kind="stable")
    ever = order[chosen[order] > 0]
    return (
        pd.Series(chosen[order] / len(details), features[order], name="selection_frequency"),
        pd.Series(positive[ever] / chosen[ever], features[ever], name="positive_share"),
    )


def stability_index(frequencies: pd.Series, n_splits: int) -> float | None:
    """Nogueira, Sechidis and Brown 2018: one less the variance of selection over that by chance."""
    shares = frequencies.to_numpy()
    by_chance = shares.mean() * (1 - shares.mean())
    if n_splits < 2 or not by_chance:
        return None
    return float(1 - n_splits / (n_splits - 1) * (shares * (1 - shares)).mean() / by_chance)
