"""From a table of features to numbers that a distance can be taken on."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.extmath import randomized_svd

from metriclab.arrays import Floats
from metriclab.data.report import MANY_VALUES
from metriclab.errors import InputError
from metriclab.phrases import listing

SKEW_LIMIT = 2.0
N_COMPONENTS = 30
WIDE = {"auto": 60, "paper": 300}
FIT_ROWS = 50_000


class ColumnEncoder(TransformerMixin, BaseEstimator):
    """Fills gaps, standardises numbers and one-hot encodes categories. It sees no label.

    Under `preset="auto"` skewed numbers are put on a log-like scale. Constant and empty columns
    are dropped, a text column keeps its 20 most frequent values, and a wide table is reduced to
    30 principal components. `notes_` says what was done.
    """

    def __init__(self, preset: str = "auto") -> None:
        self.preset = preset

    def fit(self, X: pd.DataFrame, y: None = None) -> Self:
        table = pd.DataFrame(X).rename(columns=str)
        numeric = table.select_dtypes(["number", "bool"])
        numeric = numeric.where(np.isfinite(numeric.astype(float)))
        self.numeric_ = numeric.columns[numeric.max() > numeric.min()].tolist()
        self.categories_ = {
            name: frequent
            for name in table.columns.difference(numeric.columns, sort=False)
            if (frequent := _frequent_values(table[name]))
        }
        dropped = table.columns.difference([*self.numeric_, *self.categories_], sort=False)
        listed = listing(dropped.tolist())
        self.notes_ = (
            [f"Left out as constant, empty or never repeating: {listed}."] if len(dropped) else []
        )
        numbers = _as_numbers(table[self.numeric_])
        self.fills_ = np.array([np.nanmedian(column) for column in numbers.T])
        is_wide = len(self.numeric_) > WIDE[self.preset]
        self.knees_ = np.zeros(len(self.numeric_))
        if self.preset == "auto" and not is_wide:
            self.knees_ = np.array([_knee(column[~np.isnan(column)]) for column in numbers.T])
        columns = self._expand(table)
        self.centre_ = columns.mean(axis=0)
        # Standardising would blow up the rare words and edge pixels of a wide table.
        spread = np.ptp(columns, axis=0) if is_wide else columns.std(axis=0)
        self.scale_ = np.where(np.arange(len(spread)) < len(self.numeric_), spread, 0.5**0.5)
        self.names_ = [
            f"log {name}" if knee else name
            for name, knee in zip(self.numeric_, self.knees_, strict=True)
        ]
        self.names_ += [f"{name} = {v}" for name, kept in self.categories_.items() for v in kept]
        self.axes_ = np.empty((0, 0))
        if is_wide or len(self.names_) > WIDE["paper"]:
            self._fit_axes((columns[:: 1 + len(columns) // FIT_ROWS] - self.centre_) / self.scale_)
        return self

    def transform(self, X: pd.DataFrame) -> Floats:
        columns = self._expand(pd.DataFrame(X).rename(columns=str))
        columns -= self.centre_
        columns /= self.scale_
        return columns @ self.axes_ if self.axes_.size else columns

    def get_feature_names_out(self, input_features: None = None) -> np.ndarray:
        return np.array(self.names_, dtype=object)

    def _expand(self, table: pd.DataFrame) -> Floats:
        if missing := [c for c in (*self.numeric_, *self.categories_) if c not in table.columns]:
            raise InputError(f"The data lacks the column {missing[0]!r}, which the model needs.")
        numbers = _as_numbers(table[self.numeric_])
        np.copyto(numbers, self.fills_, where=np.isnan(numbers))
        skewed = self.knees_ > 0
        numbers[:, skewed] = np.arcsinh(numbers[:, skewed] / self.knees_[skewed])
        indicators = [
            _as_text(table[name]).eq(value).to_numpy(float)[:, None]
            for name, kept in self.categories_.items()
            for value in kept
        ]
        return np.hstack([numbers, *indicators]) if indicators else numbers

    def _fit_axes(self, columns: Floats) -> None:
        _, singular, axes = randomized_svd(columns, N_COMPONENTS, random_state=0)
        axes = axes[singular > 1e-8 * singular[0]]
        self.axes_ = axes.T / (columns @ axes.T).var(axis=0).mean() ** 0.5
        self.notes_.append(f"{len(self.names_)} columns became {len(axes)} principal components.")
        self.names_ = [f"component {number + 1}" for number in range(len(axes))]


def _as_numbers(table: pd.DataFrame) -> Floats:
    try:
        numbers = table.to_numpy(np.float64, copy=True, na_value=np.nan)
    except (TypeError, ValueError):
        name = table.select_dtypes(exclude=["number", "bool"]).columns[0]
        raise InputError(f"Column {name!r} holds text, but the model needs numbers.") from None
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _as_text(column: pd.Series) -> pd.Series:
    """Categories as text. A batch may hold only those that look like numbers."""
    categorical = column.astype("category")
    return categorical.cat.rename_categories(
        lambda value: f"{value:.15g}" if isinstance(value, float) else str(value)
    )


def _frequent_values(column: pd.Series) -> list[str]:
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
    scores = (values - values.mean()) / values.std()
    return abs(float(np.mean(scores * scores * scores)))
