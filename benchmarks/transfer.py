"""Held-out accuracy of transfer, beside learning from the target alone."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import metriclab
from benchmarks.harness import data_folder, load, print_table
from metriclab.evaluation.request import job_of
from metriclab.evaluation.scoring import score
from metriclab.reading.lookalike import TASKS, regrouped

# docs/benchmarks.md says how far each set shaped the defaults.
TASK_SETS = ("optdigits", "wine_quality", "penguins", "usps", "ocr_letters")
DIGITS = {"optdigits": TASKS, "usps": ("3/5/8", "3/5", "5/8", "3/8", "0/1", "4/7")}
OTHERS = {"optdigits": ("1/2", "5/7"), "usps": ("2/6", "7/9")}
ALONE = ("euclidean", "rdml", "itml", "lfda", "lmnn")
SEEDS = (0, 1, 2)


def misleading(data: metriclab.TaskData, tasks: tuple[str, ...]) -> metriclab.TaskData:
    """These tasks are relabelled by handwriting: the main way in which one digit's images vary."""
    codes = data.codes.copy()
    for task in tasks:
        rows = np.flatnonzero(data.tasks == task)
        images = data.features.iloc[rows]
        styles = (images - images.groupby(codes[rows]).transform("mean")).to_numpy()
        codes[rows] = styles @ np.linalg.svd(styles, full_matrices=False)[2][0] > 0
    return replace(data, codes=codes)


def digit_tasks(folder: Path, name: str, kind: str) -> metriclab.TaskData:
    target, *sources = DIGITS[name]
    digits, related, unrelated = load(folder, name), tuple(sources[:3]), tuple(sources[3:])
    if kind == "3 related, 2 unrelated":
        return regrouped(digits, DIGITS[name])
    if kind == "4 unrelated":
        return regrouped(digits, (target, *unrelated, *OTHERS[name]))
    if kind == "3 misleading":
        return misleading(regrouped(digits, (target, *related)), related)
    decoys = tuple(task[::-1] for task in related)
    tasks = (target, *related, *unrelated, *OTHERS[name], *decoys)
    return misleading(regrouped(digits, tasks), decoys)


def digit_scores(folder: Path, name: str, kind: str) -> list[list[str]]:
    first, rows = job_of(digit_tasks(folder, name, kind), kept_splits=10), []
    for count in (3, 6, 20):
        scores = []
        for seed in SEEDS:
            job = first.but(n_labels=count, seed=seed)
            recipes = [job.recipe(method) for method in ALONE]
            recipes += [job.recipe("tml_labels", omega=omega) for omega in ("alike", "learned")]
            results = score(job, [*recipes, job.recipe("tml")], tune=True)
            scores.append([100 * result.accuracy for result in results])
        means = np.mean(scores, axis=0)  # NaN where a method cannot learn from so few labels
        cells = means[0], np.nanmax(means[: len(ALONE)]), *means[len(ALONE) :]
        rows.append([f"{name} {DIGITS[name][0]}", kind, str(count), *(f"{c:.1f}" for c in cells)])
    return rows


def digit_rows(folder: Path) -> Iterator[list[str]]:
    kinds = "3 related, 2 unrelated", "3 related, 4 unrelated, 3 misleading"
    cases = [(name, kind) for name in DIGITS for kind in (*kinds, "4 unrelated", "3 misleading")]
    for rows in Parallel(-1)(delayed(digit_scores)(folder, *case) for case in cases):
        yield from rows


def task_scores(folder: Path, name: str) -> list[list[str]]:
    """Means over every task as the target, with a count of labels or a share of the target."""
    first, rows = job_of(load(folder, name), kept_splits=10), []
    for labels in (6, 20, 0.05):
        scores = []
        for target in first.data.task_names:
            size = np.sum(first.data.tasks == target)
            count = int(labels) if labels > 1 else max(round(labels * size), 4)
            job = first.but(target=target, n_labels=count)
            recipes = [job.recipe(method) for method in ("euclidean", "rdml", "tml_labels", "tml")]
            scores.append([100 * result.accuracy for result in score(job, recipes, tune=True)])
        shown = f"{labels:.0%}" if labels < 1 else str(labels)
        rows.append([name, shown, *(f"{value:.1f}" for value in np.mean(scores, axis=0))])
    return rows


def task_rows(folder: Path) -> Iterator[list[str]]:
    for rows in Parallel(-1)(delayed(task_scores)(folder, name) for name in TASK_SETS):
        yield from rows


def many_tasks() -> tuple[str, str, str]:
    """Each task has its own share of blank labels, and is the target in turn."""
    rng = np.random.default_rng(0)
    tasks, labels = np.arange(100).repeat(100), np.arange(10_000) % 3
    table = pd.DataFrame(rng.normal(size=(10_000, 20)) + 2 * np.eye(20)[labels]).add_prefix("x")
    is_known = np.arange(10_000) % 100 < rng.integers(6, 90, size=100)[tasks]
    table["task"] = [f"task {task}" for task in tasks]
    table["label"] = np.where(is_known, np.array(list("abc"))[labels], None)
    data, started = metriclab.load({"tasks": table}), time.process_time()
    metriclab.predict(data)
    return "`predict`, 100 tasks of 100 rows", f"{time.process_time() - started:.1f} s", "≤ 15 s"


def main(folder: Path) -> None:
    steps = ("Euclidean", "Best alone", "Ω all alike", "Ω learned", "Plus unlabelled rows")
    print_table(digit_rows(folder), ("Target", "Sources", "Labels", *steps))
    steps = ("Euclidean", "RDML", "TML, labels only", "Plus unlabelled rows")
    print_table(task_rows(folder), ("Set", "Labels", *steps))
    print_table([many_tasks()])


if __name__ == "__main__":
    main(data_folder(__doc__))
