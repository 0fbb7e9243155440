"""Least squared-residual metric learning (Liu, Guo, Zhang, Jojic and Wang, ICDM 2012)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from metriclab.arrays import Floats
from metriclab.learners.base import as_seed
from metriclab.learners.labelled import (
    check_positive,
    labelled_part,
    mean_variance,
    pair_differences,
)
from metriclab.learners.logdet import LogDetLearner
from metriclab.solvers.logdet import Loss
from metriclab.threads import single_blas_thread


class LSML(LogDetLearner):
    """Minimises tr M − log det M − d + w Σ max(0, d(a, b) − d(c, d))² over M ≻ 0.

    Each of the `n_constraints` terms sets a similar pair (a, b) against a dissimilar pair (c, d).
    w is `weight` / (`n_constraints` · the columns' mean variance), so units do not matter.

    Parameters
    ----------
    weight : float
        A larger one trusts the labels more, and Euclidean distance less.
    n_constraints : int
    tol, max_iter : float, int
        The tolerance of Newton's method, and its most steps.
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.
    converged_ : bool

    Examples
    --------
    >>> X = metriclab.ColumnEncoder().fit_transform(data.features)
    >>> LSML(n_components=2).fit_transform(X, data.labels).shape
    (187, 2)
    """

    def __init__(
        self,
        weight: float = 10.0,
        n_constraints: int = 1000,
        tol: float = 1e-4,
        max_iter: int = 200,
        random_state: Any = 0,
        n_components: int | None = None,
    ) -> None:
        self.weight = weight
        self.n_constraints = n_constraints
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_components = n_components

    @single_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_counts("n_constraints", "max_iter")
        check_positive(weight=self.weight)
        points, codes = labelled_part(*self._check_data(X, y))
        differences = pair_differences(
            points, codes, self.n_constraints, as_seed(self.random_state)
        )
        w = self.weight / (self.n_constraints * mean_variance(points))
        self._minimise(points, differences * np.sqrt(w), _squared_residuals)
        return self


def _squared_residuals(squares: Floats) -> Loss:
    """Σ max(0, √p − √q)², for the rows p and q of `squares`."""
    lengths = np.sqrt(squares)
    residuals = np.maximum(lengths[0] - lengths[1], 0)
    # A pair of zero length stays so under every metric, and has no slope.
    inverses = np.divide([[1], [-1]], lengths, out=np.zeros_like(lengths), where=lengths > 0)
    curvatures = (residuals > 0) * lengths[0] * lengths[1] / 2
    bends = np.sqrt(curvatures) * inverses * np.abs(inverses)
    return Loss(float(residuals @ residuals), residuals * inverses, bends)
