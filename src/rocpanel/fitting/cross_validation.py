"""Scoring every point of a path on the samples that its fit did not see."""

from dataclasses import dataclass

import numpy as np

from rocpanel.common.arrays import Flags, Floats
from rocpanel.common.compiled import kernel
from rocpanel.methods import Problem, SolutionPath
from rocpanel.objectives import combine

# Held-out scores are smoothed over this share of an SD: enough to break ties between points.
_CV_SIGMA = 0.1


@dataclass(frozen=True)
class CrossValidation:
    """A score for each point; `held_out` (points x scores x rows) is what it was computed from.

    `means` and `sds` (points x scores) describe the last fit's scores on its training rows.
    """

    scores: Floats
    held_out: Floats
    means: Floats
    sds: Floats


def cross_validate(
    problems: list[Problem], paths: list[SolutionPath], as_paper: bool
) -> CrossValidation:
    """Pool every fold's held-out scores, and take the objective on them.

    Each fit's scores are standardised first. That lets them be pooled, and stops a smoothed score
    from growing with the size of the coefficients alone.
    """
    held_out = np.empty((len(paths[-1].coefficients), *problems[-1].layout.targets.shape))
    for problem, path in zip(problems, paths, strict=True):
        means, sds = _hold_out(_scores(problem, path), problem.training, held_out)
    if as_paper:
        return CrossValidation(_paper_scores(problems, paths), held_out, means, sds)
    return CrossValidation(
        problems[-1].objective().values(held_out / _CV_SIGMA), held_out, means, sds
    )


def _scores(problem: Problem, path: SolutionPath) -> Floats:
    """Points x scores x rows."""
    n_points, n_candidates, n_scores = path.coefficients.shape
    weights = np.ascontiguousarray(path.coefficients.swapaxes(0, 1)).reshape(n_candidates, -1)
    scores = np.empty((n_points * n_scores, problem.z.shape[1]))
    combine(problem.z, problem.candidates, weights, scores)
    return scores.reshape(n_points, n_scores, -1)


def _paper_scores(problems: list[Problem], paths: list[SolutionPath]) -> Floats:
    """Both papers' score: the sum over all pairs less that over a fit's training pairs.

    It is summed over the folds, and divided by the number of such pairs to make it an AUC.
    """
    whole = problems[-1].objective()
    sums, pairs = np.zeros(len(paths[-1].coefficients)), 0.0
    for problem, path in zip(problems[:-1], paths, strict=False):
        scores = _scores(problem, path) / path.sigma
        for objective, sign in ((whole, 1), (problem.objective(), -1)):
            if objective.tuple_weight:
                sums += sign * objective.values(scores) / objective.tuple_weight
                pairs += sign / objective.tuple_weight
    return sums / pairs


@kernel
def _hold_out(scores: Floats, training: Flags, held_out: Floats) -> tuple[Floats, Floats]:
    """Fill in the held-out rows, standardised by the training means and SDs. Returns those."""
    means, sds = np.empty(scores.shape[:2]), np.empty(scores.shape[:2])
    for point in range(len(scores)):
        for k, own in enumerate(scores[point]):
            count, total, squares = 0.0, 0.0, 0.0
            for i in range(len(own)):
                count += training[i]
                total += training[i] * own[i]
                squares += training[i] * own[i] ** 2
            mean = total / count
            variance = squares / count - mean * mean
            sd = np.sqrt(variance) if variance > 1e-10 * squares / count else 1.0
            means[point, k], sds[point, k] = mean, sd
            for i in range(len(own)):
                if not training[i]:
                    held_out[point, k, i] = (own[i] - mean) / sd
    return means, sds
