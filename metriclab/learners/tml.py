"""Transfer metric learning by learning task relationships (Zhang and Yeung, KDD 2010)."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from metriclab.arrays import Floats
from metriclab.constraints.guesses import guess_labels, with_guessed_pairs
from metriclab.constraints.hinges import Constraints
from metriclab.constraints.pairs import pair_constraints
from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.tasks import split_tasks
from metriclab.solvers.coupled import MAX_ROUNDS, CoupledSolution, solve_coupled
from metriclab.solvers.dual import TOLERANCE, solve
from metriclab.solvers.omega import SourceCoupling
from metriclab.solvers.stochastic import online_descent
from metriclab.threads import single_blas_thread

ONLINE_STEPS = 5000


class TML(MetricLearner):
    """Minimises RDML's objective on the target, plus (λ₂/2) tr(Σ̃ Ω⁻¹ Σ̃ᵀ), over M and Ω.

    The columns of Σ̃ are the sources' metrics, each learned alone by RDML with `source_lam` (λ₁ if
    it is None), and then M. `omega_` follows the order of `tasks_`, target last.
    `semi_supervised` adds pairs of the target's unlabelled rows, if they form clear clusters.
    `solver="online"` replaces the last metric step by the paper's online rule, and records it in
    `steps_`.
    """

    def __init__(
        self,
        lam1: float = 1e-3,
        lam2: float = 1e-3,
        n_constraints: int = 5000,
        source_lam: float | None = None,
        semi_supervised: bool = False,
        solver: str = "exact",
        tol: float = TOLERANCE,
        max_iter: int = MAX_ROUNDS,
        random_state: Any = 0,
    ) -> None:
        self.lam1 = lam1
        self.lam2 = lam2
        self.n_constraints = n_constraints
        self.source_lam = source_lam
        self.semi_supervised = semi_supervised
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    @single_blas_thread()
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        tasks: ArrayLike | None = None,
        target: Hashable | None = None,
    ) -> Self:
        """`tasks` names each row's task. Every task but `target` is a source."""
        self._check_counts("n_constraints", "max_iter")
        self._check_choice("solver", "exact", "online")
        points, codes = self._check_data(X, y)
        parts, seed = split_tasks(points, codes, tasks, target), as_seed(self.random_state)
        *sources, own = parts.values()
        self.tasks_, count = list(parts), self.n_constraints
        lam = self.lam1 if self.source_lam is None else self.source_lam
        metrics = [solve(pair_constraints(*part, count, seed), lam).metric for part in sources]
        pairs = pair_constraints(*own, count, seed)
        if self.semi_supervised:
            pairs = with_guessed_pairs(pairs, guess_labels(*own, seed), count, seed)
        return self.fit_constraints(pairs, np.reshape(metrics, (-1, *[points.shape[1]] * 2)))

    def fit_constraints(
        self, target: Constraints, source_metrics: Floats, start: CoupledSolution | None = None
    ) -> Self:
        """Learn from sources already trained. `start` takes an earlier fit's `solution_`."""
        coupling = SourceCoupling(source_metrics)
        self.source_metrics_ = source_metrics
        self.solution_ = solve_coupled(
            [target],
            coupling,
            self.lam1,
            self.lam2,
            start=start,
            tol=self.tol,
            max_rounds=self.max_iter,
        )
        self.omega_ = self.solution_.omega
        if self.solver == "online":
            self._run_online(target)
            self.omega_ = coupling.omega(self.metric_[None])
        else:
            self._set_metric(self.solution_.metrics[0])
            self._set_evidence(self.solution_)
        return self

    def _run_online(self, target: Constraints) -> None:
        """For a fixed Ω the metric step has λ = λ₁ + λ₂/s and M₀ = (λ₂/s) / λ · Σ βᵢ Σᵢ."""
        beta = self.omega_[-1, :-1] / np.maximum(self.omega_.diagonal()[:-1], 1e-300)
        s = max(self.omega_[-1, -1] - beta @ self.omega_[-1, :-1], 1e-12)
        lam = self.lam1 + self.lam2 / s
        centre = (1 - self.lam1 / lam) * np.tensordot(beta, self.source_metrics_, axes=1)
        self._set_steps(
            online_descent(target, lam, centre, ONLINE_STEPS, as_seed(self.random_state))
        )
