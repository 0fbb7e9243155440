"""kNN whose answer depends neither on the order of the rows nor on the names of the classes.

All rows tied at the k-th distance share the remaining votes. A tied vote goes to the nearer
class, then to the more frequent.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metriclab.arrays import Floats, Ints
from metriclab.neighbours.search import distinct_rows, nearest
from metriclab.threads import single_blas_thread

K = 5
TIE = 1e-9  # squared distances this close, relatively, are equal


@dataclass(frozen=True, eq=False)
class Ballot:
    shares: Floats  # (queries, classes), the share of the votes
    winners: Ints

    @property
    def confidence(self) -> Floats:
        return self.shares.max(axis=1)


@single_blas_thread()
def vote(reference: Floats, codes: Ints, queries: Floats, k: int = K) -> Ballot:
    """Classify `queries` by their k nearest rows of `reference`, whose classes are `codes`."""
    k = min(k, len(reference))
    firsts, point_of_row = distinct_rows(reference)
    points = reference[firsts]
    counts = sparse.csr_array((np.ones(len(codes)), (point_of_row, codes)))
    sizes = np.bincount(point_of_row)
    firsts, query_of_row = distinct_rows(queries)
    queries = queries[firsts]
    floor = 1e-9 * TIE * reference.var(axis=0).sum()
    votes = np.zeros((len(queries), counts.shape[1]))
    winners = np.zeros(len(queries), dtype=np.intp)
    precedence = _precedence(reference, codes)
    waiting, reach = np.arange(len(queries)), k + 1
    while len(waiting):
        rows, distances = nearest(queries[waiting], points, reach)
        kth = (np.cumsum(sizes[rows], axis=1) >= k).argmax(axis=1)
        limit = np.take_along_axis(distances, kth[:, None], axis=1)
        tied = np.abs(distances - limit) <= TIE * limit + floor
        inside = (distances < limit) & ~tied
        remaining = k - (sizes[rows] * inside).sum(axis=1, keepdims=True)
        weights = inside + tied * remaining / (sizes[rows] * tied).sum(axis=1, keepdims=True)

        voters = counts[rows[weights > 0]].tocoo()  # an entry for each class at each voting point
        query = np.nonzero(weights)[0][voters.row]
        tally = np.zeros((len(waiting), counts.shape[1]))
        np.add.at(tally, (query, voters.col), voters.data * weights[weights > 0][voters.row])
        closest = np.full(tally.shape, np.inf)
        np.minimum.at(closest, (query, voters.col), distances[weights > 0][voters.row])
        closest[tally < tally.max(axis=1, keepdims=True) - TIE] = np.inf
        leading = closest <= closest.min(axis=1, keepdims=True) * (1 + TIE) + floor
        votes[waiting], winners[waiting] = tally, (leading * precedence).argmax(axis=1)
        # Where the last row found is still tied, more may be: look further.
        waiting, reach = waiting[tied[:, -1] & (reach < len(points))], 4 * reach
    return Ballot(votes[query_of_row] / k, winners[query_of_row])


def _precedence(reference: Floats, codes: Ints) -> Ints:
    """A rank for each class, from 1: by its size, then by where it lies, never by its name."""
    members = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    totals = (members @ reference).astype(np.float32)
    return np.argsort(np.lexsort([*totals.T, np.bincount(codes)])) + 1
