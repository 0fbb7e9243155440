"""Splitting rows into tasks, for the learners that transfer between them."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metriclab.arrays import Floats, Ints
from metriclab.errors import InputError


def split_tasks(
    X: Floats, codes: Ints, tasks: ArrayLike | None, target: Hashable | None
) -> dict[Hashable, tuple[Floats, Ints]]:
    """Each task's rows and codes, in order of appearance but with the target last.

    Without `tasks` all rows are one task; without `target` the last task to appear is the target.
    """
    task_of_row = np.full(len(X), "target") if tasks is None else np.asarray(tasks, dtype=object)
    if task_of_row.shape != (len(X),) or pd.isna(task_of_row).any():
        raise InputError(f"tasks must name a task for each of the {len(X)} rows.")
    places, distinct = pd.factorize(task_of_row)
    parts = {name: (X[places == i], codes[places == i]) for i, name in enumerate(distinct.tolist())}
    if target is not None:
        if target not in parts:
            raise InputError(f"The target {target!r} is not one of the tasks {list(parts)}.")
        parts[target] = parts.pop(target)
    for name, (_, task_codes) in parts.items():
        if (n_classes := len(np.unique(task_codes[task_codes >= 0]))) < 2:
            raise InputError(
                f"Task {name!r} needs labels of two classes, but has {n_classes} class."
            )
    return parts
