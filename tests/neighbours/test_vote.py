import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from metriclab.neighbours.choice import choose_k
from metriclab.neighbours.vote import vote


def on_a_line(places, codes, k):
    return vote(np.array(places, dtype=float)[:, None], np.array(codes), np.zeros((1, 1)), k)


def test_without_ties_it_is_scikit_learns():
    rng = np.random.default_rng(0)
    X, y, queries = rng.normal(size=(900, 4)), rng.integers(3, size=900), rng.normal(size=(50, 4))
    np.testing.assert_allclose(
        vote(X, y, queries).share, KNeighborsClassifier().fit(X, y).predict_proba(queries).max(1)
    )


def test_rows_tied_at_the_kth_distance_share_the_remaining_votes():
    ballot = on_a_line([1, 2, 2, -2, -2, 9], [0, 0, 1, 1, 1, 0], k=3)
    np.testing.assert_allclose(ballot.share * 3, [3 * 2 / 4])


def test_a_tied_vote_goes_to_the_nearer_class_then_the_more_frequent():
    assert on_a_line([2, 1, 9], [0, 1, 0], k=2).winners == [1]
    assert on_a_line([1, -1, 9], [0, 1, 1], k=2).winners == [1]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 2**31), st.integers(1, 9), st.integers(3, 150))
def test_order_and_class_names_make_no_difference(seed, k, n):
    rng = np.random.default_rng(seed)
    X, queries = rng.integers(2, size=(n, 5)) * 0.1, rng.integers(2, size=(20, 5)) * 0.1
    X[:3, 0], y = [7, 8, 9], np.r_[0, 1, 2, rng.integers(3, size=n - 3)]
    order, renamed = rng.permutation(n), rng.permutation(3)
    first, second = vote(X, y, queries, k), vote(X[order], renamed[y][order], queries, k)
    np.testing.assert_allclose(first.share, second.share)
    np.testing.assert_array_equal(renamed[first.winners], second.winners)


def test_k_stays_small_where_rows_repeat():
    rng = np.random.default_rng(0)
    points = rng.integers(40, size=(2000, 1))
    codes = (points[:, 0] + (rng.random(2000) < 0.2)) % 2
    assert choose_k(1.0 * points, codes, np.arange(2000)) <= 5
