"""Which relations help: by their links, by their triplets, and by Ω against chance."""

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.constraints.triplets import relation_triplets, stream
from metriclab.data.dataset import RelationalData
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Relation
from metriclab.evaluation.settings import Settings
from metriclab.evaluation.sources import RelationSource
from metriclab.evaluation.study import Fit
from metriclab.evaluation.transfer_trial import TransferTrial
from metriclab.learners.registry import METHODS
from metriclab.solvers.omega import correlation_form

CHECKED_TRIPLETS = 1000
N_SHUFFLES = 19  # so that one useless relation in twenty lands above its band


def relation_table(
    data: RelationalData, codes: Ints, before: Fit, after: Fit, seed: int
) -> pd.DataFrame:
    """A row for each relation. `codes` are the labels that may be used."""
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


def chance_band(
    trial: TransferTrial, method: str, settings: Settings, name: str
) -> tuple[float, float]:
    """The lowest and highest correlation with the target that shuffled copies of a relation reach,
    each in the place of the real one."""
    source, place = trial.sources[name], list(trial.sources).index(name)
    assert isinstance(source, RelationSource)
    reached = []
    for shuffle in range(1, N_SHUFFLES + 1):
        sources = {**trial.sources, name: source.shuffled(shuffle)}
        copy = type(trial)(trial.columns, trial.pool, trial.codes[trial.pool], sources, trial.seed)
        reached.append(
            correlation_form(copy.fit(METHODS[method], settings).learner.omega_)[-1, place]
        )
    return min(reached), max(reached)


def _satisfied(fit: Fit, triplets: Ints) -> float:
    """The share of triplets whose related row is the nearer; a tie counts half."""
    anchors, near, far = (fit.embed(rows) for rows in triplets.T)
    lead: Floats = np.sum((anchors - far) ** 2 - (anchors - near) ** 2, axis=1)
    return float(np.mean(np.sign(lead.round(12)) + 1) / 2) if len(lead) else np.nan
