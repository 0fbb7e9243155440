"""Why a row got its class: the very vote that was scored, or that predicts it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from metriclab.arrays import Floats, Ints
from metriclab.data.dataset import Dataset
from metriclab.data.labels import UNKNOWN
from metriclab.data.relations import Links
from metriclab.errors import InputError
from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace
from metriclab.model.embedding import Embedding
from metriclab.neighbours.vote import vote

MAX_LISTED = 30

Standing = Literal["scored", "blank", "unscored"]


@dataclass(frozen=True, eq=False)
class Explanation:
    embedding: Embedding
    standing: Standing
    neighbours: Ints
    distances: Floats
    winner: int
    votes: float


def explain(workspace: Workspace, experiment: Experiment, row: int) -> Explanation | None:
    """A scored row is explained by the first split that held it out, and a blank one by all the
    known labels. None if there is no label to vote."""
    job = experiment.job
    if not len(workspace.first_split(job).training_rows):
        return None
    splits = (
        split for split, rows in enumerate(job.held_out if job.is_scored else ()) if row in rows
    )
    standing: Standing = "scored"
    if job.data.codes[row] == UNKNOWN:
        embedding, standing = workspace.embedding_for(experiment.on_all_labels, None, row), "blank"
    elif (split := next(splits, None)) is not None:
        embedding = workspace.embedding_for(experiment, split, row)
    else:
        embedding, standing = workspace.embedding(experiment), "unscored"
    known = embedding.evidence.training_rows[embedding.evidence.training_rows != row]
    if not len(known):
        return None
    codes, query = embedding.evidence.codes[known], embedding.points(np.array([row]))
    ballot, (rows, distances) = (
        vote(embedding.points(known), codes, query, embedding.k),
        embedding.neighbours(row),
    )
    return Explanation(
        embedding, standing, rows, distances, int(ballot.winners[0]), ballot.share[0] * len(rows)
    )


def changes(workspace: Workspace, before: Experiment, after: Experiment) -> dict[str, pd.DataFrame]:
    """The rows that either side got wrong, indexed by row. Each is judged by the first split that
    held it out, as `explain` does."""
    old, new = workspace.result(before), workspace.result(after)
    if error := old.error or new.error:
        raise InputError(error)
    rows, first = np.unique(new.pooled("rows"), return_index=True)
    truth, was, now = (
        new.pooled("truth")[first],
        old.pooled("predicted")[first],
        new.pooled("predicted")[first],
    )
    data = after.job.data
    classes = {"class": truth, "before": was, "after": now}
    table = pd.DataFrame(
        {
            "name": data.names[rows],
            **{name: data.class_names(codes) for name, codes in classes.items()},
        },
        index=rows,
    )
    return {
        "Fixed": table[(was != truth) & (now == truth)].drop(columns="after"),
        "Broken": table[(was == truth) & (now != truth)].drop(columns="before"),
        "Still wrong": table[(was != truth) & (now != truth)].drop(columns="before"),
    }


def link_table(data: Dataset, row: int) -> pd.DataFrame:
    """A row's links, each way where they have a direction."""
    found = []
    for name, relation in getattr(data, "relations", {}).items():
        if isinstance(relation, Links) and relation.directed:
            found.append((name, "to", relation.matrix[[row]].indices))
            found.append((name, "from", relation.matrix[:, [row]].nonzero()[0]))
        else:
            found.append((name, "with", relation.neighbours(row)))
    lines = [(name, len(rows), way, _listed(data, rows)) for name, way, rows in found if len(rows)]
    return pd.DataFrame(lines, columns=["relation", "links", "direction", "rows"])


def _listed(data: Dataset, rows: Ints) -> str:
    more = len(rows) - MAX_LISTED
    return ", ".join(data.names[rows[:MAX_LISTED]]) + f" and {more:,} more" * (more > 0)
