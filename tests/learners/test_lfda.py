import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh

from metriclab.learners.lfda import LFDA


def by_definition(X, y):
    n, differences = len(X), X[:, None] - X
    squares, same = np.sum(differences**2, axis=-1), y[:, None] == y
    scales = [
        np.sqrt(np.sort(row[mates & (row > 0)])[:7][-1]) if np.any(mates & (row > 0)) else 1
        for row, mates in zip(squares, same, strict=True)
    ]
    affinity, sizes = np.exp(-squares / np.outer(scales, scales)), same.sum(axis=1)
    within, between = (
        np.einsum("ij,ijk,ijl->kl", weights, differences, differences) / 2
        for weights in (
            np.where(same, affinity / sizes, 0),
            np.where(same, affinity * (1 / n - 1 / sizes), 1 / n),
        )
    )
    eigenvalues, vectors = eigh(between, within)
    return (vectors * eigenvalues) @ vectors.T


@pytest.fixture
def data():
    """A class of several blocks, one of repeated rows, one of four rows and one of one."""
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2, 3], [500, 60, 4, 1])
    X = rng.normal(size=(len(y), 3)) * [1, 2, 3] + y[:, None]
    X[y == 1] = np.tile(X[y == 1][:6], (10, 1))
    return X, y


def test_matches_the_pairwise_definition(data):
    assert_allclose(LFDA(ridge=1e-12).fit(*data).metric_, by_definition(*data), rtol=1e-4)


def test_clusters_too_tight_for_single_precision_match_it_too(data):
    X, y = data
    X[:200] += 1e4
    assert_allclose(LFDA(ridge=1e-15).fit(X, y).metric_, by_definition(X, y), rtol=1e-4)


def test_does_not_depend_on_row_order(data):
    X, y = data
    order = np.random.default_rng(1).permutation(len(y))
    assert_allclose(LFDA().fit(X[order], y[order]).metric_, LFDA().fit(X, y).metric_, rtol=1e-4)


def test_separates_a_class_that_lies_on_both_sides_of_another():
    X = np.random.default_rng(0).normal(size=(300, 2))
    X[:, 0] += np.repeat([-8, 0, 8], 100)
    metric = LFDA().fit(X, np.repeat([0, 1, 0], 100)).metric_
    assert metric[0, 0] > 10 * metric[1, 1]


def test_a_sample_of_a_large_class_gives_much_the_same_metric_in_any_order():
    rng = np.random.default_rng(0)
    y = np.arange(6000) % 3
    X = rng.normal(size=(6000, 8)) + rng.normal(size=(3, 8))[y]
    whole, part = LFDA().fit(X, y).metric_, LFDA(max_class_rows=700).fit(X, y).metric_
    assert not np.allclose(whole, part)
    assert np.vdot(whole, part) > 0.95 * np.linalg.norm(whole) * np.linalg.norm(part)
    assert_allclose(LFDA(max_class_rows=700).fit(X[::-1], y[::-1]).metric_, part, rtol=1e-3)
