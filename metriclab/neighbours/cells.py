"""Exact nearest rows for many queries, passing over the parts of space that cannot hold one.

Each row belongs to the cell of its nearest centre. All rows of cell j lie beyond the plane midway
between its centre and any other centre h, so none is nearer to a query q than

    (‖q − c_j‖² − ‖q − c_h‖²) / (2 ‖c_j − c_h‖)

The fewer directions the rows spread along, the more cells this rules out.
"""

import numpy as np
from scipy.spatial.distance import cdist

from metriclab.arrays import Bools, Floats, Ints
from metriclab.neighbours.scan import middle_of
from metriclab.threads import on_every_core, single_blas_thread

SAMPLE_A_CELL = 20
ROUNDS = 3  # of k-means
PAIRS_AT_ONCE = 2**17
ROWS_AT_ONCE = 2**16
NEGLIGIBLE = 2e-3  # the share of the spread that the bounds leave out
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
        pairs = zip(self.members, self.centres, strict=True)
        self.screens = [_Screen(self._turn(reference.take(rows, 0)), c) for rows, c in pairs]

    @single_blas_thread()
    def nearest(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        count, n_parts = min(count, len(self.reference)), 2 + len(queries) // ROWS_AT_ONCE
        parts = np.array_split(queries, min(n_parts, len(queries)))
        found = on_every_core(lambda part: self._search(part, count), parts)
        rows, distances = map(np.concatenate, zip(*found, strict=True))
        return rows, distances

    def share_compared(self, queries: Floats, count: int) -> float:
        """The share of the rows that the bound cannot rule out, on average."""
        reached = self._start(queries, self._turn(queries), count)[1]
        return float(np.average(reached.mean(axis=1), weights=list(map(len, self.members))))

    def _turn(self, points: Floats) -> Floats:
        """Dropping axes brings no points further apart, so bounds found there still hold."""
        return (points - self.origin) @ self.axes

    def _search(self, queries: Floats, count: int) -> tuple[Ints, Floats]:
        turned = self._turn(queries)
        best, reached = self._start(queries, turned, count)
        for members, screen, wanted in zip(self.members, self.screens, reached, strict=True):
            asking = np.flatnonzero(wanted)
            asking = asking[screen.may_improve(turned.take(asking, 0), best.limits[asking])]
            if len(asking):
                best.offer(asking, members, self.reference.take(members, 0))
        return best.in_order(self.reference)

    def _start(self, queries: Floats, turned: Floats, count: int) -> tuple["_Best", Bools]:
        """The nearest rows in each query's own cell, and the cells that are left to visit."""
        best, homes = _Best(queries, count), _homes(turned, self.centres)
        for cell in np.unique(homes):
            members = self.members[cell]
            best.offer(np.flatnonzero(homes == cell), members, self.reference.take(members, 0))
        blocks = _blocks(len(queries), len(self.centres))
        return best, np.hstack([self._reached(turned[b], homes[b], best.limits[b]) for b in blocks])

    def _reached(self, turned: Floats, homes: Ints, limits: Floats) -> Bools:
        """Of shape (cells, queries): the other cells that may hold a row within the limit."""
        excess, own = _excess(turned, self.centres), (np.arange(len(homes)), homes)
        slack = SLACK * (np.vecdot(turned, turned) + limits + np.abs(excess).max(axis=1))
        excess -= (excess[own] + slack)[:, None]
        with np.errstate(invalid="ignore"):  # an infinite limit times the home's gap of zero
            reached = ~(excess > self.gaps[homes] * (2 * np.sqrt(limits))[:, None])
        reached[own] = False
        return np.ascontiguousarray(reached.T)


class _Best:
    """For each query, the nearest rows met so far, in no order."""

    def __init__(self, queries: Floats, count: int) -> None:
        self.queries, self.count = queries, count
        self.rows = np.zeros((len(queries), count), np.intp)
        self.squares = np.full((len(queries), count), np.inf)
        self.limits = np.full(len(queries), np.inf)  # the largest of each query's squares

    def offer(self, asking: Ints, rows: Ints, points: Floats) -> None:
        centre = middle_of(points)
        points = points - centre
        right = np.vstack([-2 * points.T, np.vecdot(points, points)])
        for block in _blocks(len(asking), len(rows)):
            who = asking[block]
            left = np.ones((len(who), len(right)))
            moved = np.subtract(self.queries[who], centre, out=left[:, :-1])
            excess, norms = left @ right, np.vecdot(moved, moved)
            nearer = np.flatnonzero(excess < (self.limits[who] - norms)[:, None])
            query, member = np.divmod(nearer, len(rows))
            self._merge(who, query, rows[member], excess.take(nearer) + norms[query])

    def in_order(self, reference: Floats) -> tuple[Ints, Floats]:
        for block in _blocks(len(self.rows), self.count * reference.shape[1]):
            differences = reference.take(self.rows[block], 0)
            differences -= self.queries[block, None]
            exact = np.vecdot(differences, differences)
            order = exact.argsort(axis=1)
            self.rows[block] = np.take_along_axis(self.rows[block], order, axis=1)
            self.squares[block] = np.take_along_axis(exact, order, axis=1)
        return self.rows, self.squares

    def _merge(self, who: Ints, query: Ints, rows: Ints, squares: Floats) -> None:
        """Each of `rows` is offered to `who[query]`; `query` is sorted."""
        offered = np.bincount(query, minlength=len(who))
        places = self.count + np.arange(len(query)) - (offered.cumsum() - offered)[query]
        shape = len(who), self.count + offered.max()
        all_rows, all_squares = np.zeros(shape, np.intp), np.full(shape, np.inf)
        all_rows[:, : self.count], all_squares[:, : self.count] = self.rows[who], self.squares[who]
        all_rows[query, places], all_squares[query, places] = rows, squares
        kept = all_squares.argpartition(self.count - 1, axis=1)[:, : self.count]
        kept = kept + shape[1] * np.arange(len(who))[:, None]
        self.rows[who], self.squares[who] = all_rows.take(kept), all_squares.take(kept)
        self.limits[who] = np.maximum(all_squares.take(kept[:, -1]), 0)


class _Screen:
    """A cell's rows in single precision, around its centre."""

    def __init__(self, turned: Floats, centre: Floats) -> None:
        self.centre, self.unit = centre, np.abs(turned - centre).max() or 1
        rows = (turned - centre) / self.unit
        self.right = np.column_stack([-2 * rows, np.vecdot(rows, rows)]).astype(np.float32)

    def may_improve(self, turned: Floats, limits: Floats) -> Bools:
        """Whether a row is within each query's limit, erring towards yes."""
        moved, right = (turned - self.centre) / self.unit, self.right
        left, least = np.ones((len(moved), right.shape[1]), np.float32), np.empty(len(moved))
        with np.errstate(over="ignore", invalid="ignore"):
            left[:, :-1] = moved
            for block in _blocks(len(left), len(right)):
                least[block] = (right @ left[block].T).min(axis=0)
        norms, eps = np.vecdot(moved, moved), np.finfo(np.float32).eps
        rounding = 8 * (right.shape[1] + 4) * eps * (norms + right[:, -1].max())
        return ~(np.isfinite(least) & (least + norms - rounding > limits / self.unit**2))


def _blocks(n_rows: int, width: int) -> list[slice]:
    step = max(PAIRS_AT_ONCE // width, 16)
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def _excess(points: Floats, centres: Floats) -> Floats:
    """‖x − c‖² − ‖x‖², for each point and centre."""
    excess = points @ (-2 * centres.T)
    excess += np.vecdot(centres, centres)
    return excess


def _homes(points: Floats, centres: Floats) -> Ints:
    blocks = _blocks(len(points), len(centres))
    return np.concatenate([_excess(points[block], centres).argmin(axis=1) for block in blocks])


def _used_axes(centred: Floats) -> Floats:
    """A learned metric leaves few that matter. Rows count alike, however far out they lie."""
    directions = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    spreads, axes = np.linalg.eigh(directions.T @ directions)
    return axes[:, spreads.cumsum() >= NEGLIGIBLE * spreads.sum()]


def _k_means(points: Floats, count: int) -> Floats:
    centres = points[np.random.default_rng(0).permutation(len(points))[:count]]
    for _ in range(ROUNDS):
        cells = _homes(points, centres)
        sums, sizes = np.zeros_like(centres), np.bincount(cells, minlength=len(centres))
        np.add.at(sums, cells, points)
        centres = sums[sizes > 0] / sizes[sizes > 0, None]
    return centres
