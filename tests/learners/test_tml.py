import numpy as np
import pytest

from metriclab import MTML, RDML, TML
from metriclab.constraints.guesses import guess_labels
from metriclab.constraints.pairs import pair_constraints
from metriclab.learners.registry import LAM1, RATIO
from metriclab.solvers.omega import SourceCoupling, correlation_form
from tests.oracles import joint_mtml, joint_tml, metric_problem

LAMBDAS = [
    (lam1, lam1 * ratio)
    for lam1 in (LAM1.span[0], 5e-3, LAM1.span[-1])
    for ratio in (RATIO.span[0], 1, RATIO.span[-1])
]


@pytest.fixture(scope="module")
def small(planted):
    """Four features, with 16 rows of the target and 24 of each source."""
    rows = np.flatnonzero(np.arange(1600) % 400 < np.where(planted.task_codes == 0, 16, 24))
    return planted.features.to_numpy()[rows, :4] / 2, planted.codes[rows], planted.tasks[rows]


def pairs_of(small, task):
    X, y, tasks = small
    return pair_constraints(X[tasks == task], y[tasks == task], 5000, 0)


@pytest.mark.parametrize(("lam1", "lam2"), LAMBDAS)
def test_tml_reaches_cvxpys_joint_optimum(small, lam1, lam2):
    t = TML(lam1, lam2).fit(*small, target="target")
    optimum, omega = joint_tml(pairs_of(small, "target"), t.source_metrics_, lam1, lam2)
    assert t.converged_ and t.metric_.trace() > 0
    assert t.objective_ == pytest.approx(optimum, rel=2e-3)
    np.testing.assert_allclose(t.omega_, omega, atol=0.01)
    np.testing.assert_allclose(correlation_form(t.omega_), correlation_form(omega), atol=0.03)


@pytest.mark.parametrize(("lam1", "lam2"), LAMBDAS[::2])
def test_mtml_reaches_cvxpys_joint_optimum(small, lam1, lam2):
    m = MTML(lam1, lam2).fit(*small, target="target")
    optimum, omega = joint_mtml([pairs_of(small, task) for task in m.tasks_], lam1, lam2)
    assert m.converged_ and m.metrics_.any()
    assert m.objective_ == pytest.approx(optimum, rel=2e-3)
    np.testing.assert_allclose(m.omega_, omega, atol=0.01)


def test_rdml_is_cvxpys_and_tml_without_coupling(small):
    X, y, tasks = small
    alone = RDML(lam=0.01).fit(X[:16], y[:16])
    optimum = metric_problem(pairs_of(small, "target"), 0.01)[0].solve("CLARABEL")
    assert alone.objective_ == pytest.approx(optimum, rel=2e-3)
    assert TML(0.01, 0.0).fit(X, y, tasks, "target").objective_ == pytest.approx(optimum, rel=2e-3)


def test_the_omega_step_attains_its_value():
    factors = np.random.default_rng(0).normal(size=(4, 3, 3))
    metrics = factors @ factors.transpose(0, 2, 1)
    coupling, flat = SourceCoupling(metrics[:3]), metrics.reshape(4, -1)
    omega = coupling.omega(metrics[3:])
    assert omega.trace() == pytest.approx(1)
    assert np.trace(flat.T @ np.linalg.solve(omega, flat)) == pytest.approx(
        coupling.value(metrics[3:])
    )


def test_the_planted_signs_are_found(planted):
    t = TML().fit(planted.features / 10**0.5, planted.labels, tasks=planted.tasks, target="target")
    assert t.tasks_ == ["positive", "negative", "unrelated", "target"]
    assert t.source_metrics_.shape == (3, 10, 10)
    positive, negative, unrelated = correlation_form(t.omega_)[-1, :-1]
    assert positive > 0.3 and negative < -0.3 and abs(unrelated) < 0.1


def test_the_online_rule_follows_the_slides():
    # One dissimilar pair at distance 2: M grows by 4η a step, until d² = 4M passes 1.
    online = RDML(solver="online", max_iter=50).fit([[0.0], [2.0]], ["a", "b"])
    assert online.steps_.metrics[1].item() == pytest.approx(0.04)
    assert online.metric_.item() == pytest.approx(0.28)


def test_tmls_online_rule_starts_from_the_sources(small):
    steps = TML(solver="online").fit(*small, target="target").steps_
    assert steps.metrics[0].trace() > 0 and not np.allclose(steps.metrics[0], steps.metrics[-1])


@pytest.mark.parametrize(("separation", "is_guessed"), [(8, True), (0, False)])
def test_labels_are_guessed_only_along_clear_clusters(separation, is_guessed):
    truth = np.arange(300) % 2
    X = np.random.default_rng(0).normal(size=(300, 8)) + separation * truth[:, None] * np.eye(8)[0]
    labels = np.where(np.arange(300) < 6, truth, -1)
    guess = guess_labels(X, labels, 0)
    assert (guess is not None) == is_guessed
    y = np.where(labels < 0, np.nan, labels)
    with_guesses, without = (TML(semi_supervised=on).fit(X / 5, y).metric_ for on in (True, False))
    assert np.array_equal(with_guesses, without) != is_guessed
    if guess:
        points, guesses = guess
        assert (guesses == (points[:, 0] > 4))[guesses >= 0].all()
