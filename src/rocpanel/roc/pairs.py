"""Counting the comparable pairs that a score puts in order, in n log n time."""

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.compiled import kernel


@kernel
def count_passed(order: Ints, steps: Ints, batches: Ints, counted: Flags, ranks: Ints) -> Floats:
    """For each sample, the `counted` ones of its batch that come at an earlier step.

    `order` runs through one batch after another, step by step. Row 0 of the result counts those
    that rank lower, a tie counting one half, and row 1 counts them all.
    """
    n = len(order)
    counts, tree = np.zeros((2, n)), np.zeros(n + 1, np.int64)  # Fenwick's tree, over the ranks
    first, entered = 0, 0
    for place, sample in enumerate(order):
        if batches[sample] != batches[order[first]]:
            for old in order[first:entered]:
                _add(tree, ranks[old], -1 * counted[old])
            first = entered = place
        while steps[order[entered]] != steps[sample]:
            _add(tree, ranks[order[entered]], 1 * counted[order[entered]])
            entered += 1
        counts[0, sample] = (_below(tree, ranks[sample]) + _below(tree, ranks[sample] + 1)) / 2
        counts[1, sample] = _below(tree, n)
    return counts


@kernel
def _add(tree: Ints, rank: int, count: int) -> None:
    node = rank + 1
    while node < len(tree):
        tree[node] += count
        node += node & -node


@kernel
def _below(tree: Ints, rank: int) -> int:
    total = 0
    while rank:
        total += tree[rank]
        rank -= rank & -rank
    return total
