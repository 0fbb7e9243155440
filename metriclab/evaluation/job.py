"""A job: a data set, how it is split, and what training may see of each split."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from metriclab.arrays import Ints
from metriclab.columns.pipeline import Columns
from metriclab.data.dataset import Dataset
from metriclab.data.keys import lots
from metriclab.errors import InputError
from metriclab.evaluation.copies import copy_keys
from metriclab.learners.registry import METHODS, find_method
from metriclab.memo import Memo
from metriclab.model.evidence import Evidence
from metriclab.model.recipe import PLANS, Recipe

T = TypeVar("T")


class DataCache:
    """A data set, with what its jobs share. Results never depend on what is kept."""

    def __init__(self, data: Dataset, kept_splits: int = 1) -> None:
        self.data = data
        self.columns, self.splits, self.tasks = Memo(4), Memo(32), Memo(1024)
        self.evidence = Memo(kept_splits)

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

    transfer: ClassVar[bool]
    default_method: ClassVar[str]
    baselines: ClassVar[tuple[str, ...]]
    learns_from: ClassVar[tuple[str, ...]]  # the kinds of method that it offers

    def __post_init__(self) -> None:
        if self.preset not in PLANS:
            raise InputError(f"The preset must be auto or paper, not {self.preset!r}.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"seed must be a whole number, 0 or more, not {self.seed!r}.")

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
    @abstractmethod
    def rows(self) -> Ints:
        """The rows that the metric is for."""

    @property
    @abstractmethod
    def held_out(self) -> list[Ints]:
        """The rows that each split scores."""

    def evidence(self, split: int | None) -> Evidence:
        """The training side of a split; with None, every known label."""
        return self.cache.evidence((self, split), lambda: self._evidence(split))

    @abstractmethod
    def _evidence(self, split: int | None) -> Evidence: ...

    @property
    def _units(self) -> Ints:
        return self.cache.units(self.preset)

    def _evidence_of(self, features: Columns, codes: Ints, **more: Any) -> Evidence:
        data = self.data
        return Evidence(features, codes, data.classes, self.seed, data.keys, self._units, **more)

    def _sample(self, rows: Ints, most: int) -> Ints:
        """At most so many of the rows, in their order."""
        drawn = lots(self.data.keys[rows], self.seed, "sample")
        return rows if len(rows) <= most else np.sort(rows[np.argpartition(drawn, most)[:most]])

    def _kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self.cache.splits((type(self).__name__, self.preset, self.seed, key), compute)

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)
