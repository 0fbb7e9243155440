"""Held-out accuracy of both presets, beside a random forest on the same columns."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier

import metriclab
from benchmarks.harness import data_folder, load, print_table
from metriclab.evaluation.request import job_of
from metriclab.evaluation.scoring import score
from metriclab.evaluation.tuning import Tuner

SEEDS = (0, 1, 2)
TARGETS = {
    "elite_paper": 95.6,
    "uw_paper": 98.0,
    "mondial_paper": 72.0,
    "movie_paper": 42.0,
    "mutagenesis_paper": 86.0,
    "countries": 85,
    "celegans": 82,
    "cora": 87,
    "lazega": 94,
    "webkb_wisconsin": 81,
}
OTHER_SETS = ("elite", "uw_cse", "mondial", "movie", "mutagenesis")


def relational_scores(folder: Path, name: str, seed: int) -> list[float]:
    data = load(folder, name)
    job = job_of(data, kept_splits=5).but(seed=seed)
    tuned = score(job, [job.recipe(name) for name in ("euclidean", "context", "mrml")], tune=True)
    [fixed] = score(job, [job.recipe()])
    [paper] = metriclab.evaluate(data, ["mrml"], "paper", seed=seed)
    forest = []
    for split, rows in enumerate(job.held_out):
        evidence = job.evidence(split)
        X = evidence.columns(Tuner(evidence)(job.recipe()).plan).values
        known = evidence.training_rows
        trees = RandomForestClassifier(random_state=seed).fit(X[known], data.codes[known])
        forest.append(trees.score(X[rows], data.codes[rows]))
    accuracies = [result.accuracy for result in (tuned[0], paper, tuned[1], fixed, tuned[2])]
    return [fixed.majority, *accuracies, tuned[2].std, np.mean(forest)]


def relational_rows(folder: Path) -> Iterator[list[str]]:
    names = [*TARGETS, *OTHER_SETS]
    scores = Parallel(-1)(delayed(relational_scores)(folder, n, s) for n in names for s in SEEDS)
    for name, row in zip(
        names, 100 * np.reshape(scores, (len(names), len(SEEDS), -1)).mean(1), strict=True
    ):
        *first, auto, spread, forest = (f"{value:.1f}" for value in row)
        yield [name, *first, f"**{auto}** ± {spread}", str(TARGETS.get(name, "")), forest]


def main(folder: Path) -> None:
    steps = ("Euclidean", "`paper`", "Context", "`auto`, untuned", "`auto`")
    print_table(relational_rows(folder), ("Set", "Majority", *steps, "Target", "Forest"))


if __name__ == "__main__":
    main(data_folder(__doc__))
