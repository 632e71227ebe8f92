"""Every candidate on its own: its direction, and its smoothed AUC on any subset of the samples.

There are two classes here, and a case is compared only with the controls of its batch.
"""

from collections.abc import Iterator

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
        self._problem, self._weights = problem, problem.layout.weights
        self.values = problem.z[problem.candidates] / window
        self._powers = None
        if len(self._weights) ** 2 <= 4 * MOST_PAIRS_AT_ONCE:
            in_range = np.abs(self.values).max() < _LARGEST_EXPONENT
            self._powers = np.exp(self.values.T, order="C") if in_range else None

    def aucs(self, among: Flags) -> Floats:
        """Each candidate's mean S((case - control) / window) over the pairs of rows in `among`."""
        sums, n_pairs = np.zeros(len(self.values)), 0.0
        for controls, cases in self._batches(among):
            n_pairs += self._weights[controls].sum() * self._weights[cases].sum()
            if self._powers is not None:
                _add_pairs(self._powers, self._weights, controls, cases, sums)
                continue
            members = np.concatenate([controls, cases])
            chain = Chains(members, np.array([[0, len(controls), len(members)]]), np.ones(1))
            sums += Objective(chain, self._weights).values(self.values[:, None])
        return sums / n_pairs if n_pairs else sums + 0.5

    def directions(self, aucs: Floats) -> Floats:
        """+1 where the cases' median is the higher. Where medians tie, as at zero, by the AUC."""
        difference = np.zeros(len(self.values))
        for controls, cases in self._batches(self._problem.training):
            low, high = (_medians(self.values[:, rows]) for rows in (controls, cases))
            difference += len(controls) * len(cases) * (high - low)
        return np.where((difference > 0) | ((difference == 0) & (aucs >= 0.5)), 1.0, -1.0)

    def _batches(self, among: Flags) -> Iterator[tuple[Ints, Ints]]:
        """Each batch's controls and cases. If `among` has one class, all of the other stand in."""
        bounds, training = self._problem.layout.bounds.tolist(), self._problem.training
        for first, middle, last in zip(bounds[::2], bounds[1::2], bounds[2::2], strict=False):
            if not among[first:last].any():
                continue
            controls, cases = (
                start + (among if among[start:stop].any() else training)[start:stop].nonzero()[0]
                for start, stop in ((first, middle), (middle, last))
            )
            if len(controls) and len(cases):
                yield controls, cases


def _medians(rows: Floats) -> Floats:
    """For rows this short, a sort is several times quicker than NumPy's `median`."""
    ascending, size = np.sort(rows, axis=1), rows.shape[1]
    return (ascending[:, (size - 1) // 2] + ascending[:, size // 2]) / 2


@kernel
def _add_pairs(powers: Floats, weights: Floats, controls: Ints, cases: Ints, sums: Floats) -> None:
    """`powers` is samples x candidates, and S(a - b) is e^a / (e^a + e^b)."""
    for case in cases:
        for control in controls:
            weight = weights[case] * weights[control]
            for j in range(len(sums)):
                sums[j] += weight * powers[case, j] / (powers[case, j] + powers[control, j])
