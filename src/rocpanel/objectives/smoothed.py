"""The smoothed form of any outcome's metric: a weighted sum over its chains of comparisons.

With S the logistic function, a chain's value is the sum, over every way to pick one sample from
each of its sets, of the product of S(next score - previous score).

The kernels work on one table with a column for each member of a set. For two neighbouring sets,
the pair sums read SCORE and WEIGHT. For each sample they write REACH, the sum over the other set
of weight x S(higher set's score - lower set's), and SLOPE, the same for S' = S (1 - S).
"""

import math

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel, strict_kernel
from rocpanel.outcomes import Chains

_OWN_WEIGHT, _SCORE, _WEIGHT, _REACH, _SLOPE, _POWER, _ENDING, _STARTING = range(8)

# Past this many pairs the scores are binned. With 16 nodes to a unit, sharing a score between
# its two nodes moves any S by under 2 x max|S''| / (8 x 16^2) = 1e-4, and any S' by 1.3e-4.
MOST_EXACT_PAIRS = 100_000
_NODES_PER_UNIT = 16
_WINDOW = 16 * _NODES_PER_UNIT  # S(-16) is 1e-7
_WIDEST_GRID = 2**20 // _NODES_PER_UNIT
_WIDEST_EXPONENT = 700.0
_SIGMOID = 1 / (1 + np.exp(-np.arange(-_WINDOW, _WINDOW + 1) / _NODES_PER_UNIT))

_LN2 = math.log(2)
_LN2_HIGH = float(np.float32(_LN2))
_LN2_LOW = -1.904654299957768e-09
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))


class Objective:
    """Call it with scores (scores x samples, in units of sigma) and an array for the gradient.

    `sample_weights` are those with which the chains were weighted. With a `tail`, only that share
    of each chain's first set counts, from the top: this makes an AUC a partial AUC. A kernel
    calls `evaluate(*parts, scores, gradient)`.
    """

    def __init__(self, chains: Chains, sample_weights: Floats, tail: float | None = None) -> None:
        table = np.empty((_STARTING + 1, len(chains.members)))
        table[_OWN_WEIGHT] = sample_weights[chains.members]
        self.tail, self.tuple_weight = tail, float(chains.weights[0]) / (tail or 1)
        self.parts = chains.members, chains.edges, chains.weights / (tail or 1), tail, table

    def __call__(self, scores: Floats, gradient: Floats) -> float:
        return evaluate(*self.parts, scores, gradient)

    def values(self, many: Floats) -> Floats:
        """The value for each of `many` sets of scores. One that repeats the last costs nothing."""
        unused, is_new = np.empty(many.shape[1:]), np.ones(len(many), dtype=bool)
        is_new[1:] = (many[1:] != many[:-1]).any(axis=(1, 2))
        found = [evaluate(*self.parts, many[place], unused) for place in is_new.nonzero()[0]]
        return np.array(found)[is_new.cumsum() - 1]


@kernel
def evaluate(
    members: Ints,
    edges: Ints,
    weights: Floats,
    tail: float | None,
    table: Floats,
    scores: Floats,
    gradient: Floats,
) -> float:
    for k in range(len(gradient)):
        for i in range(gradient.shape[1]):
            gradient[k, i] = 0.0
    value = 0.0
    for chain in range(len(edges)):
        k, edge, weight = chain % len(scores), edges[chain], weights[chain]
        for i in _span(edge[0], edge[-1]):
            table[_SCORE, i] = scores[k, np.uint64(members[i])]
            table[_ENDING, i] = table[_STARTING, i] = table[_OWN_WEIGHT, i]
        if tail is not None and edge[1] > edge[0]:
            _keep_tail(table[_SCORE, edge[0] : edge[1]], table[_ENDING, edge[0] : edge[1]], tail)
        # ENDING sums the part-chains that end at a sample, and STARTING those that start at it.
        # Links are visited out to the last and back again; on the way back both are known.
        last_link = len(edge) - 3
        for visit in range(2 * last_link + 1):
            link = min(visit, 2 * last_link - visit)
            first, middle, last = edge[link], edge[link + 1], edge[link + 2]
            _pair_sums(table, first, middle, last)
            if visit < last_link:
                for i in _span(middle, last):
                    table[_ENDING, i] *= table[_REACH, i]
                continue
            for i in _span(first, middle):
                table[_STARTING, i] *= table[_REACH, i]
                gradient[k, np.uint64(members[i])] -= weight * table[_WEIGHT, i] * table[_SLOPE, i]
            for i in _span(middle, last):
                gradient[k, np.uint64(members[i])] += weight * table[_WEIGHT, i] * table[_SLOPE, i]
        for i in _span(edge[0], edge[1]):
            value += weight * table[_ENDING, i] * table[_REACH, i]
    return value


@kernel
def _span(start: int, stop: int) -> range:
    """Unsigned positions, which spare each array access its test for a negative index."""
    return range(np.uint64(start), np.uint64(stop))


