"""What relational and transfer experiments have in common.

A `Study` owns a data set and splits it. A `Trial` is one split's training side: it is never given
a held-out label, so nothing that it fits or tunes can use one.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.columns.context import RelationalContext
from metriclab.columns.encoder import ColumnEncoder
from metriclab.columns.scaling import Scaling
from metriclab.data.dataset import Dataset
from metriclab.data.labels import labelled_rows
from metriclab.errors import InputError
from metriclab.evaluation.settings import Settings
from metriclab.learners.registry import METHODS, Method
from metriclab.memo import Memo
from metriclab.neighbours.vote import Ballot, vote
from metriclab.threads import single_blas_thread

PREVIEW_TOLERANCE = 5e-3
VANISHED = 1e-6  # a mean squared distance, where the margin is 1

Progress = Callable[[float], object]  # told the share of the work that is done


@dataclass(frozen=True, eq=False)
class Columns:
    values: Floats
    names: list[str]
    # The steps that made them from the encoded features, if any.
    context: RelationalContext | None = None
    scaling: Scaling | None = None

    @cached_property
    def covariance(self) -> Floats:
        sample = self.values[:: 1 + len(self.values) // 5000]
        centred = sample - sample.mean(axis=0)
        return centred.T @ centred / max(len(sample), 1)


@dataclass(frozen=True, eq=False)
class Fit:
    """A metric on some columns. Without a learner, it is Euclidean."""

    columns: Columns
    learner: Any = None
    seconds: float = 0.0

    @classmethod
    def timed(cls, columns: Columns, train: Callable[[], Any]) -> "Fit":
        started = time.perf_counter()
        fit = cls(columns, train(), time.perf_counter() - started)
        if not columns.covariance.any():
            raise InputError(
                "No feature tells one row from another, so there is no metric to learn."
            )
        if np.vdot(fit.metric, columns.covariance) < VANISHED:
            cause = (
                "λ₂ pulls it towards sources that disagree with the target"
                if hasattr(fit.learner, "omega_")
                else "the constraints join unlike rows, as a misleading relation does at α = 1"
            )
            raise InputError(
                "The metric vanished: the best M is zero, so all distances are. "
                f"Either λ is too large, or {cause}."
            )
        return fit

    @property
    def metric(self) -> Floats:
        return self.learner.metric_ if self.learner else np.eye(len(self.columns.names))

    @property
    def components(self) -> Floats:
        return self.learner.components_ if self.learner else self.metric

    def embed(self, rows: Ints | slice = slice(None)) -> Floats:
        values = self.columns.values[rows]
        return values @ self.components.T if self.learner else values


class Trial(ABC):
    codes: Ints  # for every row of the data set; UNKNOWN unless the label may be used

    @abstractmethod
    def fit(self, method: Method, settings: Settings, start: Fit | None = None) -> Fit:
        """`start` warm-starts a preview, which is looser and not repeatable."""

    @abstractmethod
    def tune(self, settings: Settings, progress: Progress | None = None) -> Settings: ...

    @cached_property
    def training_rows(self) -> Ints:
        return labelled_rows(self.codes)

    @single_blas_thread()
    def classify(self, fit: Fit, rows: Ints, k: int) -> Ballot:
        training = self.training_rows
        return vote(fit.embed(training), self.codes[training], fit.embed(rows), k)


class Study(ABC):
    """Holds the caches of a data set's experiments. Results never depend on what is cached."""

    methods: tuple[str, ...]
    default_method: str
    baseline = "euclidean"

    def __init__(self, data: Dataset, kept_trials: int) -> None:
        self.data = data
        self._features, self._trials = Memo(2), Memo(kept_trials)

    def features(self, preset: str) -> tuple[ColumnEncoder, Columns]:
        def encode() -> tuple[ColumnEncoder, Columns]:
            if not len(self.data):
                raise InputError("The data set has no rows.")
            with single_blas_thread():
                encoder = ColumnEncoder(preset).fit(self.data.features)
                return encoder, feature_columns(encoder, self.data)

        return self._features(preset, encode)

    def relevant(self, method: str, settings: Settings) -> Settings:
        """The settings without those that `method` ignores, as a key for its results."""
        if METHODS[method].learns_from == "nothing":
            return settings.but(alpha=0, lam=0, lam1=0, ratio=0, n_constraints=0)
        return settings.but(ratio=0) if METHODS[method].learns_from == "labels" else settings

    @abstractmethod
    def settings(self, preset: str = "auto", **changes: Any) -> Settings: ...

    @abstractmethod
    def held_out(self, settings: Settings) -> list[Ints]:
        """The rows that each split scores."""

    @abstractmethod
    def trial(self, settings: Settings, split: int | None) -> Trial:
        """The training side of a split; with None, every known label."""

    @abstractmethod
    def rows(self, settings: Settings) -> Ints:
        """The rows that the metric is for."""


def feature_columns(encoder: ColumnEncoder, data: Dataset) -> Columns:
    """The encoded features, or one constant column if there are none."""
    if not encoder.names_:
        return Columns(np.zeros((len(data), 1)), ["(no features)"])
    return Columns(encoder.encode(data.features), encoder.names_)
