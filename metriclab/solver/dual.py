"""The one exact solver.

    minimise over M ⪰ 0:   Σ_t c_t · max(0, b_t − ⟨A_t, M⟩)  +  (λ/2) ‖M − M₀‖²

It climbs the dual, which is smooth on the box 0 ≤ a ≤ c:

    M(a) = Π₊(M₀ + Σ a_t A_t / λ)       D(a) = a·b + (λ/2) (‖M₀‖² − ‖M(a)‖²)

Any D(a) is below the optimum and any objective above it, so their gap certifies the answer.
"""

from dataclasses import dataclass

import numpy as np

from metriclab.arrays import Floats
from metriclab.errors import InputError
from metriclab.solver.ascent import ascend
from metriclab.solver.constraints import Constraints
from metriclab.solver.psd import project_psd
from metriclab.threads import single_blas_thread

TOLERANCE = 1e-3
MAX_ITER = 5000
PATIENCE = 150  # steps without progress, after which single precision hands over to double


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
    if start is not None:
        multipliers[weighted] = np.clip(start[weighted], 0, active.weights)

    metric = resting = project_psd(centre)
    history: list[tuple[float, float]] = []
    # Single precision is twice as fast and nearly always enough; the certificate is in double.
    for dtype, budget in ((np.float32, max_iter // 2), (np.float64, max_iter)):
        with np.errstate(over="ignore", invalid="ignore"):
            search = _Search(active, lam, centre, offset, tol, dtype)
            multipliers[weighted] = search.run(
                multipliers[weighted], resting, metric, history, budget
            )
        metric = project_psd(search.best_metric.astype(np.float64))
        objective = active.objective(metric, lam, centre) + offset
        bound = lower_bound(active, multipliers[weighted], lam, centre) + offset
        gap = relative_gap(objective, bound)
        if gap <= tol:
            break
    history[-1:] = [(objective, bound)]
    return Solution(metric, objective, gap, gap <= tol, np.array(history), multipliers)


def lower_bound(constraints: Constraints, multipliers: Floats, lam: float, centre: Floats) -> float:
    """D(a)."""
    metric = project_psd(centre + constraints.combine(multipliers) / lam)
    shrinkage = np.vdot(centre - metric, centre + metric)
    return float(multipliers @ constraints.margins + lam / 2 * shrinkage)


def relative_gap(objective: float, bound: float) -> float:
    return max(objective - bound, 0.0) / max(abs(objective), 1e-12)


class _Search:
    """One climb of the dual in one precision, keeping the best metric met on the way."""

    def __init__(
        self,
        constraints: Constraints,
        lam: float,
        centre: Floats,
        offset: float,
        tol: float,
        dtype: type[np.floating],
    ) -> None:
        lam = float(lam)  # a NumPy scalar would promote single precision to double
        self.lam, self.offset, self.tol, self.dtype = lam, offset, tol, dtype
        left, right = constraints.left, constraints.right
        # The climb is over a / scale. Scaling by ‖A_t‖^-½ took the fewest steps in trials.
        norms = np.sqrt(np.vecdot(left, left) * np.vecdot(right, right))
        norms += 1e-6 * norms.mean() + 1e-12
        self.scale = np.sqrt(lam / (norms * norms.mean())).astype(dtype)
        self.push = self.scale / (2 * lam)
        self.left, self.right = left.astype(dtype), right.astype(dtype)
        self.margins = constraints.margins.astype(dtype)
        self.weights = constraints.weights.astype(dtype)
        self.centre = centre.astype(dtype)
        # Blends of (best, newest): averaging cancels the zigzag of the iterates, and a slight
        # stretch clears the many constraints that sit just short of their margin.
        self.blends = np.array([[0, 1], [0.5, 0.5], [0.8, 0.2], [0, 1 + tol / 3]], dtype)
        self.metrics = np.zeros((2, centre.size), dtype)
        self.values = np.zeros((2, len(constraints)), dtype)
        self.objective, self.bound = np.inf, -np.inf

    @property
    def best_metric(self) -> Floats:
        return self.metrics[0].reshape(self.centre.shape)

    def run(
        self,
        multipliers: Floats,
        resting: Floats,
        known: Floats,
        history: list[tuple[float, float]],
        budget: int,
    ) -> Floats:
        """Climb from `multipliers`. `resting` is Π₊(M₀), and `known` the best metric so far."""
        self._offer(resting)
        untrained = self.objective
        if known is not resting:
            self._offer(known)
        upper = self.weights / self.scale
        start = np.minimum(multipliers / self.scale, upper).astype(self.dtype)
        for point in ascend(self._evaluate, start, upper):  # noqa: B007
            self._keep_best_blend()
            history.append((self.objective, self.bound))
            # Where learning gains little, go on until the gap is small beside that gain too.
            size = abs(self.objective)
            enough = self.tol * min(0.98 * size, max(10 * (untrained - self.objective), size / 100))
            gap = self.objective - self.bound
            if gap <= enough or len(history) >= budget:
                break
            if (
                self.dtype == np.float32
                and len(history) > PATIENCE
                and gap > 0.9 * np.ptp(history[-PATIENCE])
            ):
                break
        return np.nan_to_num(point * self.scale)

    def _evaluate(self, point: Floats) -> tuple[float, Floats]:
        push = self.left.T @ (self.right * (point * self.push)[:, None])
        metric = project_psd(self.centre + push + push.T)
        self._set_newest(metric)
        shrinkage = float(np.vdot(self.centre - metric, self.centre + metric))
        reward = float((point * self.scale).dot(self.margins))
        self.bound = reward + self.lam / 2 * shrinkage + self.offset
        return self.bound, (self.margins - self.values[1]) * self.scale

    def _offer(self, metric: Floats) -> None:
        self._set_newest(metric.astype(self.dtype))
        self._keep_best_blend()

    def _set_newest(self, metric: Floats) -> None:
        self.metrics[1] = metric.ravel()
        np.einsum("ij,ij->i", self.left @ metric, self.right, out=self.values[1])

    def _keep_best_blend(self) -> None:
        metrics, values = self.blends @ self.metrics, self.blends @ self.values
        moves = metrics - self.centre.ravel()
        objectives = np.maximum(self.margins - values, 0) @ self.weights
        objectives += self.lam / 2 * np.vecdot(moves, moves)
        best = objectives.argmin()
        if (objective := float(objectives[best]) + self.offset) < self.objective:
            self.objective, self.metrics[0], self.values[0] = objective, metrics[best], values[best]
