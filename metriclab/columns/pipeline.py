"""The one way from a data set to the columns that a metric is learned on.

features → encoder → context is added → scaling, or the labels' weighting
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints, Texts
from metriclab.columns.context import BLOCKS, LABEL_BLOCKS, RelationalContext
from metriclab.columns.encoder import ColumnEncoder
from metriclab.columns.picking import Picks, pick_terms, with_picks
from metriclab.columns.scaling import FEATURES, Scaling, even_scaling, plain_scaling
from metriclab.columns.state import Arrays
from metriclab.columns.table import Matrix
from metriclab.columns.weighting import learn_weighting
from metriclab.data.dataset import Dataset
from metriclab.data.keys import lots
from metriclab.data.labels import UNKNOWN, label_names
from metriclab.data.relations import Relation
from metriclab.errors import InputError
from metriclab.memo import Memo

FIT_ROWS = 25_000
PICKED = "picked"
LARGE = 20_000  # rows, above which little is kept for later
_CONTEXT_FIELDS = ("directions", "channels", "classes", "names", "column_blocks", "keyed")
_SCALING_ARRAYS = ("kept", "centres", "spreads", "weights", "soft", "axes", "offsets")


@dataclass(frozen=True)
class ColumnPlan:
    """What is done to the encoded features. The empty plan leaves them as they are."""

    blocks: tuple[str, ...] = ()  # of context
    weighted: bool = False  # the labels weigh and mix the columns, as a metric's first half


@dataclass(frozen=True, eq=False)
class ColumnPipeline:
    """The fitted steps. They hold no rows."""

    encoder: ColumnEncoder
    context: RelationalContext | None = None
    scaling: Scaling | None = None
    picks: Picks = field(default_factory=list)  # their columns follow the context

    @cached_property
    def names(self) -> list[str]:
        names = self.encoder.names_ or ["(no features)"]
        names = names + (self.context.names_ if self.context else [])
        names += [self.encoder.term_name(*pick) for pick in self.picks]
        return self.scaling.names(names) if self.scaling else names

    @property
    def has_context(self) -> bool:
        return bool(self.context and self.context.names_)

    @property
    def uses_labels(self) -> bool:
        """Whether some of the columns come from the neighbours' labels."""
        if self.context is None or self.scaling is None:
            return False
        blocks = [""] * max(len(self.encoder.names_), 1) + self.context.column_blocks_
        return bool(np.isin(self.scaling.used, np.flatnonzero(np.isin(blocks, LABEL_BLOCKS))).any())

    def transform(self, data: Dataset) -> Floats:
        """Context comes from the data set's own links and known labels."""
        values = _encoded(self.encoder, data.features)
        if self.context is not None:
            relations = getattr(data, "relations", {})
            values = _beside(
                values, self.context.transform(values, data.labels, relations, data.keys)
            )
        return self._finish(values, data.features)

    def transform_alone(self, features: pd.DataFrame) -> Floats:
        """For rows without links, in a pipeline that has no context."""
        if self.has_context:
            raise InputError("This model places rows by their links. Fit it again to ask by words.")
        return self._finish(_encoded(self.encoder, features), features)

    def _finish(self, values: Floats, features: pd.DataFrame) -> Floats:
        if self.picks:
            values = with_picks(values, self.encoder.reduced_terms(features), self.picks)
        return self.scaling.apply(values) if self.scaling else values

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """The steps after the encoder, as JSON and named arrays."""
        if self.context and "rescal" in self.context.column_blocks_:
            raise InputError(
                "RESCAL factors cannot place new entities, so a model cannot hold them."
            )
        context = self.context and {n: getattr(self.context, f"{n}_") for n in _CONTEXT_FIELDS}
        arrays = {f"scaling_{n}": getattr(self.scaling, n) for n in _SCALING_ARRAYS if self.scaling}
        mixes = self.scaling and self.scaling.mix_names
        return {"context": context, "mixes": mixes, "picks": self.picks}, arrays

    @classmethod
    def from_state(
        cls, encoder: ColumnEncoder, header: Mapping[str, Any], arrays: Arrays, seed: int
    ) -> "ColumnPipeline":
        context, scaling = None, None
        if header["context"]:
            context = RelationalContext(random_state=seed)
            for name, value in ({"keyed": False} | header["context"]).items():
                setattr(context, f"{name}_", value)
        if "scaling_kept" in arrays:
            stored: dict[str, Any] = {
                n: arrays[f"scaling_{n}"] for n in _SCALING_ARRAYS if f"scaling_{n}" in arrays
            }
            scaling = Scaling(**stored, mix_names=header.get("mixes", []))
        return cls(encoder, context, scaling, header.get("picks", []))


