"""Dividing labelled rows into a training part and a held-out part.

Each row has a key that follows from its id. Rows with one key, such as copies, stay together.
"""

import numpy as np

from metriclab.arrays import Bools, Ints
from metriclab.data.keys import lots
from metriclab.data.labels import labelled_rows
from metriclab.errors import InputError

N_FOLDS = 5
MIN_ROWS = 4
SMALL_CLASS = 10


def is_scorable(codes: Ints) -> bool:
    known = codes[labelled_rows(codes)]
    return len(known) >= MIN_ROWS and bool((known != known[0]).any())


def check_scorable(codes: Ints, what: str = "The data set", fewest: int = MIN_ROWS) -> None:
    known = codes[labelled_rows(codes)]
    if not len(codes):
        raise InputError(f"{what} has no rows.")
    if not len(known):
        raise InputError(f"{what} has no labels. Name a label column, with at least two classes.")
    if (known == known[0]).all():
        raise InputError(f"{what} has only one class, so there is nothing to tell apart.")
    if len(known) < fewest:
        raise InputError(
            f"{what} has {len(known)} labelled rows; holding some out takes at least {fewest}."
        )


def deal(codes: Ints, keys: Ints, seed: int, purpose: str, n_folds: int = N_FOLDS) -> list[Ints]:
    """The held-out rows of each fold that has any.

    A row's fold follows from its key alone, so no other row or label can move it. Only a small
    class is dealt round the folds, so that one fold cannot take all of it.
    """
    n_folds = int(n_folds)  # with NumPy's integers, the lots would be rounded to floats
    rows, unit_of_row, drawn, classes = _units(codes, keys, seed, purpose)
    places, sizes = _places_in_class(classes)
    firsts = drawn[places == 0][np.argsort(classes[places == 0])][classes]
    folds = np.where(sizes < SMALL_CLASS, firsts % n_folds + places.astype(np.uint64), drawn)
    if len(drawn) < 4 * n_folds:  # so few could leave most folds empty
        folds = np.argsort(np.argsort(classes, kind="stable"))
    fold_of_row = (folds % n_folds)[unit_of_row]
    return [rows[fold_of_row == fold] for fold in np.unique(fold_of_row)]


def halve(codes: Ints, keys: Ints, seed: int) -> Bools:
    """Half of each class's rows, rounded down, with the unlabelled rows that share their keys."""
    rows, unit_of_row, _, classes = _units(codes, keys, seed, "half")
    places, sizes = _places_in_class(classes)
    return np.isin(keys, keys[rows[(places < sizes // 2)[unit_of_row]]])


def stratified_order(codes: Ints, keys: Ints, seed: int, purpose: str) -> Ints:
    """The labelled rows, shuffled so that every prefix has the classes in proportion.

    The two largest classes lead, so that even two rows can be learned from.
    """
    rows = labelled_rows(codes)
    rows = rows[np.argsort(lots(keys[rows], seed, purpose), kind="stable")]
    classes = _renumbered(codes[rows])
    places, sizes = _places_in_class(classes)
    turn = (places + 0.5) / sizes
    turn[np.isin(classes, np.argsort(-np.bincount(classes), kind="stable")[:2]) & (places == 0)] = 0
    return rows[np.argsort(turn, kind="stable")]


def _units(codes: Ints, keys: Ints, seed: int, purpose: str) -> tuple[Ints, Ints, Ints, Ints]:
    """The labelled rows, the unit of each, and each unit's lot and class, in order of the lots."""
    rows = labelled_rows(codes)
    drawn, unit_of_row = np.unique(lots(keys[rows], seed, purpose), return_inverse=True)
    classes = np.zeros(len(drawn), dtype=np.intp)
    np.maximum.at(classes, unit_of_row, codes[rows])
    return rows, unit_of_row, drawn, _renumbered(classes)


def _renumbered(codes: Ints) -> Ints:
    """In order of appearance, so that the classes' names do not matter."""
    _, firsts, classes = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[classes]


def _places_in_class(classes: Ints) -> tuple[Ints, Ints]:
    """Each one's place among its class, from 0, and the size of that class."""
    sizes, places = np.bincount(classes), np.empty(len(classes), dtype=np.intp)
    starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    places[np.argsort(classes, kind="stable")] = np.arange(len(classes)) - starts
    return places, sizes[classes]
