"""Keeping one setting of the metric, to compare others with."""

from typing import Any

import numpy as np

from metriclab.errors import InputError
from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace

PINNED = "Pinned"
_SCORING = ("seed", "k", "n_labels", "holdout", "groups", "judgements")


def pin_of(experiment: Experiment) -> dict[str, Any]:
    """Its method and settings. They hold no data, so they can be kept and saved."""
    settings = experiment.settings | {"method": experiment.recipe.method.name}
    return {name: value for name, value in settings.items() if name != "judgements"}


def pinned_beside(pin: dict[str, Any] | None, present: Experiment) -> Experiment | None:
    """On the present splits, labels and k, or the two could not be compared. None if the pin is of
    another target, or names a relation or a method that is not there."""
    if not pin or pin.get("target") != present.settings.get("target"):
        return None
    same = {name: value for name, value in present.settings.items() if name in _SCORING}
    try:
        beside = Experiment.of(present.job, title=PINNED, **pin | same)
    except InputError:
        return None
    if present.job.is_scored:
        rows, wanted = (np.hstack(side.job.held_out) for side in (beside, present))
        if present.job.ranks_links or not np.array_equal(rows, wanted):
            beside = beside.but(**present.job.settings)
    return beside


def described(experiment: Experiment, workspace: Workspace) -> str:
    """Its parameters, and those of its other settings that are not the usual ones."""
    usual, declared = workspace.experiment(experiment.recipe.method), experiment.recipe.declared
    return ", ".join(
        f"{declared[name].title if name in declared else name} = {value}"
        for name, value in experiment.settings.items()
        if name in declared or (name not in _SCORING and value != usual.settings[name])
    )
