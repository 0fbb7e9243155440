"""Neighbours under the forest's metric, beside the vote of the same forest."""

from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.accuracy import OTHER_SETS, SHAPED_THE_DEFAULTS
from benchmarks.harness import data_folder, load, print_table
from metriclab.evaluation.request import job_of
from metriclab.model.training import train


def scores(folder: Path, name: str) -> np.ndarray:
    job, found = job_of(load(folder, name)), []
    for split, rows in enumerate(job.held_out):
        evidence = job.evidence(split)
        embedding = train(evidence, job.recipe("forest"))
        # The forest numbers the classes in the order in which it meets them.
        classes = pd.unique(evidence.codes[evidence.training_rows])
        votes = classes[embedding.model.learner.forest_.predict(embedding.columns.values[rows])]
        answers = votes, embedding.classify(rows).winners
        found.append([np.mean(answer == job.data.codes[rows]) for answer in answers])
    return 100 * np.mean(found, axis=0)


def main(folder: Path) -> None:
    names = (*SHAPED_THE_DEFAULTS, *OTHER_SETS)
    found = Parallel(-1)(delayed(scores)(folder, name) for name in names)
    rows = zip((*names, "mean"), (*found, np.mean(found, axis=0)), strict=True)
    print_table(
        ([name, *(f"{value:.1f}" for value in row)] for name, row in rows),
        ("Set", "The forest's vote", "`forest`"),
    )


if __name__ == "__main__":
    main(data_folder(__doc__))
