import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.datasets import load_iris

from metriclab.learners.labelled import pair_differences
from metriclab.learners.lsml import LSML

IRIS = load_iris(return_X_y=True)
BINARY = np.random.default_rng(0).integers(2, size=(60, 3)).astype(float)
REPEATED = BINARY, (BINARY[:, 0] + (np.arange(60) % 7 == 0)) % 2


@pytest.mark.parametrize(("X", "y"), [IRIS, REPEATED], ids=["iris", "pairs of zero length"])
def test_reaches_the_minimum_found_by_finite_differences(X, y):
    d, differences = X.shape[1], pair_differences(X, y, 80, 0)
    w = 30 / (80 * X.var(axis=0).mean())

    def objective(flat):
        factor = flat.reshape(d, d)
        metric = factor @ factor.T
        near, far = np.linalg.norm(differences @ factor, axis=-1)
        divergence = metric.trace() - np.linalg.slogdet(metric).logabsdet - d
        return divergence + w * np.sum(np.maximum(near - far, 0) ** 2)

    best = minimize(objective, np.eye(d).ravel())
    factor = best.x.reshape(d, d)
    model = LSML(weight=30, n_constraints=80, tol=1e-10).fit(X, y)
    assert best.fun < 0.8 * objective(np.eye(d))
    assert model.objective_ == pytest.approx(best.fun, rel=1e-6)
    assert_allclose(model.metric_, factor @ factor.T, atol=1e-3)
    assert model.n_iter_ < 20


def test_keeps_the_identity_when_no_comparison_is_violated():
    X = np.array([[0, 0], [1, 0], [50, 50], [50, 51]])
    assert_allclose(LSML().fit(X, [0, 0, 1, 1]).metric_, np.eye(2))
