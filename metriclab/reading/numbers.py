"""Numbers as people type them: decimal commas, thousands separators, units and gaps."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metriclab.arrays import Bools, Floats
from metriclab.phrases import quoted
from metriclab.reading.doubt import Choice, Doubt
from metriclab.reading.table import Table, factorize, share_among, share_matching

# Gaps in any column. "NA" and "none" are also names, so they are gaps only among numbers.
GAPS = ("", "n/a", "#n/a", "nan", "null", "?", "<na>", "\\n")
_SPREADSHEET_ERRORS = ("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
_WORDS_FOR_NOTHING = ("na", "n.a.", "none", "missing", "unknown")
_SIGNS_FOR_NOTHING = ("-", "--", "–", "—", ".", "..", "∞", "-∞")
NUMBER_GAPS = pa.array(GAPS + _SPREADSHEET_ERRORS + _WORDS_FOR_NOTHING + _SIGNS_FOR_NOTHING)
_SPELLINGS = {
    ".": r"^[+-]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}((,\d\d)*(,\d{3})+|([ '’]\d{3})+)(\.\d*)?)"
    r"(e[+-]?\d+)?$|^[+-]?inf(inity)?$",
    ",": r"^[+-]?(\d+,?\d*|,\d+|[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?)(e[+-]?\d+)?$|^[+-]?inf(inity)?$",
}
_UNIT = (
    r"^(?P<sign>[+-]?)(?P<before>[$€£¥] ?)?(?P<number>[\d.,'’ ]*\d)"
    r"(?P<after> ?[%$€£¥]| ?[\pL°/]+[23]?)?$"
)
_FEW_STRAY_WORDS = 5
_FIRST_CELLS = 200


def is_number(text: str) -> bool:
    return any(re.match(spelling, text.lower()) for spelling in _SPELLINGS.values())


def holds_numbers(cells: pa.ChunkedArray) -> bool:
    """Whether most cells are numbers or gaps, in either convention."""
    if _plain(cells) is not None:
        return True
    distinct = cells.unique()
    if not share_matching(distinct, r"(?i)\pN|inf") and not share_among(
        pc.ascii_lower(distinct), NUMBER_GAPS
    ):
        return False
    point, comma = _words_by_mark(cells)
    return bool((point & comma).mean() < 0.5)


def has_words(values: pa.Array) -> bool:
    """Whether any is neither a number nor a gap."""
    point, comma = _words_by_mark(pa.chunked_array([values]))
    return bool((point & comma).any())


class NumberReader:
    """Reads one table's columns. They share a convention, so one can settle another's 1,234."""

    def __init__(self, table: Table, decimal: str | None, usual: str | None = None) -> None:
        """`usual` is the mark of earlier files, for a table that does not show its own."""
        self._table = table
        self._decimal, self._usual = decimal, usual
        self._parts = [NumberReader(part, decimal, usual) for part in table.parts]
        self._marks_seen: set[str] | None = None
        self._marks_used: set[str] = set()
        self._notes: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        return [*self._notes.values(), *(note for part in self._parts for note in part.notes)]

    @property
    def marks_used(self) -> set[str]:
        return self._marks_used.union(*(part.marks_used for part in self._parts))

    def read(self, column: str, *, required: bool = False) -> Floats | None:
        """The column's numbers, with NaN for gaps and infinities; None if it holds words."""
        first = self._table.columns[column][:1]
        if (
            not required
            and _plain(first) is None
            and not share_matching(self._table.distinct(column), r"\pN")
        ):
            return None
        values, is_word = self._values_and_words(column)
        values = np.where(np.isfinite(values), values, np.nan)
        if not is_word.any():
            return values
        cells = self._table.text(column)
        words = pc.count_distinct(cells.filter(is_word)).as_py()
        numbers = np.isfinite(values)
        distinct = len(np.unique(values[numbers]))
        mostly_numbers = distinct > words or (distinct > 1 and numbers.sum() > 9 * is_word.sum())
        if not required and (not mostly_numbers or words > max(_FEW_STRAY_WORDS, distinct / 10)):
            return None
        raise self._table.misfit(column, int(is_word.argmax()), "numbers")

    def _values_and_words(self, column: str) -> tuple[Floats, Bools]:
        if self._parts and column in self._table.parts[0].columns:
            values, words = zip(*(p._values_and_words(column) for p in self._parts), strict=True)
            return np.concatenate(values), np.concatenate(words)
        cells = self._table.columns[column]
        if (typed := self._table.typed.get(column)) is None:
            return self._parse(column, cells)
        parsed, is_word = self._parse(column, pc.if_else(typed, "", cells))
        exact = pc.if_else(typed, cells, None).cast(pa.float64()).to_numpy()
        return np.where(typed, exact, parsed), is_word

    def _parse(self, column: str, cells: pa.ChunkedArray) -> tuple[Floats, Bools]:
        plain = _plain(cells)
        if plain is not None and not _points_may_group(cells):
            if not self._marks_used and (np.modf(plain[:_FIRST_CELLS])[0] > 0).any():
                self._marks_used.add(".")
            return plain, np.zeros(len(cells), dtype=bool)
        codes, distinct = factorize(cells)
        distinct = _simplified(distinct)
        readings = {mark: _read(distinct, mark) for mark in _SPELLINGS}
        misses = {mark: words[codes].sum() for mark, (_, words) in readings.items()}
        mark = min(misses, key=misses.__getitem__)
        if misses["."] == misses[","]:
            differs = np.abs(np.nan_to_num(readings["."][0]) - np.nan_to_num(readings[","][0])) > 0
            if differs.any() and misses["."] < len(cells) / 2:
                mark = self._decimal or self._table_mark(column, int(differs[codes].argmax()))
                self._marks_used.add(mark)
        elif misses[mark] < len(cells) / 2:
            self._marks_used.add(mark)
        return readings[mark][0][codes], readings[mark][1][codes]

    def _table_mark(self, column: str, row: int) -> str:
        """The decimal mark for a column that reads either way."""
        table = self._table
        if self._marks_seen is None:
            self._marks_seen = {m for name in table.columns for m in _marks(_written(table, name))}
        cell, seen = table.text(column)[row].as_py(), self._marks_seen
        has_comma = "," in cell
        if seen == {"."}:
            return "."
        if seen == {","} and (has_comma or table.separator in (";", "\t")):
            return ","
        if self._usual and not seen:
            return self._usual
        if "," in seen or table.separator == ";" or (has_comma and table.separator != ","):
            raise Doubt(
                f"{table.where(row)}: {quoted(cell)} in column {quoted(column)} could have a "
                "decimal mark or a thousands separator. Which is the decimal mark?",
                [
                    Choice(title, {"decimal": mark}, table, [column])
                    for title, mark in (("the comma", ","), ("the point", "."))
                ],
            )
        if has_comma or table.separator == "\t":
            self._notes.setdefault(
                "mark",
                f"{table.origin}: the decimal mark was taken to be a point, as for {quoted(cell)} "
                f"in {quoted(column)}. If it is a comma, set the option 'decimal'.",
            )
        return "."


