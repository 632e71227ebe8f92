"""A second screen, for features that say nothing alone but explain what a panel gets wrong."""

from dataclasses import replace

import numpy as np

from rocpanel.common.arrays import Flags, Floats
from rocpanel.methods import Path, Problem
from rocpanel.objectives.maximise import combine
from rocpanel.preprocess.terms import TermMaker

_MOST_ADDED = 30


def find_suppressors(
    maker: TermMaker, passed_over: Flags, problems: list[Problem], paths: list[Path]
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
    products = replace(maker, squash=False).products(columns, errors.reshape(-1, errors.shape[2]))
    bar = np.sqrt(2 * np.log(len(columns) + 100))
    for fit, by_score in enumerate(products.reshape(*errors.shape[:2], -1)):
        evidence = np.abs(by_score).max(axis=0) * passed_over[fit, columns]
        passed = np.flatnonzero(evidence > bar)
        found[fit, columns[passed[np.argsort(-evidence[passed])[:_MOST_ADDED]]]] = True
    return found


def _errors(problem: Problem, path: Path) -> Floats:
    """The part of each class code that the path's last scores leave unexplained."""
    layout = problem.layout
    counts = np.diff(layout.bounds)
    training = layout.folds != problem.fit
    weighted_codes = layout.contrasts[problem.fit].repeat(counts, axis=1) * training
    shares = layout.shares[problem.fit].repeat(counts) * training
    scores = np.empty_like(weighted_codes, order="C")
    combine(problem.z, problem.candidates, path.coefficients[-1], scores)
    scores -= (scores * shares).sum(axis=1, keepdims=True) / shares.sum()
    variances = (shares * scores**2).sum(axis=1, keepdims=True) + 1e-300
    slopes = (weighted_codes * scores).sum(axis=1, keepdims=True) / variances
    errors = weighted_codes - slopes * shares * scores
    return errors / np.sqrt((errors**2).sum(axis=1, keepdims=True) + 1e-300)
