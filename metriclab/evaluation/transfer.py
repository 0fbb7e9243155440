"""Transfer experiments. Half of the target is held out; each repeat labels a few of the rest."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from metriclab.arrays import Bools, Ints
from metriclab.columns.scaling import Scaling
from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.labels import UNKNOWN, labelled_rows
from metriclab.errors import InputError
from metriclab.evaluation.relational import RelationalTrial
from metriclab.evaluation.settings import Settings, preset_settings
from metriclab.evaluation.sources import LabelledSource, RelationSource, Source
from metriclab.evaluation.splits import check_scorable, stratified_order
from metriclab.evaluation.study import Columns, Study
from metriclab.evaluation.transfer_trial import TransferTrial, TripletTransferTrial
from metriclab.learners.registry import TASK_METHODS
from metriclab.memo import Memo
from metriclab.neighbours.search import distinct_rows

N_REPEATS = 10
MAX_SCORED = 2000


class TransferStudy(Study):
    methods, default_method = TASK_METHODS, "tml"
    trial_type = TransferTrial

    def __init__(self, data: Dataset, kept_trials: int = 1) -> None:
        super().__init__(data, kept_trials)
        self._columns, self._held, self._sources = Memo(2), Memo(4), Memo(128)

    @abstractmethod
    def target(self, settings: Settings) -> str: ...

    @abstractmethod
    def candidates(self, settings: Settings) -> tuple[str, ...]:
        """The names of all that could be a source."""

    @abstractmethod
    def source(self, name: str, settings: Settings, split: int | None) -> Source: ...

    def settings(self, preset: str = "auto", **changes: Any) -> Settings:
        return preset_settings(preset, transfer=True, **changes)

    def columns(self, preset: str) -> Columns:
        """One scaling for all tasks, to a total variance of 1."""

        def scale() -> Columns:
            columns = self._unscaled_columns(preset)
            ones = np.ones(len(columns.names))
            spreads = ones * (columns.covariance.trace() ** 0.5 or 1)
            scaling = Scaling(np.arange(len(ones)), 0 * ones, spreads, ones, soft=False)
            return Columns(scaling.apply(columns.values), columns.names, scaling=scaling)

        return self._columns(preset, scale)

    def held_out(self, settings: Settings) -> list[Ints]:
        rows = self.rows(settings)
        check_scorable(self.data.codes[rows], f"The target {self.target(settings)!r}")
        rows = rows[self.is_held(settings)[rows] & (self.data.codes[rows] != UNKNOWN)]
        if not len(rows):
            raise InputError(
                f"The target {self.target(settings)!r} has too few distinct rows to score."
            )
        return [np.random.default_rng(settings.seed).permutation(rows)[:MAX_SCORED]] * N_REPEATS

    def is_held(self, settings: Settings) -> Bools:
        """Half of each class. Copies of a row stay on one side."""

        def halve() -> Bools:
            _, firsts, copies = np.unique(self._identities, return_index=True, return_inverse=True)
            strata = self._strata[firsts]
            order = np.random.default_rng(settings.seed).permutation(labelled_rows(strata))
            held = np.zeros(len(firsts), dtype=bool)
            held[order[np.argsort(strata[order], kind="stable")][1::2]] = True
            return held[copies]

        return self._held(settings.seed, halve)

    def pool(self, settings: Settings) -> Ints:
        """The target's rows that are not held out."""
        rows = self.rows(settings)
        return rows[~self.is_held(settings)[rows]]

    def max_labels(self, settings: Settings) -> int:
        return len(labelled_rows(self.data.codes[self.pool(settings)]))

    def n_labels(self, settings: Settings) -> int:
        most = self.max_labels(settings)
        if settings.n_labels is None:
            tenth = round(len(labelled_rows(self.data.codes[self.rows(settings)])) / 10)
            return min(max(tenth, 4), most)
        if not 2 <= settings.n_labels <= most:
            raise InputError(
                f"The number of target labels must be from 2 to {most}, not {settings.n_labels}: "
                "half of the target is held out."
            )
        return settings.n_labels

    def source_names(self, settings: Settings) -> tuple[str, ...]:
        candidates = self.candidates(settings)
        if wrong := set(settings.sources or ()) - set(candidates):
            raise InputError(
                f"{wrong.pop()!r} cannot be a source. Choose among {list(candidates)}."
            )
        return candidates if settings.sources is None else settings.sources

    def trial(self, settings: Settings, split: int | None) -> TransferTrial:
        names = self.source_names(settings)

        def build() -> TransferTrial:
            pool = self.rows(settings) if split is None else self.pool(settings)
            labels = self.data.codes[pool]
            if split is not None:
                self.held_out(settings)  # names the cause if the target cannot be split
                shown = self._draw(pool, self.n_labels(settings), settings.seed, split)
                labels = np.where(np.isin(pool, shown), labels, UNKNOWN)
            sources = {name: self.source(name, settings, split) for name in names}
            return self.trial_type(
                self.columns(settings.preset), pool, labels, sources, settings.seed
            )

        key = (
            settings.preset,
            settings.seed,
            self.target(settings),
            settings.n_labels,
            settings.scarce,
        )
        return self._trials((*key, names, split), build)

    def strong_ratio(self, settings: Settings) -> float:
        """λ₂ = λ₁, or less where that could leave some draw of the labels without a metric."""
        limit = min(self.trial(settings, split).safe_ratio(settings) for split in range(N_REPEATS))
        return min(1.0, 0.8 * limit)

    def _draw(self, pool: Ints, count: int, seed: int, split: int) -> Ints:
        return pool[stratified_order(self.data.codes[pool], seed * N_REPEATS + split)[:count]]

    def _unscaled_columns(self, preset: str) -> Columns:
        return self.features(preset)[1]

    @cached_property
    def _identities(self) -> Ints:
        """The same number for rows that are copies of one observation."""
        return np.arange(len(self.data))

    @cached_property
    def _strata(self) -> Ints:
        return self.data.codes


