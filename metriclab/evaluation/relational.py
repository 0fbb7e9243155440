"""Cross-validation on a relational data set."""

from dataclasses import dataclass

import numpy as np

from metriclab.arrays import Ints
from metriclab.data.labels import hide
from metriclab.data.relations import Relation
from metriclab.evaluation.job import Job
from metriclab.model.evidence import Evidence
from metriclab.model.folds import check_scorable, deal
from metriclab.model.recipe import names_among

MAX_SCORED = 1000  # held-out rows a fold


@dataclass(frozen=True)
class RelationalJob(Job):
    without: tuple[str, ...] = ()  # relations left out

    transfer, default_method = False, "mrml"
    baselines, learns_from = ("euclidean", "context"), ("relations", "labels")

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("without", names_among("without", self.without, tuple(self._all_relations)))

    @property
    def relations(self) -> dict[str, Relation]:
        return {name: r for name, r in self._all_relations.items() if name not in self.without}

    @property
    def rows(self) -> Ints:
        return np.arange(len(self.data))

    @property
    def held_out(self) -> list[Ints]:
        return self._kept("scored", lambda: [self._sample(f, MAX_SCORED) for f in self._folds])

    @property
    def _all_relations(self) -> dict[str, Relation]:
        return getattr(self.data, "relations", {})

    @property
    def _folds(self) -> list[Ints]:
        check_scorable(self.data.codes)
        return self._kept("folds", lambda: deal(self.data.codes, self._units, self.seed, "folds"))

    def _evidence(self, split: int | None) -> Evidence:
        codes = self.data.codes if split is None else hide(self.data.codes, self._folds[split])
        features = self.cache.features(self.preset)
        return self._evidence_of(features, codes, relations=self.relations)
