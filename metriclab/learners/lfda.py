"""Local Fisher discriminant analysis (Sugiyama, JMLR 2007)."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from metriclab.arrays import Floats, Ints
from metriclab.learners.base import MetricLearner
from metriclab.learners.labelled import check_positive, labelled_part
from metriclab.neighbours.search import distinct_rows
from metriclab.solvers.psd import project_psd
from metriclab.threads import single_blas_thread

CLEAR_OF_ROUNDING = 1e3  # how many times its rounding error an s² must be
BLOCK_ENTRIES = 2**17  # small enough to stay in the processor's cache
LEAST_EXPONENT = -40  # arithmetic is slow where it underflows


class LFDA(MetricLearner):
    """M = Σ λ φφᵀ over the solutions of S_b φ = λ S_w φ with φᵀ S_w φ = 1, or S_w⁻¹ S_b S_w⁻¹.

    Each S is ½ Σ Wᵢⱼ (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ. Inside a class of n_c rows, W is A / n_c for S_w and
    A (1/n − 1/n_c) for S_b; across classes it is 0 and 1/n. Aᵢⱼ = exp(−‖xᵢ − xⱼ‖² / sᵢsⱼ), and s is
    the distance to the `n_neighbors`-th classmate at a non-zero distance. On standardised columns,
    S_w gains `ridge` times its mean eigenvalue, since it is often singular.

    Parameters
    ----------
    n_neighbors : int
        A larger one treats each class more as one lump.
    ridge : float
    max_class_rows : int
        Time grows as the square of a class's distinct rows. Of a class with more than this, a
        sample stands for all in A.
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.

    Examples
    --------
    >>> X = metriclab.ColumnEncoder().fit_transform(data.features)
    >>> LFDA(n_components=2).fit_transform(X, data.labels).shape
    (187, 2)
    """

    def __init__(
        self,
        n_neighbors: int = 7,
        ridge: float = 1e-3,
        n_components: int | None = None,
        max_class_rows: int = 4000,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.ridge = ridge
        self.n_components = n_components
        self.max_class_rows = max_class_rows

    @single_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_counts("n_neighbors", "max_class_rows")
        check_positive(ridge=self.ridge)
        points, codes = labelled_part(*self._check_data(X, y))
        points -= points[0]  # so that a constant column is exactly zero
        points -= points.mean(axis=0)
        n, d = points.shape
        total = points.T @ points
        within, between = np.zeros((d, d)), total.copy()
        for code in np.unique(codes):
            members = points[codes == code]
            distinct, copies = _distinct_sample(members, self.max_class_rows)
            members -= (centre := members.mean(axis=0))
            local = _local_scatter(distinct - centre, copies, self.n_neighbors)
            local *= (len(members) / copies.sum()) ** 2
            within += local / len(members)
            between += local * (1 / n - 1 / len(members)) - len(members) / n * members.T @ members
        spreads = np.sqrt(np.where(total.diagonal() > 0, total.diagonal(), 1))
        units = np.outer(spreads, spreads)
        within, between = within / units, between / units
        within += self.ridge * max(within.trace() / d, 1e-9) * np.eye(d)
        inverse = np.linalg.inv(within)
        self._set_metric(project_psd(inverse @ between @ inverse) / units, points)
        return self


def _distinct_sample(members: Floats, limit: int) -> tuple[Floats, Ints]:
    """Distinct rows, and the copies of each. The sample does not depend on the rows' order."""
    firsts, places = distinct_rows(members)
    if len(firsts) > limit:
        order = np.argsort(members @ np.random.default_rng(0).normal(size=members.shape[1]))
        places = places[order[np.linspace(0, len(order), 2 * limit + 1)[1::2].astype(int)]]
    kept, copies = np.unique(places, return_counts=True)
    return members[firsts[kept]], copies


def _local_scatter(members: Floats, copies: Ints, n_neighbors: int) -> Floats:
    """½ Σ Aᵢⱼ (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ = Xᵀ (diag(A 1) − A) X, for one centred class."""
    n, d = members.shape
    if n == 1:
        return np.zeros((d, d))
    unit = np.abs(members).max()  # keeps the squares within single precision's range
    points, ones = members / unit, np.ones(n)
    norms = np.vecdot(points, points)
    # Row i of left times row j of right is ‖xᵢ − xⱼ‖².
    left = np.column_stack([points, norms, ones])
    right = np.column_stack([-2 * points, ones, norms])
    # Single precision is twice as fast, and enough unless neighbours are very close.
    for dtype in (np.float32, np.float64):
        squares = _squared_scales(left.astype(dtype), right.astype(dtype), copies, n_neighbors)
        least = CLEAR_OF_ROUNDING * np.finfo(dtype).eps * norms
        if np.all(squares > least):
            break
    scales = np.sqrt(np.maximum(squares, least))[:, None]
    left, right = (-left / scales).astype(dtype), (right / scales).astype(dtype)
    weighted = np.column_stack([points, ones]) * copies[:, None]
    padded = weighted.astype(dtype)
    sums = np.zeros_like(padded)  # A X, and A 1
    for rows in _row_blocks(n, n):
        # A is symmetric: only the part from the diagonal rightwards is computed.
        affinity = left[rows] @ right[rows.start :].T
        np.exp(affinity.clip(LEAST_EXPONENT, 0, out=affinity), out=affinity)
        np.fill_diagonal(affinity, 0)  # it would cancel, but for rounding
        sums[rows] += affinity @ padded[rows.start :]
        sums[rows.stop :] += affinity[:, len(affinity) :].T @ padded[rows]
    return unit * weighted[:, :-1].T @ (members * sums[:, -1:] - unit * sums[:, :-1])


def _squared_scales(left: Floats, right: Floats, copies: Ints, n_neighbors: int) -> Floats:
    """Each distinct row's s²; the farthest classmate stands in where there are too few."""
    owners = np.arange(len(left)).repeat(np.minimum(copies, n_neighbors))
    columns, count = np.ascontiguousarray(right[owners].T), min(n_neighbors, len(owners))
    nearest = np.empty((len(left), count))
    for rows in _row_blocks(len(left), len(owners)):
        squares = left[rows] @ columns
        own = np.arange(*owners.searchsorted([rows.start, rows.stop]))
        squares[owners[own] - rows.start, own] = np.inf
        for rank in range(count):  # for a few neighbours, twice as fast as a partition
            closest = np.arange(len(squares)), squares.argmin(axis=1)
            nearest[rows, rank], squares[closest] = squares[closest], np.inf
    return nearest.max(axis=1, where=np.isfinite(nearest), initial=0)


def _row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    height = max(BLOCK_ENTRIES // n_columns, 16)
    return (slice(start, min(start + height, n_rows)) for start in range(0, n_rows, height))
