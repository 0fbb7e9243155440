"""One method at some settings on one job: what a plot or a score is of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from metriclab.evaluation.job import Job
from metriclab.model.recipe import Recipe


@dataclass(frozen=True)
class Experiment:
    """Equal experiments give equal numbers, so they are the keys of a workspace's cache."""

    job: Job
    recipe: Recipe
    title: str = field(compare=False)
    given: Mapping[str, Any] = field(compare=False)  # some may be for other methods

    @classmethod
    def of(cls, job: Job, method: Any = None, title: str = "", **settings: Any) -> "Experiment":
        job = job.but(**settings)
        recipe = job.recipe(method, **settings)
        return cls(job, recipe, title or recipe.method.title, settings)

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords with which `evaluate` gives its numbers."""
        return self.job.settings | self.recipe.settings

    @property
    def on_all_labels(self) -> "Experiment":
        """As it would be used, whatever is held out to score it."""
        return self.but(n_labels=None, holdout=None, groups=None, scarce=False)

    def but(self, **changes: Any) -> "Experiment":
        return self.of(self.job, self.recipe.method, self.title, **{**self.given, **changes})

    def using(self, method: Any, title: str = "") -> "Experiment":
        """Another method, with those of the given settings that apply to it."""
        return self.of(self.job, method, title, **self.given)
