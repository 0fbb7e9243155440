"""Neighbourhood components analysis (Goldberger, Roweis, Hinton and Salakhutdinov, NIPS 2004)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.neighbors import NeighborhoodComponentsAnalysis

from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.labelled import labelled_part, mean_variance
from metriclab.threads import single_blas_thread


class NCA(MetricLearner):
    """Maximises Σᵢ Σ_{j in i's class} pᵢⱼ, with pᵢⱼ ∝ exp(−d²(xᵢ, xⱼ)), by scikit-learn's solver.

    It starts from the identity over the columns' mean variance. That solver holds n × n arrays,
    so it is given a sample of at most `max_rows` rows.

    Parameters
    ----------
    max_iter : int
        The most steps of L-BFGS.
    max_rows : int
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.
    n_iter_ : int

    Examples
    --------
    >>> X = metriclab.ColumnEncoder().fit_transform(data.features)
    >>> NCA(n_components=2).fit_transform(X, data.labels).shape
    (187, 2)
    """

    def __init__(
        self,
        max_iter: int = 50,
        max_rows: int = 2000,
        random_state: Any = 0,
        n_components: int | None = None,
    ) -> None:
        self.max_iter = max_iter
        self.max_rows = max_rows
        self.random_state = random_state
        self.n_components = n_components

    @single_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_counts("max_iter", "max_rows")
        points, codes = labelled_part(*self._check_data(X, y))
        rows = np.random.default_rng(as_seed(self.random_state)).permutation(len(points))
        rows, variance = np.sort(rows[: self.max_rows]), mean_variance(points)
        inner = NeighborhoodComponentsAnalysis(init="identity", max_iter=self.max_iter)
        inner.fit((points[rows] - points.mean(axis=0)) / np.sqrt(variance), codes[rows])
        self.n_iter_ = inner.n_iter_
        self._set_metric(inner.components_.T @ inner.components_ / variance, points)
        return self