@dataclass(frozen=True, eq=False)
class Columns:
    """A pipeline, with what it gives for every row of one data set."""

    pipeline: ColumnPipeline
    values: Floats
    table: pd.DataFrame | None = None  # the features, if these columns come from them alone

    @classmethod
    def encode(cls, features: pd.DataFrame, preset: str) -> "Columns":
        if not len(features):
            raise InputError("The data set has no rows.")
        encoder = ColumnEncoder(preset).fit(features)
        return cls(ColumnPipeline(encoder), _encoded(encoder, features), features)

    @property
    def names(self) -> list[str]:
        return self.pipeline.names

    @cached_property
    def reduced_terms(self) -> dict[int, Matrix]:
        return {} if self.table is None else self.pipeline.encoder.reduced_terms(self.table)

    @cached_property
    def memo(self) -> Memo:
        """For the context that needs no labels, which all splits share."""
        return Memo(1 if len(self.values) > LARGE else 12)

    @cached_property
    def covariance(self) -> Floats:
        sample = self.values[:: 1 + len(self.values) // 5000]
        centred = sample - sample.mean(axis=0)
        return centred.T @ centred / max(len(sample), 1)

    def with_unit_variance(self) -> "Columns":
        """The same columns, with variances that add up to 1."""
        width, spread = len(self.names), self.covariance.trace() ** 0.5 or 1
        scaling = self.pipeline.scaling or plain_scaling(self.values, np.arange(width), width)
        scaling = scaling.times(1 / spread)
        return Columns(replace(self.pipeline, scaling=scaling), self.values / spread, self.table)


class ColumnMaker:
    """Carries out plans on one set of features, relations and training labels."""

    def __init__(
        self,
        features: Columns,
        relations: Mapping[str, Relation],
        codes: Ints,
        classes: tuple[str, ...],
        seed: int,
        keys: Ints,
    ) -> None:
        self.features, self.relations, self.seed = features, relations, seed
        self.codes, self.classes, self.keys = codes, classes, keys
        self._contexts, self._columns = Memo(1), Memo(1 if len(codes) > LARGE else 5)

    def __call__(self, plan: ColumnPlan) -> Columns:
        if plan == ColumnPlan():
            return self.features
        return self._columns(plan, lambda: self._make(plan))

    def forget_context(self) -> None:
        if len(self.codes) > LARGE:
            self._contexts = Memo(1)

    def _make(self, plan: ColumnPlan) -> Columns:
        context, values = None, self.features.values
        blocks = [FEATURES] * values.shape[1]
        if plan.blocks:
            # Tuning tries subsets of the usual blocks, so they are computed together, once.
            computed = BLOCKS if set(plan.blocks) <= set(BLOCKS) else plan.blocks
            context, values = self._contexts(computed, lambda: self._add_context(computed))
            blocks += context.column_blocks_
        if picks := self._picks if plan.weighted else []:
            values = with_picks(values, self.features.reduced_terms, picks)
        unscaled = ColumnPipeline(self.features.pipeline.encoder, context, None, picks)
        scaling = self._scaling(
            plan, values, np.array(blocks + [PICKED] * len(picks)), unscaled.names
        )
        return Columns(replace(unscaled, scaling=scaling), scaling.apply(values))

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(lots(self.keys, self.seed, "weighting"))

    @cached_property
    def _labelled(self) -> Ints:
        return self._order[self.codes[self._order] != UNKNOWN][:FIT_ROWS]

    @cached_property
    def _picks(self) -> Picks:
        terms, values = self.features.reduced_terms, self.features.values
        return pick_terms(terms, values, self.codes, self._labelled)

    def _scaling(
        self, plan: ColumnPlan, values: Floats, blocks: Texts, names: list[str]
    ) -> Scaling:
        allowed = np.flatnonzero(np.isin(blocks, [FEATURES, PICKED, *plan.blocks]))
        sample = values[self._order[:FIT_ROWS]]
        if plan.weighted:
            rows, codes = self._labelled, self.codes[self._labelled]
            return learn_weighting(
                sample, values[rows], codes, self.classes, allowed, blocks, names
            )
        if self.features.pipeline.encoder.preset == "paper":
            return plain_scaling(values, allowed, len(self.features.names))
        return even_scaling(sample, allowed, blocks)

    def _add_context(self, blocks: tuple[str, ...]) -> tuple[RelationalContext, Floats]:
        context = RelationalContext(blocks, random_state=self.seed)
        features = pd.DataFrame(self.features.values, columns=self.features.names, copy=False)
        labels = label_names(self.codes, self.classes)
        kept = self.features.memo((*self.relations.items(), self.seed), lambda: Memo(8))
        extra = context.fit_transform(features, labels, self.relations, self.keys, kept)
        return context, _beside(self.features.values, extra)


def _encoded(encoder: ColumnEncoder, features: pd.DataFrame) -> Floats:
    """The encoded features, or one constant column if there are none."""
    return encoder.encode(features) if encoder.names_ else np.zeros((len(features), 1))


def _beside(features: Floats, context: Floats) -> Floats:
    return np.hstack([features, context], dtype=np.float32)
