"""Multi-relational metric learning (Pan and Le Capitaine, ESANN 2019)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from metriclab.arrays import Floats, Ints
from metriclab.constraints.given import given_pairs, given_relations, given_triplets
from metriclab.constraints.hinges import Constraints
from metriclab.constraints.judged import Judged
from metriclab.constraints.triplets import LABELS, NO_TRIPLETS, Triplets, can_draw, draw_triplets
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import as_relations
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.reuse import Reuse
from metriclab.solvers.dual import MAX_ITER, TOLERANCE, lower_bound, solve
from metriclab.solvers.stochastic import subgradient_descent
from metriclab.threads import single_blas_thread

DRAW_SIZES = (1000, 3000, 5000)


class MRML(MetricLearner):
    """Minimises (1 − α) ℓ_labels + α ℓ_relations + (λ/2) ‖M − prior · I / d‖² over M ⪰ 0.

    Each ℓ is a mean of max(0, 1 + d²(anchor, near) − d²(anchor, far)) over triplets of rows, and
    every relation counts alike.

    Parameters
    ----------
    alpha : float
        From 0, which learns from the labels alone, to 1, which learns from the relations alone.
    lam : float
        λ. A larger one keeps M nearer to its centre.
    n_constraints : int
        The number of triplets. Half come from the labels, and half from the relations.
    prior : float
        0 shrinks M towards zero, as the paper does; 1 towards Euclidean distance.
    sampling : "uniform" or "mined"
        "mined" takes every other label triplet from near neighbours.
    solver : "exact" or "sgd"
        "sgd" runs `max_iter` steps of the paper's optimiser, and records them in `steps_`.
    tol, max_iter : float, int
        The relative duality gap to reach, and the most steps to take.
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.
    fade : float
        From 0 to 1. The prior is multiplied by 1 − fade · α, so that the links can overrule it.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.
    triplets_, triplet_weights_ : array
        Rows of (anchor, near, far), and their weights.
    objective_, duality_gap_, converged_ : float, float, bool
        The objective reached, its relative distance from a lower bound, and whether that is `tol`
        or less.

    Examples
    --------
    >>> X = metriclab.ColumnEncoder().fit_transform(data.features)
    >>> MRML(n_components=2).fit(X, data.labels, relations=data.relations).transform(X).shape
    (187, 2)
    >>> MRML().fit(X, triplets=[(0, 1, 2), (3, 4, 5)]).converged_
    True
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
        n_components: int | None = None,
        fade: float = 0.0,
    ) -> None:
        self.alpha = alpha
        self.lam = lam
        self.n_constraints = n_constraints
        self.prior = prior
        self.fade = fade
        self.sampling = sampling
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
        relations: Mapping[str, Any] | None = None,
        *,
        triplets: ArrayLike | None = None,
        pairs: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        guessed: ArrayLike | None = None,
        reuse: Reuse | None = None,
    ) -> Self:
        """Learn from labels, relations, your own triplets, or some of these.

        Parameters
        ----------
        X : array of shape (rows, features)
        y : array of shape (rows,), optional
            None, NaN and "" mean unknown.
        relations : dict, optional
            From names to square sparse matrices, `Links` or `Memberships`.
        triplets : array of shape (count, 3), optional
            Row numbers of (anchor, near, far). They take the place of the labels' triplets.
        pairs : array of shape (count, 3), optional
            Rows of (i, j, +1 if alike or −1), as a person judged them. They add to the triplets,
            and a few outweigh them.
        rows : array of shape (rows,), optional
            If X is a part of the table that `relations` and `triplets` refer to, as it is in
            cross-validation: each row's number in that table.
        guessed : array of shape (rows,), optional
            `y`, with the classes that the links suggest for unlabelled rows. These give half of the
            triplets, and take 70% of α's weight.
        reuse : Reuse, optional
            Earlier work, which experiments pass in.
        """
        self._check_counts("n_constraints", "max_iter")
        self._check_choice("sampling", "uniform", "mined")
        self._check_choice("solver", "exact", "sgd")
        points, codes = self._check_data(X, y)
        count, relations = self.n_constraints, given_relations(relations, len(points), rows)
        judged, earlier = None, reuse.earlier if reuse else None
        if reuse is None and not (pairs is None and triplets is None):
            self._check_rows_given(rows)
        if pairs is not None:
            found, alike = given_pairs(pairs, None, len(points), rows)
            order = np.arange(len(points)) if not reuse or reuse.order is None else reuse.order
            judged = Judged.of(points, found, alike, order, as_seed(self.random_state))
            self._check_choice("solver", "exact")
        if triplets is not None:
            own = given_triplets(triplets, len(points), rows)
            return self._learn(points, self._beside_relations(own, points, relations), judged, None)
        if judged and not can_draw(codes, relations):
            return self._learn(points, NO_TRIPLETS, judged, earlier)
        guesses = None if guessed is None else self._check_data(X, guessed)[1]
        if reuse is None:
            drawn = self.draw(points, codes, relations, count, guesses)
            return self._learn(points, drawn, judged, None)
        # Drawn in a few fixed sizes and cut to length, so that a slider seldom mines anew.
        size = next((size for size in DRAW_SIZES if size >= count), count)
        key = type(self).__name__, self.sampling, self.random_state, size
        drawn = reuse.memo(
            key, lambda: self.draw(points, codes, relations, size, guesses, reuse.order)
        )
        return self._learn(points, drawn.first(count), judged, earlier)

    def draw(
        self,
        X: Floats,
        codes: Ints,
        relations: Mapping[str, Any] | None,
        count: int,
        guessed: Ints | None = None,
        order: Ints | None = None,
    ) -> Triplets:
        """The triplets that `fit` learns from. They do not depend on α or λ."""
        checked, seed = as_relations(relations, len(X)), as_seed(self.random_state)
        return draw_triplets(
            X, codes, checked, count, seed, self.sampling == "mined", guessed, order
        )

    def _beside_relations(self, own: Ints, X: Floats, relations: Mapping[str, Any]) -> Triplets:
        origins = np.full(len(own), LABELS)
        if all(relation.is_trivial for relation in relations.values()):
            return Triplets(own, origins, ())
        if self.alpha == 1:
            raise InputError("At α = 1 only the relations count, so the triplets would not.")
        drawn = self.draw(X, np.full(len(X), UNKNOWN), relations, max(self.n_constraints // 2, 1))
        rows, origins = np.vstack([own, drawn.rows]), np.hstack([origins, drawn.origins])
        return Triplets(rows, origins, drawn.relation_names)

    def _learn(self, X: Floats, triplets: Triplets, judged: Judged | None, earlier: Any) -> Self:
        for name in ("alpha", "fade"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise InputError(f"{name} must be between 0 and 1, not {value}.")
        if not (0 < self.lam < np.inf and 0 <= self.prior < np.inf):
            raise InputError(
                f"lam must be positive and prior not negative, not {self.lam} and {self.prior}."
            )
        self.triplets_, self.triplet_weights_ = triplets.rows, triplets.weights(self.alpha)
        self.relations_, self.triplet_origins_ = triplets.relation_names, triplets.origins
        constraints = Constraints.from_triplets(X, self.triplets_, self.triplet_weights_)
        overruled = self.triplet_weights_[triplets.origins != LABELS].sum()
        if judged:
            left, right = (side * judged.scales for side in (constraints.left, constraints.right))
            constraints = replace(constraints, left=left, right=right) + judged.constraints
            overruled = max(overruled, judged.trust)
        self._weights = constraints.weights
        centre = self.prior * (1 - self.fade * overruled) * np.eye(X.shape[1]) / X.shape[1]
        if self.solver == "sgd":
            seed = as_seed(self.random_state)
            steps = subgradient_descent(constraints, self.lam, centre, self.max_iter, seed)
            self._set_steps(steps, X)
            return self
        start = None
        if earlier is not None and len(earlier._weights) == len(constraints):
            # Each multiplier starts at the same share of its triplet's new weight.
            shares = earlier.multipliers_ / np.maximum(earlier._weights, 1e-300)
            start = shares * self._weights
            if earlier.lam != self.lam:  # where nearly all triplets are met, they scale with λ
                scaled = np.minimum(start * self.lam / earlier.lam, self._weights)
                start = max(
                    start, scaled, key=lambda a: lower_bound(constraints, a, self.lam, centre)
                )
        solution = solve(
            constraints, self.lam, centre, start=start, tol=self.tol, max_iter=self.max_iter
        )
        self.multipliers_ = solution.multipliers
        if judged:
            solution = replace(solution, metric=solution.metric * np.outer(*[judged.scales] * 2))
        self._set_solution(solution, X)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False  # relations alone are enough
        return tags
