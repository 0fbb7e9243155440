"""MTML when every task is short of labels."""

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.evaluation.transfer import TaskJob
from metriclab.model.recipe import Recipe
from metriclab.model.training import train
from metriclab.neighbours.choice import choose_k
from metriclab.neighbours.vote import vote
from metriclab.solvers.omega import correlation_form
from metriclab.solvers.psd import psd_root


def accuracy_per_task(job: TaskJob, recipe: Recipe) -> pd.DataFrame:
    """(mean, standard deviation) of held-out accuracy, with a row for each task in Ω's order."""
    job = job.but(scarce=True, n_labels=job.labels_shown)
    names, settings = [*job.source_names, job.target_name], recipe.settings
    X, codes, units = job.columns.values, job.data.codes, job.evidence(0).units
    accuracies = np.empty((len(job.held_out), len(names), 4))
    for split in range(len(accuracies)):
        together = train(job.evidence(split), recipe).model.learner.metrics_
        for place, name in enumerate(names):
            own = job.but(target=name, sources=None, n_labels=None)
            task, held = job.source(name, split), own.held_out[0]
            alone = task.metric(settings["n_constraints"], settings["lam1"])
            maps = np.eye(X.shape[1]), psd_root(alone), psd_root(together[place])
            answers = [
                _answers(X[task.rows] @ L, task.codes, units[task.rows], X[held] @ L, recipe.k)
                for L in maps
            ]
            answers.append(np.full(len(held), own.largest_class))
            accuracies[split, place] = [np.mean(answer == codes[held]) for answer in answers]
    spreads = accuracies.std(axis=0)
    # With no labels to spare, every draw is the same one.
    spare = [job.but(target=name, sources=None).max_labels > job.labels_shown for name in names]
    spreads[np.logical_not(spare)] = np.nan
    spreads[:, -1] = np.nan
    cells = np.stack([accuracies.mean(axis=0), spreads], axis=-1).tolist()
    return pd.DataFrame(cells, index=names, columns=["Euclidean", "RDML", "MTML", "Majority class"])


def _answers(known: Floats, codes: Ints, units: Ints, queries: Floats, k: int | None) -> Ints:
    return vote(known, codes, queries, k or choose_k(known, codes, units)).winners


def per_task_text(table: pd.DataFrame) -> pd.DataFrame:
    def text(cell: list[float]) -> str:
        return f"{cell[0]:.1%}" + ("" if np.isnan(cell[1]) else f" ± {100 * cell[1]:.1f}")

    return table.map(text)


def similarity_order(omega: Floats) -> Ints:
    """An order of the tasks in which similar ones stand together."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(omega) < 3:
        return np.arange(len(omega))
    distances = (1 - correlation_form(omega))[np.triu_indices(len(omega), 1)]
    return leaves_list(linkage(distances, "average", optimal_ordering=True))
