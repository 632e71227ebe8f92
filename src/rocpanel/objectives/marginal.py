"""Every candidate on its own: its direction, and its smoothed AUC on any subset of the samples.

There are two classes here, and a case is compared only with the controls of its batch.
"""

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.compiled import exponentiate, kernel, kth_smallest
from rocpanel.preprocess.layout import Layout

_MOST_TABLE_ROWS = 600
_LARGEST_EXPONENT = 350.0

# Past this many pairs the values are binned. With 8 nodes to a sigma, sharing a value between its
# two nodes moves any S by under 2 x max|S''| / (8 x 8^2) = 4e-4.
MOST_EXACT_PAIRS = 10_000
_NODES_PER_SIGMA = 8
_MOST_NODES_PER_SD = 256
_REACH = 12  # in sigmas; S(-12) is 6e-6


@kernel
def rows_of(layout: Layout, stratum: int, among: Flags) -> Ints:
    rows, count = np.empty(layout.bounds[stratum + 1] - layout.bounds[stratum], np.int64), 0
    for i in range(layout.bounds[stratum], layout.bounds[stratum + 1]):
        rows[count] = i
        count += among[i]
    return rows[:count]


@kernel
def direction(values: Floats, layout: Layout, training: Flags, auc: float) -> float:
    """+1 if the cases' median is the higher. Peaks that are mostly zero tie, and go by AUC."""
    difference, picked = 0.0, np.empty(len(values))
    for first in range(0, len(layout.bounds) - 1, 2):
        shift, pairs = 0.0, 1.0
        for label in range(2):
            rows = rows_of(layout, first + label, training)
            n = len(rows)
            for i in range(n):
                picked[i] = values[rows[i]]
            if n:
                middle = kth_smallest(picked[:n], n // 2) + kth_smallest(picked[:n], (n - 1) // 2)
                shift += middle if label else -middle
            pairs *= n
        difference += pairs * shift
    return 1.0 if difference > 0 or (difference == 0 and auc >= 0.5) else -1.0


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
    z: Floats,
    candidates: Ints,
    sigma: float,
    powers: Floats,
    layout: Layout,
    training: Flags,
    among: Flags,
) -> Floats:
    """Each candidate's mean S((case - control) / sigma) over the pairs of rows in `among`.

    Where those are all of one class, they are set against all of the other that is in `training`.
    `powers` is the candidates' `exponential_table`.
    """
    sums, pairs = np.zeros(len(candidates)), 0
    for first in range(0, len(layout.bounds) - 1, 2):
        controls, cases = rows_of(layout, first, among), rows_of(layout, first + 1, among)
        if not len(controls) and len(cases):
            controls = rows_of(layout, first, training)
        elif not len(cases) and len(controls):
            cases = rows_of(layout, first + 1, training)
        n_pairs = len(cases) * len(controls)
        pairs += n_pairs
        if len(powers) and n_pairs <= MOST_EXACT_PAIRS:
            # With few samples, it is across the candidates that a loop vectorises.
            for case in cases:
                for control in controls:
                    for j in range(len(candidates)):
                        sums[j] += powers[case, j] / (powers[case, j] + powers[control, j])
        elif n_pairs:
            _add_binned(z, candidates, sigma, cases, controls, sums)
    for j in range(len(sums)):
        sums[j] = sums[j] / pairs if pairs else 0.5
    return sums


@kernel
def _add_binned(
    z: Floats, candidates: Ints, sigma: float, cases: Ints, controls: Ints, sums: Floats
) -> None:
    """Add each candidate's sum over pairs, from a histogram of each class."""
    density = min(_NODES_PER_SIGMA / sigma, _MOST_NODES_PER_SD)
    reach = int(_REACH * sigma * density) + 1
    sigmoid = np.empty(2 * reach + 1)
    for d in range(len(sigmoid)):
        sigmoid[d] = 1 / (1 + np.exp((reach - d) / (density * sigma)))
    places = np.empty(len(controls) + len(cases))
    for j in range(len(candidates)):
        values, lowest, highest = z[candidates[j]], np.inf, -np.inf
        for i in range(len(places)):
            row = controls[i] if i < len(controls) else cases[i - len(controls)]
            places[i] = place = values[np.uint64(row)] * density
            lowest = place if place < lowest else lowest
            highest = place if place > highest else highest
        n_nodes = int(highest - lowest) + 2
        # The cases' histogram is shifted by the reach, so that every control's window is within it.
        lows, highs = np.zeros(n_nodes), np.zeros(n_nodes + 2 * reach)
        for label in range(2):
            masses = highs[reach:] if label else lows
            for place in places[len(controls) :] if label else places[: len(controls)]:
                below = np.uint64(place - lowest)
                share = place - lowest - below
                masses[below] += 1 - share
                masses[below + np.uint64(1)] += share
        beyond = float(len(cases))
        for node in range(len(sigmoid) - 1):
            beyond -= highs[node]
        for node in range(n_nodes):
            near = highs[node : node + len(sigmoid)]
            beyond -= near[-1]
            if lows[node]:
                wins = beyond
                for d in range(len(sigmoid)):
                    wins += near[d] * sigmoid[d]
                sums[j] += lows[node] * wins
