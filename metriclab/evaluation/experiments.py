"""The experiments that the app, the command and the benchmarks share."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from metriclab.arrays import Floats
from metriclab.data.dataset import Dataset, RelationalData, TaskData
from metriclab.data.labels import UNKNOWN
from metriclab.errors import InputError
from metriclab.evaluation.relational import RelationalStudy
from metriclab.evaluation.scoring import Result, score
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.splits import check_scorable
from metriclab.evaluation.study import Fit, Progress, Study, Trial
from metriclab.evaluation.transfer import RelationTransferStudy, TaskStudy
from metriclab.learners.registry import METHODS, check_methods


def study_of(data: Dataset, transfer: bool = False, kept_trials: int = 1) -> Study:
    """With `transfer`, the relations of a relational data set are source tasks."""
    if isinstance(data, TaskData):
        return TaskStudy(data, kept_trials)
    if not isinstance(data, RelationalData):
        raise InputError("The data must be a data set, as metriclab.load returns it.")
    return (RelationTransferStudy if transfer else RelationalStudy)(data, kept_trials)


def evaluate(
    data: Dataset,
    methods: Sequence[str] | None = None,
    preset: str = "auto",
    *,
    tune: bool | None = None,
    transfer: bool = False,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> list[Result]:
    """Held-out kNN accuracy: 5-fold for relational data, 10 draws of the labels for tasks.

    `settings` are fields of `Settings`. `auto` tunes inside each training part, unless `tune` is
    False or `settings` fix something that tuning would choose.
    """
    study = study_of(data, transfer)
    baselines = [name for name in ("euclidean", "context") if name in study.methods]
    return score(
        study,
        methods or [*baselines, study.default_method],
        study.settings(preset, **settings),
        tune=_tunes(preset, tune, settings),
        n_jobs=n_jobs,
        progress=progress,
    )


def sweep(
    study: Study, methods: Sequence[str], grid: Sequence[Settings], n_jobs: int | None = None
) -> Iterator[list[Result]]:
    """The results at each of the settings, in order, as they finish. A method that ignores what
    the settings differ in is scored once."""
    rows = [{(m, study.relevant(m, settings)): settings for m in methods} for settings in grid]
    jobs = {key: settings for row in rows for key, settings in row.items()}
    scored = Parallel(n_jobs, return_as="generator")(
        delayed(score)(study, [method], settings) for (method, _), settings in jobs.items()
    )
    results: dict[tuple[str, Settings], Result] = {}
    for row in rows:
        results |= {key: next(scored)[0] for key in row if key not in results}
        yield [results[key] for key in row]


def train(
    study: Study,
    method: str | None = None,
    preset: str = "auto",
    tune: bool | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> tuple[Trial, Fit, Settings]:
    """Learn from every known label."""
    method = method or study.default_method
    check_methods([method], study.methods)
    chosen = study.settings(preset, **settings)
    codes = study.data.codes[study.rows(chosen)]
    if not len(codes) or (codes != UNKNOWN).any():  # with no label at all, relations may teach
        check_scorable(codes)
    trial = study.trial(chosen, None)
    if _tunes(preset, tune, settings) and method != "euclidean":
        chosen = trial.tune(chosen, progress)
    return trial, trial.fit(METHODS[method], chosen), chosen


def predict(
    data: Dataset,
    method: str | None = None,
    preset: str = "auto",
    *,
    tune: bool | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """`id`, `label` and `confidence` (the winner's share of the votes) for each blank label.

    Each task with a blank label is the target in turn, unless `target` names one.
    """
    study = study_of(data)
    targets = [settings.pop("target", None)]
    if isinstance(data, TaskData) and targets == [None]:
        targets = list(dict.fromkeys(data.tasks[data.codes == UNKNOWN])) or targets
    tables = [
        predictions(study, *train(study, method, preset, tune, progress, target=target, **settings))
        for target in targets
    ]
    return pd.concat(tables).sort_index().reset_index(drop=True)


def predictions(study: Study, trial: Trial, fit: Fit, settings: Settings) -> pd.DataFrame:
    """The table of `predict`, indexed by row, from a trial that saw every known label."""
    data, rows = study.data, study.rows(settings)
    check_scorable(data.codes[rows])
    blank = rows[data.codes[rows] == UNKNOWN]
    winners = blank
    confidence: Floats = np.empty(0)
    if len(blank):
        ballot = trial.classify(fit, blank, settings.k)
        winners, confidence = ballot.winners, ballot.confidence.round(6)
    table = {"id": data.ids[blank], "label": data.class_names(winners), "confidence": confidence}
    return pd.DataFrame(table, index=blank)


def _tunes(preset: str, tune: bool | None, settings: dict[str, Any]) -> bool:
    fixed = settings.keys() & {"alpha", "lam", "blocks", "weighted", "lam1", "ratio"}
    return preset == "auto" and not fixed if tune is None else tune
