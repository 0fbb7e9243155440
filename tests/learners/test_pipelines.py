"""Relations and tasks, through scikit-learn's pipelines and searches."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import metriclab
from metriclab import MRML, TML, ContextLookup, InputError

FOLDS = KFold(3, shuffle=True, random_state=0)


@pytest.fixture(scope="module")
def X(countries):
    return metriclab.ColumnEncoder().fit_transform(countries.features)


def test_each_fold_learns_from_the_links_and_groups_among_its_own_rows(X, countries):
    params = {"mrml__relations": countries.relations, "mrml__rows": np.arange(len(X))}
    pipeline = make_pipeline(MRML(), KNeighborsClassifier())
    found = cross_validate(
        pipeline, X, countries.labels, cv=FOLDS, params=params, return_estimator=True
    )
    for fitted, (train, _) in zip(found["estimator"], FOLDS.split(X), strict=True):
        learner = fitted["mrml"]
        assert set(learner.relations_) == set(countries.relations)
        for place, name in enumerate(learner.relations_):
            anchors, near, far = train[learner.triplets_[learner.triplet_origins_ == place]].T
            assert countries.relations[name].joins(anchors, near).all()
            assert not countries.relations[name].joins(anchors, far).any()


def test_a_search_routes_them_as_metadata_and_prefers_the_helpful_relation(teaching):
    X, rows = teaching.features, np.arange(len(teaching))
    chosen = {}
    with config_context(enable_metadata_routing=True):
        learner = MRML().set_fit_request(relations=True, rows=True)
        pipeline = make_pipeline(learner, KNeighborsClassifier())
        search = GridSearchCV(pipeline, {"mrml__alpha": [0.0, 1.0]}, cv=FOLDS)
        for name in ("helpful", "misleading"):
            relations = {name: teaching.relations[name].adjacency}
            search.fit(X, teaching.labels, relations=relations, rows=rows)
            chosen[name] = search.cv_results_["mean_test_score"][1]
    assert chosen["helpful"] > 0.8 > 0.5 > chosen["misleading"]


def test_relations_without_rows_are_refused_with_the_remedy(X, countries):
    pipeline = make_pipeline(MRML(), KNeighborsClassifier())
    params = {"mrml__relations": countries.relations}
    with pytest.raises(InputError, match=r"rows=np.arange\(187\)"):
        cross_val_score(pipeline, X, countries.labels, params=params, error_score="raise")


def test_context_helps_held_out_rows_and_never_sees_their_labels(X, countries):
    pipeline = make_pipeline(
        ContextLookup(X, countries.relations), StandardScaler(), KNeighborsClassifier()
    )
    rows, shuffled = np.arange(len(X)), np.random.default_rng(0).permutation(countries.labels)
    assert cross_val_score(pipeline, rows, countries.labels, cv=FOLDS).mean() > 0.75
    assert cross_val_score(pipeline, rows, shuffled, cv=FOLDS).mean() < 0.35
    with pytest.raises(InputError, match="row numbers"):
        pipeline.fit(X, countries.labels)


def test_tasks_are_cut_with_their_rows(planted):
    X, y, tasks = planted.features.to_numpy() / 3, planted.labels, planted.tasks
    params = {"tml__tasks": tasks, "tml__target": "target"}
    pipeline = make_pipeline(TML(n_constraints=100), KNeighborsClassifier())
    found = cross_validate(pipeline, X, y, cv=FOLDS, params=params, return_estimator=True)
    train, _ = next(FOLDS.split(X))
    by_hand = TML(n_constraints=100).fit(X[train], y[train], tasks[train], "target")
    assert_allclose(found["estimator"][0]["tml"].metric_, by_hand.metric_)


def test_the_default_target_does_not_depend_on_row_order(planted):
    X, y, tasks = planted.features.to_numpy() / 3, planted.labels.copy(), planted.tasks

    def targets():
        ways = slice(None), slice(None, None, -1)
        return {TML(n_constraints=50).fit(X[o], y[o], tasks[o]).tasks_[-1] for o in ways}

    assert targets() == {"unrelated"}  # all have as many labels, and it is last by name
    y[np.flatnonzero(tasks == "negative")[10:]] = None
    assert targets() == {"negative"}


@pytest.mark.parametrize("sample", ["countries", "penguins"])
def test_pandas_output_changes_no_answer(sample):
    data = metriclab.load_sample(sample)
    own = make_pipeline(StandardScaler(), metriclab.LFDA(n_components=2))

    def answers():
        results = metriclab.evaluate(data, [None, "nca", "lfda", own], tune=False)
        embedding = metriclab.fit(data, tune=False).transform(data)
        return [r.accuracy for r in results], embedding, metriclab.predict(data, tune=False)

    scores, embedding, table = answers()
    with config_context(transform_output="pandas"):
        again = answers()
    assert np.isfinite(scores).all()
    assert_allclose(again[0], scores)
    assert_array_equal(again[1], embedding)
    pd.testing.assert_frame_equal(again[2], table)


def test_pandas_output_passes_through_a_whole_pipeline(X, countries):
    nouns, rows = metriclab.load_sample("nouns"), np.arange(len(X))
    with config_context(transform_output="pandas"):
        pipeline = make_pipeline(ContextLookup(X, countries.relations), MRML(n_components=2))
        assert list(pipeline.fit_transform(rows, countries.labels)) == ["mrml0", "mrml1"]
        assert len(metriclab.fit(nouns, tune=False).transform(nouns)) == len(nouns)
