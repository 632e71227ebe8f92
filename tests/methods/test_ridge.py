import numpy as np

from rocpanel import PanelClassifier
from rocpanel.fitting import Plan, tune
from rocpanel.methods import Ridge
from rocpanel.simulate import shifted_normal


def test_the_weights_solve_the_normal_equations():
    X, y, _ = shifted_normal(30, 30, 200, fraction=0.1, shift=1, correlation=0.6, random_state=0)
    task = PanelClassifier().prepare(X, y)
    plan = Plan(Ridge(), n_folds=0)
    fit = tune(task.matrix, np.arange(60), task.labels, plan, np.random.default_rng(0))
    z, signs = fit.terms.z, 2 * y[fit.maker.rows] - 1
    expected = np.linalg.solve(z @ z.T + 200 * np.eye(200), z @ signs)
    np.testing.assert_allclose(fit.path.coefficients[0, :, 0], expected, atol=0.02 * expected.max())
