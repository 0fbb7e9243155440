"""Held-out accuracy of transfer, beside learning from the target alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks.harness import data_folder, load, print_table
from metriclab.evaluation.request import job_of
from metriclab.evaluation.scoring import score

TASK_SETS = ("usps", "ocr_letters", "optdigits", "wine_quality", "penguins")


def transfer_scores(folder: Path, name: str, labels: float) -> list[float]:
    """Means over every task as the target. `labels` is a count, or a share of the target."""
    first, scores = job_of(load(folder, name), kept_splits=10), []
    for target in first.data.task_names:
        size = np.sum(first.data.tasks == target)
        count = int(labels) if labels > 1 else max(round(labels * size), 4)
        job = first.but(target=target, n_labels=count)
        recipes = [job.recipe(name) for name in ("euclidean", "rdml", "tml")]
        recipes.append(job.recipe(semi_supervised=False))
        euclidean, alone, semi, supervised = score(job, recipes, tune=True)
        scores.append([result.accuracy for result in (euclidean, alone, supervised, semi)])
    return np.mean(scores, axis=0).tolist()


def transfer_rows(folder: Path) -> Iterator[list[str]]:
    cases = [(name, labels) for name in TASK_SETS for labels in (6, 20, 0.05)]
    scores = Parallel(-1)(delayed(transfer_scores)(folder, *case) for case in cases)
    for (name, labels), row in zip(cases, 100 * np.array(scores), strict=True):
        shown = f"{labels:.0%}" if labels < 1 else str(labels)
        yield [name, shown, *(f"{value:.1f}" for value in row), f"{row[3] - row[1]:+.1f}"]


def main(folder: Path) -> None:
    methods = ("Euclidean", "RDML", "TML, labels only", "TML")
    print_table(transfer_rows(folder), ("Set", "Labels", *methods, "TML − RDML"))


if __name__ == "__main__":
    main(data_folder(__doc__))
