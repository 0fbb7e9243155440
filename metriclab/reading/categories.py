"""Words as categories: classes, tasks, relation names and text features."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.data.labels import UNKNOWN
from metriclab.data.spelling import spelling_key, without_zeros
from metriclab.phrases import listing, quoted
from metriclab.reading.numbers import GAPS, NUMBER_GAPS, is_number
from metriclab.reading.table import Table, factorize

# Beside numbers, "none" and "-" can still be a class or a grade.
_GAPS_AMONG_NUMBERS = set(NUMBER_GAPS.to_pylist()) - {"none", "-", "--"}


@dataclass(frozen=True)
class Categories:
    codes: Ints  # UNKNOWN for a gap
    names: tuple[str, ...]
    notes: tuple[str, ...] = ()


def read_categories(
    table: Table, column: str, *, check: Callable[[int], None] | None = None, is_label: bool = False
) -> Categories:
    """Spellings of one word (Yes and yes, 1 and 1.0) merge under the most frequent of them."""
    codes, distinct = factorize(table.text(column))
    if check is not None:  # of the number of values, before each is looked at
        check(len(distinct))
    spellings = distinct.to_pylist()
    words = [text for text in spellings if text.lower() not in _GAPS_AMONG_NUMBERS]
    gaps = _GAPS_AMONG_NUMBERS if len(words) > 1 and all(map(is_number, words)) else GAPS
    keys = [None if text.lower() in gaps else spelling_key(text) for text in spellings]
    # R writes a gap as NA. Beside a code such as EU, it is as likely to be one too.
    if is_label and "NA" in keys and not any(w.isupper() and len(w) > 1 for w in words):
        keys[keys.index("NA")] = None
    name_of: dict[str | None, str] = {}
    merged = []
    for place in np.argsort(-np.bincount(codes), kind="stable"):
        if keys[place] in name_of:
            merged.append(place)
        name_of.setdefault(keys[place], without_zeros(spellings[place]))
    order = sorted({key for key in keys if key is not None}, key=_numbers_first)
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


def choose_bins(values: Floats, count: int) -> dict[str, list[Any]]:
    """Up to `count` classes of about equal size: the edges, and the range that each holds."""
    known = values[~np.isnan(values)]
    edges = np.quantile(known, np.arange(1, count) / count, method="inverted_cdf")
    # An edge at the largest value would leave nothing above it.
    edges = np.unique(np.minimum(edges, known[known < known.max()].max(initial=-np.inf)))
    edges = edges[np.isfinite(edges)]
    codes = np.searchsorted(edges, known)
    members = (known[codes == code] for code in range(len(edges) + 1))
    names = [f"{part.min():.12g} to {part.max():.12g}" for part in members]
    return {"edges": edges.tolist(), "names": names}


def binned(values: Floats, bins: Mapping[str, list[Any]]) -> Categories:
    codes = np.where(np.isnan(values), UNKNOWN, np.searchsorted(bins["edges"], values))
    return Categories(codes, tuple(bins["names"]))


def _numbers_first(key: str) -> tuple[float, str]:
    return float(key) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", key) else np.inf, key
