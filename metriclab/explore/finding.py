"""Finding rows by what a user types."""

import unicodedata
from functools import cached_property

import numpy as np
import pandas as pd

from metriclab.arrays import Ints
from metriclab.data.dataset import Dataset


class Finder:
    def __init__(self, data: Dataset, rows: Ints) -> None:
        self._data, self._rows = data, rows

    def __call__(self, text: str) -> Ints:
        """Commas part several names, unless the whole text is found."""
        found = self._find(text)
        if len(found) or "," not in text:
            return found
        return np.unique(np.hstack([self._find(part) for part in text.split(",")]))

    def _find(self, text: str) -> Ints:
        """The closest kind of match that there is: an id, a name, either of these but for case and
        accents, or a part of a name."""
        if not (text := text.strip()):
            return self._rows[:0]
        for exact in (self._data.ids, self._data.names):
            if len(found := self._rows[exact[self._rows] == text]):
                return found
        (ids, names), wanted = self._folded, folded(text)
        is_equal = (ids == wanted) | (names == wanted)
        chosen = is_equal if is_equal.any() else names.str.contains(wanted, regex=False)
        return self._rows[np.asarray(chosen, dtype=bool)]

    @cached_property
    def _folded(self) -> list[pd.Series]:
        columns = self._data.ids[self._rows], self._data.names[self._rows]
        return [pd.Series(list(map(folded, column)), dtype="str") for column in columns]


def folded(text: str) -> str:
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return text.casefold()
