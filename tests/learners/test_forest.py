import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import estimator_checks_generator

import metriclab
from metriclab import Forest, InputError
from metriclab.neighbours.search import nearest_others

rng = np.random.default_rng(0)
X = rng.normal(size=(500, 6))
RING = (np.abs(X[:, 0]) > 0.67).astype(int)


def test_new_rows_start_with_the_forests_class_shares():
    learner = Forest(30).fit(X[:300], RING[:300])
    assert_allclose(
        learner.transform(X[300:])[:, :2], learner.forest_.predict_proba(X[300:]), atol=1e-5
    )


def agreement(points, labels):
    return np.mean(labels[nearest_others(points, np.arange(len(points)), 1)[:, 0]] == labels)


def test_it_parts_classes_that_euclidean_distance_mixes():
    assert agreement(Forest(30).fit_transform(X, RING), RING) > 0.95 > 0.85 > agreement(X, RING)


def test_a_training_row_is_not_placed_by_its_own_label():
    noise = rng.integers(2, size=500)
    shares = Forest(60).fit_transform(X, noise)[:, :2]
    assert np.mean(shares.argmax(axis=1) == (noise != noise[0])) < 0.6


def test_scikit_learn_checks():
    for estimator, check in estimator_checks_generator(Forest(5)):
        if check.func.__name__ != "check_array_api_input":
            check(estimator)


def test_thousands_of_classes_are_refused():
    with pytest.raises(InputError, match="2,000 classes"):
        Forest().fit(rng.normal(size=(4000, 2)), np.arange(4000) // 2)


def test_a_model_embeds_but_has_no_matrix_and_no_file(countries, tmp_path):
    model = metriclab.fit(countries, Forest(5), tune=False, blocks=())
    assert not model.is_linear and len(model.transform(countries)) == len(countries)
    with pytest.raises(InputError, match="cannot hold Forest"):
        metriclab.save_model(model, tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())
