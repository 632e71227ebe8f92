"""Reading a cross-validation curve whose top is flat and noisy."""

import numpy as np

from rocpanel.common.arrays import Floats, Ints


def plateau_centre(positions: Ints, cv_scores: Floats, n_rows: int) -> float:
    """The mean of `positions`, weighted by exp(n x CV score / 2).

    With few samples the highest point is mostly luck, and the many nearly as high steady it. With
    many samples the weight gathers on the highest.
    """
    weights = np.exp((cv_scores - cv_scores.max()) * (n_rows / 2))
    return float(weights @ positions / weights.sum())
