"""Terms that are scaled together and, where they are many, reduced to a few components."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from metriclab.arrays import Floats
from metriclab.columns.table import Matrix, Table, dense
from metriclab.columns.terms import Counts, Numbers, Terms, Words

FIT_ROWS = 50_000
FIT_CELLS = 3_000_000  # of a sparse matrix, not counting its zeros
DENSE_CELLS = 2**24
NAMED_TERMS = 3
TOPIC_VARIANCE = 4.0  # a text counts as much as this many numbers


@dataclass(frozen=True, eq=False)
class Block:
    """Maps terms t to ((t − centre) / scale) · axes, or without `axes` if that is empty.

    If `length` is not 0, each row is then given that length, so that distance follows the angle.
    """

    terms: list[Terms]
    centre: Floats
    scale: Floats
    axes: Floats
    names: list[str]
    length: float = 0.0

    @classmethod
    def standardised(cls, table: Table, terms: list[Terms], by_range: bool = False) -> Self:
        """Numbers get a spread of 1, and two unequal categories lie 2 apart."""
        centres, scales = [], []
        for part in terms:
            matrix = part.read(table)
            centres.append(_means(matrix))
            if not isinstance(part, Numbers):
                scales.append(np.full(matrix.shape[1], 0.5**0.5))
            elif isinstance(matrix, np.ndarray) and not by_range:
                unit = np.frexp(np.abs(matrix).max(axis=0))[1]  # so that no square overflows
                scales.append(np.ldexp(np.ldexp(matrix, -unit).std(axis=0), unit))
            else:
                scales.append(dense(matrix.max(axis=0)) - dense(matrix.min(axis=0)))
        names = [name for part in terms for name in part.names]
        return cls(terms, np.concatenate(centres), np.concatenate(scales), np.empty((0, 0)), names)

    @classmethod
    def topics(cls, table: Table, terms: Counts | Words, count: int) -> Self:
        """Latent semantic analysis: the leading singular vectors of TF-IDF."""
        width = len(terms.names)
        axes = _leading_axes(_sample(terms.read(table)), count)
        title = f"{terms.column}: " if isinstance(terms, Words) else ""
        names = _axis_names(axes, terms.names, title)
        return cls([terms], np.zeros(width), np.ones(width), axes, names, TOPIC_VARIANCE**0.5)

    def reduced(self, table: Table, count: int, either_side: bool = False) -> Self:
        """With principal components in place of the terms, of variance 1 on average."""
        sample = _sample(self.read(table))
        if isinstance(sample, np.ndarray) or np.prod(sample.shape) <= DENSE_CELLS:
            axes = _leading_axes((dense(sample) - self.centre) / self.scale, count, either_side)
        else:
            # Centring would fill the matrix. It moves one direction, so one more is found first.
            span = _leading_axes(sample @ sparse.diags_array(1 / self.scale), count + 1)
            axes = span @ _leading_axes(self._project(sample, span), count)
        axes /= self._project(sample, axes).var(axis=0).mean() ** 0.5
        return replace(self, axes=axes, names=_axis_names(axes, self.term_names))

    @property
    def term_names(self) -> list[str]:
        return [name for part in self.terms for name in part.names]

    def read(self, table: Table) -> Matrix:
        """The terms, before scaling."""
        parts = [part.read(table) for part in self.terms]
        if len(parts) == 1:
            return parts[0]
        if not self.axes.size and len(self.centre) * table.n_rows <= DENSE_CELLS:
            return np.hstack([dense(part) for part in parts])
        return sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")

    def transform(self, table: Table) -> Floats:
        if self.axes.size:
            columns = self._project(self.read(table), self.axes)
            return self.length * normalize(columns, copy=False) if self.length else columns
        columns = dense(self.read(table)).astype(np.float64, copy=False)
        columns -= self.centre
        columns /= self.scale
        return columns

    def _project(self, terms: Matrix, axes: Floats) -> Floats:
        if isinstance(terms, np.ndarray):
            return (terms - self.centre) / self.scale @ axes
        return terms @ (axes / self.scale[:, None]) - self.centre / self.scale @ axes


def _means(matrix: Matrix) -> Floats:
    if isinstance(matrix, np.ndarray):
        return matrix.mean(axis=0)
    return np.ones(matrix.shape[0]) @ matrix / matrix.shape[0]


def _sample(matrix: Matrix) -> Matrix:
    """Enough rows to find the axes, chosen by their content and not by their place."""
    cells = matrix.nnz if isinstance(matrix, sparse.csr_array) else 0
    if not (skipped := max(matrix.shape[0] // FIT_ROWS, cells // FIT_CELLS)):
        return matrix
    keys = matrix @ np.random.default_rng(0).random(matrix.shape[1])
    return matrix[np.argsort(keys)[:: 1 + skipped]]


def _leading_axes(matrix: Matrix, count: int, either_side: bool = False) -> Floats:
    """Starting from the columns' side makes the axes the same for any order of the rows."""
    side = "auto" if either_side else False
    _, singular, axes = randomized_svd(matrix, count, transpose=side, random_state=0)
    return np.ascontiguousarray(axes[singular > 1e-8 * singular[0]].T)


def _axis_names(axes: Floats, terms: list[str], title: str = "") -> list[str]:
    """Each axis by its heaviest terms, as in "bird + wing − fish"; more where two would match."""
    names: list[str] = []
    for axis in axes.T:
        heaviest = np.argsort(-np.abs(axis), kind="stable")[: 4 * NAMED_TERMS]
        first, *others = (f"{'+' if axis[t] > 0 else '−'} {terms[t]}" for t in heaviest)
        parts = [title + first.removeprefix("+ "), *others]
        choices = (" ".join(parts[:count]) for count in range(NAMED_TERMS, len(parts) + 1))
        numbered = f"{' '.join(parts[:NAMED_TERMS])} ({len(names) + 1})"
        names.append(next((name for name in choices if name not in names), numbered))
    return names
