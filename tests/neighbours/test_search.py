import numpy as np
import pytest
from scipy.spatial.distance import cdist

from metriclab.neighbours import search
from metriclab.neighbours.cells import Cells

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=(1500, 12))
SPACES = {
    "round": NOISE,
    "low rank": NOISE[:, :3] @ RNG.normal(size=(3, 12)),
    "a grid full of ties": NOISE[:, :3].round(),
    "all alike": 0 * NOISE,
    "far outliers": NOISE[:, :4] * np.where(np.arange(1500) % 97, 1, 1e25)[:, None],
    "tight clumps far apart": 1e-2 * NOISE[:, :3] + 1e3 * NOISE[:, 3:6].round(),
    "a rare direction": np.c_[NOISE[:, :2], np.arange(1500) % 301 == 1],
    "many slight directions": NOISE * np.r_[1, 1, np.full(10, 0.015)],
}


@pytest.mark.filterwarnings("ignore:(overflow|invalid value)")
@pytest.mark.parametrize("count", [1, 40])  # the second is more than most cells hold
@pytest.mark.parametrize("space", SPACES)
def test_cells_lose_no_neighbour(space, count):
    queries, reference = SPACES[space][:200], SPACES[space][200:]
    rows, distances = Cells(reference, 30).nearest(queries, count)
    every = cdist(queries, reference, "sqeuclidean")
    np.testing.assert_allclose(distances, np.sort(every)[:, :count], rtol=1e-9)
    np.testing.assert_allclose(distances, np.take_along_axis(every, rows, 1), rtol=1e-9)
    assert all(len(set(found)) == count for found in rows)


@pytest.mark.parametrize(("width", "expected"), [(2, 1), (30, 0)])
def test_cells_are_used_only_where_they_rule_out_most_rows(monkeypatch, width, expected):
    points, calls = np.random.default_rng(1).normal(size=(6000, width)), []
    monkeypatch.setattr(search, "CELLS_FROM", 0)
    monkeypatch.setattr(search, "FEWEST_CELLS", 10)
    monkeypatch.setattr(Cells, "nearest", lambda *arguments: calls.append(arguments))
    search.nearest(points[:3000], points[3000:], 2)
    assert len(calls) == expected


def test_distinct_rows_across_blocks(monkeypatch):
    monkeypatch.setattr(search, "ROWS_AT_ONCE", 7)
    points = NOISE[:300, :2].round()  # with both signs of zero
    firsts, places = search.distinct_rows(points)
    assert sorted(firsts) == sorted(np.unique(points + 0.0, axis=0, return_index=True)[1])
    assert (points[firsts][places] == points).all()


def test_a_long_reference_is_scanned_in_slabs(monkeypatch):
    whole = search.nearest(NOISE[:50], NOISE[50:], 9)
    monkeypatch.setattr("metriclab.neighbours.scan.SLAB", 241)  # the last slab has four rows
    np.testing.assert_array_equal(search.nearest(NOISE[:50], NOISE[50:], 9), whole)
