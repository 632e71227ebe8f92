"""How the training rows fall into batches, classes and folds, and what each fit is to predict."""

from typing import NamedTuple

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.compiled import kernel


class Layout(NamedTuple):
    """Training rows, sorted by batch and then class. A stratum is one class in one batch.

    There is one fit for each fold, which holds that fold out, and a last that holds out nothing.
    """

    bounds: Ints  # stratum s is rows bounds[s] to bounds[s + 1]; s = batch * n_classes + class
    folds: Ints
    codes: Floats  # scores x classes: what each score should rise with
    sizes: Floats  # fits x strata: the rows that each fit trains on
    shares: Floats  # fits x strata: a row's weight, such that every class weighs the same
    contrasts: Floats  # fits x scores x strata: a row's weight in the covariance with the codes


def lay_out(strata: Ints, n_strata: int, folds: Ints, n_folds: int, codes: Floats) -> Layout:
    bounds = np.searchsorted(strata, np.arange(n_strata + 1))
    return Layout(bounds, folds, codes, *_weigh(bounds, folds, n_folds, codes))


@kernel
def _weigh(bounds: Ints, folds: Ints, n_folds: int, codes: Floats) -> tuple[Floats, Floats, Floats]:
    n_scores, n_classes = codes.shape
    n_strata = len(bounds) - 1
    sizes = np.zeros((n_folds + 1, n_strata))
    shares = np.zeros((n_folds + 1, n_strata))
    contrasts = np.zeros((n_folds + 1, n_scores, n_strata))
    for fit in range(n_folds + 1):
        class_sizes = np.zeros(n_classes)
        for s in range(n_strata):
            for i in range(bounds[s], bounds[s + 1]):
                sizes[fit, s] += folds[i] != fit
            class_sizes[s % n_classes] += sizes[fit, s]
        for s in range(n_strata):
            shares[fit, s] = 1 / (n_classes * max(class_sizes[s % n_classes], 1.0))
        for k in range(n_scores):
            # Centring the code within each batch leaves a batch effect nothing to correlate with.
            variance = 1e-12
            for first in range(0, n_strata, n_classes):
                weight, total = 1e-300, 0.0
                for c in range(n_classes):
                    weight += shares[fit, first + c] * sizes[fit, first + c]
                    total += shares[fit, first + c] * sizes[fit, first + c] * codes[k, c]
                for c in range(n_classes):
                    s, centred = first + c, codes[k, c] - total / weight
                    contrasts[fit, k, s] = shares[fit, s] * centred
                    variance += shares[fit, s] * sizes[fit, s] * centred * centred
            for s in range(n_strata):
                contrasts[fit, k, s] /= np.sqrt(variance)
    return sizes, shares, contrasts
