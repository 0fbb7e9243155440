"""Keeping one setting of the metric, to compare others with."""

from dataclasses import replace

from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace

PINNED = "Pinned"
_SCORING = ("seed", "k", "n_labels", "holdout", "groups")


def pinned_beside(pinned: Experiment, present: Experiment) -> Experiment:
    """On the present splits, labels and k, or the two could not be compared."""
    names = (*_SCORING, *["without"] * present.job.ranks_links)
    same = {name: value for name, value in present.settings.items() if name in names}
    return replace(pinned.but(**same), title=PINNED)


def described(experiment: Experiment, workspace: Workspace) -> str:
    """Its parameters, and those of its other settings that are not the usual ones."""
    usual, declared = workspace.experiment(experiment.recipe.method), experiment.recipe.declared
    return ", ".join(
        f"{declared[name].title if name in declared else name} = {value}"
        for name, value in experiment.settings.items()
        if name in declared or (name not in _SCORING and value != usual.settings[name])
    )
