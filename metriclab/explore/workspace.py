"""A data set with the cache of its embeddings and scores, for the app and for notebooks."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from metriclab.arrays import Floats
from metriclab.columns.pipeline import LARGE
from metriclab.data.dataset import Dataset
from metriclab.evaluation.job import Job
from metriclab.evaluation.request import job_of
from metriclab.evaluation.results import Result
from metriclab.evaluation.scoring import score
from metriclab.evaluation.tuning import Progress
from metriclab.explore.experiment import Experiment
from metriclab.explore.plotted import PlottedRows
from metriclab.learners.parameters import Facts
from metriclab.memo import Memo
from metriclab.model.embedding import Embedding
from metriclab.model.evidence import Evidence
from metriclab.model.training import train, until_taught


class Workspace:
    """`load_call` is Python that gives the data. With `transfer`, the relations are the tasks."""

    def __init__(
        self, data: Dataset, title: str = "", load_call: str = "", transfer: bool = False
    ) -> None:
        self.data, self.title, self.load_call = data, title, load_call
        is_large = len(data) > LARGE
        self.job = job_of(data, transfer, kept_splits=12 if is_large else 60)
        self.relations_are_tasks = transfer
        self.extras = Memo(64)  # for whatever else is computed from this data
        self._embeddings, self._scores = Memo(6 if is_large else 64), Memo(64 if is_large else 512)
        self._plotted, self._points, self._twin = Memo(12), Memo(4), Memo(1)

    def for_transfer(self) -> Self:
        """This workspace if it has tasks, else one in which the relations are the tasks."""
        if self.job.transfer:
            return self
        return self._twin(None, lambda: type(self)(self.data, self.title, self.load_call, True))

    def experiment(self, method: Any = None, title: str = "", **settings: Any) -> Experiment:
        return Experiment.of(self.job, method, title, **settings)

    def plotted(self, job: Job) -> PlottedRows:
        """With few labels, most rows are neither labelled nor scored. Their links taught the
        metric, so they would flatter the picture, and are left out."""
        if job.transfer or job.n_labels is None:
            key = job.settings.get("target"), job.data
            return self._plotted(key, lambda: PlottedRows(job.data, job.rows))
        evidence = job.evidence(0)
        parts = job.held_out[0], evidence.training_rows, job.rows[evidence.judged], job.blanks
        return self._plotted(job, lambda: PlottedRows(job.data, np.unique(np.hstack(parts))))

    def points(self, embedding: Embedding) -> Floats:
        """Where all the rows lie."""
        return self._points(embedding, embedding.points)

    def facts(self, experiment: Experiment) -> Facts:
        return self.first_split(experiment.job).facts(experiment.recipe.columns)

    def embedding(self, experiment: Experiment, start: Embedding | None = None) -> Embedding:
        """Trained on the first split. One that was warm-started is a preview, and is not kept."""
        evidence = self.first_split(experiment.job)
        recipe = experiment.recipe
        if not experiment.job.is_scored:
            recipe = until_taught(evidence, recipe)
        if start is not None:
            return train(evidence, recipe, start)
        return self._embeddings(experiment, lambda: train(evidence, recipe))

    def embedding_for(self, experiment: Experiment, split: int | None, row: int) -> Embedding:
        """The one that classifies a row in a split; with None, from every known label."""
        cases = experiment.job.evidence(split).cases
        place = next((place for place, case in enumerate(cases) if row in case.wanted), 0)
        if place == 0 and (split == 0 or not experiment.job.is_scored):
            return self.embedding(experiment)
        key = experiment, split, place
        return self._embeddings(key, lambda: train(cases[place], experiment.recipe))

    def result(self, experiment: Experiment, progress: Progress | None = None) -> Result:
        def compute() -> Result:
            """The first split is not trained again if it was for the plot."""
            recipe = experiment.recipe
            skip = int(experiment in self._embeddings)
            result = self._score(experiment, range(skip, len(experiment.job.held_out)), progress)
            if not skip or result.error:
                return result
            plotted = self.embedding(experiment)
            first = experiment.job.score(
                0,
                lambda case: plotted if case.lack == plotted.evidence.lack else train(case, recipe),
            )
            return replace(result, splits=[first, *result.splits])

        return self._scores(experiment, compute)

    def has_result(self, experiment: Experiment) -> bool:
        return experiment in self._scores

    def first_split(self, job: Job) -> Evidence:
        return job.evidence(0 if job.is_scored else None).cases[0]

    def _score(self, experiment: Experiment, splits: range, progress: Progress | None) -> Result:
        return score(experiment.job, [experiment.recipe], progress=progress, splits=splits)[0]
