"""Cross-validation on a relational data set: features, plus context, then a learned metric."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.columns.context import BLOCKS, RelationalContext
from metriclab.columns.scaling import plain_scaling, relevance_scaling
from metriclab.constraints.triplets import Triplets
from metriclab.data.dataset import RelationalData
from metriclab.data.labels import UNKNOWN, hide, label_names
from metriclab.data.relations import Relation
from metriclab.evaluation.settings import Settings, preset_settings
from metriclab.evaluation.splits import check_scorable, stratified_folds
from metriclab.evaluation.study import PREVIEW_TOLERANCE, Columns, Fit, Progress, Study, Trial
from metriclab.evaluation.tuning import tune_relational
from metriclab.learners.registry import METHODS, RELATIONAL_METHODS, Method
from metriclab.memo import Memo
from metriclab.threads import single_blas_thread

MAX_SCORED = 1000  # held-out rows a fold
SAMPLING = {"auto": {"prior": 1.0, "sampling": "mined"}, "paper": {}}
DRAW_SIZES = (1000, 5000)
LARGE = 20_000  # rows, above which a trial keeps one set of columns only


class RelationalTrial(Trial):
    def __init__(
        self,
        features: Columns,
        relations: Mapping[str, Relation],
        codes: Ints,
        classes: tuple[str, ...],
        seed: int,
    ) -> None:
        self.features, self.relations, self.codes, self.seed = features, relations, codes, seed
        self.classes = classes
        self._contexts, self._triplets, self._tuned = Memo(1), Memo(8), Memo(4)
        self._columns = Memo(1 if len(codes) > LARGE else 5)

    def hiding(self, rows: Ints) -> "RelationalTrial":
        return RelationalTrial(
            self.features, self.relations, hide(self.codes, rows), self.classes, self.seed
        )

    @single_blas_thread()
    def columns(self, settings: Settings) -> Columns:
        key = settings.blocks, settings.weighted
        return self._columns(key, lambda: self._scale(*key))

    def triplets(self, method: Method, settings: Settings) -> Triplets:
        """Drawn in a few fixed sizes and cut to length, so that a slider seldom mines anew."""
        size = next((s for s in DRAW_SIZES if s >= settings.n_constraints), settings.n_constraints)

        def draw() -> Triplets:
            learner = self._learner(method, settings.but(n_constraints=size))
            return learner.draw(self.columns(settings).values, self.codes, self.relations)

        key = method.name, settings.preset, settings.blocks, settings.weighted, size
        return self._triplets(key, draw).first(settings.n_constraints)

    @single_blas_thread()
    def fit(self, method: Method, settings: Settings, start: Fit | None = None) -> Fit:
        if method.name == "euclidean":
            return Fit(self.features)
        columns = self.columns(settings)
        if method.learns_from == "nothing" or (
            method.name == "mrml" and not settings.n_constraints
        ):
            return Fit(columns)
        # Only the papers' methods follow the sliders; the others keep their own defaults.
        settings = settings.but(n_constraints=settings.n_constraints or Settings.n_constraints)
        if method.learns_from == "labels":
            rows, learner = self.training_rows, method.build(random_state=self.seed)
            values = columns.values[rows]
            if method.name == "rdml":  # its margin and default λ suit a total variance of 1
                learner.set_params(lam=learner.lam * max(columns.covariance.trace(), 1e-9) ** 2)
            return Fit.timed(columns, lambda: learner.fit(values, self.codes[rows]))
        learner = self._learner(method, settings)
        if start:
            learner.set_params(tol=PREVIEW_TOLERANCE)

        def train() -> Any:
            triplets = self.triplets(method, settings)
            return learner.fit_triplets(
                columns.values, triplets, _warm_start(start, triplets, settings)
            )

        return Fit.timed(columns, train)

    def tune(self, settings: Settings, progress: Progress | None = None) -> Settings:
        return self._tuned(settings, lambda: tune_relational(self, settings, progress))

    def _learner(self, method: Method, settings: Settings) -> Any:
        return method.build(
            alpha=settings.alpha,
            lam=settings.lam,
            n_constraints=settings.n_constraints,
            random_state=self.seed,
            **SAMPLING[settings.preset],
        )

    def _scale(self, blocks: tuple[str, ...], weighted: bool) -> Columns:
        context, values, names = None, self.features.values, self.features.names
        allowed = np.arange(len(names))
        if blocks:
            # Tuning tries subsets of the usual blocks, so they are computed together, once.
            computed = BLOCKS if set(blocks) <= set(BLOCKS) else blocks
            context, values = self._contexts(computed, lambda: self._add_context(computed))
            allowed = np.flatnonzero(
                [True] * len(names) + [b in blocks for b in context.column_blocks_]
            )
            names = names + context.names_
        if weighted:
            scaling = relevance_scaling(values, allowed, self.codes, self.seed)
        else:
            scaling = plain_scaling(values, allowed, len(self.features.names))
        return Columns(scaling.apply(values), [names[i] for i in scaling.kept], context, scaling)

    def _add_context(self, blocks: tuple[str, ...]) -> tuple[RelationalContext, Floats]:
        context = RelationalContext(blocks, random_state=self.seed)
        features = pd.DataFrame(self.features.values, columns=self.features.names, copy=False)
        extra = context.fit_transform(
            features, label_names(self.codes, self.classes), self.relations
        )
        return context, with_context(self.features.values, extra)


class RelationalStudy(Study):
    data: RelationalData
    methods, default_method = RELATIONAL_METHODS, "mrml"

    def __init__(self, data: RelationalData, kept_trials: int = 1) -> None:
        super().__init__(data, kept_trials)
        self._folds = Memo(4)

    def settings(self, preset: str = "auto", **changes: Any) -> Settings:
        return preset_settings(preset, **changes)

    def relevant(self, method: str, settings: Settings) -> Settings:
        ignores_sliders = METHODS[method].learns_from == "labels"
        return super().relevant("context" if ignores_sliders else method, settings)

    def held_out(self, settings: Settings) -> list[Ints]:
        rng = np.random.default_rng(settings.seed)
        folds = self.folds(settings.seed)
        return [
            f if len(f) <= MAX_SCORED else rng.choice(f, MAX_SCORED, replace=False) for f in folds
        ]

    def folds(self, seed: int) -> list[Ints]:
        check_scorable(self.data.codes)
        return self._folds(seed, lambda: stratified_folds(self.data.codes, seed))

    def trial(self, settings: Settings, split: int | None) -> RelationalTrial:
        def build() -> RelationalTrial:
            codes = self.data.codes
            if split is not None:
                codes = hide(codes, self.folds(settings.seed)[split])
            relations = {n: r for n, r in self.data.relations.items() if n not in settings.without}
            return RelationalTrial(
                self.features(settings.preset)[1],
                relations,
                codes,
                self.data.classes,
                settings.seed,
            )

        return self._trials((settings.preset, settings.seed, settings.without, split), build)

    def rows(self, settings: Settings) -> Ints:
        return np.arange(len(self.data))

    @property
    def is_unlabelled(self) -> bool:
        return bool((self.data.codes == UNKNOWN).all())


def with_context(features: Floats, context: Floats) -> Floats:
    return np.hstack([features, context], dtype=np.float32)


def _warm_start(start: Fit | None, triplets: Triplets, settings: Settings) -> Floats | None:
    """An earlier fit's multipliers, each at the same share of its triplet's new weight."""
    earlier = start.learner if start else None
    if earlier is None or len(earlier.triplets_) != len(triplets.rows):
        return None
    shares = earlier.multipliers_ / np.maximum(earlier.triplet_weights_, 1e-300)
    return shares * triplets.weights(settings.alpha)
