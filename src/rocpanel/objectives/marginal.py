"""The smoothed AUC of every candidate on its own, on any subset of the samples."""

import numpy as np

from rocpanel.arrays import Floats, Ints
from rocpanel.compiled import exponentiate, kernel
from rocpanel.objectives.pairs import REACH, SCORE, TABLE_ROWS, WEIGHT, pair_sums

_MOST_TABLE_ROWS = 400
_LARGEST_EXPONENT = 350.0


@kernel
def exponential_table(z: Floats, candidates: Ints, sigma: float) -> Floats:
    """exp(z / sigma) as samples x candidates; empty if it would be long, or overflow."""
    n_rows = z.shape[1] if z.shape[1] <= _MOST_TABLE_ROWS else 0
    powers, overflows = np.empty((n_rows, len(candidates))), False
    for j in range(len(candidates)):
        for i in range(n_rows):
            powers[i, j] = z[candidates[j], i] / sigma
            overflows |= abs(powers[i, j]) > _LARGEST_EXPONENT
    if overflows:
        return np.empty((0, len(candidates)))
    exponentiate(powers.reshape(powers.size))
    return powers


@kernel
def marginal_aucs(
    z: Floats, candidates: Ints, sigma: float, powers: Floats, highs: Ints, lows: Ints
) -> Floats:
    """Mean S((high - low) / sigma) for each candidate. `powers` is its `exponential_table`."""
    aucs = np.zeros(len(candidates))
    per_pair = 1 / max(len(highs) * len(lows), 1)
    if len(powers):
        # With few samples, it is across the candidates that a loop vectorises.
        for high in highs:
            for low in lows:
                for j in range(len(candidates)):
                    aucs[j] += per_pair * powers[high, j] / (powers[high, j] + powers[low, j])
        return aucs
    middle, last = len(lows), len(lows) + len(highs)
    table = np.empty((TABLE_ROWS, last))
    for j in range(len(candidates)):
        for i in range(last):
            row = lows[i] if i < middle else highs[i - middle]
            table[SCORE, i], table[WEIGHT, i] = z[candidates[j], row] / sigma, 1.0
        pair_sums(table, np.int64(0), middle, last)
        for i in range(middle):
            aucs[j] += per_pair * table[REACH, i]
    return aucs
