"""Linear algebra on some rows of `z`, which is terms x samples, without copying them."""

import numpy as np

from rocpanel.common.arrays import Floats, Ints
from rocpanel.common.compiled import kernel


@kernel
def combine(z: Floats, terms: Ints, weights: Floats, scores: Floats) -> None:
    """Fill `scores` with the sums of the given rows of `z`; `weights` is terms x scores."""
    for k in range(len(scores)):
        for i in range(scores.shape[1]):
            scores[k, i] = 0.0
        for t in range(len(terms)):
            weight, term = weights[t, k], np.uint64(terms[t])
            if weight:
                for i in range(scores.shape[1]):
                    scores[k, i] += weight * z[term, i]


@kernel
def products(z: Floats, terms: Ints, vector: Floats, out: Floats) -> None:
    """Fill `out` with the product of each of the given rows of `z` with the vector."""
    for t in range(len(terms)):
        term, total = np.uint64(terms[t]), 0.0
        for i in range(len(vector)):
            total += z[term, i] * vector[i]
        out[t] = total


@kernel
def loosen(bounds: Floats, pull: Floats, last_pull: Floats) -> None:
    """Keep `bounds` true, now that the gradient on the scores has gone from `last_pull` to `pull`.

    A term's gradient is its product with the pull, so the change in the pull limits its growth. A
    gradient whose bound is still under a threshold need not be computed. Updates `last_pull`.
    """
    along, length, moved, n_rows = 1e-300, 1e-300, 0.0, pull.shape[1]
    for k in range(len(pull)):
        for i in range(n_rows):
            along += pull[k, i] * last_pull[k, i]
            length += last_pull[k, i] ** 2
    kept = max(along / length, 1e-3)
    for k in range(len(pull)):
        for i in range(n_rows):
            moved += (pull[k, i] - kept * last_pull[k, i]) ** 2
            last_pull[k, i] = pull[k, i]
    growth = np.sqrt(moved * n_rows) * (1 + 1e-9)  # a term is up to sqrt(n) long
    for j in range(len(bounds)):
        bounds[j] = kept * (1 + 1e-12) * bounds[j] + growth
