import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.neighbors import NeighborhoodComponentsAnalysis

from metriclab.learners.nca import NCA


def expected_accuracy(embedded, y):
    squares = cdist(embedded, embedded, "sqeuclidean")
    np.fill_diagonal(squares, np.inf)
    return np.sum(softmax(-squares, axis=1) * (y[:, None] == y)) / len(y)


def noisy(n):
    y = np.arange(n) * 2 // n
    return np.random.default_rng(0).normal(size=(n, 4)) * [0.2, 3, 3, 3] + np.eye(4)[0] * y[
        :, None
    ], y


def test_raises_the_expected_accuracy_of_a_soft_neighbour():
    X, y = noisy(80)
    assert expected_accuracy(X, y) < 0.7
    assert expected_accuracy(NCA().fit_transform(X, y), y) > 0.95


def test_the_sample_of_a_class_sorted_file_holds_both_classes():
    X, y = noisy(400)
    sampled = NCA(max_rows=100).fit(X, y)
    assert expected_accuracy(sampled.transform(X), y) > 0.9


def test_takes_scikit_learns_steps():
    X, y = noisy(300)
    X = (X - X.mean(axis=0)) / X.var(axis=0).mean() ** 0.5
    theirs = NeighborhoodComponentsAnalysis(init="identity", max_iter=4).fit(X, y).components_
    ours = NCA(max_iter=4).fit(X, y).metric_
    assert np.abs(ours - np.eye(4)).max() > 1
    np.testing.assert_allclose(ours, theirs.T @ theirs, atol=1e-3 * ours.max())
