"""Choosing settings inside the training part.

Candidates are scored on the same validation rows. One replaces the incumbent only if it wins by
more than the noise of that comparison, so that few labels leave the good defaults in place.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from metriclab.arrays import Floats
from metriclab.errors import InputError
from metriclab.evaluation.validation import Validation, held_out_folds, stand_ins, twin_folds
from metriclab.learners.registry import METHODS
from metriclab.model.evidence import Evidence
from metriclab.model.recipe import Recipe
from metriclab.model.training import train
from metriclab.neighbours.vote import vote
from metriclab.threads import single_blas_thread

Progress = Callable[[float], object]  # told the share of the work that is done

REFERENCE_ROWS = 20_000
USUAL_CANDIDATES = 5
FEW_VALIDATED = 100  # rows, below which a candidate must win by twice as much
HEARD = 50  # rows, before a candidate can be dropped
NO_CONTEXT = {"blocks": ()}
PLAIN = {"blocks": (), "weighted": False, "n_constraints": 0}


class Tuner:
    """Tunes recipes on one piece of evidence. The settings named in `fixed` stay as they are."""

    def __init__(
        self,
        evidence: Evidence,
        fixed: frozenset[str] = frozenset(),
        progress: Progress | None = None,
    ) -> None:
        self.evidence, self.fixed, self.progress = evidence, fixed, progress
        self._answers: dict[Recipe, list[Floats]] = {}  # for each fold so far

    @single_blas_thread()
    def __call__(self, recipe: Recipe) -> Recipe:
        if not (recipe.plans_columns or tuned_names(recipe)):
            return recipe
        return self.evidence.memo((recipe, self.fixed), lambda: self._tune(recipe))

    def _tune(self, recipe: Recipe) -> Recipe:
        if not self._validations:
            return recipe
        if not recipe.plans_columns:
            return self._tune_parameters(recipe)
        # MRML chooses the columns for every learner, so that all are compared on the same.
        method = METHODS["mrml"] if recipe.method.estimator else recipe.method
        lead = Recipe.usual(method, recipe.preset, recipe.seed, transfer=False)
        lead = lead.but(**{name: v for name, v in recipe.settings.items() if name in self.fixed})
        # The labels' weighting fades a block that does not help, so few plans need a trial.
        plans = [self._vary(lead, NO_CONTEXT)] if self.evidence.relations else []
        best = self._tune_parameters(self._choose([lead, *plans]))
        # Of equals the plainest wins, unless so few rows judge that equal scores mean little.
        errors = None if len(self.evidence.training_rows) < FEW_VALIDATED else 0.0
        plain = self._vary(lead, PLAIN)  # it would ignore judged pairs
        if self.evidence.pairs is None and self._margin(plain, best, errors) >= 0:
            best = plain
        if recipe.method == method:
            return best
        return self._tune_parameters(recipe.but(**vars(best.plan)))

    def _tune_parameters(self, recipe: Recipe) -> Recipe:
        free = [p for name, p in recipe.declared.items() if name not in self.fixed]
        listed = [{p.name: value} for p in free if not callable(p.tried) for value in p.tried]
        best = self._choose([recipe, *(recipe.but(**change) for change in listed)])
        for variants in [p.tried for p in free if callable(p.tried)]:
            values = best.values(self.evidence.facts(recipe.plan))
            best = best.but(**values)
            best = self._choose([best, *(self._vary(best, change) for change in variants(values))])
        return best

    def _vary(self, recipe: Recipe, changes: dict) -> Recipe:
        return recipe.but(**{name: v for name, v in changes.items() if name not in self.fixed})

    def _choose(self, candidates: Sequence[Recipe]) -> Recipe:
        """The first candidate, unless another beats it by more than the noise."""
        margins = [0.0] + [self._margin(candidate, candidates[0]) for candidate in candidates[1:]]
        return candidates[int(np.argmax(margins))]

    def _margin(self, candidate: Recipe, incumbent: Recipe, errors: float | None = None) -> float:
        """The candidate's gain, less so many standard errors: by default one, or two where few
        rows judge. The contest ends early once the other folds are unlikely to turn a loss."""
        folds = self._validations
        total = len(np.unique(np.hstack([fold.rows for fold in folds])))
        if errors is None:
            errors = 2 if total < FEW_VALIDATED else 1
        # Folds that stand in for tasks differ in kind, so all of them must be heard.
        for count in [len(folds)] if self.evidence.tasks else range(1, len(folds) + 1):
            gains = self._score(candidate, count) - self._score(incumbent, count)
            error = gains.std() / total**0.5
            margin = gains.mean() - errors * (error + 1e-12)
            hope = margin + error * (total / len(gains) - 1) ** 0.5
            if len(gains) >= HEARD and hope < 0:
                break
        return float(margin)

    def _score(self, recipe: Recipe, n_folds: int) -> Floats:
        """Each validated row's share of right answers, in the first folds."""
        folds, answers = self._validations[:n_folds], self._answers.setdefault(recipe, [])
        answers += [_kept_answers(fold, recipe) for fold in folds[len(answers) :]]
        if self.progress:
            self.progress(min(len(self._answers) / USUAL_CANDIDATES, 1.0))
        _, places = np.unique(np.hstack([fold.rows for fold in folds]), return_inverse=True)
        return np.bincount(places, np.hstack(answers[:n_folds])) / np.bincount(places)

    @cached_property
    def _validations(self) -> list[Validation]:
        evidence = self.evidence
        if evidence.tasks:
            return stand_ins(evidence)
        return self.twins[:1] or [*held_out_folds(evidence, "tuning")]

    @cached_property
    def twins(self) -> list[Validation]:
        return twin_folds(self.evidence)


def tuned_names(recipe: Recipe) -> set[str]:
    """The settings that tuning chooses."""
    names = {name for name, parameter in recipe.declared.items() if parameter.tried}
    return names | ({"blocks", "weighted"} if recipe.plans_columns else set())


def _kept_answers(validation: Validation, recipe: Recipe) -> Floats:
    if not validation.evidence.tasks:
        return _answers(validation, recipe)
    # Stand-ins serve many targets.
    return validation.evidence.memo(("answers", recipe), lambda: _answers(validation, recipe))


def _answers(validation: Validation, recipe: Recipe) -> Floats:
    evidence, rows, truth = validation
    try:
        embedding = train(evidence, recipe)
    except InputError:  # a metric that vanishes is simply a bad candidate
        return np.zeros(len(rows))
    known = evidence.training_rows[:: 1 + len(evidence.training_rows) // REFERENCE_ROWS]
    ballot = vote(
        embedding.points(known),
        evidence.codes[known],
        embedding.points(rows),
        embedding.k,
        signs=False,
    )
    return (ballot.winners == truth).astype(float)
