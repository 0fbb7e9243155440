"""The table of predictions, and what it says of itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from metriclab.arrays import Ints, Texts
from metriclab.data.dataset import Dataset, TaskData
from metriclab.data.labels import label_names
from metriclab.neighbours.calibration import Calibration
from metriclab.neighbours.vote import Ballot


class Answers(NamedTuple):
    """One model's answers for one kind of row."""

    kind: str
    rows: Ints
    ballot: Ballot
    classes: tuple[str, ...]
    k: int
    calibration: Calibration

    @property
    def labels(self) -> Texts:
        return label_names(self.ballot.winners, self.classes)


def prediction_table(data: Dataset, parts: Sequence[Answers]) -> pd.DataFrame:
    """`id`, `label` and `confidence`, and `task` if there are tasks, indexed by row.

    `attrs["accuracy"]` is the share that is expected to be right, and `attrs["parts"]` tells how
    each kind of row was predicted and checked.
    """
    rows = np.concatenate([np.empty(0, np.intp), *(part.rows for part in parts)])
    columns = {
        "id": data.ids[rows],
        "label": np.concatenate([np.empty(0, object), *(part.labels for part in parts)]),
        "confidence": np.concatenate([[], *(p.calibration(p.ballot.signs) for p in parts)]).round(
            4
        ),
    }
    if isinstance(data, TaskData):
        columns["task"] = data.tasks[rows]
    table = pd.DataFrame(columns, index=rows).sort_index()
    checked = [(len(p.rows), p.calibration.accuracy) for p in parts if p.calibration.n_checked]
    is_checked = 0 < len(rows) <= 2 * sum(count for count, _ in checked)
    table.attrs = {
        "accuracy": float(np.average([a or 0 for _, a in checked], weights=[n for n, _ in checked]))
        if is_checked
        else None,
        "parts": [
            {
                "kind": part.kind,
                "rows": len(part.rows),
                "k": part.k,
                "accuracy": part.calibration.accuracy,
                "checked": part.calibration.n_checked,
                "curve": part.calibration.curve,
            }
            for part in parts
        ],
    }
    return table


def expectation(table: pd.DataFrame) -> str:
    """How far to trust a table of predictions, in a sentence."""
    accuracy, parts = table.attrs["accuracy"], table.attrs["parts"]
    ks = sorted({part["k"] for part in parts})
    voters = f"k = {ks[0]}" + f" to {ks[-1]}" * (len(ks) > 1)
    if accuracy is None:
        return f"There are too few labels to check these predictions on ({voters})."
    checked = sum(part["checked"] for part in parts)
    return (
        f"Expect about {accuracy:.0%} to be right ({voters}), as on {checked:,} labelled rows that "
        "were held out to resemble them."
    )
