"""`evaluate`, `fit` and `predict`: what the library, the command and the benchmarks call."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, Unpack

import pandas as pd

from metriclab.data.dataset import Dataset
from metriclab.errors import InputError
from metriclab.evaluation.fitting import Fitting
from metriclab.evaluation.relational import RelationalJob
from metriclab.evaluation.request import Request, Settings, job_of
from metriclab.evaluation.results import LinkResult, Results
from metriclab.evaluation.review import doubtful_labels, most_doubtful_first, worth_labelling
from metriclab.evaluation.scoring import score
from metriclab.evaluation.suggestions import LinkSuggester
from metriclab.evaluation.transfer import TaskJob
from metriclab.evaluation.tuning import Progress
from metriclab.model.model import Model

SCORING_ONLY = ("n_labels", "holdout", "groups", "split", "scarce")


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
    """Held-out kNN accuracy of each method, on the same splits and the same columns.

    Parameters
    ----------
    data : data set
        As `metriclab.load` returns it.
    methods : name, estimator, or a list of these
        An estimator is anything with `fit` and `transform`. By default the baselines and MRML, or
        for tasks TML, without and with unlabelled rows.
    preset : "auto" or "paper"
    tune : bool, optional
        Choose settings inside each training part. "auto" does, unless you give one of those.
    transfer : bool
        Take the relations of a relational data set as source tasks.
    n_jobs : int, optional
        Processes to run the splits in.
    progress : function, optional
        Is told the share of the work that is done.
    **settings
        A method's parameters, such as `alpha`, `lam` and `n_constraints`; `k` and `seed`; and what
        is scored: `n_labels`, `holdout`, `groups` or `split=(train_ids, test_ids)`. By default the
        held-out rows resemble the data's blank rows. `alike` and `unlike` take pairs of ids, and
        `judgements` a list or table of `Judgement`; a judged row is never scored. A setting that
        cannot apply is an error.

    Returns
    -------
    list of Result
        One for each method. The list prints as a table, and has `to_frame()`.

    Examples
    --------
    >>> before, after = metriclab.evaluate(data, ["euclidean", "mrml"], alpha=0.3)
    >>> after.accuracy > before.accuracy
    True
    """
    job = job_of(data, transfer)
    listed = list(methods) if isinstance(methods, list | tuple) else [methods]
    if is_usual := listed in ([], [None]):
        listed = [*job.baselines, job.default_method]
    asked = Request.of(job, listed, preset, tune, settings)
    job, recipes = asked.job, asked.recipes
    if is_usual and isinstance(job, TaskJob) and recipes[-1].settings["semi_supervised"]:
        # A step of its own, so that what unlabelled rows bring is not taken for transfer.
        recipes.insert(-1, job.recipe("tml_labels", **recipes[-1].settings))
    results = score(
        job, recipes, tune=asked.tune, fixed=asked.fixed, n_jobs=n_jobs, progress=progress
    )
    if is_usual and isinstance(results[0], LinkResult):
        results.insert(0, results[0].common_neighbours)
    return results


def fit(
    data: Dataset,
    method: str | Transformer | None = None,
    preset: str = "auto",
    *,
    tune: bool | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> Model:
    """Learn from every known label, for use on these rows or on new ones.

    Parameters
    ----------
    data, method, preset, tune, progress, **settings
        As for `evaluate`, with one method.

    Returns
    -------
    Model

    Examples
    --------
    >>> model = metriclab.fit(data, "lfda", tune=False)
    >>> model.transform(data).shape[0]
    187
    """
    return _fitting(data, method, preset, tune, progress, settings).model()


def predict(
    data: Dataset,
    method: str | Transformer | None = None,
    preset: str = "auto",
    *,
    tune: bool | None = None,
    progress: Progress | None = None,
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """Fill in the blank labels.

    Parameters
    ----------
    data, method, preset, tune, progress, **settings
        As for `evaluate`, with one method. Each task with a blank label is the target in turn,
        unless `target` names one.

    Returns
    -------
    data frame
        `id`, `label` and `confidence`, the probability that the label is right; and `task` if there
        are tasks. `attrs["accuracy"]` is the share that is expected to be right.

    Examples
    --------
    >>> sizes = pd.DataFrame({"size": [1, 2, 8, 9, 3.5], "label": ["s", "s", "l", "l", None]})
    >>> metriclab.predict(metriclab.load(sizes))["label"].tolist()
    ['s']
    """
    table = _fitting(data, method, preset, tune, progress, settings).predictions()
    return table.reset_index(drop=True)


def review(
    data: Dataset,
    method: str | Transformer | None = None,
    preset: str = "auto",
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """The labelled rows, with those whose label is most probably wrong first.

    Each row is judged by a model that did not see its label.

    Parameters
    ----------
    data, method, preset, **settings
        As for `fit`. Each task is the target in turn, unless `target` names one.

    Returns
    -------
    data frame
        `id`, `label`, the `suggested` class, `doubt` from 0 to 1 (above 0.5 where the two differ),
        `name`, and the nearest `neighbours` with their classes.

    Examples
    --------
    >>> first = metriclab.review(data).iloc[0]
    >>> first["label"] != first["suggested"]
    True
    """
    asked = _fitting(data, method, preset, False, None, settings)
    jobs = [job := asked.job]
    if isinstance(job, TaskJob) and job.target is None:
        jobs = [job.aimed_at(task) for task in job.learnable] or jobs
    tables = [doubtful_labels(job, asked.recipe) for job in jobs]
    return most_doubtful_first(pd.concat(tables)).reset_index(drop=True)


def label_next(
    data: Dataset,
    count: int = 20,
    method: str | Transformer | None = None,
    preset: str = "auto",
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """The blank rows that are most worth labelling. Label them, and ask again.

    Parameters
    ----------
    data, method, preset, **settings
        As for `fit`. The data may have no label at all.
    count : int
        At most so many rows.

    Returns
    -------
    data frame
        `id`, `name`, the present `guess`, and how many blank rows it `stands_for`.

    Examples
    --------
    >>> table = pd.DataFrame({"size": [1.0, 1.1, 1.2, 8.0, 8.1, 8.2], "label": None})
    >>> sorted(metriclab.label_next(metriclab.load(table), 2)["id"])
    ['1', '4']
    """
    asked = _fitting(data, method, preset, False, None, settings)
    return worth_labelling(asked.job, asked.recipe, count).reset_index(drop=True)


def suggest_links(
    data: Dataset,
    id: object = None,
    relation: str | None = None,
    count: int = 10,
    preset: str = "auto",
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """Pairs that are near and not linked.

    Parameters
    ----------
    data, preset, **settings
        As for `fit`.
    id : str, optional
        Only links of this row.
    relation : str, optional
        Pairs that this relation does not join. By default, pairs that none does.
    count : int

    Returns
    -------
    data frame
        `source`, `target`, their names and their `distance`. `attrs` has `auc` and `hits_at_10` on
        links that were held out, and the same for `common_neighbours`.

    Examples
    --------
    >>> links = metriclab.suggest_links(data, "ISL", "border", count=3)
    >>> len(links), links.attrs["auc"] > 0.5
    (3, True)
    """
    asked = _fitting(data, None, preset, False, None, settings)
    if not isinstance(asked.job, RelationalJob):
        raise InputError("A data set of tasks has no links, so none can be suggested.")
    row = None if id is None else int(data.rows_of([id])[0])
    return LinkSuggester(asked.job, asked.recipe)(row, relation, count)


def _fitting(
    data: Dataset,
    method: Any,
    preset: str,
    tune: bool | None,
    progress: Progress | None,
    settings: Mapping[str, Any],
) -> Fitting:
    if unused := [name for name in SCORING_ONLY if settings.get(name)]:
        raise InputError(f"The setting {unused[0]} is for evaluate. This uses every known label.")
    asked = Request.of(job_of(data), [method], preset, tune, settings)
    return Fitting(asked.job, asked.recipes[0], asked.tune, asked.fixed, progress)
