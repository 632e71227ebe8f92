import numpy as np
import pandas as pd

from tests.studies import study_from

Y = np.repeat([0, 1], 30)


def noise(n_features=20, n_samples=60, seed=0):
    return np.random.default_rng(seed).normal(size=(n_samples, n_features))


def study_of(values, y=Y, extra=None, **fields):
    X = pd.DataFrame(values).add_prefix("g").add_prefix("s", axis=0).assign(**extra or {})
    return study_from(X, y, ("control", "case"), **fields)
