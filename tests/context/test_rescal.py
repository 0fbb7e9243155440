import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import approx_fprime

from metriclab import InputError, Links, Memberships
from metriclab.context import rescal
from metriclab.context.rescal import RIDGE, rescal_factors

N = 14
rng = np.random.default_rng(0)
TOUCHED = np.arange(N) < N - 1
DIRECTED = (rng.random((N, N)) < 0.3) * np.outer(TOUCHED, TOUCHED) * (1 - np.eye(N))
ONCE = np.triu(rng.random((N, N)) < 0.4, 1) * np.outer(TOUCHED, np.arange(N) < 9) * 2.0
GROUPS = (rng.random((N, 3)) < 0.4) * TOUCHED[:, None] * 1.0
RELATIONS = {
    "directed": Links.from_matrix(DIRECTED, directed=True),
    "symmetric": Links.from_matrix(ONCE, directed=False),
    "groups": Memberships.from_matrix(GROUPS),
}
SLICES = [DIRECTED, ONCE + ONCE.T, GROUPS @ GROUPS.T * (1 - np.eye(N))]


def objective(flat):
    """With each R_z the exact ridge regression, on dense slices."""
    A = flat.reshape(N, -1)
    design, targets = np.kron(A, A), np.reshape(SLICES, (3, -1)).T
    cores = np.linalg.solve(design.T @ design + RIDGE * np.eye(len(design.T)), design.T @ targets)
    return np.sum((targets - design @ cores) ** 2) + RIDGE * (np.sum(A**2) + np.sum(cores**2))


def test_stops_near_a_point_where_finite_differences_vanish(monkeypatch):
    usual = rescal_factors(RELATIONS, 3).ravel()
    monkeypatch.setattr(rescal, "TOLERANCE", 1e-13)
    monkeypatch.setattr(rescal, "MAX_SWEEPS", 2000)
    exact = rescal_factors(RELATIONS, 3).ravel()
    assert objective(exact) < 0.6 * objective(0 * exact)
    assert_allclose(approx_fprime(exact, objective), 0, atol=1e-3)
    assert objective(usual) == pytest.approx(objective(exact), rel=0.01)


def test_rank_is_capped_and_an_isolated_entity_gets_zeros():
    A = rescal_factors(RELATIONS, 50)
    assert A.shape == (N, N)
    assert objective(A) < 0.1 * objective(0 * A)
    assert_allclose(A[-1], 0, atol=1e-6)


def test_empty_and_complete_relations_are_left_out():
    trivial = {
        "empty": Links.from_matrix(np.zeros((N, N))),
        "everyone": Memberships.from_matrix(np.ones((N, 1))),
    }
    assert_array_equal(rescal_factors(RELATIONS | trivial, 3), rescal_factors(RELATIONS, 3))
    assert_array_equal(rescal_factors(trivial, 3), np.zeros((N, 3)))


@pytest.mark.parametrize("directed", [False, True])
def test_a_single_link_is_found(directed):
    link = Links.from_matrix(sparse.coo_array(([1.0], ([3], [7])), shape=(N, N)), directed)
    lengths = np.linalg.norm(rescal_factors({"link": link}, 5), axis=1)
    assert np.flatnonzero(lengths > 0.1).tolist() == [3, 7]


@pytest.mark.parametrize(
    ("relations", "rank", "cause"), [({}, 3, "relation"), (RELATIONS, 0, "rank")]
)
def test_bad_input_names_the_cause(relations, rank, cause):
    with pytest.raises(InputError, match=cause):
        rescal_factors(relations, rank)


def test_a_group_of_50000_is_not_expanded():
    members = np.arange(60_000) < 50_000
    tracemalloc.start()
    A = rescal_factors({"group": Memberships.from_matrix(members[:, None])}, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert_array_equal(np.linalg.norm(A, axis=1) > 1e-3, members)
