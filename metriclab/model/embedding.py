"""A model together with the rows that it was trained among."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.columns.pipeline import Columns
from metriclab.columns.scaling import ROWS_AT_ONCE
from metriclab.data.dataset import Dataset, TaskData
from metriclab.model.evidence import Evidence
from metriclab.model.model import Model
from metriclab.neighbours.choice import MAX_REFERENCE, choose_k
from metriclab.neighbours.search import nearest
from metriclab.neighbours.vote import Ballot, K, vote
from metriclab.threads import single_blas_thread


@dataclass(frozen=True, eq=False)
class Embedding:
    model: Model
    evidence: Evidence
    columns: Columns
    seconds: float = 0.0  # that the learner's fit took

    @cached_property
    def k(self) -> int:
        """The recipe's, or else the one that suits the training labels."""
        rows, evidence = self.evidence.training_rows, self.evidence
        if self.model.recipe.k or not len(rows):
            return self.model.recipe.k or K
        # In transfer it is mostly the sources that shape the metric.
        is_fitted = self.model.learner is not None and not evidence.tasks
        with single_blas_thread():
            points = self.points(rows[:MAX_REFERENCE])
            return choose_k(points, evidence.codes[rows], evidence.units[rows], is_fitted)

    def points(self, rows: Ints | slice = slice(None)) -> Floats:
        values = self.columns.values
        if isinstance(rows, slice) or len(rows) <= ROWS_AT_ONCE or not self.model.is_linear:
            return self.model.embed(values[rows])
        points = np.empty((len(rows), self.points(rows[:1]).shape[1]))
        for start in range(0, len(rows), ROWS_AT_ONCE):  # so that the rows are not copied whole
            points[start : start + ROWS_AT_ONCE] = self.points(rows[start : start + ROWS_AT_ONCE])
        return points

    @single_blas_thread()
    def classify(self, rows: Ints, signs: bool = True) -> Ballot:
        known = self.evidence.training_rows
        return vote(
            self.points(known), self.evidence.codes[known], self.points(rows), self.k, signs
        )

    def neighbours(self, row: int) -> tuple[Ints, Floats]:
        """A row's k nearest training rows, itself left out, and their distances."""
        known = self.evidence.training_rows[self.evidence.training_rows != row]
        found, squared = nearest(self.points(np.array([row])), self.points(known), self.k)
        return known[found[0]], np.sqrt(squared[0])

    def contributions(self, row: int, others: Ints) -> Floats:
        """Each column's share of the squared distances from `row` to `others`: vᵢ (Mv)ᵢ."""
        differences = self.columns.values[others] - self.columns.values[row]
        parts = (differences * (differences @ self.model.metric)).sum(axis=0)
        return parts / (parts.sum() or 1)


def embedding_table(
    data: Dataset, points: Floats, rows: Ints | slice = slice(None)
) -> pd.DataFrame:
    names = [f"dim_{number}" for number in np.arange(points.shape[1]) + 1]
    table = pd.DataFrame(points, columns=names, copy=False)
    table.insert(0, "name", data.names[rows])
    table.insert(0, "id", data.ids[rows])
    if isinstance(data, TaskData):
        table["task"] = data.tasks[rows]
    return table
