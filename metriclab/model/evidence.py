"""All that training may see. A held-out label or link is never in it, so nothing can use one."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from metriclab.arrays import Ints
from metriclab.columns.context import BLOCKS
from metriclab.columns.pipeline import ColumnMaker, ColumnPlan, Columns
from metriclab.constraints.teachers import guess_classes
from metriclab.constraints.triplets import can_draw
from metriclab.data.labels import UNKNOWN, hide, labelled_rows
from metriclab.data.relations import Relation
from metriclab.learners.parameters import Facts
from metriclab.learners.tasks import Tasks
from metriclab.memo import Memo
from metriclab.model.holdout import Holdout
from metriclab.model.lack import NOTHING, Gaps, Lack

MAX_GUESSED = 4000
ENOUGH_LABELS = 5 * MAX_GUESSED  # beside which guesses add nothing


@dataclass(frozen=True, eq=False)
class Evidence:
    features: Columns  # of every row; no label went into them
    codes: Ints  # for every row; UNKNOWN unless the label may be used
    classes: tuple[str, ...]
    seed: int
    keys: Ints  # for every row, from its id
    units: Ints  # the same keys, but one for all rows that a split must keep together
    wanted: Ints  # the rows to be predicted
    relations: Mapping[str, Relation] = field(default_factory=dict)
    tasks: Tasks | None = None  # in transfer; `codes` are then the target's
    lack: Lack = NOTHING  # the context that is left out, since the wanted rows do not have it
    holdout: Holdout = field(default_factory=Holdout)  # how to validate for such rows
    whole: "Evidence | None" = None  # with the same labels and links, to share its columns
    pairs: Ints | None = None  # that were judged: rows of (i, j, +1 if alike or −1)
    judged: Ints | slice = field(default_factory=lambda: slice(0))  # rows that may not be scored

    @cached_property
    def training_rows(self) -> Ints:
        return self.in_order(labelled_rows(self.codes))

    @cached_property
    def memo(self) -> Memo:
        """For what is drawn or tuned on this evidence."""
        return Memo(12)

    @cached_property
    def order(self) -> Ints:
        return self.in_order(np.arange(len(self.keys)))

    @cached_property
    def gaps(self) -> Gaps:
        useful = {name: r for name, r in self.relations.items() if not r.is_trivial}
        return Gaps.of(useful, self.codes)

    @property
    def cases(self) -> list["Evidence"]:
        """The evidence for each kind of wanted row, commonest first. Each gets its own model."""
        return self._lacking_cases or [self]

    @cached_property
    def _lacking_cases(self) -> list["Evidence"]:
        """None of them refers back to this one: a cycle would keep its columns from being freed."""
        if not (self.gaps.names and len(self.wanted) and len(self.training_rows)):
            return []
        lacks = self.gaps.lacks(self.wanted, self.gaps.among(self.training_rows))
        if list(lacks) == [NOTHING]:
            return []
        twin = copy(self)
        vars(twin)["_column_maker"] = self._column_maker
        cases = [twin.lacking(lack, rows) for lack, rows in lacks.items()]
        return sorted(cases, key=lambda case: -len(case.wanted))

    def lacking(self, lack: Lack, rows: Ints, holdout: Holdout | None = None) -> "Evidence":
        holdout = holdout or Holdout.like(rows, lack, self.gaps)
        units = holdout.units(self.relations, self.keys, self.units)
        return replace(self, wanted=rows, lack=lack, holdout=holdout, units=units, whole=self)

    def columns(self, plan: ColumnPlan) -> Columns:
        return self._column_maker(self.lack.allowing(plan))

    def forget_context(self) -> None:
        """Of large data, free what only another plan of columns would need."""
        self._column_maker.forget_context()

    @cached_property
    def guessable_rows(self) -> Ints:
        """Rows with links and without a label, as many as are worth a guess."""
        if len(self.training_rows) >= ENOUGH_LABELS:
            return self.training_rows[:0]
        linked = ~self.gaps.flags[0, -1]
        return self.in_order(np.flatnonzero(linked & (self.codes == UNKNOWN)))[:MAX_GUESSED]

    @cached_property
    def guessed(self) -> Ints | None:
        """The codes, with what the links suggest for those rows. A model without context learns
        from the links through these."""
        if not len(self.guessable_rows):
            return None
        if self.whole or self.lack != NOTHING:  # the guessed rows do have their context
            return (self.whole or replace(self, lack=NOTHING)).guessed
        X = self.columns(ColumnPlan(BLOCKS, weighted=True)).values
        return guess_classes(X, self.codes, self.training_rows, self.guessable_rows)

    def facts(self, plan: ColumnPlan) -> Facts:
        return Facts(
            n_labels=len(self.training_rows),
            n_classes=len(np.unique(self.codes[self.training_rows])),
            n_sources=len(self.tasks.sources) if self.tasks else 0,
            variance=float(self.columns(plan).covariance.trace()),
            has_context=bool(self.lack.allowing(plan).blocks and self.relations),
            n_guessable=len(self.guessable_rows),
        )

    @property
    def can_teach(self) -> bool:
        return self.pairs is not None or can_draw(self.codes, self.relations)

    def in_order(self, rows: Ints) -> Ints:
        """By key: a shuffle that is the same however the file was sorted."""
        return rows[np.argsort(self.keys[rows], kind="stable")]

    def with_tasks(self, tasks: Tasks) -> "Evidence":
        codes = np.full(len(self.codes), UNKNOWN)
        codes[tasks.target.rows] = tasks.target.codes
        return replace(self, codes=codes, tasks=tasks)

    def hiding(self, rows: Ints) -> "Evidence":
        """With some training rows held out in the place of the wanted ones."""
        codes, tasks = hide(self.codes, rows), self.tasks
        if tasks:
            old = tasks.target
            tasks = replace(tasks, target=type(old)(old.X, old.rows, codes[old.rows], old.seed))
        relations = self.holdout.hide_links(self.relations, rows)
        return replace(self, codes=codes, wanted=rows, relations=relations, tasks=tasks, whole=None)

    @cached_property
    def _column_maker(self) -> ColumnMaker:
        if self.whole and not self.lack.relations:
            return self.whole._column_maker
        relations = {n: r for n, r in self.relations.items() if n not in self.lack.relations}
        return ColumnMaker(self.features, relations, self.codes, self.classes, self.seed, self.keys)
