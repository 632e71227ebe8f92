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
