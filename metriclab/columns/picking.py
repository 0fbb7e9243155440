"""Bringing back single terms that a reduction to components lost, if the labels need them.

Components are found without the labels, so one telling column among hundreds can vanish in them.
"""

from collections.abc import Mapping

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.columns.regression import luckiest, regress, residuals
from metriclab.columns.table import Matrix, dense

PICKING_ROWS = 5000
MAX_PICKS = 16
MAX_CLASSES = 20

Picks = list[tuple[int, int]]  # the place of a block, and of a term in it


def pick_terms(terms: Mapping[int, Matrix], features: Floats, codes: Ints, rows: Ints) -> Picks:
    """The terms of the reduced blocks that explain, beyond luck, what `features` leave open."""
    rows = rows[:PICKING_ROWS]
    present, classes = np.unique(codes[rows], return_inverse=True)
    if not terms or not 1 < len(present) < len(rows):
        return []
    Z = features[rows] - features[rows].mean(axis=0)
    left = residuals(Z, classes, regress(Z, classes, np.zeros(Z.shape[1], int)), MAX_CLASSES)
    bar = luckiest(left.shape[1] * sum(matrix.shape[1] for matrix in terms.values()))
    found = []
    for block, matrix in terms.items():
        evidence = _chi_squared(matrix[rows], left).max(axis=1)
        found += [(-evidence[term], block, int(term)) for term in np.flatnonzero(evidence > bar)]
    return sorted((block, term) for _, block, term in sorted(found)[:MAX_PICKS])


def with_picks(columns: Floats, terms: Mapping[int, Matrix], picks: Picks) -> Floats:
    return np.hstack([columns, *(dense(terms[block][:, [term]]) for block, term in picks)])


def _chi_squared(terms: Matrix, left: Floats) -> Floats:
    """Of each term against each centred residual. It centres no sparse matrix."""
    means, squares = (np.ones(len(left)) @ terms / len(left))[:, None], left**2
    noise = (terms**2).T @ squares - 2 * means * (terms.T @ squares) + means**2 * squares.sum(0)
    return (terms.T @ left) ** 2 / np.maximum(noise, 1e-9)
