"""A trained model: every step from a data set to its embedding."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.columns.context import RelationalContext
from metriclab.columns.encoder import ColumnEncoder
from metriclab.columns.scaling import Scaling
from metriclab.data.dataset import Dataset, RelationalData
from metriclab.errors import InputError
from metriclab.evaluation.experiments import study_of, train
from metriclab.evaluation.relational import with_context
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.study import Fit, Progress, Study, feature_columns
from metriclab.threads import single_blas_thread


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    settings: Settings
    encoder: ColumnEncoder
    context: RelationalContext | None
    scaling: Scaling | None
    column_names: list[str]
    components: Floats

    @classmethod
    def of(cls, study: Study, method: str, settings: Settings, fit: Fit) -> "Model":
        columns, encoder = fit.columns, study.features(settings.preset)[0]
        if "rescal" in settings.blocks:
            raise InputError(
                "RESCAL factors cannot place new entities, so a model cannot hold them."
            )
        return cls(
            method,
            settings,
            encoder,
            columns.context,
            columns.scaling,
            columns.names,
            fit.components,
        )

    @property
    def metric(self) -> Floats:
        """M, on `column_names`."""
        return self.components.T @ self.components

    @property
    def roles(self) -> dict[str, str]:
        """The `roles` with which `load` reads new files' columns as they were fitted."""
        numbers, categories = self.encoder.numeric_, self.encoder.categories_
        return dict.fromkeys(numbers, "feature") | dict.fromkeys(categories, "category")

    @single_blas_thread()
    def transform(self, data: Dataset) -> Floats:
        """Embed a whole data set, old or new. Context comes from its own links and known labels."""
        if not len(data):
            raise InputError("The data set has no rows.")
        values = feature_columns(self.encoder, data).values
        if self.context is not None:
            relations = data.relations if isinstance(data, RelationalData) else {}
            values = with_context(values, self.context.transform(values, data.labels, relations))
        if self.scaling is not None:
            values = self.scaling.apply(values)
        return values @ self.components.T


def fit(
    data: Dataset,
    method: str | None = None,
    preset: str = "auto",
    *,
    tune: bool | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Model:
    """Learn from every known label. The arguments are those of `evaluate`."""
    study = study_of(data)
    _, fitted, chosen = train(study, method, preset, tune, progress, **settings)
    return Model.of(study, method or study.default_method, chosen, fitted)


def embedding_table(
    data: Dataset, embedding: Floats, rows: Ints | slice = slice(None)
) -> pd.DataFrame:
    names = [f"dim_{number}" for number in np.arange(embedding.shape[1]) + 1]
    table = pd.DataFrame(embedding, columns=names, copy=False)
    table.insert(0, "name", data.names[rows])
    table.insert(0, "id", data.ids[rows])
    return table
