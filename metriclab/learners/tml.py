"""Transfer metric learning by learning task relationships (Zhang and Yeung, KDD 2010)."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from metriclab.arrays import Floats
from metriclab.constraints.guesses import with_guessed_pairs
from metriclab.constraints.hinges import Constraints
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.given_omega import Omega, checked_omega
from metriclab.learners.reuse import Reuse
from metriclab.learners.tasks import Tasks
from metriclab.solvers.coupled import MAX_ROUNDS, STEPS_A_ROUND, check_lambdas, solve_coupled
from metriclab.solvers.dual import TOLERANCE, solve
from metriclab.solvers.omega import SourceCoupling, omega_of
from metriclab.solvers.stochastic import online_descent
from metriclab.threads import single_blas_thread

ONLINE_STEPS = 5000
TARGET_VARIANCE = 0.1  # Ω's last entry, as a share of about one source's
LEAST_DOUBT = 0.01  # of 1 − Σ ρᵢ², so that λ₂ still matters where the sources are sure


class TML(MetricLearner):
    """Minimises RDML's objective on the target, plus (λ₂/2) tr(Σ̃ Ω⁻¹ Σ̃ᵀ), over M and Ω.

    The columns of Σ̃ are the sources' metrics, each learned alone by RDML with `source_lam` (λ₁ if
    it is None), and then M. `omega_` follows the order of `tasks_`, target last.

    Parameters
    ----------
    lam1, lam2 : float
        λ₁, and λ₂, the pull of the sources. The defaults suit columns whose variances add up to 1.
    n_constraints : int
        The most pairs that each task learns from.
    source_lam : float, optional
    semi_supervised : bool
        Add pairs of the target's unlabelled rows, if they form clear clusters.
    solver : "exact" or "online"
        "online" runs the paper's rule from the exact solution's Ω, and records it in `steps_`.
    tol, max_iter : float, int
        The relative duality gap to reach, and the most steps to take.
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.
    adaptive : bool
        Let Ω follow the evidence that each source is related, so that the pull is strong for some
        and next to nothing for others. This is the `auto` preset; False is the paper's method.
    omega : "learned", "alike" or dict
        "alike" trusts all sources fully and equally. A dict gives sources their correlations with
        the target, from −1 to 1; those that it does not name have 0.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.
    tasks_ : list
        The tasks' names, target last.
    omega_ : array of shape (tasks, tasks)
    source_metrics_ : array of shape (sources, features, features)
    objective_, duality_gap_, converged_ : float, float, bool
        As in `MRML`.

    Examples
    --------
    >>> birds = metriclab.load_sample("penguins")
    >>> X = metriclab.ColumnEncoder().fit_transform(birds.features) / 2
    >>> TML().fit(X, birds.labels, tasks=birds.tasks, target="Gentoo").tasks_
    ['Adelie', 'Chinstrap', 'Gentoo']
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
        n_components: int | None = None,
        adaptive: bool = False,
        omega: Omega = "learned",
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
        self.n_components = n_components
        self.adaptive = adaptive
        self.omega = omega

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
        """`tasks` names each row's task. Every task but `target` is a source.

        The default target is the task with the fewest labels; of several such, the last by name.
        """
        self._check_counts("n_constraints", "max_iter")
        self._check_choice("solver", "exact", "online")
        found = self._check_tasks(X, y, tasks, target, reuse)
        check_lambdas(self.lam1, self.lam2)
        given = _given_correlations(self.omega, list(found.sources))
        if self.adaptive and (profiles := found.profiles) is not None:
            shape = -1, *found.target.scatter.within.shape
            self.source_metrics_ = np.reshape([source.metric for source in profiles], shape)
            row = found.correlations if given is None else given
            expected, guess = found.expectation(row, self.semi_supervised)
            pairs = found.target.constraints(self.n_constraints)
            pairs = with_guessed_pairs(pairs, guess, self.n_constraints, found.target.seed)
            # It rests on the labels too, and with many it is better than what their pairs give.
            return self._step(pairs, found, row, expected, self.lam2 * found.target.plenty)
        pairs = found.target.constraints(self.n_constraints, self.semi_supervised)
        lam = self.lam1 if self.source_lam is None else self.source_lam
        self.source_metrics_ = found.source_metrics(self.n_constraints, lam)
        if given is not None:
            weights = given * np.linalg.norm(given) / (np.abs(given).sum() or 1)
            blend = np.tensordot(weights, self.source_metrics_, 1)
            return self._step(pairs, found, given, blend, self.lam2)
        coupling = SourceCoupling(self.source_metrics_)
        self.solution_ = solve_coupled(
            [pairs],
            coupling,
            self.lam1,
            self.lam2,
            start=getattr(reuse and reuse.earlier, "solution_", None),
            tol=self.tol,
            max_rounds=self.max_iter,
        )
        self.omega_ = self.solution_.omega
        if self.solver == "online":
            self._run_online(pairs, found.target.labelled_points)
            self.omega_ = coupling.omega(self.steps_.metrics[-1:])
        else:
            self._set_metric(self.solution_.metrics[0], found.target.labelled_points)
            self._set_evidence(self.solution_)
        return self

    def _step(
        self, pairs: Constraints, tasks: Tasks, row: Floats, blend: Floats, lam2: float
    ) -> Self:
        """The metric step, for an Ω whose correlations with the target are `row`."""
        variance = TARGET_VARIANCE / max(len(row), 1)
        self.omega_ = omega_of(row, variance)
        lam = self.lam1 + lam2 / (variance * max(1 - float(row @ row), LEAST_DOUBT))
        centre, X = (1 - self.lam1 / lam) * blend, tasks.target.labelled_points
        if self.solver == "online":
            seed = as_seed(self.random_state)
            self._set_steps(online_descent(pairs, lam, centre, ONLINE_STEPS, seed), X)
        else:
            steps = self.max_iter * STEPS_A_ROUND
            self._set_solution(solve(pairs, lam, centre, tol=self.tol, max_iter=steps), X)
        return self

    def _run_online(self, target: Constraints, X: Floats) -> None:
        """For a fixed Ω the metric step has λ = λ₁ + λ₂/s and M₀ = (λ₂/s) / λ · Σ βᵢ Σᵢ."""
        beta = self.omega_[-1, :-1] / np.maximum(self.omega_.diagonal()[:-1], 1e-300)
        s = max(self.omega_[-1, -1] - beta @ self.omega_[-1, :-1], 1e-12)
        lam = self.lam1 + self.lam2 / s
        centre = (1 - self.lam1 / lam) * np.tensordot(beta, self.source_metrics_, axes=1)
        self._set_steps(
            online_descent(target, lam, centre, ONLINE_STEPS, as_seed(self.random_state)), X
        )


def _given_correlations(omega: Any, sources: Sequence[Hashable]) -> Floats | None:
    """One for each source, or None if Ω is to be learned. A source that is not named has 0.

    Ω ⪰ 0 takes Σ ρᵢ² ≤ 1, so larger entries are scaled down together.
    """
    checked = checked_omega(omega)
    if checked == "learned":
        return None
    entries = dict.fromkeys(sources, 1.0) if isinstance(checked, str) else dict(checked)
    if strangers := [name for name in entries if name not in sources]:
        raise InputError(f"omega names {strangers[0]!r}, which is not a source: {list(sources)}.")
    row = np.array([entries.get(name, 0.0) for name in sources])
    return row / max(float(np.linalg.norm(row)), 1.0)
