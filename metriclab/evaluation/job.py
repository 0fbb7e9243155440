"""A job: a data set, how it is split, and what training may see of each split."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from metriclab.arrays import Ints
from metriclab.columns.pipeline import Columns
from metriclab.data.dataset import Dataset
from metriclab.data.keys import lots
from metriclab.data.labels import UNKNOWN
from metriclab.errors import InputError
from metriclab.evaluation.copies import copy_keys
from metriclab.evaluation.results import Result, SplitScore
from metriclab.learners.registry import METHODS, find_method
from metriclab.memo import Memo
from metriclab.model.embedding import Embedding
from metriclab.model.evidence import Evidence
from metriclab.model.folds import N_FOLDS, is_scorable, stratified_order
from metriclab.model.recipe import PLANS, Recipe

T = TypeVar("T")
Learn = Callable[[Evidence], Embedding]

N_DRAWS = 10
FEW_LABELS = 20  # up to which draws differ so much that twice as many are made


class DataCache:
    """A data set, with what its jobs share. Results never depend on what is kept."""

    def __init__(self, data: Dataset, kept_splits: int = 1) -> None:
        self.data = data
        self.columns, self.splits, self.tasks = Memo(4), Memo(64), Memo(1024)
        self.evidence, self.links = Memo(kept_splits), Memo(min(kept_splits, 2 * N_FOLDS))

    def features(self, preset: str) -> Columns:
        return self.columns(preset, lambda: Columns.encode(self.data.features, preset))

    def units(self, preset: str) -> Ints:
        """The rows' keys, but one for all copies of a row."""
        values = self.features(preset).values
        return self.splits(("copies", preset), lambda: copy_keys(self.data, values))


