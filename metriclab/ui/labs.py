"""A data set with the caches of its fits and scores.

Samples are shared by all visitors. An upload's lab lives in its visitor's session alone.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from metriclab.data.dataset import Dataset, TaskData
from metriclab.evaluation.experiments import study_of
from metriclab.evaluation.relational import LARGE, RelationalStudy
from metriclab.evaluation.scoring import Result, score, score_fit
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.study import Fit, Progress
from metriclab.explore.figures.comparison import Fitted, Scene, Side
from metriclab.learners.registry import METHODS
from metriclab.memo import Memo
from metriclab.reading.load import load
from metriclab.reading.samples import SAMPLES, load_sample
from metriclab.ui.overflow import here_or_elsewhere

FIRST_SAMPLE = "countries"


class Lab:
    def __init__(
        self, data: Dataset, title: str, load_call: str, transfer: bool = False, sample: str = ""
    ) -> None:
        self.sample = sample
        self.data, self.title, self.load_call, self.transfer = data, title, load_call, transfer
        is_large = len(data) > LARGE
        self.study = study_of(data, transfer, kept_trials=12 if is_large else 60)
        self.extras = Memo(64)  # for whatever else a page computes from this data
        self._fits, self._scores = Memo(6 if is_large else 64), Memo(64 if is_large else 512)
        self._scenes, self._twin = Memo(4), Memo(1)

    def for_transfer(self) -> "Lab":
        """This lab if it has tasks, else one in which the relations are the tasks."""
        if isinstance(self.data, TaskData):
            return self
        return self._twin(
            None, lambda: Lab(self.data, self.title, self.load_call, True, self.sample)
        )

    @property
    def is_unlabelled(self) -> bool:
        return isinstance(self.study, RelationalStudy) and self.study.is_unlabelled

    def scene(self, settings: Settings) -> Scene:
        return self._scenes(settings.target, lambda: Scene(self.data, self.study.rows(settings)))

    def fitted(self, side: Side, start: Fit | None = None) -> Fitted:
        """The fit on the first split. One that was warm-started is a preview, and is not kept."""
        trial = self.study.trial(side.settings, None if self.is_unlabelled else 0)
        method = METHODS[side.method]
        if start is not None:
            return Fitted(side, trial, trial.fit(method, side.settings, start))
        return Fitted(
            side, trial, self._fits(self.key(side), lambda: trial.fit(method, side.settings))
        )

    def result(self, side: Side, progress: Progress | None = None) -> Result:
        return self._scores(self.key(side), lambda: self._score(side, progress))

    def has_result(self, side: Side) -> bool:
        return self.key(side) in self._scores

    def _score(self, side: Side, progress: Progress | None) -> Result:
        """The first split is not fitted again if it was for the plot."""
        skip = int(self.key(side) in self._fits)

        def here() -> Result:
            return score(self.study, [side.method], side.settings, progress=progress, skip=skip)[0]

        if progress or not self.sample:  # an upload stays in this process
            result = here()
        else:
            result = here_or_elsewhere(
                here, partial(_score_sample, self.sample, self.transfer, side, skip)
            )
        if skip and not result.error:
            plotted = self.fitted(side)
            first = score_fit(self.study, side.settings, 0, plotted.trial, plotted.fit)
            return replace(result, splits=[first, *result.splits])
        return result

    def key(self, side: Side) -> tuple[str, Settings]:
        """Equal for sides that give the same fit."""
        return side.method, self.study.relevant(side.method, side.settings)


_samples = Memo(len(SAMPLES))


def sample_lab(name: str) -> Lab:
    call = f"metriclab.load_sample({name!r})"
    return _samples(name, lambda: Lab(load_sample(name), SAMPLES[name].title, call, sample=name))


def _score_sample(name: str, transfer: bool, side: Side, skip: int) -> Result:
    lab = sample_lab(name).for_transfer() if transfer else sample_lab(name)
    return score(lab.study, [side.method], side.settings, skip=skip)[0]


started_with: list[Lab] = []  # the data named on the command line, if any


def open_at_start(paths: Sequence[str], options: dict[str, Any]) -> None:
    # Visitors need not see the server's folders.
    names = [Path(path).resolve().name for path in paths]
    keywords = "".join(f", {name}={value!r}" for name, value in options.items() if value)
    started_with.append(
        Lab(load(list(paths), **options), ", ".join(names), f"metriclab.load({names!r}{keywords})")
    )


def warm_up() -> None:
    if not started_with:
        lab = sample_lab(FIRST_SAMPLE)
        lab.fitted(Side("", "mrml", lab.study.settings()))
