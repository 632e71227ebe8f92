"""Small tables of each kind that a model is trained on."""

import numpy as np
import pandas as pd


def intensities(n=100, seed=0, n_classes=2, level=1000.0):
    """Log-normal values, of which g0 to g2 rise from each class to the next."""
    y = np.arange(n) % n_classes
    logs = np.random.default_rng(seed).standard_normal((n, 12))
    logs[:, :3] += 1.2 * y[:, None]
    return pd.DataFrame(level * np.exp(logs), [f"s{i}" for i in range(n)]).add_prefix("g"), y


def counts(n=60, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    rates = 200 * np.exp(0.5 * rng.standard_normal((n, 80)) + rng.standard_normal((n, 1)))
    rates[:, :3] *= 1 + 2 * y[:, None]
    return pd.DataFrame(rng.poisson(rates)).add_prefix("g"), y


def with_covariates(X, y):
    rng = np.random.default_rng(1)
    centre = np.where(
        rng.random(len(y)) < 0.3 + 0.3 * y, "Leeds", rng.choice(["Ely", "Hull"], len(y))
    )
    return X.assign(age=60 + 8 * rng.standard_normal(len(y)) + 5 * y, centre=centre)
