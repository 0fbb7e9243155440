"""Exact nearest rows, by comparing every query with every row."""

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.threads import on_every_core

BLOCK = 2**21  # distances held at a time
TILE = 2**10  # reference rows a product, so that it stays in the processor's cache
RUN = 64  # rows that share a minimum
GROUP = 16
SPARE = 3  # candidates beyond those asked for, so that rounding seldom leaves a doubt
SLAB = 2**17  # reference rows copied at a time
PARALLEL_FROM = 1.5e7  # pairs


def scan(queries: Floats, reference: Floats, count: int) -> tuple[Ints, Floats]:
    """Candidates are screened in single precision, and again in double where rounding could have
    hidden a nearer row."""
    if len(reference) > SLAB:
        starts = range(0, len(reference), SLAB)
        slabs = [scan(queries, reference[start : start + SLAB], count) for start in starts]
        rows = np.hstack([start + slab[0] for start, slab in zip(starts, slabs, strict=True)])
        distances = np.hstack([slab[1] for slab in slabs])
        order = distances.argsort(axis=1, kind="stable")[:, :count]
        return np.take_along_axis(rows, order, 1), np.take_along_axis(distances, order, 1)
    count = min(count, len(reference))
    rows, distances, doubt = _search(queries, reference, count, np.float32)
    if len(unsure := np.flatnonzero(doubt)):
        rows[unsure], distances[unsure], _ = _search(queries[unsure], reference, count, np.float64)
    return rows, distances


def middle_of(points: Floats) -> Floats:
    """A rough median. One far row would move a mean, and cost all others their precision."""
    few = np.sort(points[:: 1 + len(points) // 16], axis=0)
    return few[len(few) // 2]


def _search(
    queries: Floats, reference: Floats, count: int, dtype: type[np.floating]
) -> list[np.ndarray]:
    centre, width = middle_of(reference), reference.shape[1]
    # One product gives ‖r‖² − 2 q·r, which orders the rows r as their distance from q does.
    n, reach = len(reference), min(count + SPARE, len(reference))
    by_runs = n > 40 * RUN * reach
    right = np.zeros((n + (-n % TILE if by_runs else 0), width + 1), dtype)
    np.subtract(reference, centre, out=right[:n, :-1])
    right[:, -1] = np.vecdot(right[:, :-1], right[:, :-1])
    longest = float(right[:, -1].max())
    right[n:, -1] = np.finfo(dtype).max  # padding, which is never near

    def search_block(block: Floats) -> tuple[np.ndarray, ...]:
        moved = block - centre
        left = np.column_stack([-2 * moved, np.ones(len(block))]).astype(dtype)
        if by_runs:
            found, screened = _smallest_by_runs(left, right, reach)
        else:
            found, screened = _smallest(left @ right.T, reach)
        differences = reference.take(found, axis=0, mode="clip")
        differences -= block[:, None]
        exact = np.vecdot(differences, differences)
        order = np.argsort(exact, axis=1, kind="stable")[:, :count]
        order = order + reach * np.arange(len(block))[:, None]
        exact = exact.take(order)
        norms = np.vecdot(moved, moved)
        rounding = 8 * (width + 4) * np.finfo(dtype).eps * (norms + exact[:, -1])
        doubt = ~(exact[:, -1] + rounding <= screened.max(axis=1) + norms)
        doubt |= norms + longest > np.finfo(dtype).max / 4  # the product may have overflowed
        return found.take(order), exact, doubt & (reach < n)

    held = max(n // RUN, 2 * reach * width, 8 * TILE) if by_runs else max(n, reach * width)
    if len(queries) * held < BLOCK:
        return list(search_block(queries))
    blocks = np.array_split(queries, min(1 + len(queries) * held // BLOCK, len(queries)))
    if len(queries) * len(reference) < PARALLEL_FROM:
        results = list(map(search_block, blocks))
    else:
        results = on_every_core(search_block, blocks)
    return [np.concatenate(parts) for parts in zip(*results, strict=True)]


def _smallest_by_runs(left: Floats, right: Floats, count: int) -> tuple[Ints, Floats]:
    """`_smallest` of left · rightᵀ, without holding it. Only each run's minimum is kept, and the
    runs with the smallest minima are computed again."""
    runs = right.reshape(-1, RUN, right.shape[1])
    minima = np.empty((len(right) // TILE, TILE // RUN, len(left)), left.dtype)
    product = np.empty((TILE, len(left)), left.dtype)
    for tile, out in zip(right.reshape(len(minima), TILE, -1), minima, strict=True):
        np.matmul(tile, left.T, out=product).reshape(-1, RUN, len(left)).min(axis=1, out=out)
    chosen, _ = _smallest(minima.reshape(len(runs), -1).T, count)
    again = np.hstack([np.vecdot(runs[column], left[:, None]) for column in chosen.T])
    best, values = _smallest(again, count)
    return RUN * np.take_along_axis(chosen, best // RUN, axis=1) + best % RUN, values


def _smallest(values: Floats, count: int) -> tuple[Ints, Floats]:
    """The columns of each row's `count` smallest values, in no order, and those values."""
    n_rows, n_columns = values.shape
    n_groups, count = n_columns // GROUP, min(count, n_columns)
    if n_groups < 4 * count:
        best: Ints = np.argpartition(values, count - 1, axis=1)[:, :count]
        return best, np.take_along_axis(values, best, axis=1)
    # A minimum is much faster than a partition, and the smallest values lie in the groups with
    # the smallest minima.
    grouped = n_groups * GROUP
    minima = values[:, :grouped].reshape(n_rows, GROUP, n_groups).min(axis=1)
    columns: Ints = _smallest(minima, count)[0][:, :, None] + n_groups * np.arange(GROUP)
    spare = np.broadcast_to(np.arange(grouped, n_columns), (n_rows, n_columns - grouped))
    columns = np.hstack([columns.reshape(n_rows, -1), spare])
    best, smallest = _smallest(np.take_along_axis(values, columns, axis=1), count)
    return np.take_along_axis(columns, best, axis=1), smallest
