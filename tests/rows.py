"""Parts of data sets."""

from dataclasses import replace

import numpy as np
import pandas as pd

import metriclab
from metriclab.data.labels import hide


def take(data, rows):
    parts = {name: getattr(data, name)[rows] for name in ("ids", "names", "codes")}
    parts["features"] = data.features.iloc[rows].reset_index(drop=True)
    if hasattr(data, "relations"):
        parts["relations"] = {name: r.among(rows) for name, r in data.relations.items()}
    else:
        parts["task_codes"] = data.task_codes[rows]
    return replace(data, **parts)


def blank(data, rows=slice(None)):
    return replace(data, codes=hide(data.codes, np.arange(len(data))[rows]))


def share_right(table, truth):
    columns = [truth.ids, truth.tasks] if "task" in table else [truth.ids]
    label_of = dict(zip(zip(*columns, strict=True), truth.labels, strict=True))
    keys = zip(*(table[name] for name in ("id", "task")[: len(columns)]), strict=True)
    return np.mean(
        [label_of[key] == label for key, label in zip(keys, table["label"], strict=True)]
    )


def catalogue(n_artists=150, seed=0):
    """Tracks whose genre is their artist's, and whose features hint at it. The last genre is rare,
    and its artists have one track each."""
    rng = np.random.default_rng(seed)
    genres = rng.choice(4, n_artists, p=[0.4, 0.25, 0.2, 0.15])
    artists = np.arange(n_artists).repeat(np.where(genres == 3, 1, 8))
    features = rng.normal(size=(len(artists), 4)) + 1.2 * np.eye(4)[genres[artists]]
    table = pd.DataFrame(features).add_prefix("x").assign(label=genres[artists])
    data = metriclab.load(table.assign(id=[f"t{n}" for n in range(len(table))]))
    artist = metriclab.Memberships.from_matrix(np.eye(n_artists)[artists])
    return replace(data, relations={"artist": artist})
