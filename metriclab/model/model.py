"""A trained model: every step from a data set to its embedding and its predictions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from metriclab.arrays import Floats, Ints
from metriclab.columns.pipeline import ColumnPipeline
from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.joining import is_placeholder, join, joined_rows
from metriclab.data.labels import UNKNOWN, labelled_rows
from metriclab.data.relations import Links
from metriclab.data.spelling import united_names
from metriclab.errors import InputError
from metriclab.learners.base import MetricLearner
from metriclab.model.exemplars import Exemplars
from metriclab.model.lack import NOTHING, GapCounts, Gaps, Lack
from metriclab.model.places import kept
from metriclab.model.predictions import Answers, prediction_table
from metriclab.model.prior import Prior
from metriclab.model.recipe import Recipe
from metriclab.model.similar import nearest_rows, phrase_features, similar_table
from metriclab.neighbours.calibration import Calibration
from metriclab.neighbours.choice import MAX_REFERENCE, choose_k
from metriclab.neighbours.vote import vote
from metriclab.printing import Summarised
from metriclab.threads import single_blas_thread


@dataclass(frozen=True, eq=False, repr=False)
class Model(Summarised):
    """Fitted columns and a fitted learner, as `metriclab.fit` returns them.

    Attributes
    ----------
    method : str
    settings : dict
        As tuning left them.
    k : int
        How many neighbours vote.
    column_names : list of str
    metric, components : arrays
        M on those columns, and an L with LᵀL = M.
    reading : dict
        For `metriclab.load(new_files, like=model.reading)`.

    Examples
    --------
    >>> model = metriclab.fit(data, tune=False)
    >>> len(model.transform(data))
    187
    """

    recipe: Recipe
    pipeline: ColumnPipeline
    learner: Any = None  # None for Euclidean distance
    target: str | None = None  # the task that it is for, if there are tasks
    lack: Lack = NOTHING  # of the rows that it is for
    classes: tuple[str, ...] = ()
    # The rest is what `fit` adds for later use.
    k: int | None = None
    n_labels: int = 0
    calibration: Calibration = field(default_factory=Calibration)
    exemplars: Exemplars | None = None
    prior: Prior | None = None  # only without context, which would tell of an empty row
    usual_gaps: GapCounts | None = None  # among the training rows
    substitutes: tuple["Model", ...] = ()  # for rows that lack context, and for other tasks
    reading: Mapping[str, Any] = field(default_factory=dict)
    pending: Callable[[], "Model"] | None = None  # gives the model with all of the above

    @cached_property
    def complete(self) -> "Model":
        """With its checks and substitutes. `fit` leaves those until the model first predicts,
        places an unusual row or is saved, and keeps the data at hand until then."""
        if (pending := self.pending) is None:
            return self
        model = pending()
        object.__setattr__(self, "pending", None)
        return model

    def __getstate__(self) -> dict[str, Any]:
        return {one.name: getattr(self.complete, one.name) for one in fields(self)}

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
        if not self.is_linear:
            raise InputError(f"{self.recipe.method.title} is not a matrix, so it has no M.")
        return np.eye(len(self.column_names)) if self.learner is None else self.learner.components_

    @property
    def metric(self) -> Floats:
        return self.components.T @ self.components

    def embed(self, columns: Floats) -> Floats:
        """The points of rows that have been through the pipeline."""
        if self.learner is None:
            return columns
        if self.is_linear:
            return columns @ self.components.T
        points = self.learner.transform(columns)
        points = np.asarray(points.toarray() if hasattr(points, "toarray") else points, dtype=float)
        if points.ndim != 2 or len(points) != len(columns) or not np.isfinite(points).all():
            raise InputError(f"{self.method} must transform each row to a row of finite numbers.")
        return points

    @single_blas_thread()
    def transform(self, data: Dataset, known: Dataset | None = None) -> Floats:
        """Embed the rows of `data`, old or new, in one space.

        Context comes from the links and labels of `data`, and of `known`: earlier rows that the
        new ones may link to. A row that lacks such context is placed by what it has.
        """
        data, rows = self._among(data, known)
        points, is_blank = self._points(data), data.codes[rows] == UNKNOWN
        for some in (rows[is_blank], rows[~is_blank]):
            for model, own in self._models_for(data, some):
                if model is not self and model.exemplars and model.exemplars.anchors is not None:
                    points[own] = model.exemplars.carry_over(model._points(data)[own])
        return points[rows]

    @single_blas_thread()
    def predict(
        self, data: Dataset, known: Dataset | None = None, k: int | None = None
    ) -> pd.DataFrame:
        """`id`, `label` and `confidence` for each blank label of `data`.

        The labelled rows of `data` and of `known` vote. If there are far fewer than the model was
        fitted on, its own means of each class vote in their place.
        """
        k, new = self.recipe.but(k=k).k, data
        (data, rows), is_stand_in = self._among(new, known), is_placeholder(new)
        rows = rows[~is_stand_in | (rows >= len(known or ()))]  # links may name rows of `known`
        blanks = rows[data.codes[rows] == UNKNOWN]
        whole = self.complete
        kinds = whole._tasks(data, blanks) if self.target else whole._models_for(data, blanks)
        parts = [
            part
            for model, own in kinds
            for part in model.with_prior(model._answer(data, own, k), data)
        ]
        return prediction_table(data, parts).reset_index(drop=True)

    @single_blas_thread()
    def similar(
        self, data: Dataset, id: object = None, k: int = 10, *, phrase: str | None = None
    ) -> pd.DataFrame:
        """The k rows of `data` that are most like the row with this id, or like a phrase.

        The table has `id`, `name`, `distance` and `label`, what each row has `shared` with the
        query (words, values, groups and links), and where it `differs`.

        Examples
        --------
        >>> found = metriclab.fit(data, tune=False).similar(data, "SWE", k=3)
        >>> list(found.columns)
        ['id', 'name', 'distance', 'label', 'shared', 'differs']
        """
        if (id is None) == (phrase is None):
            raise InputError("Give either the id of a row, or phrase=.")
        whole, encoder = self._among(data, None)[0], self.pipeline.encoder
        if phrase is None:
            row = int(data.rows_of([id])[0])
            gaps = kept(self, data, "gaps", lambda: self._gaps(whole))
            model = next(self._models_for(whole, np.array([row]), gaps))[0]
            points = kept(model, data, "points", lambda: model._points(whole))
            found, query = nearest_rows(points, points[row], k, but=row), row
            return similar_table(data, encoder, found, query).reset_index(drop=True)
        features = phrase_features(data, encoder, phrase)
        model = next((one for one in self.substitutes if one.lack.links), self)
        points = kept(model, data, "points", lambda: model._points(whole))
        found = nearest_rows(points, model.embed(model.pipeline.transform_alone(features))[0], k)
        return similar_table(data, encoder, found, features).reset_index(drop=True)

    def with_prior(self, answers: Answers, data: Dataset) -> list[Answers]:
        return self.prior.beside(answers, data.features) if self.prior else [answers]

    def _gaps(self, data: Dataset) -> Gaps | None:
        if not (self.usual_gaps and isinstance(data, RelationalData)):
            return None
        return Gaps.of({name: data.relations[name] for name in self.usual_gaps.names}, data.codes)

    def _points(self, data: Dataset) -> Floats:
        return self.embed(self.pipeline.transform(data))

    def _among(self, data: Dataset, known: Dataset | None) -> tuple[Dataset, Ints]:
        """One data set with every relation that the model needs, and `data`'s rows in it."""
        if not isinstance(data, Dataset) or not isinstance(known, Dataset | None):
            raise InputError("Give a data set: metriclab.load(rows, like=model.reading) makes one.")
        if not len(data):
            raise InputError("The data set has no rows.")
        rows: Ints = np.arange(len(data))
        if known is not None:
            data, rows = join(known, data), joined_rows(known, data)
        if self.usual_gaps and isinstance(data, RelationalData):
            missing = [name for name in self.usual_gaps.names if name not in data.relations]
            others = [
                n for n, r in data.relations.items() if n not in self.usual_gaps.names and r.size
            ]
            if missing and others:
                raise InputError(
                    f"The data lacks the relation {missing[0]!r}, which the model needs, and has "
                    f"{others[0]!r}, which it does not know. Rename that, or leave it out."
                )
            empty = Links(sparse.csr_array((len(data), len(data))), directed=False)
            data = replace(data, relations=dict.fromkeys(missing, empty) | data.relations)
        elif self.pipeline.uses_labels and not len(labelled_rows(data.codes)):
            raise InputError(
                "This model places rows by their neighbours' labels, and the data has none. Give "
                "labelled rows too, or fit it again: a model of this release does without."
            )
        return data, rows

    def _models_for(
        self, data: Dataset, rows: Ints, gaps: Gaps | None = None
    ) -> Iterator[tuple["Model", Ints]]:
        """Each kind of row, with the model that does without what it lacks."""
        if not len(rows):
            return
        if not (self.usual_gaps and (gaps := gaps or self._gaps(data))):
            yield self, rows
            return
        for lack, own in gaps.lacks(rows, self.usual_gaps).items():
            others = () if lack == NOTHING else self.complete.substitutes
            able = [model for model in others if model.lack.stands_in_for(lack)]
            yield min(able, key=lambda model: model.lack.extent, default=self), own

    def _tasks(self, data: Dataset, rows: Ints) -> Iterator[tuple["Model", Ints]]:
        models = {model.target: model for model in (*self.substitutes, self)}
        tasks = data.tasks[rows] if isinstance(data, TaskData) else np.full(len(rows), self.target)
        for task in dict.fromkeys(tasks):
            if task not in models:
                raise InputError(
                    f"This model is for the task {self.target!r}, and cannot predict {task!r}. "
                    f"Fit one with target={task!r}."
                )
            yield models[task], rows[tasks == task]

    def _answer(self, data: Dataset, rows: Ints, k: int | None) -> Answers:
        voters, kind = labelled_rows(data.codes), self.target or str(self.lack)
        if self.target and isinstance(data, TaskData):
            own = voters[data.tasks[voters] == self.target]
            voters = voters if self.lack.labels else own  # a task without labels takes all tasks'
        points, means = self._points(data), self.exemplars
        classes, places = united_names(self.classes, data.classes)
        codes = places[data.codes[voters]]
        is_new, n_given = codes >= len(self.classes), len(np.unique(codes))
        is_short = 2 * len(voters) < self.n_labels and not (n_given > 1 and is_new.all())
        if is_short and means and len(means.codes):  # rows of a new class vote beside them
            both = np.vstack([means.points, points[voters[is_new]]])
            k = k or means.k
            ballot = vote(both, np.hstack([means.codes, codes[is_new]]), points[rows], k)
            return Answers(kind, rows, ballot, classes, k, means.calibration)
        if n_given < 2:
            raise InputError(
                "The model knows no classes to choose from. Give labelled rows of at least two, "
                "in the data or as `known`."
            )
        voters = voters[np.argsort(data.keys[voters])]
        k = k or (self.k if len(voters) >= self.n_labels else self.recipe.k)
        k = k or choose_k(points[voters[:MAX_REFERENCE]], data.codes[voters], data.keys[voters])
        ballot = vote(points[voters], data.codes[voters], points[rows], k)
        return Answers(kind, rows, ballot, data.classes, k, self.calibration)

    def _summary(self) -> dict[str, str]:
        settings = self.settings | {"k": self.k, "target": self.target}
        lines = {
            "Model": self.recipe.method.title,
            "Settings": ", ".join(f"{n}={v!r}" for n, v in settings.items() if v is not None),
            "Columns": self._listed(self.column_names),
            "Classes": self._listed(self.classes),
        }
        known = self if self.pending else self.complete
        checked = [m for m in (known, *known.substitutes) if m.calibration.n_checked]
        checked = [m for m in checked if not m.lack.relations][:4]
        figures = (f"{m.calibration.accuracy:.1%} on {m.target or m.lack}" for m in checked)
        return lines | ({"Held out": "; ".join(figures)} if checked else {})
