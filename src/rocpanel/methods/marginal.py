"""Every candidate on its own: its direction, and its smoothed AUC on any subset of the samples.

There are two classes here, and a case is compared only with the controls of its batch.
"""

import numpy as np

from rocpanel.common.arrays import Flags, Floats, Ints
from rocpanel.common.compiled import kernel
from rocpanel.methods.base import Problem
from rocpanel.objectives import Objective
from rocpanel.outcomes import Chains

# Up to this many pairs it is quicker to sum across the candidates than one candidate at a time.
MOST_PAIRS_AT_ONCE = 100_000
_LARGEST_EXPONENT = 350.0


class SingleFeatures:
    def __init__(self, problem: Problem, window: float) -> None:
        self._training, self._bounds = problem.training, problem.layout.bounds
        self._weights = problem.layout.weights
        self.values = problem.z[problem.candidates] / window
        self._powers = None
        if len(self._weights) ** 2 <= 4 * MOST_PAIRS_AT_ONCE:
            in_range = np.abs(self.values).max() < _LARGEST_EXPONENT
            self._powers = np.exp(self.values.T, order="C") if in_range else None

    def aucs(self, among: Flags) -> Floats:
        """Each candidate's mean S((case - control) / window) over the pairs of rows in `among`."""
        members, edges, n_pairs = self._batches(among)
        if not n_pairs:
            return np.full(len(self.values), 0.5)
        if self._powers is not None:
            return _sum_pairs(self._powers, self._weights, members, edges) / n_pairs
        chains = Chains(members, edges, np.full(len(edges), 1 / n_pairs))
        return Objective(chains, self._weights).values(self.values[:, None])

    def directions(self, aucs: Floats) -> Floats:
        """+1 where the cases' median is the higher. Where medians tie, as at zero, by the AUC."""
        difference, (members, edges, _) = np.zeros(len(aucs)), self._batches(self._training)
        for first, middle, last in edges.tolist():
            controls, cases = members[first:middle], members[middle:last]
            low, high = (_medians(self.values.take(rows, axis=1)) for rows in (controls, cases))
            difference += len(controls) * len(cases) * (high - low)
        return np.where((difference > 0) | ((difference == 0) & (aucs >= 0.5)), 1.0, -1.0)

    def _batches(self, among: Flags) -> tuple[Ints, Ints, float]:
        return _compared(among, self._training, self._bounds, self._weights)


@kernel
def _compared(
    among: Flags, training: Flags, bounds: Ints, weights: Floats
) -> tuple[Ints, Ints, float]:
    """Each batch's controls and cases, as the members and edges of `Chains`, and their pairs.

    Where `among` has one class of a batch, all the training rows of the other stand in.
    """
    members, edges = np.empty(len(among), np.int64), np.empty((len(bounds) // 2, 3), np.int64)
    n_members, n_chains, n_pairs = 0, 0, 0.0
    for batch in range(len(edges)):
        edges[n_chains, 0], pairs, n_found = n_members, 1.0, 0
        for side in range(2):
            start, stop = bounds[2 * batch + side], bounds[2 * batch + side + 1]
            found, size = False, 0.0
            for i in range(start, stop):
                found |= among[i]
            for i in range(start, stop):
                if among[i] if found else training[i]:
                    members[n_members], n_members, size = i, n_members + 1, size + weights[i]
            edges[n_chains, side + 1], pairs, n_found = n_members, pairs * size, n_found + found
        if n_found and pairs:
            n_chains, n_pairs = n_chains + 1, n_pairs + pairs
    return members[:n_members], edges[:n_chains], n_pairs


def _medians(rows: Floats) -> Floats:
    """For rows this short, a sort is several times quicker than NumPy's `median`."""
    ascending, size = np.sort(rows, axis=1), rows.shape[1]
    return (ascending[:, (size - 1) // 2] + ascending[:, size // 2]) / 2


@kernel
def _sum_pairs(powers: Floats, weights: Floats, members: Ints, edges: Ints) -> Floats:
    """`powers` is samples x candidates, and S(a - b) is e^a / (e^a + e^b)."""
    sums = np.zeros(powers.shape[1])
    for chain in range(len(edges)):
        for high in range(edges[chain, 1], edges[chain, 2]):
            for low in range(edges[chain, 0], edges[chain, 1]):
                case, control = np.uint64(members[high]), np.uint64(members[low])
                weight = weights[case] * weights[control]
                for j in range(len(sums)):
                    sums[j] += weight * powers[case, j] / (powers[case, j] + powers[control, j])
    return sums
