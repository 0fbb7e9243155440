"""Multi-relational metric learning (Pan and Le Capitaine, ESANN 2019)."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from metriclab.arrays import Floats, Ints
from metriclab.constraints.hinges import Constraints
from metriclab.constraints.triplets import Triplets, draw_triplets
from metriclab.data.relations import as_relations
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.reuse import Reuse
from metriclab.solvers.dual import MAX_ITER, TOLERANCE, solve
from metriclab.solvers.stochastic import subgradient_descent
from metriclab.threads import single_blas_thread

DRAW_SIZES = (1000, 5000)


class MRML(MetricLearner):
    """Minimises (1 − α) ℓ_labels + α ℓ_relations + (λ/2) ‖M − prior · I / d‖² over M ⪰ 0.

    Each ℓ is a mean of max(0, 1 + d²(anchor, near) − d²(anchor, far)), and every relation counts
    alike. Of the `n_constraints` triplets, half come from the labels, drawn `"uniform"`, or
    `"mined"`: every other one from near neighbours. `solver="sgd"` runs `max_iter` steps of the
    paper's optimiser and records them in `steps_`.
    """

    def __init__(
        self,
        alpha: float = 0.5,
        lam: float = 0.5,
        n_constraints: int = 200,
        prior: float = 0.0,
        sampling: str = "uniform",
        solver: str = "exact",
        tol: float = TOLERANCE,
        max_iter: int = MAX_ITER,
        random_state: Any = 0,
    ) -> None:
        self.alpha = alpha
        self.lam = lam
        self.n_constraints = n_constraints
        self.prior = prior
        self.sampling = sampling
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    @single_blas_thread()
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        relations: Mapping[str, Any] | None = None,
        *,
        reuse: Reuse | None = None,
    ) -> Self:
        """`relations` maps names to square sparse matrices, `Links` or `Memberships`."""
        self._check_counts("n_constraints", "max_iter")
        self._check_choice("sampling", "uniform", "mined")
        self._check_choice("solver", "exact", "sgd")
        points, codes = self._check_data(X, y)
        count = self.n_constraints
        if reuse is None:
            return self._learn(points, self.draw(points, codes, relations, count), None)
        # Drawn in a few fixed sizes and cut to length, so that a slider seldom mines anew.
        size = next((size for size in DRAW_SIZES if size >= count), count)
        key = type(self).__name__, self.sampling, self.random_state, size
        drawn = reuse.memo(key, lambda: self.draw(points, codes, relations, size))
        return self._learn(points, drawn.first(count), reuse.earlier)

    def draw(
        self, X: Floats, codes: Ints, relations: Mapping[str, Any] | None, count: int
    ) -> Triplets:
        """The triplets that `fit` learns from. They do not depend on α or λ."""
        checked, seed = as_relations(relations, len(X)), as_seed(self.random_state)
        return draw_triplets(X, codes, checked, count, seed, self.sampling == "mined")

    def _learn(self, X: Floats, triplets: Triplets, earlier: Any) -> Self:
        if not 0 <= self.alpha <= 1:
            raise InputError(f"alpha must be between 0 and 1, not {self.alpha}.")
        if not (0 < self.lam < np.inf and 0 <= self.prior < np.inf):
            raise InputError(
                f"lam must be positive and prior not negative, not {self.lam} and {self.prior}."
            )
        self.triplets_, self.triplet_weights_ = triplets.rows, triplets.weights(self.alpha)
        self.relations_, self.triplet_origins_ = triplets.relation_names, triplets.origins
        constraints = Constraints.from_triplets(X, self.triplets_, self.triplet_weights_)
        centre = self.prior * np.eye(X.shape[1]) / X.shape[1]
        if self.solver == "sgd":
            seed = as_seed(self.random_state)
            self._set_steps(subgradient_descent(constraints, self.lam, centre, self.max_iter, seed))
            return self
        start = None
        if earlier is not None and len(earlier.triplets_) == len(self.triplets_):
            # Each multiplier starts at the same share of its triplet's new weight.
            shares = earlier.multipliers_ / np.maximum(earlier.triplet_weights_, 1e-300)
            start = shares * self.triplet_weights_
        solution = solve(
            constraints, self.lam, centre, start=start, tol=self.tol, max_iter=self.max_iter
        )
        self.multipliers_ = solution.multipliers
        self._set_solution(solution)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False  # relations alone are enough
        return tags
