import tracemalloc

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse

from metriclab import InputError, Links, Memberships
from metriclab.learners.spml import SPML

N = 30
X = np.random.default_rng(0).normal(size=(N, 3)) + np.arange(N)[:, None] * [0.3, 0, 0]
CHAIN = np.eye(N, k=1)
GROUPS = np.eye(6)[np.arange(N) // 5]
RELATIONS = {"next": sparse.csr_array(CHAIN), "group": Memberships.from_matrix(GROUPS)}
UNION = CHAIN + CHAIN.T + GROUPS @ GROUPS.T - np.eye(N)


def test_triplets_come_from_the_union_of_links_and_groups():
    anchors, near, far = SPML(n_constraints=5000).fit(X, relations=RELATIONS).triplets_.T
    assert set(zip(anchors, near, strict=True)) == set(zip(*UNION.nonzero(), strict=True))
    assert not UNION[anchors, far].any()
    assert (anchors != far).all()
    doubly_related = np.mean(UNION[anchors, near] == 2)
    assert doubly_related == pytest.approx(UNION[UNION == 2].sum() / UNION.sum(), abs=0.03)


def test_matches_cvxpy():
    model = SPML(lam=0.1, prior=1.5, tol=1e-6).fit(X, relations=RELATIONS)
    anchors, near, far = X[model.triplets_.T]
    M = cp.Variable((3, 3), PSD=True)
    to_near, to_far = (
        cp.sum(cp.multiply(v @ M, v), axis=1) for v in (anchors - near, anchors - far)
    )
    objective = cp.mean(cp.pos(1 + to_near - to_far)) + 0.05 * cp.sum_squares(M - np.eye(3) / 2)
    optimum = cp.Problem(cp.Minimize(objective)).solve(solver=cp.CLARABEL)
    assert model.objective_ == pytest.approx(optimum, rel=1e-4)
    np.testing.assert_allclose(model.metric_, M.value, atol=5e-3)


def test_labels_and_a_group_of_everyone_change_nothing():
    relations = {**RELATIONS, "all": Memberships.from_matrix(np.ones((N, 1)))}
    metric = SPML().fit(X, np.arange(N) % 2, relations=relations).metric_
    np.testing.assert_array_equal(metric, SPML().fit(X, relations=RELATIONS).metric_)


@pytest.mark.parametrize(
    ("relations", "cause"),
    [
        (None, "needs a relation"),
        ({"empty": sparse.csr_array((N, N))}, "needs a relation"),
        ({"next": CHAIN, "rest": Links.from_matrix(1 - CHAIN - CHAIN.T)}, "nearly every pair"),
    ],
)
def test_nothing_to_learn_from_names_the_cause(relations, cause):
    with pytest.raises(InputError, match=cause):
        SPML().fit(X, np.arange(N) % 2, relations=relations)


def test_a_group_of_50000_is_not_expanded():
    n = 60_000
    points = np.random.default_rng(0).normal(size=(n, 2))
    group = Memberships.from_matrix(np.arange(n)[:, None] < 50_000)
    tracemalloc.start()
    SPML().fit(points, relations={"group": group, "next": sparse.eye_array(n, k=1)})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
