"""Whether a metric does what each judgement asks."""

import numpy as np

from metriclab.arrays import Bools, Floats, Ints
from metriclab.data.dataset import Dataset
from metriclab.data.judgements import Judgement, Judgements
from metriclab.model.embedding import Embedding
from metriclab.neighbours.search import nearest_others

N_RANDOM = 2000
MAX_CHECKED = 200


def satisfied(data: Dataset, judgements: Judgements, embedding: Embedding) -> list[Bools]:
    """For each judgement, which of its pairs or rows the metric gets right.

    An alike pair must be near and an unlike pair not. A labelled row's nearest labelled neighbour
    must have its class.
    """
    distances = [
        _distances(embedding, data.rows_of(np.ravel(j.pairs).tolist())) for j in judgements
    ]
    alike, unlike = (
        np.hstack([[], *(d for j, d in zip(judgements, distances, strict=True) if j.kind == kind)])
        for kind in ("alike", "unlike")
    )
    drawn = np.random.default_rng(0).integers(len(data), size=2 * N_RANDOM)
    limit = _limit(alike, unlike, _distances(embedding, embedding.evidence.order[drawn]))
    return [
        (found <= limit) == (judgement.kind == "alike")
        if judgement.pairs
        else _keeps_company(data, judgement, embedding)
        for judgement, found in zip(judgements, distances, strict=True)
    ]


def _distances(embedding: Embedding, ends: Ints) -> Floats:
    if not len(ends):
        return np.empty(0)
    return np.linalg.norm(embedding.points(ends[::2]) - embedding.points(ends[1::2]), axis=1)


def _limit(alike: Floats, unlike: Floats, random: Floats) -> float:
    """What counts as near: the distance that best parts the two kinds, among those that a tenth to
    a half of random pairs stay under."""
    limits = np.quantile(random, [0.25, 0.2, 0.3, 0.15, 0.35, 0.1, 0.4, 0.45, 0.5])
    right = (alike <= limits[:, None]).sum(axis=1) + (unlike > limits[:, None]).sum(axis=1)
    return float(limits[right.argmax() if len(alike) and len(unlike) else 0])


def _keeps_company(data: Dataset, judgement: Judgement, embedding: Embedding) -> Bools:
    known, codes = embedding.evidence.training_rows, embedding.evidence.codes
    places = np.flatnonzero(np.isin(known, data.rows_of(judgement.ids[:MAX_CHECKED])))
    if len(known) < 2 or not len(places):
        return np.zeros(len(judgement.ids), dtype=bool)
    beside = nearest_others(embedding.points(known), places, 1)[:, 0]
    return codes[known[beside]] == codes[known[places]]
