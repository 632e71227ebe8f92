"""Small, sparse, gappy and lopsided studies give finite, consistent answers or a clear refusal."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from rocpanel import InputError, PanelClassifier, PTIFSClassifier, TGDRClassifier, load_model
from rocpanel.estimators import LassoClassifier


def awkward_study(rng, n_classes):
    y = rng.permutation(np.repeat(np.arange(n_classes), rng.choice([2, 3, 6, 25], n_classes)))
    n, p = len(y), rng.choice([1, 2, 5, 70])
    X = rng.lognormal(0, rng.choice([0.1, 2]), (n, p)) * rng.choice([1e-9, 1, 1e12])
    X = X.round() if rng.random() < 0.3 else X
    X[rng.random(X.shape) < rng.choice([0, 0.8])] = 0
    X[rng.random(X.shape) < rng.choice([0, 0.3])] = np.nan
    table = pd.DataFrame(X).add_prefix("f")
    extras = {"perfect": y + 1.0, "copy": X[:, 0], "flat": 7.0, "offset": 1e9 + rng.random(n)}
    return table.assign(**{k: v for k, v in extras.items() if rng.random() < 0.3}), y


def awkward_options(rng, X, n_classes):
    options, design, n = {}, {}, len(X)
    if rng.random() < 0.3:
        X["sex"], X["age"] = rng.choice(["F", "M", None], n), rng.normal(60, 9, n)
        options["covariates"] = ["sex", "age"]
    if rng.random() < 0.3:
        options["include"] = "f0"
    if rng.random() < 0.3:
        options |= {"specificity": 0.9} if n_classes == 2 else {"order": range(n_classes)}
    if rng.random() < 0.2:
        options[rng.choice(["counts", "zero_is_missing", "log"])] = True
    if rng.random() < 0.3:
        design["batches"] = rng.integers(3, size=n)
    if rng.random() < 0.3:
        design["groups"] = rng.integers(n, size=n)
    return options, design


@pytest.mark.filterwarnings("ignore::rocpanel.PanelWarning")
@pytest.mark.parametrize(
    "method", [PanelClassifier, TGDRClassifier, PTIFSClassifier, LassoClassifier]
)
@settings(max_examples=100)
@given(seed=st.integers(0, 10**9))
def test_any_fit_that_is_not_refused_is_sound(method, seed, tmp_path_factory):
    rng = np.random.default_rng(seed)
    n_classes = 2 if method is PTIFSClassifier else rng.choice([2, 2, 3])
    X, y = awkward_study(rng, n_classes)
    options, design = awkward_options(rng, X, n_classes)
    try:
        panel = method(**options).fit(X, y, **design)
    except InputError:
        reject()  # Hypothesis then draws another, and fails if it finds too few that are fitted
    probabilities = panel.predict_proba(X)
    assert np.isfinite(panel.decision_function(X)).all()
    assert np.isfinite(panel.cross_fitted_scores_).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    path = tmp_path_factory.getbasetemp() / f"{method.__name__}.json"
    panel.save(path)
    np.testing.assert_array_equal(load_model(path).predict_proba(X), probabilities)
