"""Sites that measure the same biology, each on its own scale."""

import numpy as np
import pandas as pd

# From standard normal values to what each site reports.
SCALES = {
    "raw": lambda z: np.exp(6 + z),
    "logged": lambda z: 9 + 0.5 * z,
    "ratios": lambda z: 2 * z - 1,
}


def site(scale, n=80, share=0.5, seed=0, effect=1.3, n_classes=2):
    """g0 to g2 rise from each class to the next, and g3 is nearly a copy of g0."""
    rng = np.random.default_rng([seed, list(SCALES).index(scale)])
    y = (np.arange(n) >= round(n * (1 - share))) * (1 + np.arange(n) % (n_classes - 1))
    z = rng.standard_normal((n, 12))
    z[:, :3] += effect * y[:, None]
    z[:, 3] = 0.9 * z[:, 0] + 0.44 * z[:, 3]
    ids = [f"{scale}{seed}_{row}" for row in range(n)]
    return pd.DataFrame(SCALES[scale](z), pd.Index(ids, name="sample")).add_prefix("g"), y


def cohorts(shares=(0.2, 0.5, 0.8), **options):
    parts = {
        scale: site(scale, share=s, **options) for scale, s in zip(SCALES, shares, strict=False)
    }
    names = np.concatenate([[scale] * len(y) for scale, (_, y) in parts.items()])
    X, y = zip(*parts.values(), strict=True)
    return pd.concat(X), np.concatenate(y), names


def rates(model, X, y):
    """The specificity and the sensitivity."""
    called = model.decision_function(X) > 0
    return np.array([1 - called[y == 0].mean(), called[y == 1].mean()])
