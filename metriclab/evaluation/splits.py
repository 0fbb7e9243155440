"""Dividing labelled rows into a training part and a held-out part."""

import numpy as np

from metriclab.arrays import Ints
from metriclab.data.labels import labelled_rows
from metriclab.errors import InputError

N_FOLDS = 5
MIN_ROWS = 4


def check_scorable(codes: Ints, what: str = "The data set") -> None:
    known = codes[labelled_rows(codes)]
    if not len(codes):
        raise InputError(f"{what} has no rows.")
    if not len(known):
        raise InputError(f"{what} has no labels. Name a label column, with at least two classes.")
    if (known == known[0]).all():
        raise InputError(f"{what} has only one class, so there is nothing to tell apart.")
    if len(known) < MIN_ROWS:
        raise InputError(
            f"{what} has {len(known)} labelled rows; holding some out takes at least {MIN_ROWS}."
        )


def stratified_folds(codes: Ints, seed: int, n_folds: int = N_FOLDS) -> list[Ints]:
    """The held-out rows of each fold. Classes smaller than the number of folds are welcome."""
    rows, classes = _shuffled(codes, seed)
    dealt = rows[np.argsort(classes, kind="stable")]
    return [np.sort(dealt[fold::n_folds]) for fold in range(min(n_folds, len(rows)))]


def stratified_order(codes: Ints, seed: int) -> Ints:
    """The labelled rows, shuffled so that every prefix has the classes in proportion.

    The two largest classes lead, so that even two rows can be learned from.
    """
    rows, classes = _shuffled(codes, seed)
    sizes = np.bincount(classes)
    place_in_class = np.empty(len(rows))
    starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    place_in_class[np.argsort(classes, kind="stable")] = np.arange(len(rows)) - starts
    turn = (place_in_class + 0.5) / sizes[classes]
    turn[np.isin(classes, np.argsort(-sizes, kind="stable")[:2]) & (place_in_class == 0)] = 0
    return rows[np.argsort(turn, kind="stable")]


def _shuffled(codes: Ints, seed: int) -> tuple[Ints, Ints]:
    """Labelled rows and their classes, renumbered as they appear so that names do not matter."""
    rows = np.random.default_rng(seed).permutation(labelled_rows(codes))
    _, firsts, classes = np.unique(codes[rows], return_index=True, return_inverse=True)
    return rows, np.argsort(np.argsort(firsts))[classes]
