"""kNN whose answer depends neither on the order of the rows nor on the names of the classes.

All rows tied at the k-th distance share the remaining votes. A tied vote goes to the nearer
class, then to the more frequent.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from metriclab.arrays import Bools, Floats, Ints
from metriclab.neighbours.search import distinct_rows, searcher
from metriclab.threads import single_blas_thread

K = 5
TIE = 1e-9  # squared distances this close, relatively, are equal
CONSULTED = 16  # the fewest neighbours that say how sure a vote is
CELLS_AT_ONCE = 2**21


@dataclass(frozen=True, eq=False)
class Ballot:
    winners: Ints
    share: Floats  # the winner's, of the votes
    signs: Floats  # of how sure the vote is, a row for each query; see `calibration`


@single_blas_thread()
def vote(reference: Floats, codes: Ints, queries: Floats, k: int = K, signs: bool = True) -> Ballot:
    """Classify `queries` by their k nearest rows of `reference`, whose classes are `codes`.

    Without `signs` it is faster, and the ballot's are zero.
    """
    k = min(k, len(reference))
    points, point_of_row = _without_copies(reference)
    counts = _Counts(point_of_row, codes)
    sizes = np.bincount(point_of_row)
    queries, query_of_row = _without_copies(queries)
    floor = 1e-9 * TIE * points[:: 1 + len(points) // 5000].var(axis=0).sum()
    precedence = cache(lambda: _precedence(reference, codes))
    winners, share = np.zeros(len(queries), dtype=np.intp), np.zeros(len(queries))
    sureness = np.zeros((len(queries), 3))
    first_reach = max(k + 1, CONSULTED * signs)
    nearest = searcher(queries, points, first_reach)
    batches = [(np.arange(len(queries)), first_reach)]
    while batches:
        waiting, reach = batches.pop()
        if len(waiting) > 1 and len(waiting) * reach > CELLS_AT_ONCE:
            batches += [(half, reach) for half in np.array_split(waiting, 2)]
            continue
        rows, distances = nearest(queries[waiting], reach)
        weights, is_open = _weights(distances, sizes[rows], k, floor)
        winners[waiting], votes = _tally(rows, distances, weights, counts, precedence, floor)
        share[waiting] = votes / k
        if signs:
            rows, distances = rows[:, :first_reach], distances[:, :first_reach]
            own = counts.of(rows, winners[waiting, None])
            sureness[waiting] = _signs(distances, own, sizes[rows], votes, k)
        if is_open.any() and reach < len(points):
            batches.append((waiting[is_open], 4 * reach))
    return Ballot(winners[query_of_row], share[query_of_row], sureness[query_of_row])


def _without_copies(rows: Floats) -> tuple[Floats, Ints]:
    """The distinct rows, and the place of every row among them."""
    if np.diff(np.sort(rows[:, 0])).all():  # as in most embeddings, and it saves copying them
        return rows, np.arange(len(rows))
    firsts, places = distinct_rows(rows)
    return rows[firsts], places


class _Counts:
    """How many rows of each class lie at each point. SciPy's sparse arrays take longer to set up
    than a small vote takes."""

    def __init__(self, points: Ints, codes: Ints) -> None:
        self.n_classes = int(codes.max()) + 1
        self.cells, self.counts = np.unique(points * self.n_classes + codes, return_counts=True)
        self.lengths = np.bincount(self.cells // self.n_classes)
        self.ends = self.lengths.cumsum()

    def at(self, points: Ints) -> tuple[Ints, Ints, Ints]:
        """For each class at each of these points: the point's place, the class and its count."""
        lengths = self.lengths[points]
        places = np.arange(len(points)).repeat(lengths)
        entries = np.arange(len(places)) + (self.ends[points] - lengths.cumsum())[places]
        return places, self.cells[entries] % self.n_classes, self.counts[entries]

    def of(self, points: Ints, classes: Ints) -> Ints:
        wanted = points * self.n_classes + classes
        entries = self.cells.searchsorted(wanted, side="right") - 1
        return self.counts[entries] * (self.cells[entries] == wanted)


def _weights(distances: Floats, sizes: Ints, k: int, floor: float) -> tuple[Floats, Bools]:
    """The vote of each row at each point, and whether points beyond the last may be tied too."""
    kth = (np.cumsum(sizes, axis=1) >= k).argmax(axis=1)
    limit = np.take_along_axis(distances, kth[:, None], axis=1)
    tied = np.abs(distances - limit) <= TIE * limit + floor
    inside = (distances < limit) & ~tied
    remaining = k - (sizes * inside).sum(axis=1, keepdims=True)
    return inside + tied * remaining / (sizes * tied).sum(axis=1, keepdims=True), tied[:, -1]


def _tally(
    rows: Ints,
    distances: Floats,
    weights: Floats,
    counts: _Counts,
    precedence: Callable[[], Ints],
    floor: float,
) -> tuple[Ints, Floats]:
    """Each query's winner and its votes. Only the classes that get a vote take any room."""
    is_voting, n_classes = weights > 0, counts.n_classes
    places, classes, voters = counts.at(rows[is_voting])
    cells = np.nonzero(is_voting)[0][places] * n_classes + classes
    cells, nearest_voter, cell_of_voter = np.unique(cells, return_index=True, return_inverse=True)
    votes = np.bincount(cell_of_voter, voters * weights[is_voting][places])
    query, classes = np.divmod(cells, n_classes)
    starts = np.searchsorted(query, np.arange(len(rows)))
    most = np.maximum.reduceat(votes, starts)
    closest = np.where(
        votes < most[query] - TIE, np.inf, distances[is_voting][places[nearest_voter]]
    )
    is_leading = closest <= np.minimum.reduceat(closest, starts)[query] * (1 + TIE) + floor
    if np.count_nonzero(is_leading) > len(rows):
        ranks = is_leading * precedence()[classes]
        is_leading = ranks == np.maximum.reduceat(ranks, starts)[query]
    return classes[is_leading], most


def _signs(distances: Floats, own: Ints, sizes: Ints, votes: Floats, k: int) -> Floats:
    """The winner's log odds among the votes, and among more neighbours weighed by their rank; and
    how much nearer its first row is than the first row of another class."""
    fading = 1 / (2 + np.cumsum(sizes, axis=1) - sizes / 2)
    ours, theirs = np.vecdot(own, fading), np.vecdot(sizes - own, fading)
    near, far = (
        np.sqrt(np.where(present > 0, distances, distances[:, -1:]).min(axis=1))
        for present in (own, sizes - own)
    )
    return np.column_stack(
        [
            np.log((votes + 1) / (k - votes + 1)),
            np.log((ours + 0.1) / (theirs + 0.1)),
            4 * (far - near) / np.maximum(far + near, 1e-300),
        ]
    )


def _precedence(reference: Floats, codes: Ints) -> Ints:
    """A rank for each class, from 1: by its size, then by where it lies, never by its name."""
    members = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    totals = (members @ reference).astype(np.float32)
    return np.argsort(np.lexsort([*totals.T, np.bincount(codes)])) + 1
