"""Digits that look alike, regrouped from the `optdigits` sample into tasks that are related."""

from dataclasses import replace

import numpy as np

from metriclab.data.dataset import TaskData

TASKS = ("3/8/9", "3/8", "8/9", "3/9", "0/6", "4/7")


def regrouped(digits: TaskData, tasks: tuple[str, ...] = TASKS) -> TaskData:
    """Tasks named like "3/8" after their classes. The images of a class are dealt in turn to the
    tasks that have it, so no image is in two."""
    distinct = np.flatnonzero(~digits.features.duplicated().to_numpy())
    classes = dict.fromkeys(name for task in tasks for name in task.split("/"))
    codes, task_codes = np.full((2, len(digits)), -1)
    for code, name in enumerate(classes):
        takers = [place for place, task in enumerate(tasks) if name in task.split("/")]
        rows = distinct[digits.labels[distinct] == name]
        codes[rows], task_codes[rows] = code, np.resize(takers, len(rows))
    rows = np.flatnonzero(codes >= 0)
    return replace(
        digits,
        ids=digits.ids[rows],
        names=digits.names[rows],
        features=digits.features.iloc[rows].reset_index(drop=True),
        codes=codes[rows],
        classes=tuple(classes),
        task_codes=task_codes[rows],
        task_names=tasks,
    )
