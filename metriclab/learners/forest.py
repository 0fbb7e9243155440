"""A random forest's proximities, as a metric that is not linear."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted, validate_data

from metriclab.arrays import Bools, Floats, Ints
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.labelled import labelled_part
from metriclab.threads import on_every_core, single_blas_thread

AXES = 8
AXES_WEIGHT = 0.3
MAX_ROWS = 10_000  # that one tree is grown on
MIN_ROWS = 2000
MAX_CELLS = 5e7  # rows × classes × trees: every node holds a number for each class


class Forest(MetricLearner):
    """Rows are near if a random forest's trees put them in the same leaves.

    A row's proximity to each training row adds up, over the trees, the leaves that they share.
    `transform` sums those proximities by class, which gives the forest's class shares, and adds
    their leading principal axes, which tell the rows of one class apart. A training row is placed
    only by the trees that were grown without it, so it lies as a new row would. There is no matrix
    M.

    Parameters
    ----------
    n_trees : int
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.

    Attributes
    ----------
    forest_ : sklearn.ensemble.RandomForestClassifier
    feature_importances_ : array
        Each column's share of what the trees' splits gained.

    Examples
    --------
    >>> X = metriclab.ColumnEncoder().fit_transform(data.features)
    >>> Forest(n_trees=20, n_components=2).fit_transform(X, data.labels).shape
    (187, 2)
    """

    weighs_columns = True

    def __init__(
        self, n_trees: int = 150, random_state: Any = 0, n_components: int | None = None
    ) -> None:
        self.n_trees = n_trees
        self.random_state = random_state
        self.n_components = n_components

    @single_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_counts("n_trees")
        points, codes = labelled_part(*self._check_data(X, y))
        n, seed = len(points), as_seed(self.random_state)
        n_classes = len(np.unique(codes))
        each = min(n, MAX_ROWS, int(MAX_CELLS / n_classes / self.n_trees))
        if each < min(n, MIN_ROWS):
            raise InputError(
                f"A forest of {self.n_trees} trees for {n_classes:,} classes would take gigabytes. "
                "Use a linear method."
            )
        threads = -1 if n >= MIN_ROWS else None  # small trees hold the interpreter's lock
        self.forest_ = RandomForestClassifier(
            self.n_trees, max_samples=each, random_state=seed, n_jobs=threads
        )
        self.feature_importances_ = self.forest_.fit(points, codes).feature_importances_
        trees = [tree.tree_ for tree in self.forest_.estimators_]
        self._first_nodes = np.cumsum([0, *(tree.node_count for tree in trees)])

        is_outside = np.ones((n, self.n_trees), dtype=bool)
        for tree, drawn in enumerate(self.forest_.estimators_samples_):
            is_outside[drawn, tree] = False
        leaves = self._leaves(points)
        sample = self._weights(leaves[:: 1 + n // MIN_ROWS])
        # The first axis is the mean, since nothing is centred.
        _, _, axes = randomized_svd(sample, min(AXES + 1, n), n_iter=3, random_state=seed)
        spread = (sample @ axes[1:].T).var(axis=0).sum() ** 0.5 or 1
        shares = np.vstack([tree.value[:, 0] for tree in trees], dtype=np.float32)
        self._nodes = np.hstack([shares, AXES_WEIGHT / spread * axes[1:].T], dtype=np.float32)

        is_outside[~is_outside.any(axis=1)] = True
        placed = self._weights(leaves, is_outside) @ self._nodes
        self._placed = pd.DataFrame(placed).groupby(_fingerprints(points)).mean()
        self._axes = np.eye(placed.shape[1])
        if self.n_components is not None:
            widest = np.linalg.eigh(np.cov(placed.T))[1][:, ::-1][:, : self.n_components]
            self._axes = np.pad(widest, [(0, 0), (0, self.n_components - widest.shape[1])])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "forest_")
        points = validate_data(self, X, dtype=np.float64, reset=False)
        places = self._placed.index.get_indexer(_fingerprints(points))
        embedded = self._placed.to_numpy(np.float64)[places]
        new = np.flatnonzero(places < 0)
        for start in range(0, len(new), MAX_ROWS):
            rows = new[start : start + MAX_ROWS]
            embedded[rows] = self._weights(self._leaves(points[rows])) @ self._nodes
        return embedded @ self._axes

    @property
    def _n_features_out(self) -> int:
        return int(self._axes.shape[1])

    def _leaves(self, X: Floats) -> Ints:
        """For each row and tree, the leaf's number among the nodes of all trees."""
        narrow = np.ascontiguousarray(X, dtype=np.float32)
        trees = [tree.tree_ for tree in self.forest_.estimators_]
        blocks = np.array_split(narrow, 1 + len(X) // MAX_ROWS)
        leaves = on_every_core(lambda rows: np.array([t.apply(rows) for t in trees]).T, blocks)
        return np.vstack(leaves) + self._first_nodes[:-1]

    def _weights(self, leaves: Ints, counted: Bools | None = None) -> sparse.csr_array:
        """A row for each row, which takes the mean over its leaves in the trees that count."""
        weights = np.ones(leaves.shape, np.float32) if counted is None else counted.astype("f4")
        weights /= weights.sum(axis=1, keepdims=True)
        starts = np.arange(len(leaves) + 1) * leaves.shape[1]
        shape = len(leaves), self._first_nodes[-1]
        return sparse.csr_array((weights.ravel(), leaves.ravel(), starts), shape)


def _fingerprints(X: Floats) -> np.ndarray:
    """Equal for rows that the trees, which work in single precision, cannot tell apart."""
    return pd.util.hash_pandas_object(pd.DataFrame(X.astype(np.float32)), index=False).to_numpy()
