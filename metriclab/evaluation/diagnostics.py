"""Which relations help: by their links, by their triplets, and by Ω against chance."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.constraints.triplets import relation_triplets, stream
from metriclab.data.dataset import RelationalData
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Relation
from metriclab.evaluation.job import DataCache, Job
from metriclab.evaluation.transfer import RelationTransferJob
from metriclab.learners.registry import SOURCE_LAM
from metriclab.model.embedding import Embedding
from metriclab.model.recipe import Recipe
from metriclab.model.training import train
from metriclab.solvers.omega import correlation_form
from metriclab.solvers.psd import project_psd

CHECKED_TRIPLETS = 1000
MAX_CHANCE_LABELS = 500
N_SHUFFLES = 19  # so that one useless relation in twenty lands above its band


def relation_table(data: RelationalData, before: Embedding, after: Embedding) -> pd.DataFrame:
    """A row for each relation, from the labels that `after` was trained on."""
    codes, seed = after.evidence.codes, after.evidence.seed
    rows = {}
    for name, relation in data.relations.items():
        same, chance = same_class_rate(relation, codes)
        rows[name] = {"links": relation.size, "same_class": same, "chance": chance}
        if not relation.is_trivial:
            # A stream that training did not use, so these are not the triplets that were fitted.
            triplets = relation_triplets(relation, CHECKED_TRIPLETS, stream(seed, f"check {name}"))
            rows[name] |= {
                "before": _satisfied(before, triplets),
                "after": _satisfied(after, triplets),
            }
    columns = ["links", "same_class", "chance", "before", "after"]
    return pd.DataFrame.from_dict(rows, orient="index").reindex(columns=columns)


def same_class_rate(relation: Relation, codes: Ints) -> tuple[float, float]:
    """The share of link weight that joins one class, and that share if the same ends were paired
    at random."""
    classes = np.unique(codes[codes != UNKNOWN])
    joined = np.zeros((len(classes), len(classes)))
    known = np.flatnonzero(codes != UNKNOWN)
    for place, code in enumerate(classes):
        sums = relation.sum_neighbours((codes == code).astype(float))[known]
        joined[:, place] = np.bincount(codes[known], sums)[classes]
    if not (total := joined.sum()):
        return np.nan, np.nan
    return joined.trace() / total, joined.sum(axis=0) @ joined.sum(axis=1) / total**2


def against_chance(job: RelationTransferJob) -> pd.DataFrame:
    """For each source relation: its `correlation` with the labels in Ω, the `low` and `high` end
    of what chance gives, and the `verdict`.

    Chance is the relation with its entities renamed at random, in the context columns too. Each
    such copy is set against the real one on another draw of the labels. This is a question about
    the relation, so it is put with many labels, whatever `job` shows.
    """
    job = job.but(n_labels=max(min(4 * job.max_labels // 5, MAX_CHANCE_LABELS), 2))
    recipe = job.recipe(n_constraints=CHECKED_TRIPLETS // 2, semi_supervised=False)
    recipe = recipe.but(ratio=strong_ratio(job, recipe))
    job, n_draws = job.but(sources=job.source_names), len(job.held_out)

    def correlations(job: Job, draw: int) -> Floats:
        return correlation_form(train(job.evidence(draw), recipe).model.learner.omega_)[-1, :-1]

    real, rows = np.array([correlations(job, draw) for draw in range(n_draws)]), {}
    for place, name in enumerate(job.source_names):
        leads = [
            real[turn % n_draws, place]
            - correlations(_shuffled(job, name, turn), turn % n_draws)[place]
            for turn in range(N_SHUFFLES)
        ]
        mean = real[:, place].mean()
        verdict = "helpful" if min(leads) > 0 else "below chance" if max(leads) < 0 else "as chance"
        rows[name] = mean, mean - max(leads), mean - min(leads), verdict
    columns = ["correlation", "low", "high", "verdict"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def _shuffled(job: RelationTransferJob, name: str, turn: int) -> RelationTransferJob:
    data = job.data
    renaming = stream(job.seed, f"{name} {turn}").permutation(len(data))
    relations = {**data.relations, name: data.relations[name].among(renaming)}
    cache = DataCache(replace(data, relations=relations))
    cache.splits = job.cache.splits
    cache.columns(job.preset, lambda: job.cache.features(job.preset))
    return replace(job, cache=cache)


def strong_ratio(job: Job, recipe: Recipe) -> float:
    """λ₂ = λ₁, or less where that could leave some draw of the labels without a metric.

    From M = 0 the loss falls at a rate of up to ‖Π₊(Σ c_t A_t)‖, and the penalty rises at no more
    than λ₂ ‖S‖ √k.
    """
    count, ratio = recipe.settings["n_constraints"], 1.0
    for split in range(len(job.held_out)):
        tasks = job.evidence(split).tasks
        assert tasks
        own, metrics = tasks.target.constraints(count), tasks.source_metrics(count, SOURCE_LAM)
        fall = np.linalg.norm(project_psd(own.combine(own.weights)))
        if rise := recipe.settings["lam1"] * np.linalg.norm(metrics) * len(metrics) ** 0.5:
            ratio = min(ratio, float(0.8 * fall / rise))
    return ratio


def _satisfied(embedding: Embedding, triplets: Ints) -> float:
    """The share of triplets whose related row is the nearer; a tie counts half."""
    anchors, near, far = (embedding.points(rows) for rows in triplets.T)
    lead: Floats = np.sum((anchors - far) ** 2 - (anchors - near) ** 2, axis=1)
    return float(np.mean(np.sign(lead.round(12)) + 1) / 2) if len(lead) else np.nan
