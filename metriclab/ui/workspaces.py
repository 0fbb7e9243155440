"""The server's workspaces. Samples are shared by all visitors; an upload is its visitor's alone."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from metriclab.errors import InputError
from metriclab.evaluation.results import Result
from metriclab.evaluation.tuning import Progress
from metriclab.explore.analysis import Analysis, is_analysis, load_analysis
from metriclab.explore.answers import relational_steps
from metriclab.explore.examples import FIRST_SAMPLE, OPENING
from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace
from metriclab.memo import Memo
from metriclab.reading.load import load
from metriclab.reading.samples import SAMPLES, load_sample
from metriclab.ui.server.scorers import here_or_elsewhere, shared_out


class SampleWorkspace(Workspace):
    """Any process can load a sample, so a worker may score it while the server is busy."""

    def _score(self, experiment: Experiment, splits: range, progress: Progress | None) -> Result:
        here = partial(super()._score, experiment, splits, progress)
        method = experiment.recipe.method
        if progress or callable(method.estimator):  # a worker knows only the built-in methods
            return here()
        name = next(name for name, sample in SAMPLES.items() if sample.title == self.title)
        task = name, self.relations_are_tasks, method.name, experiment.settings

        def elsewhere() -> Result:
            parts = shared_out(partial(_score_sample, *task), splits)
            error = next((part.error for part in parts if part.error), None)
            scores = [] if error else [part.splits[0] for part in parts]
            return experiment.job.result(method.name, scores, error)

        return here_or_elsewhere(here, elsewhere)


_samples = Memo(len(SAMPLES))


def sample_workspace(name: str) -> Workspace:
    call = f"metriclab.load_sample({name!r})"
    return _samples(name, lambda: SampleWorkspace(load_sample(name), SAMPLES[name].title, call))


def _score_sample(
    name: str, transfer: bool, method: str, settings: dict, splits: range
) -> Iterator[Result]:
    workspace = sample_workspace(name).for_transfer() if transfer else sample_workspace(name)
    experiment = workspace.experiment(method, **settings)
    return (Workspace._score(workspace, experiment, range(s, s + 1), None) for s in splits)


started_with: list[Workspace] = []  # the data named on the command line, if any
started_analysis: list[Analysis] = []  # and the work on it, if that was an analysis file


def open_at_start(paths: Sequence[str], options: dict[str, Any]) -> None:
    # Visitors need not see the server's folders.
    names = [Path(path).resolve().name for path in paths]
    if is_analysis(paths[0]):
        if len(paths) > 1 or options:
            raise InputError("An analysis holds its data as it was read. Give that file alone.")
        started_analysis.append(analysis := load_analysis(paths[0]))
        started_with.append(workspace_of(analysis, names[0]))
        return
    keywords = "".join(f", {name}={value!r}" for name, value in options.items() if value)
    call = f"metriclab.load({names!r}{keywords})"
    started_with.append(Workspace(load(list(paths), **options), ", ".join(names), call))


def workspace_of(analysis: Analysis, name: str) -> Workspace:
    return Workspace(analysis.data, analysis.title, f"metriclab.load_analysis({name!r}).data")


def warm_up() -> None:
    if not started_with:
        workspace = sample_workspace(FIRST_SAMPLE)
        opening = workspace.experiment(**OPENING)
        # The sliders give every parameter its value, and the page's experiment is cached by those.
        opening = opening.but(**opening.recipe.values(workspace.facts(opening)))
        for step in relational_steps(opening):
            workspace.embedding(step)
            workspace.result(step)