class TaskStudy(TransferStudy):
    """The sources are the other tasks, less any copy of a row that the target holds out."""

    data: TaskData

    def target(self, settings: Settings) -> str:
        if not self.data.task_names:
            raise InputError("The data set has no rows.")
        if settings.target not in (None, *self.data.task_names):
            raise InputError(
                f"There is no task {settings.target!r}. Choose among {list(self.data.task_names)}."
            )
        return self.data.task_names[0] if settings.target is None else settings.target

    def rows(self, settings: Settings) -> Ints:
        return np.flatnonzero(
            self.data.task_codes == self.data.task_names.index(self.target(settings))
        )

    def candidates(self, settings: Settings) -> tuple[str, ...]:
        return tuple(name for name in self._learnable if name != self.target(settings))

    def source(self, name: str, settings: Settings, split: int | None) -> LabelledSource:
        def build() -> LabelledSource:
            rows = self.rows(settings.but(target=name))
            if split is not None and settings.scarce:
                pool = self.pool(settings.but(target=name))
                rows = self._draw(pool, self.n_labels(settings), settings.seed, split)
            elif split is not None:
                own = self.rows(settings)
                held = self._identities[own[self.is_held(settings)[own]]]
                rows = rows[~np.isin(self._identities[rows], held)]
            rows = rows[self.data.codes[rows] != UNKNOWN]
            X = self.columns(settings.preset).values
            return LabelledSource(X, rows, self.data.codes[rows], settings.seed)

        draw = (split, settings.n_labels) if settings.scarce else split is None
        return self._sources(
            (name, self.target(settings), settings.preset, settings.seed, draw), build
        )

    @cached_property
    def _learnable(self) -> list[str]:
        strata = np.unique(self._strata[self._strata != UNKNOWN]) // max(len(self.data.classes), 1)
        n_classes = np.bincount(strata, minlength=len(self.data.task_names))
        return [
            name for name, count in zip(self.data.task_names, n_classes, strict=True) if count > 1
        ]

    @cached_property
    def _identities(self) -> Ints:
        identities = distinct_rows(self.columns("auto").values.astype(np.float32))[1]
        # With few possible rows, such as two binary features, equal rows are not copies.
        return identities if identities.max() > len(identities) / 4 else np.arange(len(identities))

    @cached_property
    def _strata(self) -> Ints:
        strata = self.data.task_codes.astype(int) * len(self.data.classes) + self.data.codes
        return np.where(self.data.codes == UNKNOWN, UNKNOWN, strata)


class RelationTransferStudy(TransferStudy):
    """The labels are the target and each relation is a source, on columns that use no label."""

    data: RelationalData
    methods, baseline = ("context", "rdml", "tml", "mtml"), "context"
    trial_type = TripletTransferTrial

    def target(self, settings: Settings) -> str:
        return "labels"

    def rows(self, settings: Settings) -> Ints:
        return np.arange(len(self.data))

    def candidates(self, settings: Settings) -> tuple[str, ...]:
        useful = {name: r.size for name, r in self.data.relations.items() if not r.is_trivial}
        return tuple(sorted(useful, key=lambda name: -useful[name]))

    def source(self, name: str, settings: Settings, split: int | None) -> RelationSource:
        X, relation = self.columns(settings.preset).values, self.data.relations[name]
        key = name, settings.preset, settings.seed
        return self._sources(key, lambda: RelationSource(X, name, relation, settings.seed))

    def _unscaled_columns(self, preset: str) -> Columns:
        unlabelled = np.full(len(self.data), UNKNOWN)
        trial = RelationalTrial(
            self.features(preset)[1], self.data.relations, unlabelled, (), seed=0
        )
        has_features = self.features(preset)[0].names_
        blocks = () if preset == "paper" else ("neighbours",) if has_features else ("degrees",)
        return trial.columns(Settings(blocks=blocks, weighted=False))
