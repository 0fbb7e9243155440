"""A reconstruction of L-DML (Zha, Mei, Wang, Wang and Hua, IJCAI 2009)."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigvalsh

from metriclab.arrays import Floats, Ints
from metriclab.data.labels import UNKNOWN
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner
from metriclab.learners.labelled import check_positive
from metriclab.learners.reuse import Reuse
from metriclab.learners.tasks import Tasks
from metriclab.threads import single_blas_thread

WEIGHT_TOLERANCE = 1e-6


class LDML(MetricLearner):
    """A reconstruction from the paper's abstract. Over M ≻ 0 and μ on the simplex it minimises

        Σ μ_k tr(M_k⁻¹ M) − log det M + γ_s tr(S M) − γ_d tr(D M) + γ ‖μ‖²

    S and D are the mean of (x − y)(x − y)ᵀ over the target's similar and dissimilar pairs. M_k is
    source k's RDML metric, learned with `source_lam`, plus `floor` times its mean eigenvalue and
    scaled to determinant 1, so that the first two terms are LogDet divergences.

    With n labels, γ_s = `pull` · n / mean_k tr(M_k (S + D)); γ_d is the share `push` of the value
    at which the minimum ceases to exist; γ = `evenness` · d. Exact steps in M and in μ alternate
    from equal weights to a local minimum. `source_weights_` is μ, in the order of `tasks_`, whose
    last is the target. With no source, the identity stands in for one.

    Parameters
    ----------
    pull, push, evenness, floor : float
        As above.
    source_lam, n_constraints : float, int
        RDML's settings for the sources.
    max_iter : int
        The most alternations.
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.
    tasks_ : list
        The tasks' names, target last.
    source_metrics_, source_weights_ : array

    Examples
    --------
    >>> birds = metriclab.load_sample("penguins")
    >>> X = metriclab.ColumnEncoder().fit_transform(birds.features) / 2
    >>> LDML().fit(X, birds.labels, birds.tasks, "Gentoo").source_weights_.shape
    (2,)
    """

    def __init__(
        self,
        pull: float = 5.0,
        push: float = 0.9,
        evenness: float = 0.3,
        floor: float = 0.1,
        source_lam: float = 1e-3,
        n_constraints: int = 5000,
        max_iter: int = 100,
        random_state: Any = 0,
        n_components: int | None = None,
    ) -> None:
        self.pull = pull
        self.push = push
        self.evenness = evenness
        self.floor = floor
        self.source_lam = source_lam
        self.n_constraints = n_constraints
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
        """`tasks` names each row's task. Every task but `target` is a source."""
        self._check_counts("n_constraints")
        found = self._check_tasks(X, y, tasks, target, reuse)
        metrics = found.source_metrics(self.n_constraints, self.source_lam)
        return self._transfer(found.target.X[found.target.rows], found.target.codes, metrics)

    @single_blas_thread()
    def fit_target(self, X: ArrayLike, y: ArrayLike, source_metrics: ArrayLike) -> Self:
        """Learn from the target's rows and sources already trained, such as the `source_metrics_`
        of an earlier LDML or TML."""
        points, codes = self._check_data(X, y)
        Tasks.split(points, codes, None, None, 0)  # checks that there are two classes
        metrics, d = np.asarray(source_metrics, dtype=np.float64), points.shape[1]
        if metrics.shape[1:] != (d, d):
            raise InputError(f"source_metrics must have shape (k, {d}, {d}), not {metrics.shape}.")
        return self._transfer(points, codes, metrics)

    def _transfer(self, X: Floats, codes: Ints, source_metrics: Floats) -> Self:
        self._check_counts("max_iter")
        check_positive(pull=self.pull, evenness=self.evenness, floor=self.floor)
        if not 0 <= self.push < 1:
            raise InputError(f"push must be at least 0 and below 1, not {self.push}.")
        X, codes, d = X[codes != UNKNOWN], codes[codes != UNKNOWN], X.shape[1]
        sources = source_metrics if len(source_metrics) else np.eye(d)[None]
        priors = np.stack([_with_unit_determinant(source, self.floor) for source in sources])
        inverses = np.linalg.inv(priors)
        similar, dissimilar = _pair_scatters(X, codes)
        spread = float(np.vdot(priors.mean(axis=0), similar + dissimilar))
        self.gamma_s_ = self.pull * len(X) / (spread or 1)
        pulled = inverses + self.gamma_s_ * similar
        steepest = max(eigvalsh(dissimilar, matrix)[-1] for matrix in pulled)
        self.gamma_d_ = self.push / (steepest or 1)
        precisions = pulled - self.gamma_d_ * dissimilar

        weights, moved, self.n_iter_ = np.full(len(priors), 1 / len(priors)), np.inf, 0
        while True:
            metric = np.linalg.inv(np.tensordot(weights, precisions, axes=1))
            if moved <= WEIGHT_TOLERANCE or self.n_iter_ == self.max_iter:
                break
            costs = np.tensordot(inverses, metric, axes=2)
            previous, weights = weights, _project_on_simplex(-costs / (2 * self.evenness * d))
            moved, self.n_iter_ = np.abs(weights - previous).max(), self.n_iter_ + 1
        self.source_metrics_, self.source_weights_ = source_metrics, weights[: len(source_metrics)]
        self._set_metric((metric + metric.T) / 2, X)
        return self


def _with_unit_determinant(metric: Floats, floor: float) -> Floats:
    d = len(metric)
    definite = metric + floor * (metric.trace() / d or 1) * np.eye(d)
    return definite / np.exp(np.linalg.slogdet(definite).logabsdet / d)


def _pair_scatters(X: Floats, codes: Ints) -> tuple[Floats, Floats]:
    """S and D, from the sums over all pairs of a set: its size times its scatter."""

    def over_pairs(rows: Floats) -> Floats:
        centred = rows - rows.mean(axis=0)
        return len(rows) * centred.T @ centred

    X = X - X[0]  # so that a constant column is exactly zero
    classes, sizes = np.unique(codes, return_counts=True)
    similar = np.sum([over_pairs(X[codes == code]) for code in classes], axis=0)
    n_similar, n_dissimilar = sizes @ (sizes - 1) / 2, sizes @ (len(X) - sizes) / 2
    return similar / max(n_similar, 1), (over_pairs(X) - similar) / n_dissimilar


def _project_on_simplex(point: Floats) -> Floats:
    thresholds = (np.sort(point)[::-1].cumsum() - 1) / np.arange(1, len(point) + 1)
    return np.maximum(point - thresholds.max(), 0)
