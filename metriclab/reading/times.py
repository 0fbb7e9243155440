"""Dates as days since 1970, and durations as seconds."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from metriclab.arrays import Floats
from metriclab.phrases import quoted
from metriclab.reading.doubt import Choice, Doubt
from metriclab.reading.numbers import NUMBER_GAPS
from metriclab.reading.options import DATE_ORDERS
from metriclab.reading.table import Table, factorize, share_matching

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"[0-3]?\d"
_EITHER_WAY = rf"{_DAY}[-/]{_DAY}[-/](\d\d|[12]\d{{3}})"
_DOTTED = rf"[0-3]\d\.[01]\d\.\d\d|{_DAY}\. ?[01]?\d\. ?[12]\d{{3}}"
_DATE = (
    rf"(?i)^(\w{{3,9}},? )??(\d{{4}}[-/.][01]?\d[-/.]{_DAY}|(19|20)\d\d-(0\d|1[0-2])|{_EITHER_WAY}"
    rf"|{_DOTTED}|({_DAY}(st|nd|rd|th|\.)?[- ])?{_MONTH}[- ]({_DAY}(st|nd|rd|th)?,? )?\d{{2,4}})"
    r"(,?[ t]\d\d?:\d\d.{0,24})?$"
)
_CLOCK = r"\d+:[0-5]\d(:[0-5]\d)?(\.\d+)?"
_AMOUNT = r"\d+(\.\d+)? ?(days?|d|hours?|hr|h|minutes?|min|m|seconds?|sec|s)"
_DURATION = (
    rf"^(-?(\d+ days?,? \+?)?{_CLOCK}|P(\d+[WD])*(T([\d.]+[HMS])+|\d+[WD])|({_AMOUNT},? ?)+)$"
)
_EPOCH, _ONE_DAY = pd.Timestamp(0, unit="s", tz="UTC"), np.timedelta64(1, "D")
_MOST = 0.8  # of a column's values; the rest are then slips to be named


def time_kind(cells: pa.ChunkedArray) -> str | None:
    """Whether these cells hold a "date", a "duration" or neither."""
    cells = cells.filter(pc.invert(_is_gap(cells)))
    if share_matching(cells, _DATE) >= _MOST:
        return "date"
    # Short codes such as 1d and 2s are no durations, unless some are written out.
    is_plain = share_matching(cells, r"^\d+[a-z]$") < 1
    return "duration" if is_plain and share_matching(cells, _DURATION) >= _MOST else None


def date_order(table: Table, column: str, usual: str | None) -> str | None:
    """Whether the day or the month comes first in 01/02/2024; None if no date is written so."""
    values = table.distinct(column)
    values = values.filter(pc.match_substring_regex(values, rf"^{_EITHER_WAY}\b"))
    if not len(values):
        return None
    parts = pc.extract_regex(values, r"^(?P<first>\d+)\D(?P<second>\d+)").flatten()
    first, second = (part.cast(pa.int64()).to_numpy() for part in parts)
    if max(first.max(), second.max()) > 12:
        return DATE_ORDERS[int((second > 12).sum() > (first > 12).sum())]
    if usual or (first == second).all():
        return usual
    cell = values[int((first != second).argmax())]
    raise Doubt(
        f"{table.where(pc.index(table.text(column), cell).as_py())}: the date "
        f"{quoted(cell.as_py())} in column {quoted(column)} reads either way. Which comes first?",
        [Choice(order, {"dates": order}, table, [column]) for order in DATE_ORDERS],
    )


def read_times(table: Table, column: str, kind: str, order: str | None) -> Floats:
    codes, distinct = factorize(table.text(column))
    is_gap = np.asarray(_is_gap(distinct))
    texts = distinct.to_pandas().mask(is_gap)
    values = _days(texts, order) if kind == "date" else _seconds(texts)
    if (slips := (np.isnan(values) & ~is_gap)[codes]).any():
        raise table.misfit(column, int(slips.argmax()), f"{kind}s")
    return values[codes]


def _is_gap(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    gaps = pa.concat_arrays([NUMBER_GAPS, pa.array(["nat", "0000-00-00", "0000-00-00 00:00:00"])])
    return pc.is_in(pc.ascii_lower(cells), gaps)


def _days(texts: pd.Series, order: str | None) -> Floats:
    """Each way of writing is parsed at once, in the format of its first date."""
    days = pd.Series(np.nan, texts.index)
    texts = texts[np.asarray(pc.match_substring_regex(pa.array(texts), _DATE).fill_null(False))]
    for _, alike in texts.groupby(texts.str.replace(r"\d+|[A-Za-z]{3,}", "0", regex=True)):
        first = alike.iloc[0]
        day_first = bool(re.match(_DOTTED, first)) or (
            order == "day-first" and bool(re.match(_EITHER_WAY, first))
        )
        with warnings.catch_warnings(action="ignore"):  # it warns where the day must come second
            layout = guess_datetime_format(first, day_first)
        moments = pd.to_datetime(alike, format=layout or "ISO8601", errors="coerce", utc=True)
        if (rest := moments.isna()).any() and not (layout and re.match(_EITHER_WAY, first)):
            options = {"format": "mixed", "dayfirst": day_first, "errors": "coerce", "utc": True}
            moments = pd.concat([moments[~rest], pd.to_datetime(alike[rest], **options)])
        days[moments.index] = (moments.dt.as_unit("us") - _EPOCH) / _ONE_DAY
    return days.to_numpy()


def _seconds(texts: pd.Series) -> Floats:
    texts = texts.where(
        np.asarray(pc.match_substring_regex(pa.array(texts), _DURATION).fill_null(False))
    )
    texts = texts.str.replace(r"^(-?)(\d+):(\d\d(\.\d+)?)$", r"\1\2min \3s", regex=True)
    texts = texts.str.replace(r"(\d ?)d\b", r"\1D", regex=True)
    return pd.to_timedelta(texts, errors="coerce").dt.total_seconds().to_numpy()
