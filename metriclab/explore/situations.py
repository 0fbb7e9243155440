"""What a relational data set can be scored on, and with how many labels."""

from typing import Any

import numpy as np

from metriclab.data.labels import UNKNOWN
from metriclab.evaluation.job import Job
from metriclab.evaluation.transfer import TransferJob
from metriclab.learners.parameters import count_stops
from metriclab.model.folds import is_scorable

A_CLASS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20)
MAX_LABELS = 5000
CURVE_POINTS = 6
MOST_ON_A_CURVE = 200  # for transfer, which has long stopped paying by then


def situations(job: Job) -> dict[str, str]:
    """Titles by their names in a link. The first is the default."""
    codes, relations = job.data.codes, getattr(job.data, "relations", {})
    if all(relation.is_trivial for relation in relations.values()):
        return {"usual": "Held-out rows"}
    if (codes == UNKNOWN).all():
        return {"links": "Hidden links"}
    if not is_scorable(codes):
        return {"usual": "Nothing: too few labels", "links": "Hidden links"}
    return {
        **({"usual": "Rows like the blanks"} if (codes == UNKNOWN).any() else {}),
        "labels": "Rows with their links",
        "entities": "New rows without links",
        "groups": "Whole new groups",
        "links": "Hidden links",
    }


def situation_settings(job: Job, name: str, groups: str | None = None) -> dict[str, Any]:
    """The keywords of `evaluate` for one of `situations`."""
    is_default = name == next(iter(situations(job)))
    return {"holdout": None if is_default or name == "groups" else name, "groups": groups}


def label_stops(job: Job) -> list[int]:
    """So many labels a class at first, then round numbers. The last stop is every label."""
    codes = job.data.codes[job.rows]
    known = codes[codes != UNKNOWN]
    even = [count * len(np.unique(known)) for count in A_CLASS]
    most = min(job.max_labels, MAX_LABELS)
    rounded = [count for count in count_stops(2, max(most, 2)) if even[-1] < count < most]
    return [*(count for count in even if count <= most), *rounded, len(known)]


def curve_labels(job: Job) -> list[int]:
    """A few of the stops, about evenly spread on a log scale."""
    stops = np.array(label_stops(job)[:-1])
    if isinstance(job, TransferJob):
        stops = stops[(job.fewest_labels <= stops) & (stops <= MOST_ON_A_CURVE)]
    if not len(stops):
        return []
    wanted = np.geomspace(stops[0], stops[-1], CURVE_POINTS)
    return np.unique(stops[np.abs(np.log(stops / wanted[:, None])).argmin(axis=1)]).tolist()
