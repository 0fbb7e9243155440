"""Relational context inside a scikit-learn pipeline."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_array, check_is_fitted

from metriclab.arrays import Floats, Ints
from metriclab.columns.context import RelationalContext
from metriclab.constraints.given import row_numbers
from metriclab.errors import InputError


class ContextLookup(TransformerMixin, BaseEstimator):
    """Turns row numbers into those rows' features and relational context.

    A held-out row's context needs its links to the training rows, which a fold cuts. So this step
    holds the whole table, and the pipeline's X is one column of row numbers. Only the labels that
    `fit` is given go into the context.

    Parameters
    ----------
    features : array of shape (entities, features)
    relations : dict
        As in `MRML.fit`, for all the entities.
    context : RelationalContext, optional

    Attributes
    ----------
    context_ : RelationalContext
    columns_ : array
        The features and then the context, for every entity.

    Examples
    --------
    >>> X = metriclab.ColumnEncoder().fit_transform(data.features)
    >>> lookup = ContextLookup(X, data.relations).fit(np.arange(150), data.labels[:150])
    >>> len(lookup.transform(np.arange(150, 187)))
    37
    """

    def __init__(
        self,
        features: ArrayLike,
        relations: Mapping[str, Any],
        context: RelationalContext | None = None,
    ) -> None:
        self.features = features
        self.relations = relations
        self.context = context

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        features = check_array(self.features, ensure_min_features=0)
        rows, labels = _rows(X, len(features)), np.full(len(features), None)
        if y is not None:
            if np.shape(y) != rows.shape:
                raise InputError(f"X has {len(rows)} rows, but y has shape {np.shape(y)}.")
            labels[rows] = np.asarray(y, dtype=object)
        self.context_ = RelationalContext() if self.context is None else clone(self.context)
        context = self.context_.fit_transform(self.features, labels, self.relations)
        self.columns_ = np.hstack([features, context], dtype=np.float64)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.columns_[_rows(X, len(self.columns_))]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        context = self.context_.get_feature_names_out()
        numbered = [f"x{i}" for i in range(self.columns_.shape[1] - len(context))]
        return np.array([*getattr(self.features, "columns", numbered), *context], dtype=object)


def _rows(X: ArrayLike, n_entities: int) -> Ints:
    if np.shape(X)[1:] not in ((), (1,)):
        raise InputError(f"X must be one column of row numbers, such as np.arange({n_entities}).")
    return row_numbers(np.ravel(X), "X", n_entities)
