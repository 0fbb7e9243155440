"""Information-theoretic metric learning (Davis, Kulis, Jain, Sra and Dhillon, ICML 2007)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from metriclab.arrays import Floats
from metriclab.constraints.given import given_pairs
from metriclab.constraints.pairs import draw_pairs
from metriclab.learners.base import as_seed
from metriclab.learners.labelled import check_positive, labelled_part, pair_differences
from metriclab.learners.logdet import LogDetLearner
from metriclab.solvers.logdet import Loss
from metriclab.threads import single_blas_thread

PERCENTILES = (5, 95)
PERCENTILE_PAIRS = 2000
NEGLIGIBLE = 1e-6  # a squared length, as a share of the upper percentile


class ITML(LogDetLearner):
    """Minimises tr M − log det M − d + γ Σ (r − 1 − log r) over M ≻ 0.

    r is a pair's d² over its bound, and the sum runs over the similar pairs above `bounds_[0]` and
    the dissimilar pairs below `bounds_[1]`: the 5th and 95th percentiles of squared Euclidean
    distance. That is the paper's problem with its slack variables solved for. `n_constraints`
    pairs of each kind are drawn, and those of next to no length skipped.

    Parameters
    ----------
    gamma : float
        γ. A larger one holds the pairs to their bounds more strictly.
    n_constraints : int
        The pairs of each kind to draw from the labels.
    tol, max_iter : float, int
        The tolerance of Newton's method, and its most steps.
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.
    bounds_ : array
        The bounds on d² for similar and for dissimilar pairs.
    converged_ : bool

    Examples
    --------
    >>> X = metriclab.ColumnEncoder().fit_transform(data.features)
    >>> ITML(n_components=2).fit_transform(X, data.labels).shape
    (187, 2)
    >>> ITML().fit(X, pairs=[(0, 1, +1), (0, 2, -1)]).converged_
    True
    """

    def __init__(
        self,
        gamma: float = 1.0,
        n_constraints: int = 1000,
        tol: float = 1e-4,
        max_iter: int = 200,
        random_state: Any = 0,
        n_components: int | None = None,
    ) -> None:
        self.gamma = gamma
        self.n_constraints = n_constraints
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
    ) -> Self:
        """Learn from the labels y, or from your own `pairs`.

        Those are rows of (i, j, sign), with +1 for alike and −1 for unlike; or rows of (i, j),
        with the signs in y. `rows` is as in `MRML.fit`.
        """
        self._check_counts("n_constraints", "max_iter")
        check_positive(gamma=self.gamma)
        seed = as_seed(self.random_state)
        if pairs is None:
            points, codes = labelled_part(*self._check_data(X, y))
            differences = np.vstack(
                tuple(pair_differences(points, codes, self.n_constraints, seed))
            )
            similar = np.arange(len(differences)) < self.n_constraints
        else:
            points = self._check_points(X)
            self._check_rows_given(rows)
            ends, similar = given_pairs(pairs, y, len(points), rows)
            differences = points[ends[:, 0]] - points[ends[:, 1]]
        first, second = draw_pairs(np.arange(len(points)), PERCENTILE_PAIRS, seed).T
        squares = np.sum((points[first] - points[second]) ** 2, axis=1)
        squares = squares[squares > 0] if squares.any() else np.ones(1)
        # Copies that differ by rounding would put the lower bound, and with it M, next to zero.
        least = NEGLIGIBLE * np.percentile(squares, PERCENTILES[1])
        self.bounds_ = np.percentile(squares[squares > least], PERCENTILES)

        apart = np.vecdot(differences, differences) > least
        differences, similar = differences[apart], similar[apart]
        floors, ceilings = np.where(similar, 1, 0.0), np.where(similar, np.inf, 1)

        def loss(ratios: Floats) -> Loss:
            r = np.minimum(np.maximum(ratios, floors), ceilings)  # 1 where the bound is met
            value = self.gamma * float(np.sum(r - 1 - np.log(r)))
            return Loss(value, self.gamma * (1 - 1 / r), self.gamma**0.5 * (r != 1) / r)

        in_bounds = differences / np.sqrt(np.where(similar, *self.bounds_))[:, None]
        self._minimise(points, in_bounds[None], loss)
        return self
