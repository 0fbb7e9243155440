"""Class labels as integer codes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metriclab.arrays import Ints, Texts

UNKNOWN = -1


def encode_labels(y: ArrayLike) -> Ints:
    """Number the classes in order of appearance. None, NaN and "" are unknown; -1 is a class."""
    values = y if isinstance(y, np.ndarray) else np.asarray(y, dtype=object)
    values = values.ravel()
    if values.dtype.kind in "OUT":
        values = np.where(pd.isna(values), "", values.astype(object))
        values[values == ""] = None
    return pd.factorize(values)[0]


def label_names(codes: Ints, classes: tuple[str, ...]) -> Texts:
    """Each code's class, or None where it is unknown."""
    return np.array([*classes, None], dtype=object)[codes]


def hide(codes: Ints, rows: Ints | slice) -> Ints:
    """A copy of `codes` in which the classes of `rows` are unknown."""
    hidden = codes.copy()
    hidden[rows] = UNKNOWN
    return hidden


def labelled_rows(codes: Ints) -> Ints:
    return np.flatnonzero(codes != UNKNOWN)
