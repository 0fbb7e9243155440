"""Multi-task metric learning (Zhang and Yeung, KDD 2010)."""

from collections.abc import Hashable
from typing import Any, Self

from numpy.typing import ArrayLike

from metriclab.learners.base import MetricLearner
from metriclab.learners.reuse import Reuse
from metriclab.solvers.coupled import MAX_ROUNDS, solve_coupled
from metriclab.solvers.dual import TOLERANCE
from metriclab.solvers.omega import FullCoupling
from metriclab.threads import single_blas_thread


class MTML(MetricLearner):
    """Minimises the sum of every task's RDML objective, plus (λ₂/2) tr(Σ̃ Ω⁻¹ Σ̃ᵀ), over all the
    metrics and a full Ω.

    `metrics_` and `omega_` follow the order of `tasks_`. `metric_` is the target's, which is last.

    Parameters
    ----------
    lam1, lam2 : float
        λ₁ and λ₂. The defaults suit columns whose variances add up to 1.
    n_constraints : int
        The most pairs that each task learns from.
    tol, max_iter : float, int
        The relative duality gap to reach, and the most steps to take.
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.
    tasks_ : list
        The tasks' names, target last.
    metrics_ : array of shape (tasks, features, features)
    omega_ : array of shape (tasks, tasks)
    objective_, duality_gap_, converged_ : float, float, bool
        As in `MRML`.

    Examples
    --------
    >>> birds = metriclab.load_sample("penguins")
    >>> X = metriclab.ColumnEncoder().fit_transform(birds.features) / 2
    >>> MTML().fit(X, birds.labels, birds.tasks, "Gentoo").omega_.shape
    (3, 3)
    """

    def __init__(
        self,
        lam1: float = 1e-3,
        lam2: float = 1e-3,
        n_constraints: int = 5000,
        tol: float = TOLERANCE,
        max_iter: int = MAX_ROUNDS,
        random_state: Any = 0,
        n_components: int | None = None,
    ) -> None:
        self.lam1 = lam1
        self.lam2 = lam2
        self.n_constraints = n_constraints
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_components = n_components

    @single_blas_thread()
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        tasks: ArrayLike | None = None,
        target: Hashable | None = None,
        *,
        reuse: Reuse | None = None,
    ) -> Self:
        self._check_counts("n_constraints", "max_iter")
        found = self._check_tasks(X, y, tasks, target, reuse)
        self.solution_ = solve_coupled(
            [t.constraints(self.n_constraints) for t in (*found.sources.values(), found.target)],
            FullCoupling(),
            self.lam1,
            self.lam2,
            start=reuse.earlier.solution_ if reuse and reuse.earlier else None,
            tol=self.tol,
            max_rounds=self.max_iter,
        )
        self.metrics_, self.omega_ = self.solution_.metrics, self.solution_.omega
        self._set_metric(self.metrics_[-1], found.target.labelled_points)
        self._set_evidence(self.solution_)
        return self
