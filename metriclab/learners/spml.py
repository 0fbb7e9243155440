"""Structure-preserving metric learning (Shaw, Huang and Jebara, NIPS 2011)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from metriclab.arrays import Bools, Floats, Ints
from metriclab.constraints.triplets import Triplets, draw_triplets
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Relation, as_relations
from metriclab.errors import InputError
from metriclab.learners.base import as_seed
from metriclab.learners.mrml import MRML
from metriclab.solvers.dual import MAX_ITER, TOLERANCE


class SPML(MRML):
    """Minimises the mean of max(0, 1 + d²(anchor, near) − d²(anchor, far)), plus
    (λ/2) ‖M − prior · I / d‖², over M ⪰ 0.

    Some relation joins the anchor to `near`, and none joins it to `far`: this is MRML with α = 1
    on the union of the relations. Labels are not used.

    Parameters
    ----------
    lam : float
        λ. A larger one keeps M nearer to its centre.
    n_constraints : int
        The number of triplets.
    prior, solver, tol, max_iter, random_state, n_components
        As in `MRML`.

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
    >>> SPML().fit(X, relations=data.relations).triplets_.shape
    (200, 3)
    """

    alpha = 1.0
    sampling = "uniform"
    fade = 0.0

    def __init__(
        self,
        lam: float = 0.5,
        n_constraints: int = 200,
        prior: float = 0.0,
        solver: str = "exact",
        tol: float = TOLERANCE,
        max_iter: int = MAX_ITER,
        random_state: Any = 0,
        n_components: int | None = None,
    ) -> None:
        self.lam = lam
        self.n_constraints = n_constraints
        self.prior = prior
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_components = n_components

    def draw(
        self,
        X: Floats,
        codes: Ints,
        relations: Mapping[str, Any] | None,
        count: int,
        guessed: Ints | None = None,
        order: Ints | None = None,
    ) -> Triplets:
        parts = [part for part in as_relations(relations, len(X)).values() if not part.is_trivial]
        if not parts:
            raise InputError("SPML needs a relation that is neither empty nor complete.")
        union, unlabelled = {"union": _Union(parts)}, np.full(len(X), UNKNOWN)
        seed = as_seed(self.random_state)
        try:
            return draw_triplets(X, unlabelled, union, count, seed, order=order)
        except InputError:
            raise InputError(
                "SPML needs unrelated entities, but together the relations join nearly every pair."
            ) from None


class _Union:
    """The sum of several relations, as far as drawing triplets needs it."""

    is_trivial = False

    def __init__(self, parts: Sequence[Relation]) -> None:
        self.parts, self.n_entities = parts, parts[0].n_entities
        ones = np.ones(self.n_entities)
        totals = np.array([part.sum_neighbours(ones).sum() for part in parts])
        self.shares = totals / totals.sum()

    def among(self, entities: Ints) -> "_Union":
        return _Union([part.among(entities) for part in self.parts])

    def joins(self, sources: Ints, targets: Ints) -> Bools:
        return np.logical_or.reduce([part.joins(sources, targets) for part in self.parts])

    def draw_pairs(self, rng: np.random.Generator, count: int) -> tuple[Ints, Ints]:
        """Related pairs, each in proportion to its weight summed over the relations."""
        origins = rng.choice(len(self.parts), count, p=self.shares)
        pairs = np.empty((2, count), dtype=np.intp)
        for origin in np.unique(origins):
            places = np.flatnonzero(origins == origin)
            pairs[:, places] = self.parts[origin].draw_pairs(rng, len(places))
        return pairs[0], pairs[1]
