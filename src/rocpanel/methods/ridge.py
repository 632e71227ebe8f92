"""Ridge regression on every feature: the baseline that shows what a small panel gives up."""

from dataclasses import dataclass

import numpy as np

from rocpanel.methods.base import Method, Problem, SolutionPath
from rocpanel.preprocess.screening import Screen

_MOST_CELLS = 2**24  # past this it keeps the best features, so as not to copy a huge matrix
_TOLERANCE = 0.01  # the ranking of the samples settles long before the weights do


@dataclass(frozen=True)
class Ridge(Method):
    """The penalty is the number of features: the Bayesian choice if they explain half the variance.

    With nothing to tune it needs no inner folds.
    """

    name = "ridge"
    squash = True

    def screen(self, n_rows: int, n_features: int) -> Screen:
        return Screen(None if n_rows * n_features <= _MOST_CELLS else _MOST_CELLS // n_rows)

    def path(self, problem: Problem) -> SolutionPath:
        from scipy.sparse.linalg import LinearOperator, cg  # slow to import, and only needed here

        layout, z = problem.layout, problem.z
        shares = layout.shares[problem.fold]
        penalties = np.full(len(z), len(z) * layout.per_unit(problem.fold))
        penalties[problem.candidates[: problem.n_covariates]] = layout.per_unit(problem.fold)

        def covariance_times(weights: np.ndarray) -> np.ndarray:
            return z @ (shares * layout.centred(weights @ z, shares)) + penalties * weights

        system = LinearOperator((len(z), len(z)), covariance_times, dtype=float)
        targets = layout.contrasts[problem.fold] @ z.T
        weights = np.array([cg(system, target, rtol=_TOLERANCE)[0] for target in targets])
        return SolutionPath(weights.T[None, problem.candidates])
