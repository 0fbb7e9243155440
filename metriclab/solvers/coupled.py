"""The joint optimum of metrics and Ω, for TML and MTML.

    minimise over Σᵢ ⪰ 0 and Ω:   Σᵢ [ lossᵢ(Σᵢ) + (λ₁/2) ‖Σᵢ‖² ]  +  (λ₂/2) tr(Σ̃ Ω⁻¹ Σ̃ᵀ)

Plain alternation sticks wherever Ω turns singular. ADMM alternates the same two steps, the exact
solver for each metric and the exact Ω step, with a multiplier between them that does not stick
and that gives a lower bound on the joint optimum.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from metriclab.arrays import Floats
from metriclab.constraints.hinges import Constraints
from metriclab.errors import InputError
from metriclab.solvers.climb import Search
from metriclab.solvers.dual import TOLERANCE, lower_bound, relative_gap
from metriclab.solvers.omega import Coupling, correlation_form
from metriclab.threads import single_blas_thread

MAX_ROUNDS = 500
STEPS_A_ROUND = 60
POLISHING_ROUNDS = 40
RELAXATION = 1.6
SINGLE_PRECISION = 1e-5  # the finest tolerance that it is trusted with


@dataclass(frozen=True, eq=False)
class CoupledSolution:
    metrics: Floats  # (tasks, features, features)
    omega: Floats
    objective: float
    gap: float
    converged: bool
    history: Floats  # a row of (objective, lower bound) for each round
    multipliers: list[Floats]


def check_lambdas(lam1: float, lam2: float) -> None:
    if not (0 < lam1 < np.inf and 0 <= lam2 < np.inf):
        raise InputError(f"λ₁ must be positive and λ₂ not negative; they are {lam1} and {lam2}.")


@single_blas_thread()
def solve_coupled(
    tasks: Sequence[Constraints],
    coupling: Coupling,
    lam1: float,
    lam2: float,
    *,
    start: CoupledSolution | None = None,
    tol: float = TOLERANCE,
    max_rounds: int = MAX_ROUNDS,
) -> CoupledSolution:
    """Solve to a relative gap of `tol`, not counting the constant that fixed sources add."""
    check_lambdas(lam1, lam2)
    n_features = tasks[0].left.shape[1]
    metrics: Floats = np.zeros((len(tasks), n_features, n_features))
    constant = lam2 / 2 * coupling.value(metrics)
    multipliers: list[Floats] = [np.zeros(len(task)) for task in tasks]
    if start is not None and list(map(len, start.multipliers)) == list(map(len, tasks)):
        metrics, multipliers = start.metrics.copy(), list(start.multipliers)

    searches = cache(lambda dtype: [Search(task, dtype) for task in tasks])
    stiffness = 6 * lam2 + 1e-9 * lam1  # ADMM's ρ
    copies = coupling.prox(metrics, lam2 / stiffness)
    pulls = stiffness * (metrics - copies)
    best, objective, bound, gap = metrics, np.inf, -np.inf, 1.0
    history: list[tuple[float, float]] = []
    precision = 1.0
    polishing = POLISHING_ROUNDS
    while len(history) < max_rounds:
        precision = max(min(0.6 * precision, 0.1 * gap), 1e-9)
        centres = (stiffness * copies - pulls) / (lam1 + stiffness)
        dtype = np.float32 if precision > SINGLE_PRECISION else np.float64
        with np.errstate(over="ignore", invalid="ignore"):
            steps = [
                search.climb(lam1 + stiffness, centre, a, tol=precision, max_iter=STEPS_A_ROUND)
                for search, centre, a in zip(searches(dtype), centres, multipliers, strict=True)
            ]
        metrics = np.stack([metric for metric, _, _ in steps])
        multipliers = [a for _, a, _ in steps]
        aim = RELAXATION * metrics + (1 - RELAXATION) * copies + pulls / stiffness
        copies = coupling.prox(aim, lam2 / stiffness)
        pulls = stiffness * (aim - copies)

        reached = penalty = lam2 / 2 * coupling.value(metrics)
        reached += sum(task.objective(m, lam1) for task, m in zip(tasks, metrics, strict=True))
        if reached < objective:
            best, objective = metrics, reached
        # The pulls are a subgradient of the penalty at the copies, so that tangent is below it.
        floor = intercept = lam2 / 2 * coupling.value(copies) - float(np.vdot(pulls, copies))
        for task, a, pull in zip(tasks, multipliers, pulls, strict=True):
            floor += lower_bound(task, a, lam1, -pull / lam1) - float(np.sum(pull**2)) / (2 * lam1)
        # A stiffer step closes the part of the gap that is due to the copies; a softer, the rest.
        apart = penalty - intercept - float(np.vdot(pulls, metrics))
        if apart > 0.9 * (reached - floor):
            stiffness *= 2
        elif apart < 0.02 * (reached - floor) and stiffness > 6.5 * lam2 + 1e-9 * lam1:
            stiffness /= 2
        bound = max(bound, floor)
        history.append((objective, bound))
        gap = min(relative_gap(objective - constant, bound - constant), 1.0)
        if gap <= tol:
            # The objective can be flat where Ω is not, so the two sides must agree on Ω as well.
            ours, theirs = (correlation_form(coupling.omega(side)) for side in (best, copies))
            polishing -= 1
            if np.abs(ours - theirs).max() <= 5 * tol or not polishing:
                break
    omega = coupling.omega(best)
    return CoupledSolution(best, omega, objective, gap, gap <= tol, np.array(history), multipliers)
