"""The default method: forward selection, one marker at a time, on the binormal AUC."""

import math
from dataclasses import dataclass

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.methods.base import Method, Problem, SolutionPath
from rocpanel.methods.binormal import select, start_search
from rocpanel.methods.partial import select_for_partial_auc
from rocpanel.preprocess.layout import Layout
from rocpanel.preprocess.screening import Screen

# With n samples and p features, marker k has a ridge of (16 + 2 k) log(p) / n. The best of more
# features owes more to luck, and so does each later marker; more samples leave less to it.
_RIDGE_BASE, _RIDGE_PER_MARKER = 16.0, 2.0
_FEWEST_FEATURES_COUNTED = 8
# A covariate was not picked from many, so its ridge, over n, only keeps its levels solvable.
_COVARIATE_RIDGE = 1.0
_SCREEN_SIZE = 200
_FEWEST_ROWS_FOR_SUPPRESSORS = 300
_PRICE_OF_A_MARKER = 0.001  # in AUC
# A size is e times less likely to be the best for each standard error by which its CV score falls
# short. At an AUC of 1/2 that error is about this over sqrt(n); it shrinks towards an AUC of 1.
_CV_NOISE = 0.5
# Past this many samples the folds agree on the markers, and the luck in a difference vanishes.
_LARGE_STUDY = 400


@dataclass(frozen=True)
class Forward(Method):
    """Panels of up to `size` markers. Unless `tune`, the last is the one locked.

    With covariates, a tuned path starts from the panel of no markers.
    """

    size: int
    tune: bool

    name = "panel"
    squash = True

    @property
    def largest_size(self) -> int:
        return self.size

    def screen(self, n_rows: int, n_features: int) -> Screen:
        return Screen(max(_SCREEN_SIZE, 4 * self.size))

    def seeks_suppressors(self, n_rows: int) -> bool:
        return n_rows >= _FEWEST_ROWS_FOR_SUPPRESSORS and self.size > 1

    def path(self, problem: Problem) -> SolutionPath:
        layout, candidates, n_covariates = problem.layout, problem.candidates, problem.n_covariates
        shares, contrasts = layout.shares[problem.fold], layout.contrasts[problem.fold]
        n_features = problem.ranking.n_eligible
        ridges, chance = self.penalties(layout, problem.fold, n_features, n_covariates)
        start = problem.z, candidates, layout.batch_bounds, shares, contrasts, len(ridges)
        may_be_empty = self.tune and 0 < n_covariates == problem.n_forced
        path = np.zeros((self.size + may_be_empty, len(candidates), len(contrasts)))
        if problem.tail is None:
            select(start, problem.n_forced, ridges, chance, path)
        else:
            select_for_partial_auc(start_search(*start), problem, ridges, chance, path)
        return SolutionPath(path)

    def penalties(
        self, layout: Layout, fold: int, n_features: int, n_covariates: int
    ) -> tuple[Floats, float]:
        """The ridge of each term in turn, and the gain of the best of that many noise features."""
        shares = layout.shares[fold]
        per_sample = float(shares @ shares)  # one over the effective number of samples
        luck = math.log(max(n_features, _FEWEST_FEATURES_COUNTED)) * per_sample
        places = np.arange(1 - n_covariates, self.size + 1)
        ridges = luck * (_RIDGE_BASE + _RIDGE_PER_MARKER * places)
        ridges /= max(len(layout.targets) - 1, 1)  # several scores share one marker's luck
        ridges[:n_covariates] = _COVARIATE_RIDGE * per_sample
        return ridges / layout.outcome.informative_share(layout.y, shares), 2 * luck

    def choose(self, cv_scores: Floats, sizes: Ints, n_rows: int) -> int:
        """The mean of the sizes, each weighted by how likely it is to be the best.

        The single best CV score is often luck, and moves with the folds.
        """
        if not self.tune:
            return len(cv_scores) - 1
        best = cv_scores.max()
        noise = _CV_NOISE * math.sqrt((4 * best * (1 - best) + 0.01) / n_rows)
        noise /= 1 + (n_rows / _LARGE_STUDY) ** 2
        merits = cv_scores - _PRICE_OF_A_MARKER * sizes
        odds = np.exp((merits - merits.max()) / noise)
        if not sizes[0] and merits[0] >= merits[1:] @ odds[1:] / (odds[1:].sum() + 1e-300):
            return 0
        odds[sizes == 0] = 0
        return round(odds @ np.arange(len(odds)) / odds.sum())
