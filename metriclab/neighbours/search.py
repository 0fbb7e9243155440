"""Exact nearest rows by Euclidean distance."""

from collections.abc import Callable

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.neighbours.cells import Cells
from metriclab.neighbours.scan import scan

CELLS_FROM = 5e8  # pairs
QUERIES_A_CELL = 64  # making a cell costs as much as a few queries do
FEWEST_CELLS = 100
ROWS_A_NEIGHBOUR = 4  # in a cell; fewer would give too loose a first limit
PROBES = 100
WORTH_CELLS = 0.6  # the greatest share of the rows left to compare at which cells are faster
ROWS_AT_ONCE = 2**14


def nearest(queries: Floats, reference: Floats, count: int) -> tuple[Ints, Floats]:
    """For each query its `count` nearest reference rows and their squared distances, in order."""
    return searcher(queries, reference, count)(queries, count)


def searcher(
    queries: Floats, reference: Floats, count: int
) -> Callable[[Floats, int], tuple[Ints, Floats]]:
    """`nearest` in this reference, prepared for these queries to come in several batches."""
    n = len(reference)
    n_cells = min(int(n**0.5), len(queries) // QUERIES_A_CELL, n // (ROWS_A_NEIGHBOUR * count))
    if len(queries) * n >= CELLS_FROM and n_cells >= FEWEST_CELLS:
        cells = Cells(reference, n_cells)
        if cells.share_compared(queries[:: len(queries) // PROBES], count) < WORTH_CELLS:
            return cells.nearest
    return lambda batch, count: scan(batch, reference, count)


def nearest_others(points: Floats, rows: Ints, count: int) -> Ints:
    """For each of `rows`, its nearest `count` among the other points."""
    found, _ = nearest(points[rows], points, count + 1)
    own_last = np.argsort(found == rows[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, own_last, axis=1)[:, :-1]


def distinct_rows(points: Floats) -> tuple[Ints, Ints]:
    """The first copy of each distinct row, and the place of every row among those."""
    rows = np.ascontiguousarray(points + 0.0)  # adding zero turns −0 into 0
    as_bytes = rows.view(f"V{rows[0].nbytes}").ravel()
    # np.unique would hold three more copies of the rows.
    order, is_first = as_bytes.argsort(kind="stable"), np.ones(len(rows), bool)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        run = rows.take(order[start : start + ROWS_AT_ONCE + 1], axis=0)
        is_first[start + 1 : start + len(run)] = (run[1:] != run[:-1]).any(axis=1)
    places = np.empty_like(order)
    places[order] = is_first.cumsum() - 1
    return order[is_first], places


def count_copies(points: Floats) -> Ints:
    """How often each row occurs; zero for all but its first copy."""
    firsts, places = distinct_rows(points)
    return np.bincount(firsts[places], minlength=len(points))
