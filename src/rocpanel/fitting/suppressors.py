"""A second screen, for features that say nothing alone but explain what a panel gets wrong."""

import numpy as np

from rocpanel.common.arrays import Flags, Floats
from rocpanel.methods import Problem, SolutionPath
from rocpanel.objectives import combine
from rocpanel.preprocess.terms import TermMaker

_MOST_ADDED = 30


def find_suppressors(
    maker: TermMaker, passed_over: Flags, problems: list[Problem], paths: list[SolutionPath]
) -> Flags:
    """Fits x features: those of `passed_over` that track a fit's errors beyond chance."""
    found = np.zeros_like(passed_over)
    columns = np.flatnonzero(passed_over.any(axis=0))
    if not len(columns):
        return found
    errors = np.array(
        [_errors(problem, path) for problem, path in zip(problems, paths, strict=True)]
    )
    # Errors have unit length and terms unit variance, so under no effect a product is N(0, 1).
    products = maker.products(columns, errors.reshape(-1, errors.shape[2]))
    bar = np.sqrt(2 * np.log(len(columns) + 100))
    for fit, by_score in enumerate(products.reshape(*errors.shape[:2], -1)):
        evidence = np.abs(by_score).max(axis=0) * passed_over[fit, columns]
        passed = np.flatnonzero(evidence > bar)
        found[fit, columns[passed[np.argsort(-evidence[passed])[:_MOST_ADDED]]]] = True
    return found


def _errors(problem: Problem, path: SolutionPath) -> Floats:
    """The part of each target that the path's last scores leave unexplained."""
    layout = problem.layout
    contrasts, shares = layout.contrasts[problem.fold], layout.shares[problem.fold]
    scores = np.empty(contrasts.shape)
    combine(problem.z, problem.candidates, path.coefficients[-1], scores)
    scores = layout.centred(scores, shares)
    variances = (shares * scores**2).sum(axis=1, keepdims=True) + 1e-300
    slopes = (contrasts * scores).sum(axis=1, keepdims=True) / variances
    errors = contrasts - slopes * shares * scores
    return errors / np.sqrt((errors**2).sum(axis=1, keepdims=True) + 1e-300)
