"""Four kinds of column, each read as a matrix of terms: a number, a value or a word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from metriclab.arrays import Floats, Texts
from metriclab.columns.table import Matrix, Table, stored
from metriclab.data.report import MANY_VALUES
from metriclab.data.spelling import united_names

SKEW_LIMIT = 2.0
MAX_WORDS = 20_000


@dataclass(frozen=True, eq=False)
class Numbers:
    """Gaps take `fills`. A column whose knee s is not 0 becomes asinh(x / s)."""

    columns: list[str]
    fills: Floats
    knees: Floats

    @classmethod
    def fit(cls, table: Table, columns: list[str], logs: bool) -> Self:
        numbers = table.numbers(columns)
        fills, knees = np.zeros((2, len(columns)))
        if isinstance(numbers, np.ndarray):
            for place, column in enumerate(numbers.T):
                known = column[~np.isnan(column)]
                fills[place], knees[place] = np.median(known), _knee(known) if logs else 0
        return cls(columns, fills, knees)

    @property
    def names(self) -> list[str]:
        pairs = zip(self.columns, self.knees, strict=True)
        return [f"log {name}" if knee else name for name, knee in pairs]

    def read(self, table: Table) -> Matrix:
        numbers = table.numbers(self.columns)
        places = numbers.indices if isinstance(numbers, sparse.csr_array) else slice(None)
        cells, knees = stored(numbers), self.knees[places]
        np.copyto(cells, self.fills[places], where=np.isnan(cells))
        cells[..., knees > 0] = np.arcsinh(cells[..., knees > 0] / knees[knees > 0])
        return numbers


@dataclass(frozen=True, eq=False)
class Counts:
    """Many columns that are mostly zero, such as one for each word, weighed by TF-IDF."""

    columns: list[str]
    rarities: Floats

    @classmethod
    def fit(cls, table: Table, columns: list[str]) -> Self:
        return cls(columns, TfidfTransformer().fit(_counts(table, columns)).idf_)

    @property
    def names(self) -> list[str]:
        return self.columns

    def read(self, table: Table) -> Matrix:
        return _tf_idf(_counts(table, self.columns), self.rarities)


@dataclass(frozen=True, eq=False)
class Words:
    """A column of free text, as the TF-IDF of the words that several texts use."""

    column: str
    names: list[str]
    rarities: Floats

    @classmethod
    def fit(cls, table: Table, column: str) -> Self:
        texts = (
            _as_text(table.column(column)).cat.remove_unused_categories().cat.categories.tolist()
        )
        try:
            counts, words = _count_words(texts)
        except ValueError:  # there is no word
            return cls(column, [], np.empty(0))
        kept = np.flatnonzero(np.bincount(counts.indices, minlength=len(words)) > 1)
        kept = np.sort(kept[np.argsort(-counts.sum(axis=0)[kept], kind="stable")[:MAX_WORDS]])
        rarities = TfidfTransformer().fit(counts).idf_
        return cls(column, words[kept].tolist(), rarities[kept])

    def read(self, table: Table) -> Matrix:
        column = _as_text(table.column(self.column)).cat.remove_unused_categories().cat
        counts, _ = _count_words([*column.categories.tolist(), ""], self.names)
        return _tf_idf(counts[column.codes.to_numpy()], self.rarities)  # a gap's code is −1


@dataclass(frozen=True, eq=False)
class Categories:
    """A 1 for each column's value, if it is among its `values`."""

    values: dict[str, list[str]]

    @classmethod
    def fit(cls, table: Table, columns: list[str]) -> Self:
        return cls({name: kept for name in columns if (kept := _frequent(table.column(name)))})

    @property
    def names(self) -> list[str]:
        return [f"{name} = {value}" for name, kept in self.values.items() for value in kept]

    def read(self, table: Table) -> Matrix:
        places, width = np.empty((table.n_rows, len(self.values)), np.int32), 0
        for number, (name, kept) in enumerate(self.values.items()):
            column = _as_text(table.column(name)).cat
            found = pd.Index(kept).get_indexer(column.categories)
            if np.sum(found >= 0) < min(len(kept), len(found)):  # a later file may spell them anew
                found = united_names(kept, _cased_like(kept, column.categories))[1]
            found = np.append(np.where(found < len(kept), found, -1), -1)
            places[:, number] = np.where(found < 0, -1, found + width)[column.codes]
            width += len(kept)
        present = places >= 0
        starts = np.append(0, present.sum(axis=1).cumsum()).astype(np.int32)
        ones = np.ones(starts[-1], np.float32)
        return sparse.csr_array((ones, places[present], starts), (table.n_rows, width))


