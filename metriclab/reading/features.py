"""A table's columns as features: numbers, categories or text."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from metriclab.data.report import MANY_VALUES
from metriclab.errors import InputError
from metriclab.phrases import listing, quoted
from metriclab.reading import limits
from metriclab.reading.categories import read_categories
from metriclab.reading.content import are_numbers, content
from metriclab.reading.lists import read_vectors
from metriclab.reading.numbers import NumberReader, is_number
from metriclab.reading.options import FEATURE_ROLES, Options
from metriclab.reading.table import Roles, Table, without_blanks
from metriclab.reading.times import date_order, read_times

Columns = dict[str, Any]  # float arrays, Categoricals and arrays of str, by name

_TOLD = {
    "date": "Dates in {origin}, as days since 1970: {columns}.",
    "duration": "Durations in {origin}, as seconds: {columns}.",
    "vector": "Vectors in {origin}, a feature for each number: {columns}.",
    "typed text": "Typed as text in {origin}, so read as categories: {columns}. For numbers, give "
    "the role 'feature'.",
}


class FeatureReader:
    """Reads one table. `kinds` says how, and is taken from `earlier` where that knows a column."""

    def __init__(self, table: Table, options: Options, earlier: Mapping[str, Any]) -> None:
        self.numbers = NumberReader(table, options.decimal, earlier.get("decimal"))
        self.kinds: dict[str, dict[str, Any]] = {}
        self._table, self._options, self._earlier = table, options, earlier.get("kinds", {})
        self._notes: list[str] = []

    @property
    def record(self) -> dict[str, Any]:
        marks = self.numbers.marks_used
        return {"kinds": self.kinds, "decimal": marks.pop() if len(marks) == 1 else None}

    @property
    def notes(self) -> list[str]:
        table, told = self._table, dict[str, list[str]]()
        for column, how in self.kinds.items():
            is_typed = how["kind"] == "category" and column in table.words
            kind = "typed text" if is_typed and are_numbers(table, column) else how["kind"]
            told.setdefault(kind, []).append(column)
        sentences = (
            _TOLD[k].format(origin=table.origin, columns=listing(told[k]))
            for k in told
            if k in _TOLD
        )
        return [*self._notes, *self.numbers.notes, *sentences]

    def read(self, roles: Roles) -> Columns:
        columns: Columns = {}
        for column, role in roles.items():
            if role in FEATURE_ROLES:
                columns |= self._read(column, role)
                limits.check_shape(
                    f"{self._table.origin}, unpacked,", len(self._table), len(columns)
                )
        return columns

    def _read(self, column: str, role: str) -> Columns:
        table, earlier = self._table, self._earlier.get(column, {})
        kind = earlier.get("kind") if role == "feature" else role
        how = self.kinds[column] = {}
        if kind in (None, "number") and not table.is_vector(column):
            values = self.numbers.read(column, required=kind is not None)
            if values is not None:
                how["kind"] = None
                if len(filled := np.flatnonzero(~np.isnan(values))):
                    how |= {"kind": "number", "unit": self._unit(column, filled[0], earlier)}
                return {column: values}
        if kind in (None, "number"):
            kind = "vector" if table.is_vector(column) else content(table, column)
            kind = kind if kind in _TOLD else "category"
        how["kind"] = kind
        if kind == "vector":
            vectors = read_vectors(table, column, earlier.get("width"))
            how["width"] = vectors.shape[1]
            return {f"{column}[{place}]": values for place, values in enumerate(vectors.T)}
        if kind == "date":
            order = self._options.dates or date_order(table, column, earlier.get("order"))
            how["order"] = order or earlier.get("order")
        if kind in ("date", "duration"):
            return {column: read_times(table, column, kind, how.get("order"))}
        if kind == "text":
            cells = table.text(column)
            return {column: without_blanks(cells).to_pandas().array}
        words = read_categories(table, column)
        self._notes += words.notes
        return {column: pd.Categorical.from_codes(words.codes, pd.Index(words.names, dtype="str"))}

    def _unit(self, column: str, row: int, earlier: Mapping[str, Any]) -> str:
        """A spreadsheet drops kg or $ and keeps the number, but it holds 12% as 0.12."""
        cell = str(self._table.columns[column][row].as_py())
        unit = "" if is_number(cell) else re.sub(r"[\d\s.,'’+−-]", "", cell).lower()
        was = earlier.get("unit", unit)
        if was != unit and ((was and unit) or "%" in (was, unit)):
            raise InputError(
                f"{self._table.where(row)}: {quoted(column)} has {quoted(cell)}, but the earlier "
                f"data has it {f'in {was}' if was else 'without a unit'}. Write it in that way."
            )
        return unit


def check_expansion(features: Columns) -> None:
    """A column of categories becomes one for each of its frequent values."""
    widths = (
        min(len(values.categories), MANY_VALUES) if isinstance(values, pd.Categorical) else 1
        for values in features.values()
    )
    unit, remedy = "columns once each category has its own", "Remove some, or reduce them first."
    limits.check_limit("The data set", sum(widths), limits.MAX_TERMS, unit, remedy)