def _written(table: Table, column: str) -> pa.ChunkedArray:
    """The first cells that someone wrote as text. A typed number shows no convention."""
    cells = table.columns[column]
    if column in table.typed:
        return cells.filter(~table.typed[column])[:_FIRST_CELLS]
    return table.sample(column) if cells.type == pa.string() else table.sample(column)[:0]


def _plain(cells: pa.ChunkedArray) -> Floats | None:
    """The quick way, for numbers as programs write them."""
    if len(cells) > _FIRST_CELLS and cells.type == pa.string() and _plain(cells[:8]) is None:
        return None  # a cast that fails takes long over every cell
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64(), safe=False).to_numpy()
    with suppress(pa.ArrowInvalid):
        is_gap = pc.is_in(pc.ascii_lower(cells), NUMBER_GAPS)
        return pc.if_else(is_gap, None, cells).cast(pa.float64()).to_numpy()
    return None


def _points_may_group(cells: pa.ChunkedArray) -> bool:
    """Whether there are points, and the first cells leave open that they separate thousands."""
    if cells.type != pa.string():
        return False
    not_thousands = r"\.(\d{0,2}|\d{4,})$|^[+-]?0?\.|\d{4}\."
    return (
        not pc.any(pc.match_substring_regex(cells[:_FIRST_CELLS], not_thousands)).as_py()
        and pc.any(pc.match_substring(cells, ".")).as_py()
    )


def _words_by_mark(cells: pa.ChunkedArray) -> list[Bools]:
    codes, distinct = factorize(cells)
    simple = _simplified(distinct)
    return [_read(simple, mark)[1][codes] for mark in _SPELLINGS]


def _marks(cells: pa.ChunkedArray) -> set[str]:
    """The decimal marks that some number among these cells allows and the other does not."""
    point, comma = _words_by_mark(cells)
    if (point & comma).sum() > len(cells) / 2:
        return set()
    return {mark for mark, only in ((".", comma & ~point), (",", point & ~comma)) if only.any()}


def _simplified(cells: pa.Array) -> pa.Array:
    """Lower case, with plain digits, spaces and signs, and without a unit that all share."""
    cells = pc.utf8_lower(pc.utf8_normalize(cells, "NFKC"))
    cells = pc.replace_substring(cells, "−", "-")
    if not pc.any(pc.match_substring_regex(cells, r"[%$€£¥]|\d [\pL°]|\d[\pL°]+$")).as_py():
        return cells
    pieces = pc.extract_regex(cells, _UNIT)
    sign, before, number, after = pieces.flatten()
    units = pc.utf8_trim_whitespace(pc.binary_join_element_wise(before, after, ""))
    kinds = set(units.unique().to_pylist()) - {None}
    # A bare number may stand among prices, but 50% or 3 million among bare numbers is a slip.
    if len(kinds) > 1 and not (len(kinds) == 2 and "" in kinds and kinds & set("$€£¥")):
        return cells
    return pc.coalesce(pc.binary_join_element_wise(sign, number, ""), cells)


def _read(cells: pa.Array, mark: str) -> tuple[Floats, Bools]:
    """The values under one decimal mark, and which cells are neither numbers nor gaps."""
    readable = pc.match_substring_regex(cells, _SPELLINGS[mark])
    digits = pc.if_else(readable, cells, None)
    for separator in " '’" + ("," if mark == "." else "."):
        digits = pc.replace_substring(digits, separator, "")
    values = pc.replace_substring(digits, mark, ".").cast(pa.float64())
    is_word = pc.invert(pc.or_(readable, pc.is_in(cells, NUMBER_GAPS)))
    return values.to_numpy(zero_copy_only=False), np.asarray(is_word, dtype=bool)
