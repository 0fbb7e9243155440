"""Distances between many rows, a block at a time, so that memory is linear in the rows."""

from collections.abc import Iterator

import numpy as np

from metriclab.arrays import Floats

BLOCK_ENTRIES = 2**16  # small enough to stay in the processor's cache
MIN_BLOCK_ROWS = 16


def distance_factors(X: Floats) -> tuple[Floats, Floats]:
    """U and V with uᵢ · vⱼ = ‖xᵢ − xⱼ‖²."""
    centred = X - X.mean(axis=0)
    squares, ones = np.vecdot(centred, centred), np.ones(len(X))
    return np.column_stack([centred, squares, ones]), np.column_stack([-2 * centred, ones, squares])


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    height = max(BLOCK_ENTRIES // n_columns, MIN_BLOCK_ROWS)
    return (slice(start, min(start + height, n_rows)) for start in range(0, n_rows, height))
