import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from metriclab import MRML, InputError


@pytest.fixture
def X(teaching):
    return teaching.features.to_numpy()


def test_relations_have_no_effect_at_alpha_0(X, teaching):
    def metric(alpha, *names):
        relations = {name: teaching.relations[name] for name in names}
        return MRML(alpha=alpha).fit(X, teaching.labels, relations).metric_

    np.testing.assert_array_equal(metric(0, "helpful"), metric(0, "useless", "misleading"))
    assert metric(0, "helpful").trace() > 0
    assert not np.allclose(metric(0.5, "helpful"), metric(0.5, "misleading"))


def test_labels_have_no_effect_at_alpha_1(X, teaching):
    def metric(alpha, labels):
        return MRML(alpha=alpha).fit(X, labels, teaching.relations).metric_

    shuffled = np.random.default_rng(0).permutation(teaching.labels)
    np.testing.assert_array_equal(metric(1, teaching.labels), metric(1, shuffled))
    assert metric(1, shuffled).trace() > 0
    assert not np.allclose(metric(0.5, teaching.labels), metric(0.5, shuffled))


@pytest.mark.parametrize(("name", "axes"), [("helpful", {0, 1}), ("misleading", {2, 3})])
def test_a_relation_alone_finds_its_axes(X, teaching, name, axes):
    metric = MRML().fit(X, relations={name: teaching.relations[name].matrix}).metric_
    assert set(np.argsort(metric.diagonal())[-2:]) == axes


def test_the_objective_is_that_of_the_published_triplets(X, teaching):
    m = MRML(prior=2.0, lam=0.7).fit(X, teaching.labels, teaching.relations)
    anchor, near, far = m.transform(X)[m.triplets_.T]
    hinges = np.maximum(1 + np.sum((anchor - near) ** 2 - (anchor - far) ** 2, axis=1), 0)
    penalty = 0.35 * np.sum((m.metric_ - 0.2 * np.eye(10)) ** 2)
    assert m.objective_ == pytest.approx(m.triplet_weights_ @ hinges + penalty)
    assert len(m.triplets_) == 200 and m.duality_gap_ <= 1e-3


def test_the_papers_optimiser_approaches_the_optimum(X, teaching):
    exact = MRML().fit(X, teaching.labels, teaching.relations)
    steps = MRML(solver="sgd", max_iter=3000).fit(X, teaching.labels, teaching.relations).steps_
    assert steps.objectives[0] > 2 * exact.objective_ and steps.numbers[-1] == 3000
    assert steps.objectives[-1] == pytest.approx(exact.objective_, rel=0.03)


def test_minus_one_is_a_class_and_none_is_unknown(X):
    labels = [-1, 1, None] * 100
    used = np.unique(MRML().fit(X, labels).triplets_ % 3)
    assert used.tolist() == [0, 1]


def test_stopping_short_warns(X, teaching):
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        assert not MRML(max_iter=3, lam=1e-3).fit(X, teaching.labels).converged_


@pytest.mark.parametrize(
    "wrong", [{"alpha": 2}, {"lam": 0}, {"n_constraints": 0}, {"sampling": "x"}]
)
def test_a_bad_parameter_is_named(X, teaching, wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        MRML(**wrong).fit(X, teaching.labels)


def test_a_relation_of_the_wrong_size_is_named(X, teaching):
    with pytest.raises(InputError, match="'helpful' has 300 entities"):
        MRML().fit(X[:9], teaching.labels[:9], teaching.relations)
