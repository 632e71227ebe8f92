"""One form for every objective: a weighted sum of chains.

A chain is a run of sets of samples whose scores should rise from each set to the next. Its value
is the sum, over every way to pick one sample a set, of the product of S(next - previous).

- AUC: one chain, controls then cases.
- Partial AUC: the same, counting only the highest-scoring controls.
- One-versus-rest AUC: a chain for each class, on that class's own score.
- Volume under the ROC surface: one chain through all the classes.
- Within batches: the same chains, once for each batch.
"""

from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel, kth_smallest
from rocpanel.objectives.pairs import REACH, SCORE, SLOPE, TABLE_ROWS, WEIGHT, pair_sums
from rocpanel.preprocess.layout import Layout

_FORWARD, _BACKWARD = TABLE_ROWS, TABLE_ROWS + 1


class Objective(NamedTuple):
    members: Ints  # the samples of every set, one set after another
    edges: Ints  # chains x (sets + 1): where each set starts and ends in `members`
    weights: Floats  # for each chain; chain c is on score c modulo the number of scores
    tail: float  # the share of each first set, from the top, that counts
    table: Floats  # working space


@kernel
def build_objective(layout: Layout, held_out: int, tail: float) -> Objective:
    """The objective on all rows outside fold `held_out`, scaled so that it is at most 1."""
    bounds, folds, codes = layout.bounds, layout.folds, layout.codes
    n_scores, n_classes = codes.shape
    n_sets = 2 if n_scores > 1 else n_classes
    n_chains = (len(bounds) - 1) // n_classes * n_scores
    members = np.empty(len(folds) * n_scores, np.int64)
    edges = np.empty((n_chains, n_sets + 1), np.int64)
    weights = np.empty(n_chains)
    tuples, prevalence = np.zeros(n_scores), np.zeros(n_scores)
    count = 0
    for chain in range(n_chains):
        k, first = chain % n_scores, chain // n_scores * n_classes
        edges[chain, 0] = count
        n_tuples = tail
        for level in range(n_sets):
            for c in range(n_classes):
                if codes[k, c] == level:
                    for i in range(bounds[first + c], bounds[first + c + 1]):
                        if folds[i] != held_out:
                            members[count] = i
                            count += 1
            edges[chain, level + 1] = count
            n_tuples *= count - edges[chain, level]
        tuples[k] += n_tuples
        prevalence[k] += count - edges[chain, n_sets - 1]
    total = 0.0
    for k in range(n_scores):
        total += prevalence[k]
    for chain in range(n_chains):
        k = chain % n_scores
        weights[chain] = prevalence[k] / total / tuples[k] if tuples[k] else 0.0
    return Objective(members, edges, weights, tail, np.empty((TABLE_ROWS + 2, count)))


@kernel
def evaluate(objective: Objective, scores: Floats, gradient: Floats) -> float:
    """The value at `scores` (scores x samples, in units of sigma). Fills in `gradient`."""
    members, edges, weights, tail, table = objective
    n_links = edges.shape[1] - 2
    for k in range(len(gradient)):
        for i in range(gradient.shape[1]):
            gradient[k, i] = 0.0
    value = 0.0
    for chain in range(len(edges)):
        k, edge, weight = chain % len(scores), edges[chain], weights[chain]
        for i in _span(edge[0], edge[-1]):
            table[SCORE, i] = scores[k, np.uint64(members[i])]
            table[_FORWARD, i] = table[_BACKWARD, i] = 1.0
        if tail < 1 and edge[1] > edge[0]:
            _weigh_tail(table, edge[0], edge[1], tail)
        # FORWARD sums the part-chains that end at a sample, and BACKWARD those that start at it.
        # Links are visited out to the last and back again; on the way back both are known.
        for visit in range(2 * n_links - 1):
            link = min(visit, 2 * n_links - 2 - visit)
            first, middle, last = edge[link], edge[link + 1], edge[link + 2]
            for i in _span(first, middle):
                table[WEIGHT, i] = table[_FORWARD, i]
            for i in _span(middle, last):
                table[WEIGHT, i] = table[_BACKWARD, i]
            pair_sums(table, first, middle, last)
            if visit < n_links - 1:
                for i in _span(middle, last):
                    table[_FORWARD, i] = table[REACH, i]
                continue
            for i in _span(first, middle):
                table[_BACKWARD, i] = table[REACH, i]
                gradient[k, np.uint64(members[i])] -= weight * table[WEIGHT, i] * table[SLOPE, i]
            for i in _span(middle, last):
                gradient[k, np.uint64(members[i])] += weight * table[WEIGHT, i] * table[SLOPE, i]
        for i in _span(edge[0], edge[1]):
            value += weight * table[_FORWARD, i] * table[_BACKWARD, i]
    return value


@kernel
def _span(start: int, stop: int) -> range:
    """Unsigned positions, which spare each array access its test for a negative index."""
    return range(np.uint64(start), np.uint64(stop))


@kernel
def _weigh_tail(table: Floats, first: int, last: int, tail: float) -> None:
    """Weigh the top `tail` of a set 1 and the rest 0; those on the edge share what is left."""
    scores, weights = table[SCORE, first:last], table[_FORWARD, first:last]
    room = tail * len(scores)
    for i in range(len(scores)):
        weights[i] = scores[i]
    edge = kth_smallest(weights, len(scores) - 1 - int(room))
    on_edge = 0
    for i in range(len(scores)):
        room -= scores[i] > edge
        on_edge += scores[i] == edge
    for i in range(len(scores)):
        weights[i] = room / on_edge if scores[i] == edge else 1.0 * (scores[i] > edge)
