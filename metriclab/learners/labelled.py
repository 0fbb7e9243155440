"""What the learners that use labels alone take from them."""

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.constraints.triplets import label_triplets
from metriclab.data.labels import labelled_rows
from metriclab.errors import InputError


def labelled_part(X: Floats, codes: Ints) -> tuple[Floats, Ints]:
    """The labelled rows and their codes, if they hold a similar and a dissimilar pair."""
    rows = labelled_rows(codes)
    sizes = np.bincount(codes[rows])
    if (n_classes := np.count_nonzero(sizes)) < 2:
        raise InputError(f"Learning takes two classes; the labels hold {n_classes} class.")
    if sizes.max() < 2:
        raise InputError("Learning takes a class with two labelled rows; every class has one.")
    return X[rows], codes[rows]


def pair_differences(X: Floats, codes: Ints, count: int, seed: int) -> Floats:
    """x − y for `count` similar pairs and as many dissimilar ones: (2, count, features)."""
    similar, dissimilar = np.split(label_triplets(codes, 2 * count, np.random.default_rng(seed)), 2)
    pairs = np.stack([similar[:, [0, 1]], dissimilar[:, [0, 2]]])
    return X[pairs[..., 0]] - X[pairs[..., 1]]


def mean_variance(X: Floats) -> float:
    """The columns' mean variance, as a unit of squared length; 1 if all rows are alike."""
    return float((X - X[0]).var(axis=0).mean()) or 1.0


def check_positive(**settings: float) -> None:
    for name, value in settings.items():
        if not 0 < value < np.inf:
            raise InputError(f"{name} must be a positive number, not {value!r}.")
