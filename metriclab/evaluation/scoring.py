"""Held-out scores of several recipes on the same splits."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
from joblib import Parallel, delayed

from metriclab.errors import InputError
from metriclab.evaluation.job import Job
from metriclab.evaluation.results import Result, Results, SplitScore
from metriclab.evaluation.tuning import Progress, Tuner
from metriclab.model.embedding import Embedding
from metriclab.model.evidence import Evidence
from metriclab.model.recipe import Recipe
from metriclab.model.training import train


def score(
    job: Job,
    recipes: Sequence[Recipe],
    *,
    tune: bool = False,
    fixed: frozenset[str] = frozenset(),
    n_jobs: int | None = None,
    progress: Progress | None = None,
    splits: range | None = None,
) -> Results:
    """With `tune`, each split chooses the settings that are not `fixed` from its own training
    part: a nested score. A caller that shares out the work may ask for some of the `splits`."""
    if n_jobs == 0:
        raise InputError("The number of jobs must be 1 or more, or -1 for every core.")
    splits = range(len(job.held_out)) if splits is None else splits
    if tune and job.transfer:  # it tunes on the sources, which the repeats share
        recipes, tune = list(map(Tuner(job.evidence(0), fixed), recipes)), False
    work = (delayed(_score_split)(job, recipes, split, tune, fixed) for split in splits)
    outcomes = []
    for outcome in Parallel(n_jobs, return_as="generator")(work):
        outcomes.append(outcome)
        if progress:
            progress(len(outcomes) / len(splits))
    results = Results()
    for place, recipe in enumerate(recipes):
        scores = [outcome[place] for outcome in outcomes]
        error = next((one for one in scores if isinstance(one, str)), None)
        results.append(job.result(recipe.method.name, [] if error else scores, error))
    return results


def sweep(
    grid: Sequence[Sequence[tuple[Job, Recipe]]], n_jobs: int | None = None
) -> Iterator[list[Result]]:
    """Each row's results, in order, as they finish. What repeats in the grid is scored once."""
    distinct = dict.fromkeys(cell for row in grid for cell in row)
    scored = Parallel(n_jobs, return_as="generator")(
        delayed(score)(job, [recipe]) for job, recipe in distinct
    )
    results: dict[tuple[Job, Recipe], Result] = {}
    for row in grid:
        results |= {cell: next(scored)[0] for cell in dict.fromkeys(row) if cell not in results}
        yield [results[cell] for cell in row]


def _score_split(
    job: Job, recipes: Sequence[Recipe], split: int, tune: bool, fixed: frozenset[str]
) -> list[SplitScore | str]:
    tuner = cache(partial(Tuner, fixed=fixed))

    def learn(recipe: Recipe, case: Evidence) -> Embedding:
        return train(case, tuner(case)(recipe) if tune else recipe)

    outcomes: list[SplitScore | str] = []
    for recipe in recipes:
        try:
            outcomes.append(job.score(split, partial(learn, recipe)))
        except (InputError, np.linalg.LinAlgError) as error:  # it costs only this method's row
            outcomes.append(str(error))
    return outcomes
