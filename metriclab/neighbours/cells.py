"""Exact nearest rows for many queries, passing over the parts of space that cannot hold one.

Each row belongs to the cell of its nearest centre. All rows of cell j lie beyond the plane midway
between its centre and any other centre h, so none is nearer to a query q than

    (‖q − c_j‖² − ‖q − c_h‖²) / (2 ‖c_j − c_h‖)

The fewer directions the rows spread along, the more cells this rules out.
"""

import numpy as np
from scipy.spatial.distance import cdist

from metriclab.arrays import Bools, Floats, Ints
from metriclab.neighbours.scan import scan
from metriclab.threads import on_every_core, single_blas_thread

SAMPLE_A_CELL = 20
ROUNDS = 3  # of k-means
PAIRS_AT_ONCE = 2**19
ROWS_AT_ONCE = 2**16
SLACK = 1e-12  # for rounding in double precision, as a share of the squared lengths


class Cells:
    @single_blas_thread()
    def __init__(self, reference: Floats, n_cells: int) -> None:
        sample = reference[:: max(len(reference) // (SAMPLE_A_CELL * n_cells), 1)]
        self.reference, self.origin = reference, np.median(sample, axis=0)
        self.axes = _used_axes(sample - self.origin)
        centres = _k_means(self._turn(sample), n_cells)
        blocks = np.array_split(reference, 1 + len(reference) // ROWS_AT_ONCE)
        cells = np.concatenate(on_every_core(lambda b: _homes(self._turn(b), centres), blocks))
        sizes = np.bincount(cells, minlength=len(centres))
        self.centres = centres[sizes > 0]
        self.members = np.split(cells.argsort(kind="stable"), sizes[sizes > 0].cumsum()[:-1])
        self.gaps = cdist(self.centres, self.centres)

    @single_blas_thread()
    def nearest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        parts = np.array_split(queries, 2 * (1 + len(queries) // (2 * ROWS_AT_ONCE)))
        found = on_every_core(lambda part: self._search(part, count), parts)
        rows, distances = map(np.concatenate, zip(*found, strict=True))
        return rows, distances

    def share_compared(self, queries: Floats, count: int) -> float:
        """The share of the rows that the bound cannot rule out, on average."""
        turned, limits = self._turn(queries), scan(queries, self.reference, count)[1][:, -1]
        reached = self._reached(turned, _homes(turned, self.centres), limits)
        return float(np.average(reached.mean(axis=1), weights=list(map(len, self.members))))

    def _turn(self, points: Floats) -> Floats:
        """Dropping axes brings no points further apart, so bounds found there still hold."""
        return (points - self.origin) @ self.axes

    def _search(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        rows = np.zeros((len(queries), count), np.intp)
        distances = np.full((len(queries), count), np.inf)

        def visit(cell: int, asking: Ints) -> None:
            members = self.members[cell]
            found, squares = scan(queries[asking], self.reference[members], count)
            found = np.hstack([rows[asking], members[found]])
            squares = np.hstack([distances[asking], squares])
            order = squares.argsort(axis=1, kind="stable")[:, :count]
            rows[asking] = np.take_along_axis(found, order, axis=1)
            distances[asking] = np.take_along_axis(squares, order, axis=1)

        turned, step = self._turn(queries), max(PAIRS_AT_ONCE // len(self.centres), 1)
        blocks = [slice(start, start + step) for start in range(0, len(queries), step)]
        homes = _homes(turned, self.centres)
        for cell in np.unique(homes):
            visit(cell, np.flatnonzero(homes == cell))
        reached = np.hstack([self._reached(turned[b], homes[b], distances[b, -1]) for b in blocks])
        for cell, asking in enumerate(map(np.flatnonzero, reached)):
            asking = asking[self._may_improve(cell, turned[asking], distances[asking, -1])]
            if len(asking):
                visit(cell, asking)
        return rows, distances

    def _reached(self, turned: Floats, homes: Ints, limits: Floats) -> Bools:
        """Of shape (cells, queries): the other cells that may hold a row within the limit."""
        excess, own = _excess(turned, self.centres), (np.arange(len(homes)), homes)
        slack = SLACK * (np.vecdot(turned, turned) + limits + np.abs(excess).max(axis=1))
        excess -= (excess[own] + slack)[:, None]
        with np.errstate(invalid="ignore"):  # an infinite limit times the home's gap of zero
            reached = ~(excess > self.gaps[homes] * (2 * np.sqrt(limits))[:, None])
        reached[own] = False
        return np.ascontiguousarray(reached.T)

    def _may_improve(self, cell: int, turned: Floats, limits: Floats) -> Bools:
        """Whether the cell has a row within the limit, erring towards yes in single precision."""
        members = self._turn(self.reference[self.members[cell]]) - self.centres[cell]
        moved, unit = turned - self.centres[cell], np.abs(members).max() or 1
        members, norms = members / unit, np.vecdot(moved, moved) / unit**2
        right = np.column_stack([-2 * members, np.vecdot(members, members)]).astype(np.float32)
        left = np.ones((len(moved), right.shape[1]), np.float32)
        least, step = np.empty(len(left)), max(PAIRS_AT_ONCE // 4 // len(right), 64)
        with np.errstate(over="ignore", invalid="ignore"):
            np.divide(moved, unit, out=left[:, :-1])
            for start in range(0, len(left), step):
                least[start : start + step] = (right @ left[start : start + step].T).min(axis=0)
        rounding = (
            8 * (right.shape[1] + 4) * np.finfo(np.float32).eps * (norms + right[:, -1].max())
        )
        return ~(np.isfinite(least) & (least + norms - rounding > limits / unit**2))


def _excess(points: Floats, centres: Floats) -> Floats:
    """‖x − c‖² − ‖x‖², for each point and centre."""
    excess = points @ (-2 * centres.T)
    excess += np.vecdot(centres, centres)
    return excess


def _homes(points: Floats, centres: Floats) -> Ints:
    blocks = np.array_split(points, 1 + 4 * len(points) * len(centres) // PAIRS_AT_ONCE)
    return np.concatenate([_excess(block, centres).argmin(axis=1) for block in blocks])


def _used_axes(centred: Floats) -> Floats:
    """A learned metric often has a low rank. Rows count alike here, however far out they lie."""
    directions = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    spreads, axes = np.linalg.eigh(directions.T @ directions)
    return axes[:, spreads >= 1e-9 * spreads[-1]]


def _k_means(points: Floats, count: int) -> Floats:
    centres = points[np.random.default_rng(0).permutation(len(points))[:count]]
    for _ in range(ROUNDS):
        cells = _homes(points, centres)
        sums, sizes = np.zeros_like(centres), np.bincount(cells, minlength=len(centres))
        np.add.at(sums, cells, points)
        centres = sums[sizes > 0] / sizes[sizes > 0, None]
    return centres
