"""Neighbourhood components analysis (Goldberger, Roweis, Hinton and Salakhutdinov, NIPS 2004)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from metriclab.arrays import Floats, Ints
from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.labelled import labelled_part, mean_variance
from metriclab.threads import single_blas_thread

TOLERANCE = 1e-5
ROWS_AT_ONCE = 128
LEAST_EXPONENT = -40  # arithmetic is slow where it underflows


class NCA(MetricLearner):
    """Maximises Σᵢ Σ_{j in i's class} pᵢⱼ, with pᵢⱼ ∝ exp(−d²(xᵢ, xⱼ)), by L-BFGS.

    It starts from the identity over the columns' mean variance. A step compares all pairs of
    rows, so it is given a sample of at most `max_rows` rows.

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
        sample = (points[rows] - points.mean(axis=0)) / np.sqrt(variance)
        start, options = np.eye(sample.shape[1]), {"maxiter": self.max_iter}
        given = sample, codes[rows]
        found = minimize(
            _loss, start.ravel(), given, "L-BFGS-B", jac=True, tol=TOLERANCE, options=options
        )
        self.n_iter_, factor = found.nit, found.x.reshape(start.shape)
        self._set_metric(factor.T @ factor / variance, points)
        return self


def _loss(flat: Floats, X: Floats, codes: Ints) -> tuple[float, Floats]:
    """−Σ pᵢ with pᵢ = Σ_{j in i's class} pᵢⱼ, and its gradient in L:

        2 L Σᵢⱼ wᵢⱼ (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ,    wᵢⱼ = pᵢⱼ ([same class] − pᵢ)

    In single precision and a few rows at a time, it is several times as fast as scikit-learn's.
    """
    factor, points = flat.reshape(X.shape[1], -1), X.astype(np.float32)
    embedded = X @ factor.T
    left = np.column_stack([2 * embedded, -np.ones(len(X))]).astype(np.float32)
    right = np.vstack([embedded.T, np.vecdot(embedded, embedded)]).astype(np.float32)
    total, pulled, received = 0.0, np.empty_like(X), np.zeros(len(X))
    for start in range(0, len(X), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        odds = left[rows] @ right  # ‖Lxᵢ‖² − d²(xᵢ, xⱼ)
        np.fill_diagonal(odds[:, rows], -np.inf)
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(np.maximum(odds, LEAST_EXPONENT, out=odds), out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        weights = odds * (codes[rows, None] == codes)
        chances = weights.sum(axis=1, keepdims=True)
        weights -= np.multiply(odds, chances, out=odds)
        total += float(chances.sum(dtype=float))
        pulled[rows] = weights @ points
        received += weights.sum(axis=0)  # each row of w sums to zero
    cross = X.T @ pulled
    return -total, (2 * factor @ ((X.T * received) @ X - cross - cross.T)).ravel()
