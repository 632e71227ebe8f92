"""Small simulated studies, and short runs on them."""

from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd

from rocpanel import PanelClassifier, validate
from rocpanel.validation import repeated
from rocpanel.validation.trials.learners import PanelLearner


def study(sizes=(20, 20), shift=1.5, n_features=20, seed=0):
    """Features m0 to m2 rise by `shift` from each class to the next."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.default_rng(seed).standard_normal((len(y), n_features))
    values[:, :3] += shift * y[:, None]
    return pd.DataFrame(values, [f"s{i}" for i in range(len(y))]).add_prefix("m"), y


def in_duplicate(X, y, seed=0):
    values = X.to_numpy().repeat(2, axis=0)
    values += 0.05 * np.random.default_rng(seed).standard_normal(values.shape)
    return pd.DataFrame(values, columns=X.columns), y.repeat(2), np.arange(len(y)).repeat(2)


def confounded(X, y, effect=2.0):
    """Puts 90% of each class at its own site, and shifts the last five features by site."""
    sites = np.where(np.arange(len(y)) % 10 == 0, 1 - y, y)
    shifted = X.copy()
    shifted.iloc[:, -5:] += effect * sites[:, None]
    return shifted, np.array(["north", "south"])[sites]


def run(X, y, estimator=None, **options):
    quick = {"n_splits": 20, "n_permutations": 0, "splits_per_permutation": 2, "n_jobs": 1}
    estimator = PanelClassifier() if estimator is None else estimator
    return validate(estimator, X, y, **(quick | {"progress": False} | options))


def record_fits(monkeypatch):
    """A list that gets (training labels, training rows, test rows, prediction) for every fit."""
    fits = []

    class Recording(PanelLearner):
        def fit(self, labels, train, rng, in_full):
            predict = super().fit(labels, train, rng, in_full)
            return lambda test: fits.append((labels, train, test, predict(test))) or fits[-1][-1]

    monkeypatch.setattr(repeated, "PanelLearner", Recording)
    return fits


def assert_identical(a, b):
    if is_dataclass(a):
        for field in fields(a):
            assert_identical(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, pd.DataFrame | pd.Series):
        pd.testing.assert_frame_equal(pd.DataFrame(a), pd.DataFrame(b), check_exact=True)
    else:
        np.testing.assert_equal(a, b)
