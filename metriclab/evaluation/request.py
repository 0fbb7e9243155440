"""From the flat keywords of `evaluate`, `fit` and `predict` to a job and recipes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any, Literal, TypedDict

import pandas as pd

from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.judgements import Judgement, as_judgements
from metriclab.errors import InputError
from metriclab.evaluation.job import DataCache, Job
from metriclab.evaluation.relational import RelationalJob
from metriclab.evaluation.transfer import RelationTransferJob, TaskJob
from metriclab.evaluation.tuning import tuned_names
from metriclab.model.recipe import Recipe
from metriclab.model.training import takes_judgements


class Settings(TypedDict, total=False):
    """The keywords of the built-in methods and jobs. docs/reference.md explains each."""

    seed: int
    k: int | None
    n_constraints: int
    alpha: float
    lam: float
    blocks: Sequence[str]
    weighted: bool
    without: Sequence[str]
    target: str | None
    sources: Sequence[str] | None
    n_labels: int | None
    lam1: float
    ratio: float | None
    semi_supervised: bool
    omega: str | Mapping[str, float]
    scarce: bool
    holdout: Literal["labels", "entities", "links"] | None
    groups: str | None
    alike: Iterable[Sequence[Any]] | None
    unlike: Iterable[Sequence[Any]] | None
    judgements: Iterable[Judgement] | pd.DataFrame | None
    split: tuple[Iterable[Any], Iterable[Any]] | None


def job_of(data: Dataset, transfer: bool = False, kept_splits: int = 1) -> Job:
    """With `transfer`, the relations of a relational data set are source tasks."""
    if not isinstance(data, RelationalData | TaskData):
        raise InputError("The data must be a data set, as metriclab.load returns it.")
    kind = RelationTransferJob if transfer else RelationalJob
    return (TaskJob if isinstance(data, TaskData) else kind)(DataCache(data, kept_splits))


@dataclass(frozen=True)
class Request:
    job: Job
    recipes: list[Recipe]
    tune: bool
    fixed: frozenset[str]  # the settings that the user gave, which tuning leaves alone

    @classmethod
    def of(
        cls,
        job: Job,
        methods: Sequence[Any],
        preset: str,
        tune: bool | None,
        settings: Mapping[str, Any],
    ) -> "Request":
        given = {name: value for name, value in settings.items() if value is not None}
        judged = [given.pop(name, None) for name in ("judgements", "alike", "unlike")]
        if judgements := as_judgements(*judged):
            given["judgements"] = judgements
        job = job.but(preset=preset, **given)
        recipes = [job.recipe(method, **given) for method in methods]
        for name in given.keys() - job.settings.keys():
            if not any(name in recipe.settings for recipe in recipes):
                raise InputError(_why_not(name, job, recipes))
        is_deaf = any(r.learns for r in recipes) and not any(map(takes_judgements, recipes))
        if is_deaf and any(one.pairs for one in judgements):
            raise InputError("Judged pairs (alike and unlike) teach MRML. Choose it as the method.")
        if tune is None:
            chosen = {name for recipe in recipes for name in tuned_names(recipe)}
            tune = preset == "auto" and not (chosen - {"n_constraints"}) & given.keys()
        return cls(job, recipes, tune, frozenset(given))


def _why_not(name: str, job: Job, recipes: Sequence[Recipe]) -> str:
    if takers := [method for method in job.methods if name in job.recipe(method).settings]:
        asked = " or ".join(recipe.method.name for recipe in recipes)
        return f"The setting {name} does not apply to {asked}. It is for {', '.join(takers)}."
    known = sorted({*(f.name for f in fields(job)[1:]), *(n for r in recipes for n in r.settings)})
    if name in Settings.__annotations__:
        kind = "transfer" if job.transfer else "relational data"
        return f"The setting {name} does not apply to {kind}. There are {', '.join(known)}."
    guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1))
    return f"There is no setting {name}.{guess or ' There are ' + ', '.join(known) + '.'}"
