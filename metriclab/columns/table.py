"""The encoder's input, a data frame or a matrix, read column by column."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from metriclab.arrays import Floats
from metriclab.errors import InputError

Matrix: TypeAlias = Floats | sparse.csr_array
MAX_DENSE = 300  # columns of a sparse matrix that are read as an array


class Table:
    """Columns by name. Those of a matrix are called 0, 1, 2 and so on."""

    def __init__(self, X: pd.DataFrame | Matrix) -> None:
        self.n_rows = X.shape[0]
        self._cells = sparse.csr_array(X) if sparse.issparse(X) else pd.DataFrame(X, copy=False)
        self._frame = self._cells if isinstance(self._cells, pd.DataFrame) else None
        labels = range(X.shape[1]) if self._frame is None else self._frame.columns
        self.names = pd.Index([str(label) for label in labels])
        if self.names.has_duplicates:
            twice = self.names[self.names.duplicated()][0]
            raise InputError(f"Two columns are called {twice!r}. Rename one of them.")

    @property
    def numeric(self) -> list[str]:
        if self._frame is None:
            return self.names.tolist()
        kinds = self._frame.dtypes
        return self.names[[pd.api.types.is_numeric_dtype(kind) for kind in kinds]].tolist()

    def column(self, name: str) -> pd.Series:
        [place] = self._places([name])
        if self._frame is None:
            return pd.Series(self._cells[:, [place]].toarray().ravel())
        return self._frame.iloc[:, place]

    def numbers(self, names: Sequence[str]) -> Matrix:
        """A copy of these columns, with NaN for a gap. Many sparse ones stay sparse."""
        places = self._places(names)
        if self._frame is None:
            numbers = self._cells[:, places].astype(np.float64)
        else:
            numbers = _numbers_of(self._frame.iloc[:, places])
        if sparse.issparse(numbers) and len(names) <= MAX_DENSE:
            numbers = numbers.toarray()
        cells = stored(numbers)
        cells[np.isinf(cells)] = np.nan
        return numbers

    def _places(self, names: Sequence[str]) -> np.ndarray:
        places = self.names.get_indexer(pd.Index(names))
        if (places < 0).any():
            missing = names[int(places.argmin())]
            raise InputError(f"The data lacks the column {missing!r}, which the model needs.")
        return places


def stored(matrix: Matrix) -> Floats:
    """The cells that a matrix holds, to change in place."""
    return matrix.data if isinstance(matrix, sparse.csr_array) else matrix


def dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if isinstance(matrix, sparse.sparray) else matrix


def _numbers_of(frame: pd.DataFrame) -> Matrix:
    kinds = set(frame.dtypes)
    if kinds and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
        return sparse.csr_array(frame.sparse.to_coo(), dtype=np.float64)
    try:
        return frame.to_numpy(np.float64, copy=True, na_value=np.nan)
    except (TypeError, ValueError):
        name = frame.select_dtypes(exclude=["number", "bool"]).columns[0]
        raise InputError(f"Column {name!r} holds text, but the model needs numbers.") from None
