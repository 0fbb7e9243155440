"""MTML when every task is short of labels."""

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.transfer import N_REPEATS, TaskStudy
from metriclab.learners.registry import METHODS
from metriclab.neighbours.vote import vote
from metriclab.solvers.omega import correlation_form
from metriclab.solvers.psd import psd_root


def accuracy_per_task(study: TaskStudy, settings: Settings) -> pd.DataFrame:
    """(mean, standard deviation) of held-out accuracy, with a row for each task in Ω's order."""
    settings = settings.but(scarce=True, n_labels=study.n_labels(settings))
    names = [*study.source_names(settings), study.target(settings)]
    X, codes = study.columns(settings.preset).values, study.data.codes
    accuracies = np.empty((N_REPEATS, len(names), 4))
    for split in range(N_REPEATS):
        together = study.trial(settings, split).fit(METHODS["mtml"], settings).learner.metrics_
        for place, name in enumerate(names):
            task = study.source(name, settings, split)
            held = study.held_out(settings.but(target=name))[split]
            alone = (
                METHODS["rdml"]
                .build(lam=settings.lam1)
                .fit_constraints(task.constraints(settings.n_constraints))
            )
            maps = np.eye(X.shape[1]), alone.components_, psd_root(together[place])
            answers = [
                vote(X[task.rows] @ L, task.codes, X[held] @ L, settings.k).winners for L in maps
            ]
            answers.append(np.full(len(held), np.bincount(task.codes).argmax()))
            accuracies[split, place] = [np.mean(answer == codes[held]) for answer in answers]
    cells = np.stack([accuracies.mean(axis=0), accuracies.std(axis=0)], axis=-1).tolist()
    return pd.DataFrame(cells, index=names, columns=["Euclidean", "RDML", "MTML", "Majority class"])


def similarity_order(omega: Floats) -> Ints:
    """An order of the tasks in which similar ones stand together."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(omega) < 3:
        return np.arange(len(omega))
    distances = (1 - correlation_form(omega))[np.triu_indices(len(omega), 1)]
    return leaves_list(linkage(distances, "average", optimal_ordering=True))
