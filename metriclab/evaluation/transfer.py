"""Transfer experiments. Half of the target is held out; each repeat labels a few of the rest."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from metriclab.arrays import Bools, Ints
from metriclab.columns.pipeline import ColumnMaker, ColumnPlan, Columns
from metriclab.data.dataset import RelationalData, TaskData
from metriclab.data.keys import shared_keys
from metriclab.data.labels import UNKNOWN, labelled_rows
from metriclab.errors import InputError
from metriclab.evaluation.job import Job
from metriclab.learners.tasks import LabelledTask, RelationTask, Task, Tasks, TripletTask
from metriclab.model.evidence import Evidence
from metriclab.model.folds import check_scorable, halve
from metriclab.model.lack import NO_LABELS
from metriclab.model.recipe import names_among

MAX_SCORED = 2000


@dataclass(frozen=True)
class TransferJob(Job):
    sources: tuple[str, ...] | None = None  # every candidate if None

    transfer, default_method = True, "tml"
    target_type: ClassVar[type[LabelledTask]]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sources is not None:
            self._set("sources", names_among("sources", self.sources, self.candidates))

    @property
    @abstractmethod
    def target_name(self) -> str: ...

    @property
    @abstractmethod
    def candidates(self) -> tuple[str, ...]:
        """The names of all that could be a source."""

    @abstractmethod
    def source(self, name: str, split: int | None) -> Task: ...

    @property
    def columns(self) -> Columns:
        """One scaling for all tasks, to a total variance of 1. It uses no label."""
        key = "transfer", self.preset
        return self.cache.columns(key, lambda: self._unscaled_columns().with_unit_variance())

    @cached_property
    def held_out(self) -> list[Ints]:
        rows = self.rows
        check_scorable(self.data.codes[rows], f"The target {self.target_name!r}")
        rows = rows[self.is_held[rows] & (self.data.codes[rows] != UNKNOWN)]
        if not len(rows):
            raise InputError(f"The target {self.target_name!r} has too few distinct rows to score.")
        if self.split is not None:
            return [rows] * (1 if self.n_labels is None else self._n_draws(self.n_labels))
        return [self._sample(rows, MAX_SCORED)] * self._n_draws(self.labels_shown)

    @property
    def scored(self) -> str:
        return f"held-out rows of {self.target_name!r}"

    @property
    def is_held(self) -> Bools:
        """Half of each class. Copies of a row stay on one side."""
        if self.split is not None:
            return np.isin(np.arange(len(self.data)), self._own_split()[1])
        return self._kept("held", lambda: halve(self._strata, self._units, self.seed))

    @property
    def pool(self) -> Ints:
        """The target's rows that are not held out."""
        rows = self.rows
        return rows[~self.is_held[rows]] if self.split is None else self._own_split()[0]

    @property
    def max_labels(self) -> int:
        return len(labelled_rows(self.data.codes[self.pool]))

    @property
    def fewest_labels(self) -> int:
        """Where a slider or a curve starts. A triplet needs two labelled rows of one class."""
        n_classes = len(set(self.data.codes[self.pool].tolist()) - {UNKNOWN})
        return n_classes + 1 if self.target_type is TripletTask else min(max(n_classes, 2), 4)

    @property
    def labels_shown(self) -> int:
        """`n_labels`, or by default a tenth of the target."""
        if self.n_labels is not None or self.split is not None:
            return self.max_labels if self.n_labels is None else self.n_labels
        tenth = round(len(labelled_rows(self.data.codes[self.rows])) / 10)
        return min(max(tenth, 4), self.max_labels)

    @property
    def source_names(self) -> tuple[str, ...]:
        return self.candidates if self.sources is None else self.sources

    def _evidence(self, split: int | None) -> Evidence:
        pool = self.rows if split is None else self.pool
        pool = pool[np.argsort(self.data.keys[pool])]
        labels = self.data.codes[pool]
        wanted = self.blanks if split is None else self.held_out[split]
        if split is not None:
            labels = np.where(
                np.isin(pool, self._draw(pool, self.labels_shown, split)), labels, UNKNOWN
            )
        sources = {name: self.source(name, split) for name in self.source_names}
        target = self.target_type(self.columns.values, pool, labels, self.seed)
        tasks = Tasks(sources, target, self.target_name)
        codes = np.full(len(self.data), UNKNOWN)
        codes[pool] = labels
        return self._evidence_of(self.columns, codes, wanted, tasks=tasks)

    def _unscaled_columns(self) -> Columns:
        return self.cache.features(self.preset)

    @property
    def _strata(self) -> Ints:
        return self.data.codes


