"""`evaluate`, `fit` and `predict`: what the library, the command and the benchmarks call."""

from collections.abc import Sequence
from typing import Any, Protocol, Unpack

import pandas as pd

from metriclab.data.dataset import Dataset, TaskData
from metriclab.data.labels import UNKNOWN
from metriclab.evaluation.job import Job
from metriclab.evaluation.request import Request, Settings, job_of
from metriclab.evaluation.results import Results
from metriclab.evaluation.scoring import score
from metriclab.evaluation.tuning import Progress, Tuner
from metriclab.model.embedding import Embedding
from metriclab.model.folds import check_scorable
from metriclab.model.model import Model
from metriclab.model.training import train


class Transformer(Protocol):
    def fit(self, X: Any, y: Any, /) -> Any: ...

    def transform(self, X: Any, /) -> Any: ...


def evaluate(
    data: Dataset,
    methods: str | Transformer | Sequence[str | Transformer] | None = None,
    preset: str = "auto",
    *,
    tune: bool | None = None,
    transfer: bool = False,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> Results:
    """Held-out kNN accuracy of each method, on the same splits."""
    job = job_of(data, transfer)
    if methods is None:
        methods = [*job.baselines, job.default_method]
    listed = list(methods) if isinstance(methods, list | tuple) else [methods]
    asked = Request.of(job, listed, preset, tune, settings)
    return score(
        asked.job,
        asked.recipes,
        tune=asked.tune,
        fixed=asked.fixed,
        n_jobs=n_jobs,
        progress=progress,
    )


def fit(
    data: Dataset,
    method: str | Transformer | None = None,
    preset: str = "auto",
    *,
    tune: bool | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> Model:
    """Learn from every known label. The arguments are those of `evaluate`."""
    asked = Request.of(job_of(data), [method], preset, tune, settings)
    return _learn(asked, asked.job, progress).model


def predict(
    data: Dataset,
    method: str | Transformer | None = None,
    preset: str = "auto",
    *,
    tune: bool | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """`id`, `label` and `confidence` (the winner's share of the votes) for each blank label.

    Each task with a blank label is the target in turn, unless `target` names one.
    """
    asked = Request.of(job_of(data), [method], preset, tune, settings)
    jobs = [asked.job]
    if isinstance(data, TaskData) and "target" not in asked.fixed:
        targets = dict.fromkeys(data.tasks[data.codes == UNKNOWN])
        jobs = [asked.job.but(target=target) for target in targets] or jobs
    tables = [predictions(job, _learn(asked, job, progress)) for job in jobs]
    return pd.concat(tables).sort_index().reset_index(drop=True)


def predictions(job: Job, embedding: Embedding) -> pd.DataFrame:
    """The table of `predict`, indexed by row, from an embedding that saw every known label."""
    data, rows = job.data, job.rows
    check_scorable(data.codes[rows])
    blank = rows[data.codes[rows] == UNKNOWN]
    winners, confidence = blank, blank * 1.0
    if len(blank):
        ballot = embedding.classify(blank)
        winners, confidence = ballot.winners, ballot.confidence.round(6)
    table = {"id": data.ids[blank], "label": data.class_names(winners), "confidence": confidence}
    return pd.DataFrame(table, index=blank)


def _learn(asked: Request, job: Job, progress: Progress | None) -> Embedding:
    codes = job.data.codes[job.rows]
    if not len(codes) or (codes != UNKNOWN).any():  # with no label at all, relations may teach
        check_scorable(codes)
    evidence, [recipe] = job.evidence(None), asked.recipes
    return train(evidence, Tuner(evidence, asked.fixed, progress)(recipe) if asked.tune else recipe)
