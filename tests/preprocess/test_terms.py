import numpy as np
import pytest

from rocpanel.preprocess.matrix import Matrix, read_only
from rocpanel.preprocess.survey import ScaleOptions, survey
from rocpanel.preprocess.terms import TermMaker


@pytest.mark.parametrize("squash", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {"log": False},
        {"log": True},
        {"counts": True},
        {"zero_is_missing": True},
        {"floor": 3, "ceiling": 40},
    ],
)
def test_the_compiled_terms_are_those_of_the_locked_formula(options, squash):
    rng = np.random.default_rng(0)
    features = rng.lognormal(2, 1.5, (200, 12)).round()
    features[rng.random(features.shape) < 0.1] = np.nan
    matrix = Matrix(read_only(features), read_only(rng.normal(50, 9, (200, 2))))
    rows, columns = rng.permutation(200)[:150], np.array([0, 3, 11, 13])
    found = survey(matrix.features, rows, ScaleOptions(**options))
    maker = TermMaker(matrix, rows, found, rng.random(150), squash)
    terms = maker.make(columns)
    formula = maker.formula(terms, np.arange(4), np.eye(4))
    scores = formula.scores(matrix.values(rows, columns, found.scale))
    np.testing.assert_allclose(scores - terms.offsets * terms.gains, terms.z.T, atol=1e-10)
    np.testing.assert_allclose(terms.z.mean(axis=1), 0, atol=1e-10)
    np.testing.assert_allclose(terms.z.std(axis=1), 1)
    assert formula.measured.tolist() == [True, True, True, False]
    assert terms.means[3] == pytest.approx(matrix.clinical[rows, 1].mean())
