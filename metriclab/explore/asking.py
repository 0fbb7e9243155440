"""Asking a pair of metrics what is most like a row or a phrase."""

import pandas as pd

from metriclab.explore.before_after import BeforeAfter
from metriclab.model.embedding import Embedding
from metriclab.model.similar import nearest_rows, phrase_features, similar_table

N_SIMILAR = 8


def most_like(pair: BeforeAfter, query: int | str) -> list[pd.DataFrame]:
    """The nearest of all rows, plotted or not, before and after. A phrase has no links, so it is
    placed by the same methods without context."""
    data, encoder = pair.data, pair.after.model.pipeline.encoder
    if isinstance(query, int):
        found = [_nearest(pair, embedding, query) for embedding in (pair.before, pair.after)]
        return [similar_table(data, encoder, rows, query) for rows in found]
    tables = []
    for experiment, embedding in zip(pair.experiments, (pair.before, pair.after), strict=True):
        if embedding.model.pipeline.context is not None:
            embedding = pair.workspace.embedding(experiment.but(blocks=()))
        pipeline = embedding.model.pipeline
        features = phrase_features(data, pipeline.encoder, query)
        point = embedding.model.embed(pipeline.transform_alone(features))[0]
        rows = nearest_rows(pair.workspace.points(embedding), point, N_SIMILAR)
        tables.append(similar_table(data, pipeline.encoder, rows, features))
    return tables


def _nearest(pair: BeforeAfter, embedding: Embedding, row: int) -> pd.Series:
    points = pair.workspace.points(embedding)
    return nearest_rows(points, points[row], N_SIMILAR, but=row)
