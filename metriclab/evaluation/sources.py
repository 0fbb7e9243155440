"""The source tasks of a transfer experiment, each trained once."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.constraints.hinges import Constraints
from metriclab.constraints.pairs import pair_constraints
from metriclab.constraints.triplets import relation_triplets, stream
from metriclab.data.relations import Relation
from metriclab.memo import Memo
from metriclab.solvers.dual import solve

# Sources have labels enough, so their λ is fixed and the target's sliders do not retrain them.
SOURCE_LAM = 1e-3


class Source:
    """A task, known by the constraints that it gives for any count."""

    def __init__(self, constraints: Callable[[int], Constraints]) -> None:
        self.constraints = constraints
        self._metrics = Memo(32)

    def metric(self, count: int) -> Floats:
        return self._metrics(count, lambda: solve(self.constraints(count), SOURCE_LAM).metric)


class LabelledSource(Source):
    def __init__(self, X: Floats, rows: Ints, codes: Ints, seed: int) -> None:
        super().__init__(partial(_pairs, X, rows, codes, seed))
        self.rows, self.codes = rows, codes


class RelationSource(Source):
    """A relation's triplets. Each `shuffle` above 0 renames the entities in another random way,
    which keeps the relation's shape and breaks its tie to the columns."""

    def __init__(
        self, X: Floats, name: str, relation: Relation, seed: int, shuffle: int = 0
    ) -> None:
        super().__init__(partial(_triplets, X, name, relation, seed, shuffle))
        self._arguments = X, name, relation, seed
        self._copies = Memo(64)

    def shuffled(self, shuffle: int) -> "RelationSource":
        return self._copies(shuffle, lambda: RelationSource(*self._arguments, shuffle))


def source_metrics(sources: Mapping[str, Source], count: int, n_columns: int) -> Floats:
    return np.reshape(
        [source.metric(count) for source in sources.values()], (-1, n_columns, n_columns)
    )


def mean_triplet_loss(X: Floats, triplets: Ints) -> Constraints:
    return Constraints.from_triplets(X, triplets, np.ones(len(triplets)) / max(len(triplets), 1))


def _pairs(X: Floats, rows: Ints, codes: Ints, seed: int, count: int) -> Constraints:
    return pair_constraints(X[rows], codes, count, seed)


def _triplets(
    X: Floats, name: str, relation: Relation, seed: int, shuffle: int, count: int
) -> Constraints:
    triplets = relation_triplets(relation, count, stream(seed, name))
    if shuffle:
        triplets = stream(seed, f"{name} {shuffle}").permutation(len(X))[triplets]
    return mean_triplet_loss(X, triplets)