@dataclass(frozen=True)
class Job(ABC):
    """Its fields after the first are settings of `evaluate`. Equal jobs have equal splits."""

    cache: DataCache
    preset: str = "auto"
    seed: int = 0
    n_labels: int | None = None  # shown to training, in repeated draws
    split: tuple[tuple[str, ...], ...] | None = None  # the user's own: training ids and test ids

    transfer: ClassVar[bool]
    default_method: ClassVar[str]
    baselines: ClassVar[tuple[str, ...]]
    learns_from: ClassVar[tuple[str, ...]]  # the kinds of method that it offers

    def __post_init__(self) -> None:
        if self.preset not in PLANS:
            raise InputError(f"The preset must be auto or paper, not {self.preset!r}.")
        for name, value in (("seed", self.seed), ("n_labels", self.n_labels or 0)):
            if not isinstance(value, Integral) or value < 0:
                raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}.")
        if self.split is not None:
            parts = self.split if isinstance(self.split, tuple | list) else ()
            if len(parts) != 2 or any(isinstance(p, str) or not np.iterable(p) for p in parts):
                raise InputError("split must be two lists of ids: (train_ids, test_ids).")
            self._set("split", tuple(tuple(map(str, part)) for part in self.split))

    @property
    def data(self) -> Dataset:
        return self.cache.data

    @property
    def methods(self) -> tuple[str, ...]:
        learners = (name for name, m in METHODS.items() if m.learns_from in self.learns_from)
        return (*self.baselines, *learners)

    @property
    def settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    def but(self, **changes: Any) -> Self:
        """A checked copy. It passes over settings that are not a job's."""
        return replace(self, **{name: changes[name] for name in changes.keys() & self.settings})

    def recipe(self, method: Any = None, **settings: Any) -> Recipe:
        found = find_method(self.default_method if method is None else method, self.methods)
        return Recipe.usual(found, self.preset, int(self.seed), self.transfer).but(**settings)

    @property
    def ranks_links(self) -> bool:
        """Whether it scores hidden links, and not labels."""
        return False

    @property
    def is_scored(self) -> bool:
        """Without links, and with too few labels, there is nothing to hold out."""
        return self.ranks_links or self.scores_labels

    @property
    def scores_labels(self) -> bool:
        codes = self.cache.data.codes
        return self.transfer or (not self.ranks_links and is_scorable(codes))

    @property
    def rows(self) -> Ints:
        """The rows that the metric is for."""
        return np.arange(len(self.data))

    @property
    def blanks(self) -> Ints:
        return self.rows[self.data.codes[self.rows] == UNKNOWN]

    @property
    def largest_class(self) -> int:
        """Of all labels: a training part's largest tends to be its held-out part's smallest."""
        codes = self.data.codes[self.rows]
        return int(np.bincount(codes[codes != UNKNOWN]).argmax())

    @property
    @abstractmethod
    def held_out(self) -> list[Ints]:
        """The rows that each split scores."""

    @property
    @abstractmethod
    def max_labels(self) -> int:
        """The most that `n_labels` can be."""

    @property
    @abstractmethod
    def scored(self) -> str:
        """What is scored, in words."""

    def evidence(self, split: int | None) -> Evidence:
        """The training side of a split; with None, every known label."""
        key = type(self), *self.settings.values(), split  # the job itself would make a cycle
        return self.cache.evidence(key, lambda: self._evidence(split))

    def score(self, split: int, learn: Learn) -> SplitScore:
        """The only place where answers meet the held-out truth."""
        evidence, rows = self.evidence(split), self.held_out[split]
        if not len(rows):
            raise InputError("Every held-out row of a split was judged, so none is left to score.")
        predicted, embeddings = np.empty(len(rows), np.intp), list(map(learn, evidence.cases))
        for embedding in embeddings:
            wanted = embedding.evidence.wanted
            predicted[np.searchsorted(rows, wanted)] = embedding.classify(
                wanted, signs=False
            ).winners
        truth = self.data.codes[rows]
        majority = float(np.mean(truth == self.largest_class))
        seconds = sum(embedding.seconds for embedding in embeddings)
        return SplitScore(rows, truth, predicted, seconds, majority, embeddings[0].k)

    def result(self, method: str, splits: list[Any], error: str | None = None) -> Result:
        are_folds = self.n_labels is None and self.split is None and not self.transfer
        return Result(method, splits, error, self.scored, are_folds)

    @abstractmethod
    def _evidence(self, split: int | None) -> Evidence: ...

    @property
    def _units(self) -> Ints:
        return self.cache.units(self.preset)

    def _evidence_of(self, features: Columns, codes: Ints, wanted: Ints, **more: Any) -> Evidence:
        data, units = self.data, self._units
        if len(wanted) and np.isin(units[wanted], units[codes != UNKNOWN]).mean() > 0.5:
            units = data.keys  # the wanted rows have labelled copies, so validated rows may too
        return Evidence(features, codes, data.classes, self.seed, data.keys, units, wanted, **more)

    def _n_draws(self, n_labels: int) -> int:
        if not 2 <= n_labels <= self.max_labels:
            held = "half of the target is" if self.transfer else "some rows are"
            raise InputError(
                f"The number of labels must be from 2 to {self.max_labels}, not {n_labels}: "
                f"{held} held out."
            )
        return N_DRAWS * (2 if n_labels <= FEW_LABELS else 1)

    def _draw(self, pool: Ints, count: int, split: int) -> Ints:
        codes, keys = self.cache.data.codes[pool], self.data.keys[pool]
        return pool[stratified_order(codes, keys, self.seed, f"draw {split}")[:count]]

    def _sample(self, rows: Ints, most: int) -> Ints:
        """At most so many of the rows, in their order."""
        drawn = lots(self.data.keys[rows], self.seed, "sample")
        return rows if len(rows) <= most else np.sort(rows[np.argpartition(drawn, most)[:most]])

    def _own_split(self) -> list[Ints]:
        """The labelled rows of each part of the user's split."""
        rows, parts = self.rows, []
        for name, ids in zip(("training", "test"), self.split or (), strict=True):
            places = pd.Index(self.data.ids[rows]).get_indexer(pd.Index(ids))
            if (places < 0).any():
                among = "the target's" if self.transfer else "the data set's"
                raise InputError(f"split has the id {ids[places.argmin()]!r}, not one of {among}.")
            parts.append(np.unique(rows[places][self.data.codes[rows[places]] != UNKNOWN]))
            if not len(parts[-1]):
                raise InputError(f"The {name} part of split has no labelled row.")
        if len(both := np.intersect1d(parts[0], parts[1])):
            raise InputError(f"split has the id {self.data.ids[both[0]]!r} in both of its parts.")
        return parts

    def _kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self.cache.splits((type(self).__name__, self.preset, self.seed, key), compute)

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)
