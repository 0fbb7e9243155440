"""Distances between many rows, a block at a time, so that memory is linear in the rows."""

from collections.abc import Iterator

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.solver.neighbours import distinct_rows

BLOCK_ENTRIES = 2**17  # small enough to stay in the processor's cache
MIN_BLOCK_ROWS = 16


def distance_factors(X: Floats) -> tuple[Floats, Floats]:
    """U and V with uᵢ · vⱼ = ‖xᵢ − xⱼ‖²."""
    centred = X - X.mean(axis=0)
    squares, ones = np.vecdot(centred, centred), np.ones(len(X))
    return np.column_stack([centred, squares, ones]), np.column_stack([-2 * centred, ones, squares])


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    height = max(BLOCK_ENTRIES // n_columns, MIN_BLOCK_ROWS)
    return (slice(start, min(start + height, n_rows)) for start in range(0, n_rows, height))


def pop_smallest(block: Floats, count: int) -> tuple[Ints, Floats]:
    """Each row's `count` smallest entries, as columns and values; they become infinite.

    For a few neighbours, repeated minima are several times faster than a partition.
    """
    rows = np.arange(len(block))
    columns, values = np.empty((len(block), count), np.intp), np.empty((len(block), count))
    for rank in range(count):
        columns[:, rank] = best = block.argmin(axis=1)
        values[:, rank], block[rows, best] = block[rows, best], np.inf
    return columns, values


def count_copies(X: Floats) -> Ints:
    """How often each row occurs; zero for all but its first copy."""
    firsts, places = distinct_rows(X)
    return np.bincount(firsts[places], minlength=len(X))
