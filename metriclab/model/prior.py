"""The answer for a row of which nothing is known. Its filled gaps would place it mid-space."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from metriclab.arrays import Bools, Ints
from metriclab.data.labels import label_names
from metriclab.model.evidence import Evidence
from metriclab.model.predictions import Answers
from metriclab.neighbours.calibration import Calibration
from metriclab.neighbours.vote import Ballot

ENOUGH_EMPTY = 10  # labelled rows, to speak for the empty ones


@dataclass(frozen=True)
class Prior:
    label: str  # the commonest class
    count: int
    total: int

    @classmethod
    def of(cls, evidence: Evidence) -> "Prior | None":
        """Being empty can itself tell the class, so labelled empty rows count if there are some."""
        rows, table = evidence.training_rows, evidence.features.table
        if table is None or not len(table.columns) or not len(rows):
            return None
        empty = rows[_is_empty(table, rows)]
        codes = evidence.codes[empty if len(empty) >= ENOUGH_EMPTY else rows]
        sizes = pd.Series(label_names(codes, evidence.classes)).value_counts(sort=False)
        return cls(str(sizes.idxmax()), int(sizes.max()), len(codes))

    def beside(self, answers: Answers, features: pd.DataFrame) -> list[Answers]:
        """The answers of a model without context, but with this one for its empty rows."""
        if not (empty := _is_empty(features, answers.rows)).any():
            return [answers]
        share, n = (self.count + 1) / (self.total + 2), int(empty.sum())
        signs = np.zeros_like(answers.ballot.signs[empty])
        weights = np.append(logit(share), signs[0])
        guessed = answers._replace(
            kind="rows with no value at all",
            rows=answers.rows[empty],
            ballot=Ballot(np.zeros(n, np.intp), np.full(n, share), signs),
            classes=(self.label,),
            calibration=Calibration(weights, self.total, share),
        )
        left = {name: values[~empty] for name, values in vars(answers.ballot).items()}
        others = answers._replace(rows=answers.rows[~empty], ballot=replace(answers.ballot, **left))
        return [part for part in (others, guessed) if len(part.rows)]


def _is_empty(features: pd.DataFrame, rows: Ints) -> Bools:
    empty = np.ones(len(features), dtype=bool)
    for _, column in features.items():
        if not (empty := empty & column.isna().to_numpy()).any():
            break
    return empty[rows]
