"""Random choices that follow the rows' ids, and so not their order or any other row."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from metriclab.arrays import Ints


def keys_of(*columns: Any) -> Ints:
    """A 64-bit number for each row of these columns of text."""
    keys = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        texts = np.asarray(column, dtype=object)
        keys = pd.util.hash_array(keys) ^ pd.util.hash_array(texts, categorize=False)
    return keys


def lots(keys: Ints, seed: int, purpose: str) -> Ints:
    """A uniform 64-bit number for each key. The purpose salts the seed, so that no two choices
    agree with each other, or with numbers that a user drew from the same seed."""
    salt = hashlib.blake2b(f"metriclab {purpose} {seed}".encode(), digest_size=8).digest()
    return pd.util.hash_array(keys.astype(np.uint64) ^ np.frombuffer(salt, "<u8"))


def shared_keys(keys: Ints, groups: Ints) -> Ints:
    """One key for all the rows of a group: the smallest of theirs."""
    smallest = np.full(groups.max(initial=0) + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(smallest, groups, keys)
    return smallest[groups]
