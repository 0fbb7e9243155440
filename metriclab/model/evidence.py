"""All that training may see. A held-out label is never in it, so nothing can learn from one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from metriclab.arrays import Ints
from metriclab.columns.context import BLOCKS
from metriclab.columns.pipeline import ColumnMaker, ColumnPlan, Columns
from metriclab.constraints.teachers import guess_classes
from metriclab.data.labels import UNKNOWN, hide, labelled_rows
from metriclab.data.relations import Relation
from metriclab.learners.parameters import Facts
from metriclab.learners.tasks import Tasks
from metriclab.memo import Memo

MAX_GUESSED = 4000


@dataclass(frozen=True, eq=False)
class Evidence:
    features: Columns  # of every row; no label went into them
    codes: Ints  # for every row; UNKNOWN unless the label may be used
    classes: tuple[str, ...]
    seed: int
    keys: Ints  # for every row, from its id
    units: Ints  # the same keys, but one for all rows that a split must keep together
    relations: Mapping[str, Relation] = field(default_factory=dict)
    tasks: Tasks | None = None  # in transfer; `codes` are then the target's

    @cached_property
    def training_rows(self) -> Ints:
        return self.in_order(labelled_rows(self.codes))

    @cached_property
    def columns(self) -> ColumnMaker:
        return ColumnMaker(
            self.features, self.relations, self.codes, self.classes, self.seed, self.keys
        )

    @cached_property
    def memo(self) -> Memo:
        """For what is drawn or tuned on this evidence."""
        return Memo(12)

    @cached_property
    def order(self) -> Ints:
        return self.in_order(np.arange(len(self.keys)))

    def in_order(self, rows: Ints) -> Ints:
        """By key: a shuffle that is the same however the file was sorted."""
        return rows[np.argsort(self.keys[rows], kind="stable")]

    def with_tasks(self, tasks: Tasks) -> "Evidence":
        codes = np.full(len(self.codes), UNKNOWN)
        codes[tasks.target.rows] = tasks.target.codes
        return replace(self, codes=codes, tasks=tasks)

    @cached_property
    def guessable_rows(self) -> Ints:
        """Rows with links and without a label, as many as are worth a guess."""
        linked = np.zeros(len(self.codes), bool)
        for relation in self.relations.values():
            if not relation.is_trivial:
                linked |= relation.linked
        return self.in_order(np.flatnonzero(linked & (self.codes == UNKNOWN)))[:MAX_GUESSED]

    @cached_property
    def guessed(self) -> Ints | None:
        """The codes, with what the links suggest for those rows. A model without context learns
        from the links through these."""
        if not len(self.guessable_rows):
            return None
        X = self.columns(ColumnPlan(BLOCKS, weighted=True)).values
        return guess_classes(X, self.codes, self.training_rows, self.guessable_rows)

    def facts(self, plan: ColumnPlan) -> Facts:
        return Facts(
            n_labels=len(self.training_rows),
            n_classes=len(np.unique(self.codes[self.training_rows])),
            n_sources=len(self.tasks.sources) if self.tasks else 0,
            variance=float(self.columns(plan).covariance.trace()),
            has_context=bool(plan.blocks and self.relations),
            n_guessable=len(self.guessable_rows),
        )

    def hiding(self, rows: Ints) -> "Evidence":
        return replace(self, codes=hide(self.codes, rows))
