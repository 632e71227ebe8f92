import numpy as np
import pytest

from rocpanel import PanelClassifier, TGDRClassifier
from tests.preprocess.learning import learned


@pytest.mark.parametrize("kind", [PanelClassifier, TGDRClassifier])
@pytest.mark.parametrize("loading", [1, 3])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"log": False},
        {"log": True, "gaps": "low"},
        {"counts": True},
        {"normalise": "median", "gaps": "centre"},
        {"zero_is_missing": True, "gaps": "low"},
        {"floor": 3, "ceiling": 40},
    ],
)
def test_the_compiled_terms_are_those_of_the_locked_formula(options, loading, kind):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = (rng.lognormal(2, 1.5, (200, 42)) * np.where(y, loading, 1)[:, None]).round()
    X[:, 5] = rng.normal(50, 5, 200) + 30 * (np.arange(200) % 8 == 1)  # marks a subtype
    X[rng.random(X.shape) < 0.05] = np.nan
    rows, columns = rng.permutation(200)[:150], np.array([0, 3, 5, 11, 41])
    task, maker = learned(X, y, kind(covariates=[40, 41], **options), rows)
    terms = maker.make(columns)
    formula = maker.formula(terms, np.arange(5), np.eye(5))
    scores = formula.scores(task.matrix.values(maker.rows, columns, formula))
    np.testing.assert_allclose(scores - terms.offsets * terms.gains, terms.z.T, atol=1e-10)
    np.testing.assert_allclose(terms.z.mean(axis=1), 0, atol=1e-10)
    np.testing.assert_allclose(terms.z.std(axis=1), 1)
    assert formula.measured.tolist() == [True, True, True, True, False]
