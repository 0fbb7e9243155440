"""Regularised distance metric learning (Jin, Wang and Zhou, NIPS 2009)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from metriclab.constraints.pairs import pair_constraints
from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.reuse import Reuse
from metriclab.solvers.dual import MAX_ITER, TOLERANCE, solve
from metriclab.solvers.stochastic import online_descent
from metriclab.threads import single_blas_thread


class RDML(MetricLearner):
    """Minimises the mean over pairs of max(0, 1 − y (1 − d²)), plus (λ/2) ‖M‖², over M ⪰ 0.

    y is +1 for a pair of one class and −1 otherwise. `solver="online"` runs `max_iter` steps of
    the paper's online rule and records them in `steps_`.
    """

    def __init__(
        self,
        lam: float = 1e-3,
        n_constraints: int = 5000,
        solver: str = "exact",
        tol: float = TOLERANCE,
        max_iter: int = MAX_ITER,
        random_state: Any = 0,
    ) -> None:
        self.lam = lam
        self.n_constraints = n_constraints
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    @single_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike, *, reuse: Reuse | None = None) -> Self:
        self._check_counts("n_constraints", "max_iter")
        self._check_choice("solver", "exact", "online")
        points, codes = self._check_data(X, y)
        if reuse and reuse.tasks:  # the same constraints as the learners that transfer
            pairs = reuse.tasks.target.constraints(self.n_constraints)
        else:
            pairs = pair_constraints(points, codes, self.n_constraints, as_seed(self.random_state))
        if self.solver == "online":
            centre, seed = np.zeros((pairs.left.shape[1],) * 2), as_seed(self.random_state)
            self._set_steps(online_descent(pairs, self.lam, centre, self.max_iter, seed))
        else:
            self._set_solution(solve(pairs, self.lam, tol=self.tol, max_iter=self.max_iter))
        return self
