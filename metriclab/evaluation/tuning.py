"""Choosing settings inside the training part.

Candidates are scored on the same validation rows. One replaces the incumbent only if it wins by
more than the noise of that comparison, so that few labels leave the good defaults in place.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from metriclab.arrays import Floats
from metriclab.errors import InputError
from metriclab.evaluation.validation import Validation, inner_folds, stand_ins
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
        self._scores: dict[Recipe, Floats] = {}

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
        plain = self._vary(lead, PLAIN)
        gains = self._score(plain) - self._score(best)
        if gains.mean() >= (_noise(gains) + 1e-9 if len(gains) < FEW_VALIDATED else 0):
            best = plain
        if recipe.method == method:
            return best
        return self._tune_parameters(recipe.but(**vars(best.plan)))

    def _tune_parameters(self, recipe: Recipe) -> Recipe:
        free = [p for name, p in recipe.declared.items() if name not in self.fixed]
        listed = [{p.name: value} for p in free if not callable(p.tried) for value in p.tried]
        best = self._choose([recipe, *(recipe.but(**change) for change in listed)])
        facts = self.evidence.facts(recipe.plan)
        for variants in [p.tried for p in free if callable(p.tried)]:
            values = best.values(facts)
            best = best.but(**values)
            best = self._choose([best, *(self._vary(best, change) for change in variants(values))])
        return best

    def _vary(self, recipe: Recipe, changes: dict) -> Recipe:
        return recipe.but(**{name: v for name, v in changes.items() if name not in self.fixed})

    def _choose(self, candidates: Sequence[Recipe]) -> Recipe:
        """The first candidate, unless another beats it by more than the noise."""
        gains = [
            self._score(candidate) - self._score(candidates[0]) for candidate in candidates[1:]
        ]
        margins = [0.0] + [gain.mean() - _noise(gain) for gain in gains]
        return candidates[int(np.argmax(margins))]

    def _score(self, recipe: Recipe) -> Floats:
        """Each validated row's share of right answers."""
        if recipe not in self._scores:
            right = np.hstack([_answers(validation, recipe) for validation in self._validations])
            rows = np.hstack([validation.rows for validation in self._validations])
            _, places = np.unique(rows, return_inverse=True)
            self._scores[recipe] = np.bincount(places, right) / np.bincount(places)
            if self.progress:
                self.progress(min(len(self._scores) / USUAL_CANDIDATES, 1.0))
        return self._scores[recipe]

    @cached_property
    def _validations(self) -> list[Validation]:
        return stand_ins(self.evidence) if self.evidence.tasks else inner_folds(self.evidence)


def tuned_names(recipe: Recipe) -> set[str]:
    """The settings that tuning chooses."""
    names = {name for name, parameter in recipe.declared.items() if parameter.tried}
    return names | ({"blocks", "weighted"} if recipe.plans_columns else set())


def _noise(gains: Floats) -> float:
    """The standard error of their mean, or two of them where few rows judge."""
    return gains.std() / len(gains) ** 0.5 * (2 if len(gains) < FEW_VALIDATED else 1)


def _answers(validation: Validation, recipe: Recipe) -> Floats:
    evidence, rows, truth = validation
    try:
        embedding = train(evidence, recipe)
    except InputError:  # a metric that vanishes is simply a bad candidate
        return np.zeros(len(rows))
    known = evidence.training_rows[:: 1 + len(evidence.training_rows) // REFERENCE_ROWS]
    ballot = vote(
        embedding.points(known), evidence.codes[known], embedding.points(rows), embedding.k
    )
    return (ballot.winners == truth).astype(float)
