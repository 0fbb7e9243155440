"""Climbing the dual of `dual.py` in one precision, keeping the best metric met on the way."""

import numpy as np

from metriclab.arrays import Floats
from metriclab.constraints.hinges import Constraints
from metriclab.solvers.ascent import ascend
from metriclab.solvers.psd import clip_eigenvalues, project_psd

PATIENCE = 150  # steps without progress, after which single precision gives up
SMALL = 10_000  # entries, below which picking rows costs more than it saves


class Search:
    """Set up once for some constraints, it climbs for any λ and centre. It certifies nothing."""

    def __init__(self, constraints: Constraints, dtype: type[np.floating]) -> None:
        self.dtype, self.n_clipped = dtype, 0
        # A pair of one class asks for d² ≤ 0, so its hinge is always on: those pairs add up to
        # one linear term, and their multipliers stay at their weights.
        linear = (constraints.margins == 0) & (constraints.left == -constraints.right).all(axis=1)
        linear &= not linear.all()  # the climb needs a coordinate
        self.hinged, self.ceilings = np.flatnonzero(~linear), constraints.weights
        self.pull = constraints[linear].combine(constraints.weights[linear]).astype(dtype)
        constraints = constraints[self.hinged] if linear.any() else constraints
        left, right = constraints.left, constraints.right
        # The climb is over a / scale. Scaling by ‖A_t‖^-½ took the fewest steps in trials.
        norms = np.sqrt(np.vecdot(left, left) * np.vecdot(right, right))
        norms += 1e-6 * norms.mean() + 1e-12
        self.curvatures = norms * norms.mean()
        self.left, self.right = left.astype(dtype), right.astype(dtype)
        self.margins = constraints.margins.astype(dtype)
        self.weights = constraints.weights.astype(dtype)
        # Rows of (best, newest).
        self.metrics = np.zeros((2, left.shape[1] ** 2), dtype)
        self.values = np.zeros((2, len(constraints)), dtype)

    def climb(
        self,
        lam: float,
        centre: Floats,
        multipliers: Floats,
        *,
        tol: float,
        max_iter: int,
        offset: float = 0.0,
        known: Floats | None = None,
    ) -> tuple[Floats, Floats, list[tuple[float, float]]]:
        """The best metric, the last multipliers, and each step's objective and lower bound.

        `known` is a metric to beat.
        """
        self.lam = float(lam)  # a NumPy scalar would promote single precision to double
        self.centre, self.offset = centre.astype(self.dtype), offset
        self.origin = self.centre + self.pull / self.lam
        self.scale = np.sqrt(lam / self.curvatures).astype(self.dtype)
        self.push, self.rewards = self.scale / (2 * self.lam), self.scale * self.margins
        # Averaging the best and the newest cancels the zigzag of the iterates, and a slight
        # stretch clears the many constraints that sit just short of their margin.
        self.blends = np.array([[0, 1], [0.5, 0.5], [0.8, 0.2], [0, 1 + tol / 3]], self.dtype)
        self.objective, self.bound = np.inf, -np.inf
        self._offer(project_psd(self.centre))
        untrained = self.objective
        if known is not None:
            self._offer(known)
        upper = self.weights / self.scale
        start = np.minimum(multipliers[self.hinged] / self.scale, upper).astype(self.dtype)
        history: list[tuple[float, float]] = []
        for point in ascend(self._evaluate, start, upper):  # noqa: B007
            self._keep_best_blend()
            history.append((self.objective, self.bound))
            # Where learning gains little, go on until the gap is small beside that gain too.
            size = abs(self.objective)
            enough = tol * min(0.98 * size, max(10 * (untrained - self.objective), size / 100))
            gap = self.objective - self.bound
            if gap <= enough or len(history) >= max_iter:
                break
            if (
                self.dtype == np.float32
                and len(history) > PATIENCE
                and gap > 0.9 * np.ptp(history[-PATIENCE])
            ):
                break
        metric = project_psd(self.metrics[0].reshape(centre.shape).astype(np.float64))
        reached = self.ceilings.copy()
        reached[self.hinged] = point * self.scale
        return metric, np.where(np.isfinite(reached), reached, 0), history

    def _evaluate(self, point: Floats) -> tuple[float, Floats]:
        # Near the optimum most multipliers are zero.
        left, right, shares = self.left, self.right, point * self.push
        if left.size > SMALL and len(on := (point > 0).nonzero()[0]) < 0.6 * len(point):
            left, right, shares = left.take(on, 0), right.take(on, 0), shares.take(on)
        push = left.T.dot(right * shares[:, None])
        metric, self.n_clipped = clip_eigenvalues(push + push.T + self.origin, self.n_clipped)
        self._set_newest(metric)
        shrinkage = float(np.vdot(self.centre - metric, self.centre + metric))
        reward = float(point.dot(self.rewards))
        self.bound = reward + self.lam / 2 * shrinkage + self.offset
        return self.bound, (self.margins - self.values[1]) * self.scale

    def _offer(self, metric: Floats) -> None:
        self._set_newest(metric.astype(self.dtype))
        self._keep_best_blend()

    def _set_newest(self, metric: Floats) -> None:
        self.metrics[1] = metric.ravel()
        np.einsum("ij,ij->i", self.left.dot(metric), self.right, out=self.values[1])

    def _keep_best_blend(self) -> None:
        metrics, values = self.blends.dot(self.metrics), self.blends.dot(self.values)
        moves = metrics - self.centre.ravel()
        objectives = np.maximum(self.margins - values, 0).dot(self.weights)
        objectives += self.lam / 2 * np.vecdot(moves, moves) - metrics.dot(self.pull.ravel())
        best = objectives.argmin()
        if (objective := float(objectives[best]) + self.offset) < self.objective:
            self.objective, self.metrics[0], self.values[0] = objective, metrics[best], values[best]
