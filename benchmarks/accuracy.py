"""Held-out accuracy on relational data: with many labels, with few, and beside graph networks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier

import metriclab
from benchmarks import graphs
from benchmarks.harness import data_folder, load, print_table
from metriclab.evaluation.request import job_of
from metriclab.evaluation.scoring import score

SEEDS = (0, 1, 2)
SHAPED_THE_DEFAULTS = (
    "elite_paper",
    "uw_paper",
    "mondial_paper",
    "movie_paper",
    "mutagenesis_paper",
    "countries",
    "celegans",
    "cora",
    "webkb_wisconsin",
    "uw_cse",
    "movie",
    "chinook_tracks",
)
OTHER_SETS = ("lazega", "elite", "mondial", "mutagenesis")
FEW_LABELS = (("nouns", 3), ("nouns", 20), ("cora", 3), ("cora", 20), ("citeseer", 20))
ALPHAS = (0, 0.5)
LABELS_A_CLASS = (2, 4, 8)


def cross_validated(folder: Path, name: str, seed: int) -> list[float]:
    data = load(folder, name)
    job = job_of(data, kept_splits=5).but(seed=seed)
    tuned = score(job, [job.recipe(name) for name in ("euclidean", "context", "mrml")], tune=True)
    [fixed] = score(job, [job.recipe()])
    [paper] = metriclab.evaluate(data, ["mrml"], "paper", seed=seed)
    forest = []
    for split, rows in enumerate(job.held_out):
        evidence = job.evidence(split)
        X, known = evidence.columns(job.recipe("context").columns).values, evidence.training_rows
        trees = RandomForestClassifier(random_state=seed).fit(X[known], data.codes[known])
        forest.append(trees.score(X[rows], data.codes[rows]))
    accuracies = [result.accuracy for result in (tuned[0], paper, tuned[1], fixed, tuned[2])]
    return [fixed.majority, *accuracies, tuned[2].std, np.mean(forest)]


def many_label_rows(folder: Path) -> Iterator[list[str]]:
    for name in (*SHAPED_THE_DEFAULTS, *OTHER_SETS):
        scores = Parallel(-1)(delayed(cross_validated)(folder, name, seed) for seed in SEEDS)
        *first, auto, spread, forest = (f"{100 * value:.1f}" for value in np.mean(scores, axis=0))
        yield [name + " †" * (name in OTHER_SETS), *first, f"**{auto}** ± {spread}", forest]


def few_label_rows(folder: Path) -> Iterator[list[str]]:
    """The scored rows are new and have no links, so links can only teach."""
    for name, each in FEW_LABELS:
        data = load(folder, name)
        n_labels = each * len(data.classes)
        job = job_of(data, kept_splits=10).but(n_labels=n_labels, holdout="entities")
        recipes = [job.recipe("euclidean"), *(job.recipe(alpha=a) for a in ALPHAS), job.recipe()]
        results = [*score(job, recipes), *score(job, recipes[-1:], tune=True)]
        yield [name, str(n_labels), *(f"{100 * result.accuracy:.1f}" for result in results)]


def gains_with_few_labels(folder: Path, name: str) -> list[str]:
    data, cells = load(folder, name), [name]
    for each in LABELS_A_CLASS:
        gains, n_labels = [], each * max(len(data.classes), 4)
        for seed in SEEDS[:2]:
            job = job_of(data).but(n_labels=n_labels, seed=seed)
            plain, learned = score(job, [job.recipe("euclidean"), job.recipe()])
            gains.append(learned.accuracy - plain.accuracy)
        cells.append(f"{100 * np.mean(gains):+z.1f}")
    return cells


def main(folder: Path) -> None:
    autos = ("`auto`, untuned", "`auto`")
    steps = ("Euclidean", "`paper`", "Context", *autos)
    print_table(many_label_rows(folder), ("Set", "Majority", *steps, "Forest"))
    alphas = (f"α = {alpha}" for alpha in ALPHAS)
    print_table(few_label_rows(folder), ("Set", "Labels", "Euclidean", *alphas, *autos))
    names = (*SHAPED_THE_DEFAULTS, *OTHER_SETS, "citeseer", "nouns", "chameleon")
    gains = Parallel(-1)(delayed(gains_with_few_labels)(folder, name) for name in names)
    print_table(gains, ("Set", *(f"{each} a class" for each in LABELS_A_CLASS)))
    graphs.main(folder)


if __name__ == "__main__":
    main(data_folder(__doc__))
