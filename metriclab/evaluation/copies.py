"""Finding rows that are copies of one observation, so that no split parts them."""

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.data.dataset import Dataset
from metriclab.data.keys import shared_keys
from metriclab.neighbours.search import distinct_rows

MOST_BY_CHANCE = 0.02  # of the pairs of equal rows
MOST_COPIES = 20  # or a fiftieth of the rows; more are a default value, such as an empty text


def copy_keys(data: Dataset, encoded: Floats) -> Ints:
    """The data set's keys, but one for all copies of a row.

    Equal rows are not copies if the features are so coarse that chance explains them.
    """
    n, mixture = len(data), np.random.default_rng(0).normal(size=(encoded.shape[1], 4))
    groups = distinct_rows((encoded @ mixture).astype(np.float32))[1]
    sizes = np.bincount(groups)
    are_copies = (sizes > 1) & (sizes <= max(MOST_COPIES, n / 50))
    if not are_copies.any():
        return data.keys
    rows = np.unique(groups, return_index=True)[1][are_copies]
    # How many others would equal each of those rows if the columns were independent.
    by_chance = np.full(len(rows), n - 1.0)
    for _, column in data.features.items():
        values = pd.factorize(column, use_na_sentinel=False)[0]
        by_chance *= (np.bincount(values)[values[rows]] - 1) / (n - 1)
        if by_chance.sum() <= MOST_BY_CHANCE * np.sum(sizes[are_copies] - 1):
            return np.where(are_copies[groups], shared_keys(data.keys, groups), data.keys)
    return data.keys
