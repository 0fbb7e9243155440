"""Which relations help: by their links, by their triplets, and by Ω against chance."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.constraints.triplets import relation_triplets, stream
from metriclab.data.dataset import RelationalData
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Relation
from metriclab.evaluation.job import Job
from metriclab.learners.registry import SOURCE_LAM
from metriclab.learners.tasks import RelationTask
from metriclab.model.embedding import Embedding
from metriclab.model.evidence import Evidence
from metriclab.model.recipe import Recipe
from metriclab.model.training import train
from metriclab.solvers.omega import correlation_form
from metriclab.solvers.psd import project_psd

CHECKED_TRIPLETS = 1000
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


def chance_band(evidence: Evidence, recipe: Recipe, name: str) -> tuple[float, float]:
    """The lowest and highest correlation with the target that shuffled copies of a relation reach,
    each in the place of the real one."""
    assert evidence.tasks
    tasks, source = evidence.tasks, evidence.tasks.sources[name]
    assert isinstance(source, RelationTask)
    reached = []
    for shuffle in range(1, N_SHUFFLES + 1):
        copy = replace(tasks, sources={**tasks.sources, name: source.shuffled(shuffle)})
        omega = train(replace(evidence, tasks=copy), recipe).model.learner.omega_
        reached.append(correlation_form(omega)[-1, tasks.names.index(name)])
    return min(reached), max(reached)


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
