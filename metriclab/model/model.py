"""A trained model: every step from a data set to its embedding."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metriclab.arrays import Floats
from metriclab.columns.pipeline import ColumnPipeline
from metriclab.data.dataset import Dataset
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner
from metriclab.model.recipe import Recipe
from metriclab.printing import Summarised
from metriclab.threads import single_blas_thread


@dataclass(frozen=True, eq=False, repr=False)
class Model(Summarised):
    """Fitted columns and a fitted learner, as `metriclab.fit` returns them."""

    recipe: Recipe
    pipeline: ColumnPipeline
    learner: Any = None  # None for Euclidean distance
    target: str | None = None  # the task that it is for, if there are tasks

    @property
    def method(self) -> str:
        return self.recipe.method.name

    @property
    def settings(self) -> dict[str, Any]:
        return {"preset": self.recipe.preset, "seed": self.recipe.seed, **self.recipe.settings}

    @property
    def column_names(self) -> list[str]:
        return self.pipeline.names

    @property
    def is_linear(self) -> bool:
        """Whether it has a matrix M."""
        is_ours = isinstance(self.learner, MetricLearner) and hasattr(self.learner, "components_")
        return self.learner is None or is_ours

    @property
    def components(self) -> Floats:
        """An L with LᵀL = M."""
        if not self.is_linear:
            raise InputError(f"{self.recipe.method.title} is not a matrix, so it has no M.")
        return np.eye(len(self.column_names)) if self.learner is None else self.learner.components_

    @property
    def metric(self) -> Floats:
        """M, on `column_names`."""
        return self.components.T @ self.components

    @property
    def roles(self) -> dict[str, str]:
        """The `roles` with which `load` reads new files' columns as they were fitted."""
        encoder = self.pipeline.encoder
        kinds = {"feature": encoder.numeric_, "category": encoder.categories_}
        return {column: role for role, columns in kinds.items() for column in columns}

    def embed(self, columns: Floats) -> Floats:
        """The points of rows that have been through the pipeline."""
        if self.learner is None:
            return columns
        if self.is_linear:
            return columns @ self.components.T
        points = self.learner.transform(columns)
        return np.asarray(points.toarray() if hasattr(points, "toarray") else points, dtype=float)

    @single_blas_thread()
    def transform(self, data: Dataset) -> Floats:
        """Embed a whole data set, old or new. Context comes from its own links and known labels."""
        if not len(data):
            raise InputError("The data set has no rows.")
        return self.embed(self.pipeline.transform(data))

    def _summary(self) -> dict[str, str]:
        settings = ", ".join(f"{n}={v!r}" for n, v in self.settings.items() if v is not None)
        return {
            "Model": self.recipe.method.title,
            "Settings": settings,
            "Columns": self._listed(self.column_names),
        }
