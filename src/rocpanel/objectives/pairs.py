"""Sums of the logistic function S, and of its slope, over all pairs of a low and a high score.

Every routine here works on one table with a column a sample, the lows before the highs. It reads
the rows SCORE and WEIGHT. For each sample it writes REACH, the sum over the other side of weight
x S(high - low), and SLOPE, the same for S' = S (1 - S).
"""

import numpy as np

from rocpanel.common.arrays import Floats
from rocpanel.compiled import exponentiate, kernel

SCORE, WEIGHT, REACH, SLOPE, _EXPONENTIAL = range(5)
TABLE_ROWS = 5

# Past this many pairs the scores are binned. With 16 nodes to a unit, sharing a score between
# its two nodes moves any S by under 2 x max|S''| / (8 x 16^2) = 1e-4, and any S' by 1.3e-4.
MOST_EXACT_PAIRS = 100_000
_NODES_PER_UNIT = 16
_WINDOW = 16 * _NODES_PER_UNIT  # S(-16) is 1e-7
_WIDEST_GRID = 2**20 // _NODES_PER_UNIT
_WIDEST_EXPONENT = 700.0

_SIGMOID = 1 / (1 + np.exp(-np.arange(-_WINDOW, _WINDOW + 1) / _NODES_PER_UNIT))


@kernel
def pair_sums(table: Floats, first: int, middle: int, last: int) -> None:
    """Lows are columns `first` to `middle`; highs go on from there to `last`."""
    scores = table[SCORE, first:last]
    lowest, highest = np.inf, -np.inf
    for i in range(len(scores)):
        lowest = scores[i] if scores[i] < lowest else lowest
        highest = scores[i] if scores[i] > highest else highest
    span = highest - lowest
    if (middle - first) * (last - middle) > MOST_EXACT_PAIRS and span < _WIDEST_GRID:
        _binned(table, first, middle, last, lowest, span)
        return
    # S(a - b) = e^a / (e^a + e^b): one exponential a sample, not one a pair.
    in_range = span < _WIDEST_EXPONENT
    powers = table[_EXPONENTIAL, first:last]
    for i in range(len(scores)):
        powers[i] = scores[i] - (lowest + highest) / 2
    if in_range:
        exponentiate(powers)
    # The longer side goes in the inner loop, which vectorises.
    highs_inside = last - middle >= middle - first
    start, stop = (middle, last) if highs_inside else (first, middle)
    inner, weights = table[_EXPONENTIAL, start:stop], table[WEIGHT, start:stop]
    reaches, slopes = table[REACH, start:stop], table[SLOPE, start:stop]
    for j in range(len(inner)):
        reaches[j], slopes[j] = 0.0, 0.0
    for i in range(first, middle) if highs_inside else range(middle, last):
        own, weight, reach, slope = table[_EXPONENTIAL, i], table[WEIGHT, i], 0.0, 0.0
        for j in range(len(inner)):
            if in_range:
                s = (inner[j] if highs_inside else own) / (inner[j] + own)
            else:
                s = 1 / (1 + np.exp(own - inner[j] if highs_inside else inner[j] - own))
            reach += weights[j] * s
            slope += weights[j] * (s - s * s)
            reaches[j] += weight * s
            slopes[j] += weight * (s - s * s)
        table[REACH, i], table[SLOPE, i] = reach, slope


@kernel
def _binned(table: Floats, first: int, middle: int, last: int, lowest: float, span: float) -> None:
    """Share each weight between two nodes of a grid, convolve, and read the result back."""
    n_nodes = int(span * _NODES_PER_UNIT) + 2
    for side in range(2):
        # Mirrored, the highs are to the lows what the lows are to the highs.
        origin, step = (lowest + span, -_NODES_PER_UNIT) if side else (lowest, _NODES_PER_UNIT)
        grid = np.zeros((4, n_nodes + 2 * _WINDOW + 1))
        for i in range(middle, last) if side else range(first, middle):
            place = abs((table[SCORE, i] - origin) * step)
            node = int(place)
            grid[0, node] += table[WEIGHT, i] * (node + 1 - place)
            grid[0, node + 1] += table[WEIGHT, i] * (place - node)
        # Rows 1 to 3 are shifted by the window. Past it, S is 1: row 3 marks where that starts.
        for node in range(n_nodes):
            mass = grid[0, node]
            if mass:
                reaches, slopes = grid[1, node:], grid[2, node:]
                for d in range(len(_SIGMOID)):
                    reaches[d] += mass * _SIGMOID[d]
                    slopes[d] += mass * _SIGMOID[d] * (1 - _SIGMOID[d])
                grid[3, node + len(_SIGMOID)] = mass
        passed = 0.0
        for node in range(grid.shape[1]):
            passed += grid[3, node]
            grid[1, node] += passed
        for i in range(first, middle) if side else range(middle, last):
            place = abs((table[SCORE, i] - origin) * step) + _WINDOW
            node = int(place)
            share = place - node
            table[REACH, i] = (1 - share) * grid[1, node] + share * grid[1, node + 1]
            table[SLOPE, i] = (1 - share) * grid[2, node] + share * grid[2, node + 1]
