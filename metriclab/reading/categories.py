"""Words as categories: classes, tasks, relation names and text features."""

import re
from dataclasses import dataclass

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.data.labels import UNKNOWN
from metriclab.data.spelling import spelling_key, without_zeros
from metriclab.phrases import listing, quoted
from metriclab.reading.numbers import GAPS
from metriclab.reading.table import Table, factorize


@dataclass(frozen=True)
class Categories:
    codes: Ints  # UNKNOWN for a gap
    names: tuple[str, ...]
    notes: tuple[str, ...] = ()


def read_categories(table: Table, column: str, *, sort: bool = True) -> Categories:
    """Spellings of one word (Yes and yes, 1 and 1.0) merge under the most frequent of them."""
    codes, distinct = factorize(table.text(column))
    spellings = distinct.to_pylist()
    keys = [None if text.lower() in GAPS else spelling_key(text) for text in spellings]
    name_of: dict[str | None, str] = {}
    merged = []
    for place in np.argsort(-np.bincount(codes), kind="stable"):
        if keys[place] in name_of:
            merged.append(place)
        name_of.setdefault(keys[place], without_zeros(spellings[place]))
    order = [key for key in dict.fromkeys(keys) if key is not None]
    if sort:
        order.sort(key=_numbers_first)
    code_of = {None: UNKNOWN} | {key: code for code, key in enumerate(order)}
    changes = {
        "merged with another spelling": [spellings[at] for at in merged if keys[at] is not None],
        "taken as blank": [s for s, key in zip(spellings, keys, strict=True) if s and key is None],
    }
    return Categories(
        np.array([code_of[key] for key in keys], dtype=np.intp)[codes],
        tuple(name_of[key] for key in order),
        tuple(
            f"{table.origin}, column {quoted(column)}: {listing(texts)} {change}."
            for change, texts in changes.items()
            if texts
        ),
    )


def bin_numbers(values: Floats, bins: int) -> Categories:
    """Up to `bins` classes of about equal size, each named by the range that it holds."""
    known = ~np.isnan(values)
    cuts = np.quantile(values[known], np.arange(1, bins) / bins, method="inverted_cdf")
    # A cut at the largest value would leave nothing above it.
    cuts = np.minimum(cuts, values[values < values[known].max()].max(initial=-np.inf))
    codes = np.full(len(values), UNKNOWN)
    codes[known] = np.unique(np.searchsorted(cuts, values[known]), return_inverse=True)[1]
    members = (values[codes == code] for code in range(codes.max() + 1))
    return Categories(codes, tuple(f"{part.min():.12g} to {part.max():.12g}" for part in members))


def _numbers_first(key: str) -> tuple[float, str]:
    return float(key) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", key) else np.inf, key
