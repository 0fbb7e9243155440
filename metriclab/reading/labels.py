"""A column as classes: as it stands, cut into bins, or named by the table that it refers to."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from metriclab.data.labels import UNKNOWN
from metriclab.errors import InputError
from metriclab.phrases import quoted
from metriclab.reading.categories import Categories, binned, choose_bins, read_categories
from metriclab.reading.content import are_numbers
from metriclab.reading.numbers import NumberReader
from metriclab.reading.schema import names
from metriclab.reading.schema.schema import Schema
from metriclab.reading.table import Table


def read_labels(
    schema: Schema,
    table: Table,
    column: str,
    numbers: NumberReader,
    n_bins: int | None,
    earlier: Mapping[str, Any],
) -> tuple[Categories, dict[str, Any]]:
    """Each row's class, and what new files need to get the same classes."""
    bins = None if n_bins else earlier.get("bins")
    if n_bins or bins:
        values = None if table.is_vector(column) else numbers.read(column, required=bool(bins))
        if values is None or (np.isnan(values).all() and not bins):
            raise InputError(
                f"{table.origin}: the label {quoted(column)} does not hold numbers, so it cannot "
                "be cut into bins. Leave that option out."
            )
        bins = bins or choose_bins(values, n_bins or 0)
        return binned(values, bins), {"bins": bins}
    labels = read_categories(table, column, is_label=True)
    name_of = dict(earlier.get("class_names", {}))
    if found := schema.lookup(table, column):
        name_of = {k: v for k, v in _lookup_texts(*found).items() if k in labels.names} | name_of
    if not name_of:
        return labels, {}
    classes, places = np.unique([name_of.get(c, c) for c in labels.names], return_inverse=True)
    codes = np.append(places, UNKNOWN)[labels.codes]
    return replace(labels, codes=codes, names=tuple(classes.tolist())), {"class_names": name_of}


def _lookup_texts(lookup: Table, key: str) -> dict[str, str]:
    """Each key's text: from the column called name, else from the first of distinct words."""
    keys = lookup.text(key).to_pylist()
    words = [c for c in lookup.columns if c != key and not are_numbers(lookup, c)]
    # A key of words names its class already, unless the table does nothing but spell it out.
    is_code = are_numbers(lookup, key) or len(lookup.columns) == 2
    words = [*filter(names.NAME.search, words), *filter(lookup.is_distinct, words * is_code)]
    if not words:
        return {}
    texts = lookup.text(words[0]).to_pylist()
    uses = Counter(texts)
    pairs = zip(keys, texts, strict=True)
    return {key: text if uses[text] == 1 else f"{text} ({key})" for key, text in pairs if text}
