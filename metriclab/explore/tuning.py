"""Tuning for a page: in the background, so that nothing the user does meanwhile ends it."""

import threading
import weakref
from concurrent.futures import CancelledError, Future
from typing import Any, NamedTuple

from metriclab.evaluation.results import Result
from metriclab.evaluation.scoring import score
from metriclab.evaluation.tuning import Progress, Tuner, tuned_names
from metriclab.explore.experiment import Experiment
from metriclab.model.recipe import Recipe

FIRST_SPLIT = 0.2  # of the work


class Tuned(NamedTuple):
    recipe: Recipe  # the first split's choice
    settings: dict[str, Any]  # those that tuning chose, with their values
    nested: Result


def untuned(experiment: Experiment) -> Experiment:
    """With all that tuning chooses at its default. Tuning gives the same for equal ones."""
    usual = experiment.job.recipe(experiment.recipe.method).settings
    return experiment.but(**{name: usual[name] for name in tuned_names(experiment.recipe)})


def tune(start: Experiment, progress: Progress) -> Tuned:
    names, evidence = tuned_names(start.recipe), start.job.evidence(0).cases[0]
    fixed = frozenset(start.recipe.settings.keys() - names)
    recipe = Tuner(evidence, fixed, lambda done: progress(FIRST_SPLIT * done))(start.recipe)
    [nested] = score(
        start.job,
        [start.recipe],
        tune=True,
        fixed=fixed,
        progress=lambda done: progress(FIRST_SPLIT + (1 - FIRST_SPLIT) * done),
    )
    chosen = recipe.settings | recipe.values(evidence.facts(recipe.plan))
    return Tuned(recipe, {name: chosen[name] for name in names}, nested)


class Tuning:
    """A run of `tune` in a thread. It ends early once nobody holds this object."""

    def __init__(self, start: Experiment) -> None:
        self.start, self.done = start, 0.0
        self.outcome: Future[Tuned] = Future()
        arguments = weakref.ref(self), start, self.outcome
        threading.Thread(target=_run, args=arguments, daemon=True).start()


def _run(holder: "weakref.ref[Tuning]", start: Experiment, outcome: Future[Tuned]) -> None:
    def progress(done: float) -> None:
        if (tuning := holder()) is None:
            raise CancelledError
        tuning.done = done

    try:
        outcome.set_result(tune(start, progress))
    except Exception as error:  # the page raises it again
        outcome.set_exception(error)
