import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale

from metriclab.constraints.hinges import Constraints
from metriclab.constraints.pairs import pair_constraints
from metriclab.constraints.triplets import label_triplets
from metriclab.solvers.dual import solve
from tests.oracles import metric_problem

X, y = load_wine(return_X_y=True)
X = scale(X)
TRIPLETS = Constraints.from_triplets(
    X, label_triplets(y, 200, np.random.default_rng(0)), np.full(200, 1 / 200)
)
PAIRS = pair_constraints(X / 13**0.5, y, 300, 0)
NOISE = np.random.default_rng(1).normal(size=(13, 13))
INDEFINITE = (NOISE + NOISE.T) / 10


@pytest.mark.parametrize("lam", [1e-3, 0.5, 100])
@pytest.mark.parametrize(
    "centre", [0 * NOISE, np.eye(13) / 13, INDEFINITE], ids=["0", "I", "indefinite"]
)
@pytest.mark.parametrize("constraints", [TRIPLETS, PAIRS], ids=["triplets", "pairs"])
def test_the_objective_is_cvxpys(constraints, centre, lam):
    optimum = metric_problem(constraints, lam, centre)[0].solve("CLARABEL")
    solution = solve(constraints, lam, centre)
    assert solution.converged and solution.gap <= 1e-3
    assert solution.objective == pytest.approx(optimum, rel=2e-3)
    assert solution.objective == pytest.approx(constraints.objective(solution.metric, lam, centre))
    assert solution.history[-1, 1] <= optimum * (1 + 1e-5)
    assert solution.metric.trace() > 0 and np.linalg.eigvalsh(solution.metric)[0] > -1e-12


@pytest.mark.parametrize(("lam", "expected"), [(1, 1 / 3), (18, 1 / 6)])
def test_one_triplet_by_hand(lam, expected):
    # max(0, 1 − 3m) + λm²/2 is least at min(1/3, 3/λ).
    one = Constraints.from_triplets(np.array([[0.0], [1], [2]]), np.array([[0, 1, 2]]), np.ones(1))
    assert solve(one, lam).metric.item() == pytest.approx(expected, rel=2e-3)


def test_an_optimum_of_zero_is_exactly_zero():
    wrong = Constraints.from_triplets(
        np.array([[0.0], [2], [1]]), np.array([[0, 1, 2]]), np.ones(1)
    )
    solution = solve(wrong, 0.5)
    assert solution.converged and not solution.metric.any()


def test_stopping_short_shows():
    solution = solve(TRIPLETS, 1e-3, max_iter=4)
    assert not solution.converged and solution.gap > 1e-3


def test_a_tolerance_beyond_single_precision_is_met():
    assert solve(TRIPLETS, 0.5, tol=1e-7).gap <= 1e-7


def test_a_warm_start_takes_fewer_steps_to_the_same_objective():
    cold = solve(TRIPLETS, 0.5)
    warm = solve(TRIPLETS, 0.5, start=solve(TRIPLETS, 0.52).multipliers)
    assert len(warm.history) < len(cold.history)
    assert warm.objective == pytest.approx(cold.objective, rel=1e-3)
