"""From a table of features to numbers that a distance can be taken on."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from metriclab.arrays import Floats
from metriclab.columns.block import Block
from metriclab.columns.grouping import fit_blocks
from metriclab.columns.state import Arrays, pack, unpack
from metriclab.columns.table import Matrix, Table
from metriclab.columns.terms import Categories, Counts, Numbers, Terms, Words
from metriclab.errors import InputError
from metriclab.phrases import counted, listing
from metriclab.threads import single_blas_thread


class ColumnEncoder(TransformerMixin, BaseEstimator):
    """Turns numbers, categories and free text into columns on one scale. It sees no label.

    Gaps take the median, numbers are standardised, and a categorical column gives a column to each
    of its 20 most frequent values. A `str` column of varied phrases is free text: it becomes up to
    64 topics, by TF-IDF and SVD. Constant and empty columns are left out.

    X is a data frame, an array or a sparse matrix. A data frame's columns are found by name.

    Parameters
    ----------
    preset : "auto" or "paper"
        Under "auto", skewed numbers go on a log-like scale. More than 60 numbers of one kind, or
        300 categorical values, are reduced to components, and the other columns stay as they are.
        Under "paper", a table is reduced as a whole, and only above 300 columns.

    Attributes
    ----------
    names_ : list of str
        The columns that `transform` gives. A component is named after its heaviest terms.
    notes_ : list of str
        What was left out or reduced.
    numeric_, categories_, texts_
        The columns in use, by kind. `categories_` maps each to its values.

    Examples
    --------
    >>> table = pd.DataFrame({"age": [31, 45, None], "town": ["Nantes", "Brest", "Nantes"]})
    >>> ColumnEncoder().fit(table).names_
    ['age', 'town = Nantes']
    """

    blocks_: list[Block]

    def __init__(self, preset: str = "auto") -> None:
        self.preset = preset

    @single_blas_thread()
    def fit(self, X: ArrayLike | pd.DataFrame, y: ArrayLike | None = None) -> Self:
        if self.preset not in ("auto", "paper"):
            raise InputError(f"The preset must be auto or paper, not {self.preset!r}.")
        table = self._table(X, reset=True)
        self.blocks_ = fit_blocks(table, self.preset)
        dropped = table.names.difference([*self.numeric_, *self.categories_, *self.texts_], False)
        self.notes_ = [_reduction_note(block) for block in self.blocks_ if block.axes.size]
        if len(dropped):
            listed = listing(dropped.tolist())
            self.notes_.insert(0, f"Left out as constant, empty or never repeating: {listed}.")
        return self

    def transform(self, X: ArrayLike | pd.DataFrame) -> Floats:
        return self.encode(X)

    @single_blas_thread()
    def encode(self, X: ArrayLike | pd.DataFrame) -> Floats:
        """`transform`, as an array whatever scikit-learn's output is set to."""
        check_is_fitted(self, "blocks_")
        table = self._table(X, reset=False)
        parts = [block.transform(table) for block in self.blocks_]
        return parts[0] if len(parts) == 1 else np.hstack([np.empty((table.n_rows, 0)), *parts])

    def reduced_terms(self, X: pd.DataFrame) -> dict[int, Matrix]:
        """The terms behind the components, by the place of their block."""
        table = Table(X)
        return {n: block.read(table) for n, block in enumerate(self.blocks_) if block.axes.size}

    def term_name(self, block: int, term: int) -> str:
        terms, name = self.blocks_[block].terms[0], self.blocks_[block].term_names[term]
        return f"{terms.column}: {name}" if isinstance(terms, Words) else name

    @property
    def names_(self) -> list[str]:
        return [name for block in self.blocks_ for name in block.names]

    @property
    def numeric_(self) -> list[str]:
        return [c for t in self._terms if isinstance(t, Numbers | Counts) for c in t.columns]

    @property
    def categories_(self) -> dict[str, list[str]]:
        return {c: v for t in self._terms if isinstance(t, Categories) for c, v in t.values.items()}

    @property
    def texts_(self) -> list[str]:
        return [terms.column for terms in self._terms if isinstance(terms, Words)]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        check_is_fitted(self, "blocks_")
        return np.array(self.names_, dtype=object)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """All that was fitted, as JSON and named arrays. It holds no row."""
        arrays: Arrays = {}
        blocks = pack(self.blocks_, arrays, "blocks")
        return {"preset": self.preset, "notes": self.notes_, "blocks": blocks}, arrays

    @classmethod
    def from_state(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        encoder = cls(header["preset"])
        kinds = (Block, Numbers, Counts, Words, Categories)
        encoder.blocks_, encoder.notes_ = unpack(header["blocks"], arrays, kinds), header["notes"]
        return encoder

    @classmethod
    def from_version_1(
        cls, preset: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
    ) -> Self:
        """The encoder of a model file of version 1, in which all columns form one block."""
        numbers = Numbers(header["numeric"], arrays["fills"], arrays["knees"])
        terms: list[Terms] = [numbers, Categories(header["categories"])]
        block = Block(terms, arrays["centre"], arrays["scale"], arrays["axes"], header["names"])
        encoder = cls(preset)
        encoder.blocks_, encoder.notes_ = [block] if block.names else [], []
        return encoder

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    @property
    def _terms(self) -> list[Terms]:
        return [terms for block in self.blocks_ for terms in block.terms]

    def _table(self, X: Any, reset: bool) -> Table:
        if not isinstance(X, pd.DataFrame):
            checks = {"accept_sparse": "csr", "ensure_all_finite": False, "dtype": np.float64}
            return Table(validate_data(self, X, reset=reset, **checks))
        table = Table(X)
        if reset:
            if not len(X):
                raise InputError("The data set has no rows.")
            self.n_features_in_ = len(table.names)
            self.feature_names_in_ = table.names.to_numpy(object)
        return table


def _reduction_note(block: Block) -> str:
    terms, width = block.terms[0], len(block.centre)
    if isinstance(terms, Words):
        topics = counted(len(block.names), "topic")
        return f"The text in {terms.column!r} became {topics}, from {counted(width, 'word')}."
    return f"{width} columns became {len(block.names)} principal components."
