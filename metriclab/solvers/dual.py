"""The one exact solver.

    minimise over M ⪰ 0:   Σ_t c_t · max(0, b_t − ⟨A_t, M⟩)  +  (λ/2) ‖M − M₀‖²

It climbs the dual, which is smooth on the box 0 ≤ a ≤ c:

    M(a) = Π₊(M₀ + Σ a_t A_t / λ)       D(a) = a·b + (λ/2) (‖M₀‖² − ‖M(a)‖²)

Any D(a) is below the optimum and any objective above it, so their gap certifies the answer.
"""

from dataclasses import dataclass

import numpy as np

from metriclab.arrays import Floats
from metriclab.constraints.hinges import Constraints
from metriclab.errors import InputError
from metriclab.solvers.climb import Search
from metriclab.solvers.psd import project_psd
from metriclab.threads import single_blas_thread

TOLERANCE = 1e-3
MAX_ITER = 5000
SIZES = np.geomspace(0.1, 10, 7)


@dataclass(frozen=True, eq=False)
class Solution:
    metric: Floats
    objective: float
    gap: float  # (objective − lower bound) / objective
    converged: bool
    history: Floats  # a row of (objective, lower bound) for each step
    multipliers: Floats  # a, to warm-start a similar problem


@single_blas_thread()
def solve(
    constraints: Constraints,
    lam: float,
    centre: Floats | None = None,
    *,
    start: Floats | None = None,
    offset: float = 0.0,
    tol: float = TOLERANCE,
    max_iter: int = MAX_ITER,
) -> Solution:
    """Solve to a relative gap of `tol`, from the multipliers `start` if they are given.

    `offset` is added to the objective: it takes out a constant that would flatter the gap.
    """
    if not 0 < lam < np.inf:
        raise InputError(f"λ must be a positive number, not {lam}.")
    n_features = constraints.left.shape[1]
    centre = np.zeros((n_features, n_features)) if centre is None else centre
    weighted = np.flatnonzero(constraints.weights)
    active = constraints if len(weighted) == len(constraints) else constraints[weighted]
    multipliers = np.zeros(len(constraints))
    if start is None:
        multipliers[weighted] = _first_guess(active, lam, centre)
    else:
        multipliers[weighted] = np.clip(start[weighted], 0, active.weights)

    metric: Floats | None = None
    history: list[tuple[float, float]] = []
    # Single precision is twice as fast and nearly always enough; the certificate is in double.
    for dtype, budget in ((np.float32, max_iter // 2), (np.float64, max_iter)):
        with np.errstate(over="ignore", invalid="ignore"):
            metric, multipliers[weighted], steps = Search(active, dtype).climb(
                lam,
                centre,
                multipliers[weighted],
                tol=tol,
                max_iter=budget - len(history),
                offset=offset,
                known=metric,
            )
        history += steps
        objective = active.objective(metric, lam, centre) + offset
        bound = lower_bound(active, multipliers[weighted], lam, centre) + offset
        gap = relative_gap(objective, bound)
        if gap <= tol:
            break
    assert metric is not None
    history[-1:] = [(objective, bound)]
    return Solution(metric, objective, gap, gap <= tol, np.array(history), multipliers)


def _first_guess(constraints: Constraints, lam: float, centre: Floats) -> Floats:
    """Full weight on what a good multiple of the identity violates, and none on the rest."""
    values = np.vecdot(constraints.left, constraints.right)
    sizes = SIZES / (np.abs(values).mean() or 1)
    shortfalls = np.maximum(constraints.margins - sizes[:, None] * values, 0)
    penalties = lam * sizes * (sizes * len(centre) / 2 - centre.trace())
    best = (shortfalls @ constraints.weights + penalties).argmin()
    return constraints.weights * (shortfalls[best] > 0)


def lower_bound(constraints: Constraints, multipliers: Floats, lam: float, centre: Floats) -> float:
    """D(a)."""
    metric = project_psd(centre + constraints.combine(multipliers) / lam)
    shrinkage = np.vdot(centre - metric, centre + metric)
    return float(multipliers @ constraints.margins + lam / 2 * shrinkage)


def relative_gap(objective: float, bound: float) -> float:
    return max(objective - bound, 0.0) / max(abs(objective), 1e-12)