@kernel
def _keep_tail(scores: Floats, weights: Floats, tail: float) -> None:
    """Zero the weights outside the top `tail` of the scores. Ties on the edge share its room."""
    room = tail * len(scores)
    place = len(scores) - 1 - int(room)
    edge, on_edge = np.partition(scores, place)[place], 0
    for score in scores:
        room -= score > edge
        on_edge += score == edge
    for i in range(len(scores)):
        weights[i] *= room / on_edge if scores[i] == edge else 1.0 * (scores[i] > edge)


@kernel
def _pair_sums(table: Floats, first: int, middle: int, last: int) -> None:
    """The lower set is columns `first` to `middle`; the higher goes on from there to `last`."""
    lowest, highest = np.inf, -np.inf
    for i in _span(first, last):
        table[_WEIGHT, i] = table[_ENDING, i] if i < middle else table[_STARTING, i]
        lowest = table[_SCORE, i] if table[_SCORE, i] < lowest else lowest
        highest = table[_SCORE, i] if table[_SCORE, i] > highest else highest
    span = highest - lowest
    if (middle - first) * (last - middle) > MOST_EXACT_PAIRS and span < _WIDEST_GRID:
        # With the scores' sign reversed, the higher set takes the part of the lower one.
        _binned(table, first, middle, middle, last, lowest, span)
        _binned(table, middle, last, first, middle, highest, span)
        return
    # S(a - b) = e^a / (e^a + e^b), which takes one exponential a sample and not one a pair.
    for i in _span(first, last):
        table[_POWER, i] = table[_SCORE, i] - (lowest + highest) / 2
    if span < _WIDEST_EXPONENT:
        _exponentiate(table[_POWER, first:last])
    _every_pair(table, first, middle, last, span < _WIDEST_EXPONENT)


@kernel
def _every_pair(table: Floats, first: int, middle: int, last: int, exponentiated: bool) -> None:
    # The larger set goes in the inner loop, which vectorises.
    highs_inside = last - middle >= middle - first
    start, stop = (middle, last) if highs_inside else (first, middle)
    inner, weights = table[_POWER, start:stop], table[_WEIGHT, start:stop]
    reaches, slopes = table[_REACH, start:stop], table[_SLOPE, start:stop]
    for j in range(len(inner)):
        reaches[j], slopes[j] = 0.0, 0.0
    for i in range(first, middle) if highs_inside else range(middle, last):
        own, weight, reach, slope = table[_POWER, i], table[_WEIGHT, i], 0.0, 0.0
        for j in range(len(inner)):
            if exponentiated:
                s = (inner[j] if highs_inside else own) / (inner[j] + own)
            else:
                s = 1 / (1 + np.exp(own - inner[j] if highs_inside else inner[j] - own))
            reach += weights[j] * s
            slope += weights[j] * (s - s * s)
            reaches[j] += weight * s
            slopes[j] += weight * (s - s * s)
        table[_REACH, i], table[_SLOPE, i] = reach, slope


@kernel
def _binned(
    table: Floats, start: int, stop: int, other: int, other_stop: int, origin: float, span: float
) -> None:
    """Spread one set's weights on a grid from `origin`, convolve, and read off the other's sums."""
    n_nodes = int(span * _NODES_PER_UNIT) + 2
    grid = np.zeros((4, n_nodes + 2 * _WINDOW + 1))
    masses, reaches, slopes, passed = grid[0], grid[1], grid[2], grid[3]
    for i in range(start, stop):
        place = abs(table[_SCORE, i] - origin) * _NODES_PER_UNIT
        node = int(place)
        masses[node] += table[_WEIGHT, i] * (node + 1 - place)
        masses[node + 1] += table[_WEIGHT, i] * (place - node)
    # The sums are shifted by the window. Past it S is 1, and `passed` marks where that starts.
    for node in range(n_nodes):
        if masses[node]:
            mass, near_reaches, near_slopes = masses[node], reaches[node:], slopes[node:]
            for d in range(len(_SIGMOID)):
                near_reaches[d] += mass * _SIGMOID[d]
                near_slopes[d] += mass * _SIGMOID[d] * (1 - _SIGMOID[d])
            passed[node + len(_SIGMOID)] = mass
    total = 0.0
    for node in range(len(passed)):
        total += passed[node]
        reaches[node] += total
    for i in range(other, other_stop):
        place = abs(table[_SCORE, i] - origin) * _NODES_PER_UNIT + _WINDOW
        node = int(place)
        share = place - node
        table[_REACH, i] = (1 - share) * reaches[node] + share * reaches[node + 1]
        table[_SLOPE, i] = (1 - share) * slopes[node] + share * slopes[node + 1]


@strict_kernel
def _exponentiate(values: Floats) -> None:
    """Replace each value, within +-700, by its exponential. Unlike libm's, this vectorises."""
    for i in range(len(values)):
        doublings = np.floor(values[i] * (1 / _LN2) + 0.5)
        rest = values[i] - doublings * _LN2_HIGH - doublings * _LN2_LOW
        series = 0.0
        for coefficient in _EXP_SERIES:
            series = series * rest + coefficient
        values[i] = series * np.int64((np.int32(doublings) + 1023) << 52).view(np.float64)
