import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning

from metriclab.learners.itml import ITML
from metriclab.learners.labelled import pair_differences

X, y = load_iris(return_X_y=True)


def cyclic_projections(differences, bounds, gamma, sweeps=1500):
    """The paper's algorithm, with γ weighing the slack as it does in the paper's objective."""
    vectors = differences.reshape(-1, differences.shape[-1])
    signs, slack = np.repeat([1, -1], len(differences[0])), np.repeat(bounds, len(differences[0]))
    metric, multipliers = np.eye(vectors.shape[1]), np.zeros(len(vectors))
    for t in np.tile(np.flatnonzero(vectors.any(axis=1)), sweeps):
        image = metric @ vectors[t]
        p = vectors[t] @ image
        alpha = min(multipliers[t], signs[t] * gamma / (gamma + 1) * (1 / p - 1 / slack[t]))
        multipliers[t] -= alpha
        slack[t] = 1 / (1 / slack[t] + signs[t] * alpha / gamma)
        metric += signs[t] * alpha / (1 - signs[t] * alpha * p) * np.outer(image, image)
    return metric


@pytest.mark.parametrize("gamma", [0.2, 1.0])
def test_reaches_the_metric_of_cyclic_projections(gamma):
    model = ITML(gamma=gamma, n_constraints=12, tol=1e-10).fit(X, y)
    expected = cyclic_projections(pair_differences(X, y, 12, 0), model.bounds_, gamma)
    assert np.abs(expected - np.eye(4)).max() > 0.5
    assert_allclose(model.metric_, expected, atol=1e-4)


def test_pairs_are_similar_then_dissimilar():
    similar, dissimilar = pair_differences(y[:, None], y, 200, 0)
    assert not similar.any()
    assert dissimilar.all()


def test_bounds_are_percentiles_of_squared_distances_that_are_not_zero():
    repeated, labels = np.tile(X[::15], (5, 1)), np.tile(y[::15], 5)
    squares = pdist(repeated, "sqeuclidean")
    assert np.percentile(squares, 5) == 0
    expected = np.percentile(squares[squares > 0], [5, 95])
    assert_allclose(ITML().fit(repeated, labels).bounds_, expected)


def test_copies_that_differ_by_rounding_count_as_copies():
    repeated, labels = np.tile(X[::15], (5, 1)), np.tile(y[::15], 5)
    blurred = repeated + 1e-7 * np.random.default_rng(0).normal(size=repeated.shape)
    model = ITML().fit(blurred, labels)
    assert model.converged_
    assert_allclose(model.metric_, ITML().fit(repeated, labels).metric_, rtol=1e-2)


def test_warns_when_stopped_early():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert not ITML(max_iter=1).fit(X, y).converged_
