"""Scoring every point of a path on the samples that its fit did not see."""

from dataclasses import dataclass

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel
from rocpanel.methods import Path, Problem
from rocpanel.objectives import Objective, evaluate
from rocpanel.objectives.maximise import combine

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


def cross_validate(problems: list[Problem], paths: list[Path], as_paper: bool) -> CrossValidation:
    """Pool every fold's held-out scores, and take the objective on them.

    Each fit's scores are standardised first. That lets them be pooled, and stops a smoothed score
    from growing with the size of the coefficients alone.
    """
    whole = problems[-1]
    n_points, _, n_scores = paths[-1].coefficients.shape
    held_out = np.empty((n_points, n_scores, whole.z.shape[1]))
    for problem, path in zip(problems, paths, strict=True):
        means, sds = _hold_out(
            whole.z,
            problem.candidates,
            path.coefficients,
            whole.layout.folds,
            problem.fit,
            held_out,
        )
    if as_paper:
        return CrossValidation(_paper_scores(problems, paths), held_out, means, sds)
    return CrossValidation(_values(whole.objective(), held_out, _CV_SIGMA), held_out, means, sds)


def _paper_scores(problems: list[Problem], paths: list[Path]) -> Floats:
    """Both papers' score: the sum over all pairs less that over a fit's training pairs.

    It is summed over the folds, and divided by the number of such pairs to make it an AUC.
    """
    whole = problems[-1].objective()
    sums, pairs = np.zeros(len(paths[-1].coefficients)), 0.0
    for problem, path in zip(problems[:-1], paths, strict=False):
        scores = np.empty((len(sums), path.coefficients.shape[2], problem.z.shape[1]))
        for point, coefficients in enumerate(path.coefficients):
            combine(problem.z, problem.candidates, coefficients, scores[point])
        for objective, sign in ((whole, 1), (problem.objective(), -1)):
            if objective.weights[0]:
                sums += sign * _values(objective, scores, path.sigma) / objective.weights[0]
                pairs += sign / objective.weights[0]
    return sums / pairs


@kernel
def _hold_out(
    z: Floats, candidates: Ints, path: Floats, folds: Ints, fit: int, held_out: Floats
) -> tuple[Floats, Floats]:
    n_points, n_scores, n_rows = held_out.shape
    means, sds = np.empty((n_points, n_scores)), np.empty((n_points, n_scores))
    scores = np.empty((n_scores, n_rows))
    for point in range(n_points):
        combine(z, candidates, path[point], scores)
        for k in range(n_scores):
            count, total, squares = 0.0, 0.0, 0.0
            for i in range(n_rows):
                trains = 1.0 * (folds[i] != fit)
                count += trains
                total += trains * scores[k, i]
                squares += trains * scores[k, i] ** 2
            mean = total / count
            variance = squares / count - mean * mean
            sd = np.sqrt(variance) if variance > 1e-10 * squares / count else 1.0
            means[point, k], sds[point, k] = mean, sd
            for i in range(n_rows):
                if folds[i] == fit:
                    held_out[point, k, i] = (scores[k, i] - mean) / sd
    return means, sds


@kernel
def _values(objective: Objective, scores: Floats, sigma: float) -> Floats:
    n_points, n_scores, n_rows = scores.shape
    values = np.empty(n_points)
    scaled, unused = np.empty((n_scores, n_rows)), np.empty((n_scores, n_rows))
    for point in range(n_points):
        for k in range(n_scores):
            for i in range(n_rows):
                scaled[k, i] = scores[point, k, i] / sigma
        values[point] = evaluate(objective, scaled, unused)
    return values
