"""The two kinds of relation: links between entities, and membership of groups.

Both answer the same questions without forming an n × n dense array or expanding a group.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from metriclab.arrays import Bools, Floats, Ints
from metriclab.errors import InputError

_STRAY_SHARE = 0.01
_FEWEST_PAIRS_FOR_A_STRAY = 5


@dataclass(frozen=True, eq=False)
class Links:
    """Weighted links as listed: `matrix[source, target]` is positive, the diagonal is empty.

    Make one with `Links.from_matrix`.

    Parameters
    ----------
    matrix : sparse array of shape (entities, entities)
    directed : bool
        If not, a link joins both ways, however it is listed.

    Attributes
    ----------
    size : int
        The number of links; a symmetric one counts once.
    adjacency : sparse array
        `matrix`, made symmetric unless it is directed.

    Examples
    --------
    >>> cites = Links.from_matrix([[0, 1, 1], [0, 0, 0], [0, 0, 0]], directed=True)
    >>> cites.size, cites.neighbours(0).tolist()
    (2, [1, 2])
    """

    matrix: sparse.csr_array
    directed: bool

    @classmethod
    def from_matrix(cls, matrix: Any, directed: bool | None = None) -> "Links":
        """Drop self-links and zeros. Unless told, `seems_directed` sets the direction."""
        listed = sparse.csr_array(matrix, dtype=np.float64, copy=True)
        listed.sum_duplicates()
        if not np.isfinite(listed.data).all() or (listed.data < 0).any():
            raise InputError("Link weights must be finite and not negative.")
        listed.data[_row_of_each_entry(listed) == listed.indices] = 0
        listed.eliminate_zeros()
        if directed is None:
            directed = seems_directed(listed.nnz, listed.multiply(listed.T).nnz)
        return cls(listed, directed)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        return self.matrix if self.directed else self.matrix.maximum(self.matrix.T).tocsr()

    @property
    def n_entities(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def size(self) -> int:
        """The number of links; a symmetric one counts once."""
        return self.adjacency.nnz // (1 if self.directed else 2)

    @property
    def is_trivial(self) -> bool:
        """Empty or complete, so that it tells no entity from another."""
        if 2 * self.matrix.nnz < self.n_entities * (self.n_entities - 1):
            return not self.matrix.nnz
        return self.adjacency.nnz in (0, self.n_entities * (self.n_entities - 1))

    def sum_neighbours(self, values: Floats) -> Floats:
        """For each entity, the weighted sum of `values` over those it links to."""
        return self.adjacency @ values

    def among(self, entities: Ints) -> "Links":
        return Links(self.matrix[entities][:, entities].sorted_indices(), self.directed)

    def reached(self, marked: Bools) -> Floats:
        """For each entity, the weight of its marked neighbours in either direction."""
        return self.matrix @ marked + marked @ self.matrix

    def cut(self, sides: Ints) -> "Links":
        """Without the links between entities on different sides."""
        return self.keeping(sides[_row_of_each_entry(self.matrix)] == sides[self.matrix.indices])

    def keeping(self, entries: Bools) -> "Links":
        """With only these of the matrix's stored entries."""
        return Links(_keeping(self.matrix, entries), self.directed)

    def neighbours(self, entity: int) -> Ints:
        return self.adjacency[[entity]].indices

    def joins(self, sources: Ints, targets: Ints) -> Bools:
        return self.adjacency[sources, targets] > 0

    def draw_pairs(self, rng: np.random.Generator, count: int) -> tuple[Ints, Ints]:
        """Related (source, target) pairs, each link in proportion to its weight."""
        entries = _draw_weighted(self._cumulative_weights, rng, count)
        sources = np.searchsorted(self.adjacency.indptr, entries, side="right") - 1
        return sources, self.adjacency.indices[entries]

    @cached_property
    def _cumulative_weights(self) -> Floats:
        return np.cumsum(self.adjacency.data)


