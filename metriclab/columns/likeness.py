"""What rows share and where they differ, in their own words and values."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from metriclab.arrays import Floats
from metriclab.columns.encoder import ColumnEncoder
from metriclab.columns.table import Table, dense
from metriclab.columns.terms import Numbers, Terms, Words

CLOSE, APART = 0.25, 0.75  # between two numbers, in standard units


class Likeness(NamedTuple):
    shared: list[str]  # the weightiest first
    differs: list[str]


def likenesses(encoder: ColumnEncoder, X: pd.DataFrame, words_only: bool = False) -> list[Likeness]:
    """How each later row of X compares with the first."""
    table, found = Table(X), [[] for _ in range(len(X) - 1)]  # type: ignore[var-annotated]
    for block in encoder.blocks_:
        sizes, start = dense(block.read(table)).astype(float), 0
        for terms in block.terms:
            span = slice(start, start := start + len(terms.names))
            if words_only and not isinstance(terms, Words):
                continue
            own = sizes[:, span]
            if isinstance(terms, Numbers):
                own = (own - block.centre[span]) / block.scale[span]
                own[X[terms.columns].isna().to_numpy()] = np.nan  # a gap is like nothing
            for remarks, other in zip(found, own[1:], strict=True):
                remarks += _remarks(terms, own[0], other)
    ordered = [sorted(remarks, reverse=True) for remarks in found]
    return [
        Likeness(
            *([text for _, is_shared, text in remarks if is_shared == side] for side in (1, 0))
        )
        for remarks in ordered
    ]


def _remarks(terms: Terms, first: Floats, second: Floats) -> Iterator[tuple[float, bool, str]]:
    """Each with its weight, and whether it is something shared."""
    if isinstance(terms, Numbers):
        gaps, rarity = second - first, np.abs(first + second) / 8
        for place in np.argsort(-rarity * (np.abs(gaps) < CLOSE))[:8]:
            if abs(gaps[place]) < CLOSE:
                word = "similar" if gaps[place] else "same"
                yield rarity[place], True, f"{word} {terms.columns[place]}"
        for place in np.argsort(-np.abs(gaps))[:8]:
            if abs(gaps[place]) > APART:
                word = "higher" if gaps[place] > 0 else "lower"
                yield abs(gaps[place]) / 2, False, f"{word} {terms.columns[place]}"
        return
    names = terms.names
    for place in np.flatnonzero(first + second):
        one, other = first[place], second[place]
        yield max(one, other), bool(one and other), "not " * (not other) + names[place]
