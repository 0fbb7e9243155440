import itertools

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from metriclab import RDML, InputError
from metriclab.learners.ldml import LDML

D = 3


def task(axis, n, seed):
    y = np.arange(n) % 2
    return np.random.default_rng(seed).normal(size=(n, D)) / 3 + np.eye(D)[axis] * y[:, None], y


PARTS = {"target": task(0, 12, 0), "alike": task(0, 60, 1), "unlike": task(1, 60, 2)}
X, y = (np.concatenate(side) for side in zip(*PARTS.values(), strict=True))
TASKS = np.repeat(list(PARTS), [12, 60, 60])


@pytest.fixture(scope="module")
def model():
    return LDML(evenness=1).fit(X, y, tasks=TASKS, target="target")


def test_neither_the_metric_nor_the_weights_can_be_improved(model):
    points, labels = PARTS["target"]
    outers = {True: [], False: []}
    for i, j in itertools.combinations(range(12), 2):
        outers[labels[i] == labels[j]].append(np.outer(*[points[i] - points[j]] * 2))
    data = model.gamma_s_ * np.mean(outers[True], 0) - model.gamma_d_ * np.mean(outers[False], 0)
    floored = [m + 0.1 * m.trace() / D * np.eye(D) for m in model.source_metrics_]
    inverses = [np.linalg.inv(m) * np.linalg.det(m) ** (1 / D) for m in floored]

    def objective(M, mu):
        closeness = sum(mu[k] * cp.trace(inverse @ M) for k, inverse in enumerate(inverses))
        return cp.Minimize(closeness - cp.log_det(M) + cp.trace(data @ M) + D * cp.sum_squares(mu))

    M, mu = cp.Variable((D, D), PSD=True), cp.Variable(2, nonneg=True)
    cp.Problem(objective(M, model.source_weights_)).solve(solver=cp.CLARABEL)
    cp.Problem(objective(model.metric_, mu), [cp.sum(mu) == 1]).solve(solver=cp.CLARABEL)
    assert_allclose(model.metric_, M.value, atol=1e-3)
    assert_allclose(model.source_weights_, mu.value, atol=1e-3)


@pytest.mark.parametrize("axis", range(D))
def test_the_source_on_the_targets_axis_weighs_most(axis):
    sources = [np.diag(row) for row in np.eye(D)]
    assert LDML().fit_target(*task(axis, 40, 0), sources).source_weights_[axis] > 0.5


def test_trained_sources_give_the_same_metric(model):
    assert model.tasks_ == ["alike", "unlike", "target"]
    sources = [RDML().fit(*PARTS[name]).metric_ for name in ("alike", "unlike")]
    assert_allclose(LDML(evenness=1).fit_target(*PARTS["target"], sources).metric_, model.metric_)


def test_one_label_a_class_and_a_vanished_source_give_a_definite_metric():
    metric = LDML(push=0.99).fit_target(X[:2], y[:2], np.zeros((1, D, D))).metric_
    assert np.linalg.eigvalsh(metric)[0] > 0


def test_sources_of_another_width_are_refused():
    with pytest.raises(InputError, match=r"\(k, 3, 3\)"):
        LDML().fit_target(X, y, np.ones((2, 4, 4)))
