"""Drawing pairs of labelled rows."""

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.constraints.hinges import Constraints
from metriclab.data.labels import labelled_rows
from metriclab.errors import InputError


def draw_pairs(codes: Ints, count: int, seed: int) -> Ints:
    """Every pair of labelled rows if there are at most `count`, else a uniform sample that a
    larger count extends."""
    rows = labelled_rows(codes)
    n = len(rows)
    if (n_classes := len(np.unique(codes[rows]))) < 2:
        raise InputError(
            f"Learning from pairs takes two classes; the labels hold {n_classes} class."
        )
    if n * (n - 1) // 2 <= count:
        return rows[np.column_stack(np.triu_indices(n, 1))]
    draws = np.random.default_rng(seed).random((count, 2))
    first = (draws[:, 0] * n).astype(int)
    second = (first + 1 + (draws[:, 1] * (n - 1)).astype(int)) % n
    return rows[np.column_stack([first, second])]


def pair_constraints(X: Floats, codes: Ints, count: int, seed: int) -> Constraints:
    """RDML's constraints on the pairs that `draw_pairs` gives."""
    pairs = draw_pairs(codes, count, seed)
    return Constraints.from_pairs(X, pairs, codes[pairs[:, 0]] == codes[pairs[:, 1]])
