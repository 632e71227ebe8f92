import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from rocpanel.estimators import LassoClassifier
from rocpanel.fitting import tune


def solve_lasso(z, y, penalty):
    """A smooth problem in the positive and negative parts of the coefficients."""

    def loss(theta):
        logits = theta[0] + (theta[1::2] - theta[2::2]) @ z
        residuals = (expit(logits) - y) / len(y)
        slopes = np.column_stack([penalty + z @ residuals, penalty - z @ residuals])
        value = np.mean(np.logaddexp(0, logits) - y * logits) + penalty * theta[1:].sum()
        return value, np.concatenate([[residuals.sum()], slopes.ravel()])

    bounds = [(None, None)] + [(0, None)] * 2 * len(z)
    theta = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-14).x
    return theta[1::2] - theta[2::2]


def test_each_size_solves_the_lasso_at_its_penalty():
    rng = np.random.default_rng(0)
    y = np.arange(80) % 2
    X = rng.normal(size=(80, 60)) + rng.normal(size=(80, 1)) + np.outer(y, rng.normal(size=60) / 2)
    task = LassoClassifier(max_markers=8).prepare(X, y)
    fit = tune(task.matrix, np.arange(80), task.labels, task.plan, rng)
    sizes = fit.path.sizes(0)
    assert (sizes <= np.arange(1, 9)).all()
    assert sizes[-1] >= 6
    for point in (2, 7):
        expected = solve_lasso(fit.terms.z, y[fit.maker.rows], fit.path.details["penalties"][point])
        np.testing.assert_allclose(fit.path.coefficients[point, :, 0], expected, atol=3e-3)
