"""Whether predicted probabilities match what happened."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel.common.arrays import Floats, Ints


@dataclass(frozen=True)
class ProbabilityCheck:
    """`bins` are of equal size; each has its `predicted` and `observed` share of cases, and `n`."""

    bins: pd.DataFrame
    brier: float
    mean_predicted: float
    mean_observed: float


def check_probabilities(y: Ints, probabilities: Floats, n_independent: int) -> ProbabilityCheck:
    """`n_independent` is the number of different samples, which sets how many bins are fair."""
    n_bins = int(np.clip(n_independent // 12, 2, 10))
    edges = np.quantile(probabilities, np.arange(1, n_bins) / n_bins)
    bins = np.searchsorted(edges, probabilities)
    n = np.bincount(bins)
    filled = n > 0
    table = pd.DataFrame(
        {
            "predicted": np.bincount(bins, probabilities)[filled] / n[filled],
            "observed": np.bincount(bins, y)[filled] / n[filled],
            "n": n[filled],
        }
    )
    brier = float(np.mean((probabilities - y) ** 2))
    return ProbabilityCheck(table, brier, float(probabilities.mean()), float(y.mean()))
