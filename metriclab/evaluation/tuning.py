"""Choosing settings inside the training part.

Candidates are scored on the same validation rows. One replaces the incumbent only if it wins by
more than the noise of that comparison, so that few labels leave the good defaults in place.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from metriclab.arrays import Floats, Ints
from metriclab.columns.context import BLOCKS
from metriclab.errors import InputError
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.splits import MIN_ROWS, stratified_folds
from metriclab.evaluation.study import Progress, Trial
from metriclab.learners.registry import METHODS
from metriclab.neighbours.vote import vote
from metriclab.threads import single_blas_thread

if TYPE_CHECKING:
    from metriclab.evaluation.relational import RelationalTrial

VALIDATION_ROWS = 2500
REPEAT_BELOW = 500  # labelled rows; fewer are cross-validated twice
REFERENCE_ROWS = 20_000
COLUMN_CHOICES = (
    (BLOCKS, True),
    (("degrees", "neighbours"), True),
    (("classes", "propagation"), True),
    ((), True),
    ((), False),
)
ALPHAS = (0.0, 0.4)
LAMS = (0.5, 20.0)

Validation = tuple[Trial, Ints, Ints]  # a trial, rows hidden from it, and their classes


@single_blas_thread()
def tune_relational(
    trial: "RelationalTrial", settings: Settings, progress: Progress | None
) -> Settings:
    """The columns first, then α and λ, and last whether any of it beats the plain features."""
    if len(trial.training_rows) < 2 * MIN_ROWS:
        return settings
    validations = [
        (trial.hiding(rows), rows, trial.codes[rows]) for rows in _validation_rows(trial)
    ]
    start = settings.but(
        alpha=Settings.alpha,
        lam=Settings.lam,
        n_constraints=settings.n_constraints or Settings.n_constraints,
    )
    columns = [start.but(blocks=blocks, weighted=weighted) for blocks, weighted in COLUMN_CHOICES]
    score = scorer(validations, "mrml", len(columns) + len(ALPHAS) + len(LAMS) + 2, progress)
    best = choose(columns, score)
    variants = [best.but(alpha=alpha) for alpha in ALPHAS] + [best.but(lam=lam) for lam in LAMS]
    best = choose([best, *variants, best.but(n_constraints=0)], score)
    return choose([start.but(blocks=(), weighted=False, n_constraints=0), best], score)


def choose(candidates: Sequence[Settings], score: Callable[[Settings], Floats]) -> Settings:
    """The first candidate, unless another beats it by more than one standard error."""
    incumbent = score(candidates[0])
    gains = [score(candidate) - incumbent for candidate in candidates[1:]]
    margins = [0.0] + [gain.mean() - gain.std() / len(gain) ** 0.5 for gain in gains]
    return candidates[int(np.argmax(margins))]


def scorer(
    validations: Sequence[Validation], method: str, n_candidates: int, progress: Progress | None
) -> Callable[[Settings], Floats]:
    """A function from settings to each validated row's share of right answers."""
    _, row_of_answer = np.unique(
        np.concatenate([rows for _, rows, _ in validations]), return_inverse=True
    )
    scores: dict[Settings, Floats] = {}

    def score(settings: Settings) -> Floats:
        if settings not in scores:
            right = np.concatenate(
                [_answers(*validation, method, settings) for validation in validations]
            )
            scores[settings] = np.bincount(row_of_answer, right) / np.bincount(row_of_answer)
            if progress:
                progress(min(len(scores) / n_candidates, 1.0))
        return scores[settings]

    return score


def _answers(trial: Trial, rows: Ints, truth: Ints, method: str, settings: Settings) -> Floats:
    try:
        fit = trial.fit(METHODS[method], settings)
    except InputError:  # a metric that vanishes is simply a bad candidate
        return np.zeros(len(rows))
    known = trial.training_rows[:: 1 + len(trial.training_rows) // REFERENCE_ROWS]
    ballot = vote(fit.embed(known), trial.codes[known], fit.embed(rows), settings.k)
    return (ballot.winners == truth).astype(float)


def _validation_rows(trial: "RelationalTrial") -> list[Ints]:
    """Inner folds, as many as it takes to validate about VALIDATION_ROWS rows."""
    folds = stratified_folds(trial.codes, trial.seed + 1)
    if len(trial.training_rows) < REPEAT_BELOW:
        return folds + stratified_folds(trial.codes, trial.seed + 2)
    rng = np.random.default_rng(trial.seed)
    enough = max(VALIDATION_ROWS // len(folds[0]), 1)
    return [rng.permutation(fold)[:VALIDATION_ROWS] for fold in folds[:enough]]
