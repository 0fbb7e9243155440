"""Regularised distance metric learning (Jin, Wang and Zhou, NIPS 2009)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from metriclab.constraints.given import given_pairs
from metriclab.constraints.hinges import Constraints
from metriclab.constraints.pairs import pair_constraints
from metriclab.data.labels import labelled_rows
from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.reuse import Reuse
from metriclab.solvers.dual import MAX_ITER, TOLERANCE, solve
from metriclab.solvers.stochastic import online_descent
from metriclab.threads import single_blas_thread


class RDML(MetricLearner):
    """Minimises the mean over pairs of max(0, 1 − y (1 − d²)), plus (λ/2) ‖M‖², over M ⪰ 0.

    y is +1 for a pair of one class and −1 otherwise.

    Parameters
    ----------
    lam : float
        λ. The default suits columns whose variances add up to 1.
    n_constraints : int
        The most pairs to draw from the labels.
    solver : "exact" or "online"
        "online" runs `max_iter` steps of the paper's rule, and records them in `steps_`.
    tol, max_iter : float, int
        The relative duality gap to reach, and the most steps to take.
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.
    objective_, duality_gap_, converged_ : float, float, bool
        As in `MRML`.

    Examples
    --------
    >>> X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> alike, unlike = (0, 1, +1), (0, 2, -1)
    >>> RDML().fit(X, pairs=[alike, unlike]).metric_.round(1)
    array([[2., 0.],
           [0., 0.]])
    """

    def __init__(
        self,
        lam: float = 1e-3,
        n_constraints: int = 5000,
        solver: str = "exact",
        tol: float = TOLERANCE,
        max_iter: int = MAX_ITER,
        random_state: Any = 0,
        n_components: int | None = None,
    ) -> None:
        self.lam = lam
        self.n_constraints = n_constraints
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_components = n_components

    @single_blas_thread()
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        pairs: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        reuse: Reuse | None = None,
    ) -> Self:
        """Learn from the labels y, or from your own `pairs`.

        Those are rows of (i, j, sign), with +1 for alike and −1 for unlike; or rows of (i, j),
        with the signs in y. `rows` is as in `MRML.fit`.
        """
        self._check_counts("n_constraints", "max_iter")
        self._check_choice("solver", "exact", "online")
        seed = as_seed(self.random_state)
        if pairs is not None:
            points = self._check_points(X)
            self._check_rows_given(rows)
            hinges = Constraints.from_pairs(points, *given_pairs(pairs, y, len(points), rows))
        else:
            points, codes = self._check_data(X, y)
            if reuse and reuse.tasks:  # the same constraints as the learners that transfer
                hinges = reuse.tasks.target.constraints(self.n_constraints)
            else:
                hinges = pair_constraints(points, codes, self.n_constraints, seed)
            points = points[labelled_rows(codes)]
        if self.solver == "online":
            centre = np.zeros((points.shape[1],) * 2)
            self._set_steps(online_descent(hinges, self.lam, centre, self.max_iter, seed), points)
        else:
            solution = solve(hinges, self.lam, tol=self.tol, max_iter=self.max_iter)
            self._set_solution(solution, points)
        return self
