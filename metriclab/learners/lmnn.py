"""Large-margin nearest neighbours (Weinberger and Saul, JMLR 2009), regularised."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from metriclab.arrays import Floats, Ints
from metriclab.constraints.hinges import Constraints
from metriclab.data.labels import labelled_rows
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner, as_seed
from metriclab.learners.labelled import check_positive, labelled_part
from metriclab.neighbours.search import count_copies, nearest, nearest_others
from metriclab.solvers.dual import MAX_ITER, solve
from metriclab.solvers.psd import psd_root
from metriclab.threads import single_blas_thread


class LMNN(MetricLearner):
    """Minimises (λ/2d) ‖u M‖² plus the mean, over rows i and their nearest classmates j, of

        (1 − μ) d²(i, j)  +  μ Σ_l max(0, 1 + d²(i, j) − d²(i, l))

    over M ⪰ 0, where l runs over the rows of other classes. u is `unit_`, the mean squared
    Euclidean distance to a near impostor, so λ has no units.

    Each round adds the violated triplets among every row's `n_impostors` nearest impostors, and
    solves again, until they would add under `tol` of the objective or `max_rounds` have passed.
    `objective_` and `duality_gap_` are those of `triplets_`. The mean is over a sample of
    `max_anchors` distinct rows if there are more.

    Parameters
    ----------
    n_neighbors : int
        The classmates that each row pulls in.
    mu, lam : float
        μ, the weight of pushing against pulling, and λ.
    n_impostors, max_anchors, max_rounds : int
        Limits on the search for triplets.
    tol, max_iter : float, int
        The relative duality gap to reach, and the most steps to take.
    random_state : int
    n_components : int, optional
        Keep only this many axes: those along which the embedded rows spread most.

    Attributes
    ----------
    metric_, components_ : array
        M, and an L with LᵀL = M.
    triplets_ : array
        Rows of (anchor, near, far).
    objective_, duality_gap_, converged_ : float, float, bool
        As in `MRML`.

    Examples
    --------
    >>> X = metriclab.ColumnEncoder().fit_transform(data.features)
    >>> LMNN(n_components=2).fit_transform(X, data.labels).shape
    (187, 2)
    """

    def __init__(
        self,
        n_neighbors: int = 3,
        mu: float = 0.5,
        lam: float = 0.1,
        n_impostors: int = 5,
        max_anchors: int = 2000,
        max_rounds: int = 5,
        tol: float = 1e-2,
        max_iter: int = MAX_ITER,
        random_state: Any = 0,
        n_components: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.mu = mu
        self.lam = lam
        self.n_impostors = n_impostors
        self.max_anchors = max_anchors
        self.max_rounds = max_rounds
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_components = n_components

    @single_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_counts("n_neighbors", "n_impostors", "max_anchors", "max_rounds", "max_iter")
        check_positive(lam=self.lam)
        if not 0 < self.mu <= 1:
            raise InputError(f"mu must be above 0 and at most 1, not {self.mu}.")
        all_points, all_codes = self._check_data(X, y)
        points, codes = labelled_part(all_points, all_codes)
        n, d = points.shape
        # One row stands for all its copies, or they would crowd out every other impostor.
        copies = count_copies(np.column_stack([points, codes]))
        distinct = np.flatnonzero(copies)
        anchors = distinct[np.bincount(codes)[codes[distinct]] > 1]
        rng = np.random.default_rng(as_seed(self.random_state))
        anchors = np.sort(rng.permutation(anchors)[: self.max_anchors])

        def mine(embedded: Floats) -> Ints:
            return _nearest(embedded, codes, anchors, distinct, self.n_impostors, classmates=False)

        targets = _nearest(points, codes, anchors, np.arange(n), self.n_neighbors, classmates=True)
        impostors = mine(points)
        self.unit_ = float(_squared_lengths(points, impostors).mean()) or 1.0
        points = points / np.sqrt(self.unit_)
        shares = copies / copies[targets[:, 0]].sum()
        pulls = points[targets[:, 0]] - points[targets[:, 1]]
        lam = self.lam / d
        centre = -(1 - self.mu) / lam * (pulls.T * shares[targets[:, 0]]) @ pulls
        offset = -lam / 2 * float(np.sum(centre**2))

        def weigh(triplets: Ints) -> Floats:
            return self.mu * shares[triplets[:, 0]] * copies[triplets[:, 2]]

        triplets, _ = _join(points, targets, impostors)
        start = np.zeros(len(triplets))
        for n_rounds in range(1, self.max_rounds + 1):
            constraints = Constraints.from_triplets(points, triplets, weigh(triplets))
            solution = solve(
                constraints,
                lam,
                centre,
                start=start,
                offset=offset,
                tol=self.tol,
                max_iter=self.max_iter,
            )
            if n_rounds == self.max_rounds:
                break
            embedded = points @ psd_root(solution.metric)
            found, losses = _join(embedded, targets, mine(embedded))
            keys = [np.ravel_multi_index(tuple(part.T), (n, n, n)) for part in (found, triplets)]
            new = (losses > 0) & ~np.isin(keys[0], keys[1], assume_unique=True)
            if weigh(found[new]) @ losses[new] <= self.tol * solution.objective:
                break
            triplets = np.concatenate([triplets, found[new]])
            start = np.concatenate([solution.multipliers, np.zeros(new.sum())])
        self.triplets_, self.n_rounds_ = labelled_rows(all_codes)[triplets], n_rounds
        self._set_solution(replace(solution, metric=solution.metric / self.unit_), points)
        return self


def _nearest(
    X: Floats, codes: Ints, anchors: Ints, candidates: Ints, count: int, *, classmates: bool
) -> Ints:
    """Rows of (anchor, other): each anchor's nearest candidates inside or outside its class."""
    pairs = []
    for code in np.unique(codes[anchors]):
        members = anchors[codes[anchors] == code]
        others = candidates[(codes[candidates] == code) == classmates]
        if classmates:
            near = nearest_others(X[others], others.searchsorted(members), count)
        else:
            near = nearest(X[members], X[others], count)[0]
        pairs.append(np.column_stack([members.repeat(near.shape[1]), others[near].ravel()]))
    found = np.concatenate(pairs)
    return found[found[:, 0].argsort(kind="stable")]


def _squared_lengths(X: Floats, pairs: Ints) -> Floats:
    differences = X[pairs[:, 0]] - X[pairs[:, 1]]
    return np.vecdot(differences, differences)


def _join(X: Floats, targets: Ints, impostors: Ints) -> tuple[Ints, Floats]:
    """Every triplet of an anchor, one of its targets and one of its impostors, and its loss."""
    starts = impostors[:, 0].searchsorted(targets[:, 0])
    counts = impostors[:, 0].searchsorted(targets[:, 0], side="right") - starts
    near = np.arange(len(targets)).repeat(counts)
    far = np.arange(len(near)) + (starts + counts - counts.cumsum())[near]
    shortfalls = 1 + _squared_lengths(X, targets)[near] - _squared_lengths(X, impostors)[far]
    return np.column_stack([targets[near], impostors[far, 1]]), np.maximum(shortfalls, 0)