@dataclass(frozen=True)
class TaskJob(TransferJob):
    """The sources are the other tasks, less any copy of a row that the target holds out."""

    target: str | None = None  # if None, the first task with labels of two classes
    scarce: bool = False  # the sources have only n_labels too

    baselines, learns_from, target_type = ("euclidean",), ("tasks", "labels"), LabelledTask

    def __post_init__(self) -> None:
        if not self.data.task_names:
            raise InputError("The data set has no rows.")
        if self.target not in (None, *self.data.task_names):
            raise InputError(
                f"There is no task {self.target!r}. Choose among {list(self.data.task_names)}."
            )
        super().__post_init__()

    @property
    def data(self) -> TaskData:
        assert isinstance(self.cache.data, TaskData)
        return self.cache.data

    @property
    def target_name(self) -> str:
        return (self.learnable or self.data.task_names)[0] if self.target is None else self.target

    @property
    def rows(self) -> Ints:
        return self.rows_of(self.target_name)

    def rows_of(self, task: str) -> Ints:
        return np.flatnonzero(self.data.task_codes == self.data.task_names.index(task))

    @property
    def candidates(self) -> tuple[str, ...]:
        return tuple(name for name in self.learnable if name != self.target_name)

    @property
    def learnable(self) -> list[str]:
        """The tasks with labels of two classes."""

        def learnable() -> list[str]:
            strata = np.unique(self._strata[self._strata != UNKNOWN])
            tasks = strata // max(len(self.data.classes), 1)
            return [self.data.task_names[t] for t in np.flatnonzero(np.bincount(tasks) > 1)]

        return self._kept("learnable", learnable)

    def pooled_evidence(self) -> Evidence:
        """For a target with too few labels to learn from: all tasks' labels, taken as one task's.
        That is sound only if the tasks have the same classes."""
        data, names = self.data, self.but(sources=None).candidates
        kinds = {frozenset(data.codes[self.rows_of(name)]) - {UNKNOWN} for name in names}
        if len(kinds) != 1 or not set(data.codes[self.rows]) - {UNKNOWN} <= kinds.pop():
            raise InputError(
                f"The task {self.target_name!r} has no labels of two classes, and the other tasks "
                "do not share one set of classes that it could take. Label a few of its rows."
            )
        rows = np.argsort(data.keys)
        target = LabelledTask(self.columns.values, rows, data.codes[rows], self.seed)
        tasks = Tasks({}, target, self.target_name)
        evidence = self._evidence_of(self.columns, data.codes, self.blanks, tasks=tasks)
        # It is checked on whole tasks, as the target is one.
        units = shared_keys(data.keys, data.task_codes) if len(names) > 1 else evidence.units
        return replace(evidence, units=units, lack=NO_LABELS)

    def aimed_at(self, target: str) -> "TaskJob":
        sources = self.sources and tuple(name for name in self.sources if name != target)
        return self.but(target=target, sources=sources)

    def source(self, name: str, split: int | None) -> LabelledTask:
        def build() -> LabelledTask:
            rows = self.rows_of(name)
            if split is not None and self.scarce:
                rows = self._draw(rows[~self.is_held[rows]], self.labels_shown, split)
            elif split is not None:
                held = self._units[self.rows[self.is_held[self.rows]]]
                rows = rows[~np.isin(self._units[rows], held)]
            rows = rows[self.data.codes[rows] != UNKNOWN]
            rows = rows[np.argsort(self.data.keys[rows])]
            return LabelledTask(self.columns.values, rows, self.data.codes[rows], self.seed)

        # With nothing held out, a source is the same for every target.
        draw = split is not None and (
            self.target_name,
            self.split,
            self.scarce and (split, self.n_labels),
        )
        return self.cache.tasks((name, self.preset, self.seed, draw), build)

    @property
    def _strata(self) -> Ints:
        strata = self.data.task_codes.astype(int) * len(self.data.classes) + self.data.codes
        return np.where(self.data.codes == UNKNOWN, UNKNOWN, strata)


@dataclass(frozen=True)
class RelationTransferJob(TransferJob):
    """The labels are the target and each relation is a source, on columns that use no label."""

    baselines, target_type = ("context",), TripletTask

    @property
    def data(self) -> RelationalData:
        assert isinstance(self.cache.data, RelationalData)
        return self.cache.data

    @property
    def methods(self) -> tuple[str, ...]:
        return "context", "rdml", "tml", "mtml"

    @property
    def target_name(self) -> str:
        return "labels"

    @property
    def candidates(self) -> tuple[str, ...]:
        useful = {name: r.size for name, r in self.data.relations.items() if not r.is_trivial}
        return tuple(sorted(useful, key=lambda name: -useful[name]))

    def source(self, name: str, split: int | None) -> RelationTask:
        arguments = self.columns.values, name, self.data.relations[name], self.seed
        return self.cache.tasks((name, self.preset, self.seed), lambda: RelationTask(*arguments))

    def _unscaled_columns(self) -> Columns:
        features, unlabelled = self.cache.features(self.preset), np.full(len(self.data), UNKNOWN)
        block = "neighbours" if features.pipeline.encoder.names_ else "degrees"
        make = ColumnMaker(features, self.data.relations, unlabelled, (), 0, self.data.keys)
        # Without labels, the weighting only narrows many columns to their principal components.
        return make(ColumnPlan() if self.preset == "paper" else ColumnPlan((block,), weighted=True))
