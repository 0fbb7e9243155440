import cvxpy as cp
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from metriclab.learners.lmnn import LMNN


def blobs(n, copies=1):
    y = np.arange(n) % 3
    X = np.random.default_rng(0).normal(size=(n, 3)) + y[:, None] * [2, 0, 0.5]
    repeats = np.where(np.arange(n) % 4, 1, copies)
    return X.repeat(repeats, axis=0), y.repeat(repeats)


def full_problem(X, y, model):
    """The objective over every triplet, with no mining and no merging of copies."""
    n, d = X.shape
    squares = np.where((y[:, None] == y) & ~np.eye(n, dtype=bool), cdist(X, X), np.inf)
    pairs = [(i, j) for i in range(n) for j in squares[i].argsort()[: model.n_neighbors]]
    triplets = np.array([(i, j, far) for i, j in pairs for far in np.flatnonzero(y != y[i])])
    M = cp.Variable((d, d), PSD=True)

    def d2(rows):
        v = X[rows[:, 0]] - X[rows[:, 1]]
        return cp.sum(cp.multiply(v @ M, v), axis=1)

    pull = cp.sum(d2(np.array(pairs)))
    push = cp.sum(cp.pos(1 + d2(triplets[:, [0, 1]]) - d2(triplets[:, [0, 2]])))
    penalty = model.lam / (2 * d) * cp.sum_squares(model.unit_ * M)
    loss = ((1 - model.mu) * pull + model.mu * push) / len(pairs)
    return M, cp.Problem(cp.Minimize(loss + penalty))


@pytest.mark.parametrize(("mu", "lam", "copies"), [(0.5, 0.1, 1), (0.2, 0.01, 1), (0.5, 0.1, 3)])
def test_matches_cvxpy_on_all_triplets(mu, lam, copies):
    X, y = blobs(24, copies)
    model = LMNN(mu=mu, lam=lam, n_impostors=16, tol=1e-5).fit(X, y)
    M, problem = full_problem(X, y, model)
    assert model.objective_ == pytest.approx(problem.solve(solver=cp.CLARABEL), rel=1e-4)
    assert np.abs(M.value).max() > 0.1
    np.testing.assert_allclose(model.metric_, M.value, atol=0.02 * np.abs(M.value).max())


def test_mining_again_approaches_the_optimum_over_all_triplets():
    X, y = blobs(36)
    X[:, 1] *= 6  # so that the first impostors are the wrong ones
    once, mined = LMNN(max_rounds=1).fit(X, y), LMNN().fit(X, y)
    M, problem = full_problem(X, y, mined)
    optimum, excess = problem.solve(solver=cp.CLARABEL), []
    for model in (once, mined):
        M.value = model.metric_
        excess.append(problem.objective.value / optimum - 1)
    assert excess[0] > 0.1
    assert excess[1] < 0.03


def test_triplets_name_rows_of_the_input():
    X, y = blobs(60)
    labels = np.where(np.arange(60) < 10, np.nan, y)
    anchors, near, far = LMNN(max_anchors=20).fit(X, labels).triplets_.T
    assert len(set(anchors)) == 20
    assert (anchors != near).all()
    assert (labels[anchors] == labels[near]).all()
    assert (np.abs(labels[anchors] - labels[far]) > 0).all()
