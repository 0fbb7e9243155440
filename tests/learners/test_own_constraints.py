"""Triplets and pairs that the user brings."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import cross_validate

from metriclab import ITML, MRML, RDML, SPML, InputError

rng = np.random.default_rng(0)
y = np.arange(40) % 2
X = rng.normal(size=(40, 3)) * [0.1, 0.5, 0.5] + np.outer(y, [1, 0, 0])
PAIRS = np.column_stack(np.triu_indices(40, 1))
SIGNS = np.where(y[PAIRS[:, 0]] == y[PAIRS[:, 1]], 1, -1)
CHAIN = {"next": sparse.eye_array(40, k=2)}


def test_the_triplets_that_labels_gave_give_the_same_metric():
    drawn = MRML().fit(X, y)
    assert_allclose(MRML().fit(X, triplets=drawn.triplets_.tolist()).metric_, drawn.metric_)


def test_triplets_take_the_labels_share_beside_relations():
    learner = MRML(alpha=0.25).fit(X, y, CHAIN, triplets=[(0, 2, 1), (1, 3, 0)])
    assert_array_equal(learner.triplets_[:2], [(0, 2, 1), (1, 3, 0)])
    assert_allclose(learner.triplet_weights_[:2], 0.375)
    assert learner.triplet_weights_[2:].sum() == pytest.approx(0.25)


def test_triplets_that_would_count_for_nothing_are_refused():
    with pytest.raises(InputError, match="triplets would not"):
        SPML().fit(X, relations=CHAIN, triplets=[(0, 2, 1)])


def test_all_pairs_give_what_the_labels_give():
    assert_allclose(RDML().fit(X, SIGNS, pairs=PAIRS).metric_, RDML().fit(X, y).metric_)


@pytest.mark.parametrize("Learner", [RDML, ITML])
def test_signs_stand_in_y_or_in_a_third_column(Learner):
    metric = Learner().fit(X, pairs=np.column_stack([PAIRS, SIGNS])).metric_
    assert_allclose(Learner().fit(X, y=SIGNS, pairs=PAIRS).metric_, metric)
    assert metric[0, 0] > 10 * metric[1, 1]


def test_a_part_of_the_table_keeps_the_constraints_that_lie_in_it():
    rows = np.array([7, 5, 2, 4])
    learner = MRML().fit(X[rows], triplets=[(2, 4, 5), (0, 2, 1), (5, 7, 39)], rows=rows)
    assert_array_equal(learner.triplets_, [(2, 3, 1)])
    part = RDML().fit(X[10:], SIGNS, pairs=PAIRS, rows=np.arange(10, 40))
    assert_allclose(part.metric_, RDML().fit(X[10:], y[10:]).metric_)


@pytest.mark.parametrize(
    ("Learner", "given", "message"),
    [
        (MRML, {"triplets": [(0, 1, 40)]}, "row 40"),
        (MRML, {"triplets": [(0, 1, -1)]}, "row -1"),
        (MRML, {"triplets": [(0, 1, 2.5)]}, "whole numbers"),
        (MRML, {"triplets": [(0, 1)]}, "anchor, near, far"),
        (MRML, {"triplets": [(0, 1, 2), (0, 1)]}, "same number"),
        (MRML, {"triplets": np.empty((0, 3))}, "nothing to learn"),
        (MRML, {"relations": CHAIN["next"]}, "map names"),
        (MRML, {"relations": CHAIN, "rows": [0, 1]}, "2 numbers"),
        (RDML, {"pairs": [(0, 1, 0)]}, "not 0"),
        (RDML, {"pairs": [(0, 1)]}, "a sign for each"),
        (ITML, {"pairs": [("a", "b")], "y": [1]}, "row numbers"),
    ],
)
def test_bad_constraints_are_named(Learner, given, message):
    with pytest.raises(InputError, match=message):
        Learner().fit(X, **given)


@pytest.mark.parametrize(
    ("learner", "given"),
    [
        (MRML(), {"triplets": [(0, 2, 1), (3, 5, 4)]}),
        (RDML(), {"pairs": [(0, 2, 1), (0, 1, -1)]}),
        (ITML(), {"pairs": [(0, 2, 1), (0, 1, -1)]}),
    ],
)
def test_cross_validation_never_takes_row_numbers_for_those_of_a_fold(learner, given):
    run = partial(cross_validate, learner, X, y, scoring=lambda *_: 0, error_score="raise")
    folds = [(np.arange(30)[::-1], np.arange(30, 40))]
    with pytest.raises(InputError, match="Also pass rows"):
        run(cv=folds, params=given)
    [fitted] = run(cv=folds, params=given | {"rows": range(40)}, return_estimator=True)["estimator"]
    assert fitted.metric_.any()
