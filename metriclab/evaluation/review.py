"""Which labels are probably wrong, and which rows are worth labelling next."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from metriclab.arrays import Floats, Ints
from metriclab.columns.pipeline import ColumnPlan
from metriclab.data.dataset import Dataset, TaskData
from metriclab.data.labels import UNKNOWN, hide
from metriclab.errors import InputError
from metriclab.evaluation.job import Job
from metriclab.model.embedding import Embedding
from metriclab.model.evidence import Evidence
from metriclab.model.folds import check_scorable, deal
from metriclab.model.recipe import Recipe
from metriclab.model.training import train, until_taught
from metriclab.neighbours.calibration import Calibration
from metriclab.neighbours.search import nearest
from metriclab.threads import single_blas_thread

CONSULTED, NAMED = 30, 5  # neighbours
MAX_REGRESSED_CLASSES, MAX_REGRESSED_ROWS = 50, 10_000
MAX_CANDIDATES = 5000
FIRST_LABELS, FIRST_LABELS_A_CLASS = 50, 8  # until then, rows are chosen to cover the data


@single_blas_thread()
def doubtful_labels(job: Job, recipe: Recipe) -> pd.DataFrame:
    """Every labelled row, indexed by row, the most doubtful first. Each is judged by a model that
    did not see its label. Labels that were given by hand are not in doubt."""
    data, evidence = job.data, job.evidence(None)
    codes = hide(evidence.codes, evidence.judged)
    check_scorable(codes)
    folds = deal(codes, evidence.units, job.seed, "review")
    tables = [_doubts(data, train(evidence.hiding(rows), recipe), rows) for rows in folds]
    return most_doubtful_first(pd.concat(tables))


def most_doubtful_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(["doubt", "id"], ascending=[False, True])


@single_blas_thread()
def worth_labelling(job: Job, recipe: Recipe, count: int) -> pd.DataFrame:
    """Blank rows, indexed by row, that each stand for many others: at first for a part of the data
    that has no label yet, and later for one where the votes are unsure."""
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"The number of rows must be 1 or more, not {count!r}.")
    data, evidence = job.data, job.evidence(None)
    known, blanks = evidence.training_rows, evidence.in_order(job.blanks)[:MAX_CANDIDATES]
    n_classes, guesses, sizes = len(np.unique(data.codes[known])), data.codes[blanks], blanks
    if len(blanks):
        space, unsure = _label_free_space(evidence), None
        if n_classes > 1:
            ballot = train(evidence, until_taught(evidence, recipe)).classify(blanks)
            guesses = ballot.winners
            if len(known) >= max(FIRST_LABELS, FIRST_LABELS_A_CLASS * n_classes):
                unsure, known = (1 - Calibration()(ballot.signs)) ** 2, known[:0]
        places, sizes = _representatives(space[blanks], space[known[:500]], count, unsure, job.seed)
        blanks, guesses = blanks[places], guesses[places]
    table = {"id": data.ids[blanks], "name": data.names[blanks]}
    return pd.DataFrame(table | {"guess": data.class_names(guesses), "stands_for": sizes}, blanks)


def _doubts(data: Dataset, embedding: Embedding, rows: Ints) -> pd.DataFrame:
    known, own = embedding.evidence.training_rows, data.codes[rows]
    reference, points = embedding.points(known), embedding.points(rows)
    near = known[nearest(points, reference, CONSULTED)[0]]
    fading = 1 / (2 + np.arange(near.shape[1]))
    agreeing = ((data.codes[near] == own[:, None]) @ fading + 0.02) / (fading.sum() + 0.04)
    suggested, belief = embedding.classify(rows).winners, agreeing
    some = slice(MAX_REGRESSED_ROWS)
    if 1 < len(np.unique(data.codes[known])) <= MAX_REGRESSED_CLASSES and reference.std():
        # Among rows whose neighbours all disagree, this tells how far each lies from its class.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fit = LogisticRegression(C=0.1).fit(
                reference[some] / reference.std(), data.codes[known[some]]
            )
        chances = fit.predict_proba(points / reference.std())
        belief = np.cbrt(agreeing * np.vecdot(chances, fit.classes_ == own[:, None]) ** 2)
    named = data.names[near[:, :NAMED]] + " (" + data.class_names(data.codes[near[:, :NAMED]]) + ")"
    table = {
        "id": data.ids[rows],
        "label": data.class_names(own),
        "suggested": data.class_names(suggested),
        # A label that its neighbours' vote confirms is less doubtful than any that it does not.
        "doubt": ((1 - belief) + (suggested != own)) / 2,
        "name": data.names[rows],
        "neighbours": ["; ".join(line) for line in named.tolist()],
    }
    return pd.DataFrame(
        table | ({"task": data.tasks[rows]} if isinstance(data, TaskData) else {}), rows
    )


def _label_free_space(evidence: Evidence) -> Floats:
    """The features smoothed over the links, or the links alone if there are no features."""
    block = "diffusion" if evidence.features.pipeline.encoder.names_ else "position"
    unlabelled = replace(evidence, codes=np.full(len(evidence.codes), UNKNOWN), whole=None)
    values = unlabelled.columns(ColumnPlan((block,) if evidence.gaps.names else ())).values
    if block == "diffusion" and evidence.gaps.names:
        return normalize(values[:, values.shape[1] // 2 :])
    return values


def _representatives(
    points: Floats, labelled: Floats, count: int, weights: Floats | None, seed: int
) -> tuple[Ints, Ints]:
    """The middle points of the clusters with most points and no label, and their sizes."""
    n_clusters = min(count + len(labelled), len(points))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = KMeans(n_clusters, n_init=1, max_iter=15, random_state=seed % 2**32)
        members = clusters.fit_predict(points, sample_weight=weights)
    sizes = np.bincount(members, minlength=n_clusters)
    need = 1.0 * np.bincount(members, weights, n_clusters)
    if len(labelled):
        need[clusters.predict(labelled)] = 0
    from_centre = np.linalg.norm(points - clusters.cluster_centers_[members], axis=1)
    by_cluster = np.lexsort([from_centre, members])
    best = np.argsort(-need, kind="stable")[:count]
    best = best[sizes[best] > 0]
    return by_cluster[np.searchsorted(members[by_cluster], best)], sizes[best]
