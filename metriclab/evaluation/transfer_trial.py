"""One draw of a target's labels, with its sources."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from metriclab.arrays import Ints
from metriclab.constraints.guesses import Guess, guess_labels, with_guessed_pairs
from metriclab.constraints.hinges import Constraints
from metriclab.constraints.pairs import pair_constraints
from metriclab.constraints.triplets import label_triplets
from metriclab.data.labels import UNKNOWN
from metriclab.errors import InputError
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.sources import LabelledSource, Source, mean_triplet_loss, source_metrics
from metriclab.evaluation.splits import stratified_order
from metriclab.evaluation.study import PREVIEW_TOLERANCE, Columns, Fit, Progress, Trial
from metriclab.evaluation.tuning import Validation, choose, scorer
from metriclab.learners.registry import Method
from metriclab.solvers.psd import project_psd
from metriclab.threads import single_blas_thread

LAM1S = (1e-3, 3e-2)
RATIO_FACTORS = (0.3, 3.0)
MAX_RATIO = 10.0
STAND_INS = 12
STAND_IN_ROWS = 300


def usual_ratio(n_labels: int, n_sources: int) -> float:
    """λ₂ / λ₁. Sources count for less as the target's labels grow, and their pull adds up: too
    strong a one leaves a target that agrees with none of them no metric at all."""
    return 6 / (n_labels * max(n_sources, 1))


class TransferTrial(Trial):
    """`pool` holds the target's rows that training may see; `labels`, the classes shown."""

    def __init__(
        self, columns: Columns, pool: Ints, labels: Ints, sources: Mapping[str, Source], seed: int
    ) -> None:
        self.columns, self.pool, self.sources, self.seed = columns, pool, sources, seed
        self.codes = np.full(len(columns.values), UNKNOWN)
        self.codes[pool] = labels

    def ratio(self, settings: Settings) -> float:
        if settings.ratio is None:
            return usual_ratio(len(self.training_rows), len(self.sources))
        return settings.ratio

    def safe_ratio(self, settings: Settings) -> float:
        """A λ₂ / λ₁ below which the metric cannot vanish.

        From M = 0 the loss falls at a rate of up to ‖Π₊(Σ c_t A_t)‖, and the penalty rises at no
        more than λ₂ ‖S‖ √k.
        """
        own = self.constraints(settings.n_constraints)
        fall = np.linalg.norm(project_psd(own.combine(own.weights)))
        metrics = source_metrics(self.sources, settings.n_constraints, len(self.columns.names))
        rise = settings.lam1 * np.linalg.norm(metrics) * len(metrics) ** 0.5
        return float(fall / rise) if rise else np.inf

    def constraints(self, count: int, semi_supervised: bool = False) -> Constraints:
        pairs = pair_constraints(self.columns.values, self.codes, count, self.seed)
        return with_guessed_pairs(pairs, self.guess if semi_supervised else None, count, self.seed)

    @cached_property
    def guess(self) -> Guess | None:
        return guess_labels(self.columns.values[self.pool], self.codes[self.pool], self.seed)

    @single_blas_thread()
    def fit(self, method: Method, settings: Settings, start: Fit | None = None) -> Fit:
        if method.learns_from == "nothing":
            return Fit(self.columns)
        count, rows = settings.n_constraints, self.training_rows
        lams = {"lam1": settings.lam1, "lam2": settings.lam1 * self.ratio(settings)}
        if method.name == "rdml":
            lams["lam"] = settings.lam1
        learner = method.build(random_state=self.seed, **lams)
        earlier = getattr(start.learner, "solution_", None) if start else None
        if earlier:
            learner.set_params(tol=PREVIEW_TOLERANCE)

        def train() -> Any:
            if method.name == "rdml":
                return learner.fit_constraints(self.constraints(count))
            if method.learns_from == "labels":
                return learner.fit(self.columns.values[rows], self.codes[rows])
            if method.name == "mtml":
                tasks = [source.constraints(count) for source in self.sources.values()]
                return learner.fit_constraints([*tasks, self.constraints(count)], earlier)
            metrics = source_metrics(self.sources, count, len(self.columns.names))
            if method.name == "ldml":
                return learner.fit_target(self.columns.values[rows], self.codes[rows], metrics)
            own = self.constraints(count, settings.semi_supervised)
            return learner.fit_constraints(own, metrics, earlier)

        return Fit.timed(self.columns, train)

    @single_blas_thread()
    def tune(self, settings: Settings, progress: Progress | None = None) -> Settings:
        """A handful of labels can validate nothing, so each source in turn stands in for the
        target, with as few labels. Of the target, only the number of labels is used."""
        start = settings.but(lam1=Settings.lam1, ratio=self.ratio(settings.but(ratio=None)))
        if not (validations := self._stand_ins()):
            return start
        score = scorer(validations, "tml", 1 + len(LAM1S) + len(RATIO_FACTORS), progress)
        lam2 = start.lam1 * self.ratio(start)
        others = [start.but(lam1=lam1, ratio=min(lam2 / lam1, MAX_RATIO)) for lam1 in LAM1S]
        best = choose([start, *others], score)
        if len(self.sources) == 1:  # a lone stand-in has no source to weigh
            return best
        ratios = [min(self.ratio(best) * factor, MAX_RATIO) for factor in RATIO_FACTORS]
        return choose([best, *(best.but(ratio=ratio) for ratio in ratios)], score)

    def _stand_ins(self) -> list[Validation]:
        labelled = {name: s for name, s in self.sources.items() if isinstance(s, LabelledSource)}
        validations: list[Validation] = []
        for turn, name in enumerate((list(labelled) * STAND_INS)[:STAND_INS]):
            source = labelled[name]
            order = stratified_order(source.codes, self.seed + turn)
            n_scored = min(len(order) // 2, STAND_IN_ROWS)
            if n_scored < 2:
                continue
            pool, scored = order[:-n_scored], order[-n_scored:]
            labels = np.where(
                np.arange(len(pool)) < len(self.training_rows), source.codes[pool], UNKNOWN
            )
            others = {other: s for other, s in self.sources.items() if other != name}
            trial = TransferTrial(self.columns, source.rows[pool], labels, others, self.seed)
            validations.append((trial, source.rows[scored], source.codes[scored]))
        return validations


class TripletTransferTrial(TransferTrial):
    """Where the sources are relations, the target's labels give triplets too."""

    def constraints(self, count: int, semi_supervised: bool = False) -> Constraints:
        if np.bincount(self.codes[self.training_rows]).max() < 2:
            raise InputError("Triplets need two labelled rows of one class. Use more labels.")
        triplets = label_triplets(self.codes, count, np.random.default_rng(self.seed))
        return mean_triplet_loss(self.columns.values, triplets)
