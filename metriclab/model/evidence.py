"""All that training may see. A held-out label is never in it, so nothing can learn from one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from metriclab.arrays import Ints
from metriclab.columns.pipeline import ColumnMaker, ColumnPlan, Columns
from metriclab.data.labels import UNKNOWN, hide, labelled_rows
from metriclab.data.relations import Relation
from metriclab.learners.parameters import Facts
from metriclab.learners.tasks import Tasks
from metriclab.memo import Memo


@dataclass(frozen=True, eq=False)
class Evidence:
    features: Columns  # of every row; no label went into them
    codes: Ints  # for every row; UNKNOWN unless the label may be used
    classes: tuple[str, ...]
    seed: int
    relations: Mapping[str, Relation] = field(default_factory=dict)
    tasks: Tasks | None = None  # in transfer; `codes` are then the target's

    @classmethod
    def of_tasks(cls, features: Columns, classes: tuple[str, ...], tasks: Tasks) -> "Evidence":
        codes = np.full(len(features.values), UNKNOWN)
        codes[tasks.target.rows] = tasks.target.codes
        return cls(features, codes, classes, tasks.target.seed, tasks=tasks)

    @cached_property
    def training_rows(self) -> Ints:
        return labelled_rows(self.codes)

    @cached_property
    def columns(self) -> ColumnMaker:
        return ColumnMaker(self.features, self.relations, self.codes, self.classes, self.seed)

    @cached_property
    def memo(self) -> Memo:
        """For what is drawn or tuned on this evidence."""
        return Memo(12)

    def facts(self, plan: ColumnPlan) -> Facts:
        return Facts(
            n_labels=len(self.training_rows),
            n_classes=len(np.unique(self.codes[self.training_rows])),
            n_sources=len(self.tasks.sources) if self.tasks else 0,
            variance=float(self.columns(plan).covariance.trace()),
            has_context=bool(plan.blocks and self.relations),
        )

    def hiding(self, rows: Ints) -> "Evidence":
        return replace(self, codes=hide(self.codes, rows))
