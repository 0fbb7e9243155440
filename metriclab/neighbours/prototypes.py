"""A few means of each class, which vote in place of rows that a model may not hold."""

import numpy as np
from scipy import sparse

from metriclab.arrays import Floats, Ints

MIN_MEMBERS = 3


def gather(points: Floats, codes: Ints, budget: int) -> tuple[sparse.csr_array, Ints]:
    """A matrix that averages nearby rows of one class, and the class of each mean.

    There are about `budget` groups, or four for each class if that is more. They are about equally
    large, so that they vote in the classes' proportions. A class of one row has none, since its
    mean would be that row.
    """
    order = np.argsort(codes, kind="stable")
    classes = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    size = max(len(codes) / max(budget, 4 * len(classes)), MIN_MEMBERS)
    groups = [
        group
        for members in classes
        if len(members) > 1
        for group in _divide(points, members, max(int(len(members) / size), 1))
    ]
    sizes = np.array([len(group) for group in groups], dtype=np.intp)
    members = np.concatenate([order[:0], *groups])
    entries = np.repeat(1 / sizes, sizes), members, np.r_[0, np.cumsum(sizes)]
    return sparse.csr_array(entries, (len(groups), len(codes))), codes[[g[0] for g in groups]]


def _divide(points: Floats, rows: Ints, count: int) -> list[Ints]:
    """Cut across the longest axis, again and again."""
    if count == 1:
        return [rows]
    sample = points[rows[:500]] - points[rows[:500]].mean(axis=0)
    axis = sample[np.vecdot(sample, sample).argmax()]
    for _ in range(3):
        axis = sample @ axis @ sample
        axis /= np.abs(axis).max() or 1
    rows, half = rows[np.argsort(points[rows] @ axis, kind="stable")], count // 2
    cut = len(rows) * half // count
    return _divide(points, rows[:cut], half) + _divide(points, rows[cut:], count - half)