@dataclass(frozen=True, eq=False)
class Memberships:
    """Entities are related if they share a group: `matrix[entity, group]` is 1 for a member.

    Parameters
    ----------
    matrix : sparse array of shape (entities, groups)
        `Memberships.from_matrix` takes any matrix, and reads what is not zero as 1.
    group_names : tuple of str, optional

    Attributes
    ----------
    size : int
        The number of memberships.

    Examples
    --------
    >>> clubs = Memberships.from_matrix([[1, 0], [1, 1], [0, 1]])
    >>> clubs.size, clubs.neighbours(0).tolist()
    (4, [1])
    """

    matrix: sparse.csr_array
    group_names: tuple[str, ...] | None = None  # one for each column
    directed = False

    @classmethod
    def from_matrix(
        cls, incidence: Any, group_names: tuple[str, ...] | None = None
    ) -> "Memberships":
        return cls((sparse.csr_array(incidence) != 0).astype(np.float64), group_names)

    @property
    def n_entities(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def size(self) -> int:
        """The number of memberships."""
        return int(self.matrix.nnz)

    @property
    def is_trivial(self) -> bool:
        """No group of two, or one group of everyone."""
        largest = self._group_sizes.max(initial=0)
        return bool(largest < 2 or largest == self.n_entities)

    def sum_neighbours(self, values: Floats) -> Floats:
        """For each entity, the sum of `values` over the other members of each of its groups."""
        own_groups = np.diff(self.matrix.indptr)
        sums = (values.T * -own_groups.astype(float)).T
        sums += self.matrix @ (self._members @ values)
        return sums

    def among(self, entities: Ints) -> "Memberships":
        return Memberships(self.matrix[entities], self.group_names)

    def reached(self, marked: Bools) -> Floats:
        return self.sum_neighbours(marked.astype(float))

    def cut(self, sides: Ints) -> "Memberships":
        """A group with members on several sides becomes a group for each."""
        cells = self.matrix.tocoo()
        parts = sides[cells.row].astype(np.int64) * cells.shape[1] + cells.col
        names, groups = np.unique(parts, return_inverse=True)
        shape = self.n_entities, len(names)
        return Memberships(sparse.csr_array((cells.data, (cells.row, groups)), shape))

    def keeping(self, entries: Bools) -> "Memberships":
        return Memberships(_keeping(self.matrix, entries), self.group_names)

    def neighbours(self, entity: int) -> Ints:
        members = self._members[self.matrix[[entity]].indices].indices
        return np.setdiff1d(members, [entity])

    def joins(self, sources: Ints, targets: Ints) -> Bools:
        return np.diff(self.matrix[sources].multiply(self.matrix[targets]).indptr) > 0

    def draw_pairs(self, rng: np.random.Generator, count: int) -> tuple[Ints, Ints]:
        """Related pairs, each in proportion to the number of groups that it shares."""
        sizes = self._group_sizes
        groups = _draw_weighted(np.cumsum(sizes * (sizes - 1.0)), rng, count)
        first = rng.integers(sizes[groups])
        second = (first + rng.integers(1, sizes[groups])) % sizes[groups]
        starts, members = self._members.indptr[groups], self._members.indices
        return members[starts + first], members[starts + second]

    @cached_property
    def _members(self) -> sparse.csr_array:
        return self.matrix.T.tocsr()

    @cached_property
    def _group_sizes(self) -> Ints:
        return np.diff(self._members.indptr)


Relation = Links | Memberships


def seems_directed(n_links: int, n_returned: int) -> bool:
    """Some pairs are listed both ways and others are not, and neither are just a few strays."""
    both_ways, pairs = n_returned // 2, n_links - n_returned // 2
    strays = max(_STRAY_SHARE * pairs, pairs >= _FEWEST_PAIRS_FOR_A_STRAY)
    return bool(min(both_ways, pairs - both_ways) > strays)


def as_relations(relations: Mapping[str, Any] | None, n_entities: int) -> dict[str, Relation]:
    """Check relations against the number of entities. A bare matrix is taken as links."""
    checked = {}
    for name, relation in (relations or {}).items():
        is_matrix = not isinstance(relation, Relation)
        shape = np.shape(relation if is_matrix else relation.matrix)
        if shape[:1] != (n_entities,) or (is_matrix and shape != (n_entities, n_entities)):
            raise InputError(
                f"Relation {name!r} has shape {shape}, but there are {n_entities} rows. Give links "
                "as a square matrix, and groups as Memberships.from_matrix(incidence)."
            )
        checked[name] = Links.from_matrix(relation) if is_matrix else relation
    return checked


def _keeping(matrix: sparse.csr_array, entries: Bools) -> sparse.csr_array:
    kept = matrix.copy()
    kept.data *= entries
    kept.eliminate_zeros()
    return kept


def _row_of_each_entry(matrix: sparse.csr_array) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _draw_weighted(cumulative: Floats, rng: np.random.Generator, count: int) -> Ints:
    return np.searchsorted(cumulative, rng.random(count) * cumulative[-1], side="right")
