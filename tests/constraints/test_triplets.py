import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from metriclab import Links, Memberships
from metriclab.constraints.triplets import LABELS, draw_triplets, relation_triplets
from metriclab.data.labels import hide
from metriclab.neighbours.search import nearest


def draw(data, total, mined=False, codes=None):
    X = data.features.to_numpy()
    return draw_triplets(X, data.codes if codes is None else codes, data.relations, total, 0, mined)


@pytest.mark.parametrize("mined", [False, True])
def test_triplets_obey_their_labels_and_relations(countries, mined):
    codes = hide(countries.codes, np.arange(50))
    triplets = draw(countries, 600, mined, codes)
    anchor, near, far = triplets.rows[triplets.origins == LABELS].T
    assert len(anchor) == 300 and min(anchor.min(), near.min(), far.min()) >= 50
    assert ((codes[anchor] == codes[near]) & (codes[anchor] != codes[far]) & (anchor != near)).all()
    for origin, relation in enumerate(countries.relations.values()):
        rows = triplets.rows[triplets.origins == origin]
        assert len(rows) == 100
        for anchor, near, far in rows:
            linked = relation.neighbours(anchor)
            assert near in linked and far not in linked and far != anchor


@pytest.mark.parametrize("mined", [False, True])
def test_a_larger_count_keeps_the_earlier_triplets(teaching, mined):
    np.testing.assert_array_equal(
        draw(teaching, 3000, mined).first(101).rows, draw(teaching, 101, mined).rows
    )


def test_weights_are_the_papers(teaching):
    triplets = draw(teaching, 200)
    totals = np.bincount(triplets.origins + 1, triplets.weights(0.3))
    np.testing.assert_allclose(totals, [0.7, 0.1, 0.1, 0.1])


def test_directed_links_anchor_at_the_source_in_proportion_to_weight():
    links = Links(sparse.csr_array(([1.0, 9.0], ([0, 2], [1, 3])), shape=(50, 50)), directed=True)
    anchors = relation_triplets(links, 2000, np.random.default_rng(0))[:, 0]
    assert set(anchors) == {0, 2} and np.mean(anchors == 2) == pytest.approx(0.9, abs=0.03)


def test_relations_that_give_no_triplet_drop_out():
    relations = {
        "empty": Links.from_matrix(np.zeros((3, 3))),
        "complete": Links.from_matrix(np.ones((3, 3))),
        "everyone": Memberships.from_matrix(np.ones((3, 1))),
        "every pair": Memberships.from_matrix(1 - np.eye(3)),
        "real": Links.from_matrix([[0, 1, 0], [0, 0, 0], [0, 0, 0]]),
    }
    triplets = draw_triplets(np.eye(3), np.full(3, -1), relations, 10, 0)
    assert triplets.relation_names == ("real",)
    assert triplets.weights(0.0).sum() == pytest.approx(1)


def test_a_huge_group_is_never_expanded():
    groups = Memberships.from_matrix((np.arange(60_000) < 50_000)[:, None])
    tracemalloc.start()
    triplets = relation_triplets(groups, 1000, np.random.default_rng(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(triplets) == 1000 and (triplets[:, 2] >= 50_000).all() and peak < 20e6


@pytest.mark.filterwarnings("ignore:(overflow|invalid value)")
@pytest.mark.parametrize("n", [5000, 30_000])
@pytest.mark.parametrize("spread", [1, 1e-5, 1e25], ids=["plain", "too fine", "too large"])
def test_nearest_rows_are_exact_even_where_single_precision_fails(spread, n):
    rng = np.random.default_rng(0)
    points = rng.integers(2, size=(n, 1)) + spread * rng.normal(size=(n, 6))
    rows, distances = nearest(points[:20], points[20:], 7)
    expected = np.sum((points[:20, None] - points[20:]) ** 2, axis=2)
    np.testing.assert_array_equal(rows, np.argsort(expected)[:, :7])
    np.testing.assert_allclose(distances, np.sort(expected)[:, :7])
