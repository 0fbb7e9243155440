"""Keeping one setting of the metric, to compare others with."""

from dataclasses import replace

import numpy as np

from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace

PINNED = "Pinned"
_SCORING = ("seed", "k", "n_labels", "holdout", "groups", "judgements")


def pinned_beside(pinned: Experiment, present: Experiment) -> Experiment:
    """On the present splits, labels and k, or the two could not be compared."""
    same = {name: value for name, value in present.settings.items() if name in _SCORING}
    beside = pinned.but(**same)
    if present.job.is_scored:
        rows, wanted = (np.hstack(side.job.held_out) for side in (beside, present))
        if present.job.ranks_links or not np.array_equal(rows, wanted):
            beside = beside.but(**present.job.settings)
    return replace(beside, title=PINNED)


def described(experiment: Experiment, workspace: Workspace) -> str:
    """Its parameters, and those of its other settings that are not the usual ones."""
    usual, declared = workspace.experiment(experiment.recipe.method), experiment.recipe.declared
    return ", ".join(
        f"{declared[name].title if name in declared else name} = {value}"
        for name, value in experiment.settings.items()
        if name in declared or (name not in _SCORING and value != usual.settings[name])
    )
