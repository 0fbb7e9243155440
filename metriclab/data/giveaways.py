"""Features and relations from which the label can simply be read off."""

import numpy as np
import pandas as pd
from scipy import sparse

from metriclab.arrays import Ints
from metriclab.data.dataset import Dataset
from metriclab.data.labels import UNKNOWN, labelled_rows
from metriclab.data.relations import Links, Relation

_FEWEST_CASES = 20  # in fewer, chance alone can sort the classes
_MOST_ROWS = 2_000
_MOST_LINKS = 20_000
_NEARLY_ALL = 0.99


def giveaways(data: Dataset) -> list[str]:
    rows = labelled_rows(data.codes)
    rows = rows[:: max(1, len(rows) // _MOST_ROWS)]
    sizes = np.bincount(data.codes[rows], minlength=1)
    if (
        len(rows) < _FEWEST_CASES
        or not 3 * np.count_nonzero(sizes) <= len(rows)
        or sizes.max() > 0.9 * len(rows)
    ):
        return []
    rows = rows[np.argsort(data.codes[rows], kind="stable")]
    codes, features = data.codes[rows], data.features
    kinds = features.dtypes
    numeric = kinds.index[kinds == "float64"]
    found = {
        name
        for start in range(0, len(numeric), 500)
        for name in _separating(features[numeric[start : start + 500]].iloc[rows], codes)
    }
    found |= {
        name
        for name in kinds.index[kinds == "category"]
        if _values_tell(features[name].cat.codes.to_numpy()[rows], codes)
    }
    relations = getattr(data, "relations", {})
    return [str(name) for name in features if name in found] + [
        name for name, relation in relations.items() if _joins_only_classmates(relation, data.codes)
    ]


def _separating(numbers: pd.DataFrame, sorted_codes: Ints) -> list[str]:
    """The columns in which no two classes' ranges overlap."""
    values, starts = numbers.to_numpy(), np.unique(sorted_codes, return_index=True)[1]
    lows, highs = (np.sort(end.reduceat(values, starts), axis=0) for end in (np.fmin, np.fmax))
    is_filled = np.isnan(values).mean(axis=0) < 0.5
    return list(numbers.columns[(highs[:-1] < lows[1:]).all(axis=0) & is_filled])


def _values_tell(values: Ints, codes: Ints) -> bool:
    """Whether rows with the same value nearly always have the same class."""
    counts = sparse.csr_array((np.ones(len(codes)), (values.astype(np.intp) + 1, codes)))
    distinct = np.count_nonzero(np.diff(counts.indptr))
    agreeing, repeats = counts.max(axis=1).sum() - distinct, len(codes) - distinct
    return bool(repeats >= len(codes) / 2 and agreeing >= _NEARLY_ALL * repeats)


def _joins_only_classmates(relation: Relation, codes: Ints) -> bool:
    first, second = relation.matrix.tocoo(copy=False).coords
    if isinstance(relation, Links):
        step = max(1, len(first) // _MOST_LINKS)
        first, second = first[::step], second[::step]
        known = (codes[first] != UNKNOWN) & (codes[second] != UNKNOWN)
        first, second = first[known], second[known]
        is_enough = step * len(first) >= max(_FEWEST_CASES, (codes != UNKNOWN).sum() / 2)
        return bool(is_enough and (codes[first] == codes[second]).mean() >= _NEARLY_ALL)
    known = codes[first] != UNKNOWN
    is_enough = known.sum() >= max(_FEWEST_CASES, (codes != UNKNOWN).sum() / 2)
    return bool(is_enough and _values_tell(second[known], codes[first[known]]))
