"""Whether predicted probabilities match what happened."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rocpanel.fitting import Labels
from rocpanel.validation.statistics.scored import Scored

_SAMPLES_PER_BIN = 12  # enough for a share to mean something


@dataclass(frozen=True)
class ProbabilityCheck:
    """`bins` are of equal size; each has its `predicted` and `observed` share of cases, and `n`."""

    bins: pd.DataFrame
    brier: float
    mean_predicted: float
    mean_observed: float


def check_probabilities(
    labels: Labels, tested: Scored, n_independent: int
) -> ProbabilityCheck | None:
    """`n_independent` is the number of different samples, which sets how many bins are fair."""
    given = tested.probabilities
    risks = None if given is None else labels.outcome.risks(labels.y[tested.rows], given)
    if risks is None:
        return None
    y, probabilities = risks
    n_bins = int(np.clip(n_independent // _SAMPLES_PER_BIN, 2, 10))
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