Terms = Numbers | Counts | Words | Categories


def _cased_like(known: list[str], values: pd.Index) -> list[str]:
    """m for M, unless the letter case told two values apart, then or now."""
    by_letters = {value.casefold(): value for value in known}
    if len(by_letters) < len(known) or values.str.casefold().has_duplicates:
        return list(values)
    return [by_letters.get(value.casefold(), value) for value in values]


def is_free_text(column: pd.Series) -> bool:
    """Text that is not declared categorical, has many values, and mostly several words."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    texts = pd.Series(column.dropna().unique()).astype("str")
    is_varied = len(texts) > min(MANY_VALUES, len(column) / 2)
    return bool(is_varied and texts.str.contains(r"\S[\s,;|]+\S").mean() > 0.25)


def _count_words(
    texts: Sequence[str], vocabulary: list[str] | None = None
) -> tuple[sparse.csr_array, Texts]:
    """Counts by text and word, and the words. Arrow cuts the texts at their spaces, so that the
    slower counter sees each distinct piece once."""
    split = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
    pieces = split.values.dictionary_encode()
    cells = np.ones(len(pieces)), pieces.indices.to_numpy(), split.offsets.to_numpy()
    uses = sparse.csr_array(cells, (len(texts), len(pieces.dictionary)))
    counter = CountVectorizer(strip_accents="unicode", stop_words="english", vocabulary=vocabulary)
    counts = uses @ sparse.csr_array(counter.fit_transform(pieces.dictionary.to_pylist()))
    return counts.sorted_indices(), counter.get_feature_names_out()


def _counts(table: Table, columns: list[str]) -> sparse.csr_array:
    counts = sparse.csr_array(table.numbers(columns))
    counts.data = np.fmax(counts.data, 0)
    counts.eliminate_zeros()
    return counts


def _tf_idf(counts: sparse.csr_array, rarities: Floats) -> sparse.csr_array:
    counts.data = np.log1p(counts.data) * rarities[counts.indices]
    return sparse.csr_array(normalize(counts, copy=False))


def _as_text(column: pd.Series) -> pd.Series:
    """Categories as text. A batch may hold only those that look like numbers."""
    categorical = column.astype("category")
    return categorical.cat.rename_categories(
        lambda value: f"{value:.15g}" if isinstance(value, float) else str(value)
    )


def _frequent(column: pd.Series) -> list[str]:
    """The values that get a column. Of two values that fill the column, one says it all."""
    counts = _as_text(column).value_counts()
    counts = counts[counts > 0].rename(index=str).sort_index(key=lambda values: values.astype(str))
    if len(counts) <= 2 and counts.sum() == len(column):
        return counts.index[1:].tolist()
    if len(counts) > MANY_VALUES:
        counts = counts[counts > 1]
    return counts.sort_values(ascending=False, kind="stable").index[:MANY_VALUES].tolist()


def _knee(values: Floats) -> float:
    """The s for asinh(x / s), a logarithm that takes zeros and signs; 0 if x is better left."""
    if (skew := _skew(values)) < SKEW_LIMIT:
        return 0.0
    knee = float(np.quantile(np.abs(values[values != 0]), 0.1))
    return knee if _skew(np.arcsinh(values / knee)) < 0.9 * skew else 0.0


def _skew(values: Floats) -> float:
    values = values / np.abs(values).max()  # so that no square overflows
    scores = (values - values.mean()) / values.std()
    return abs(float(np.mean(scores * scores * scores)))
