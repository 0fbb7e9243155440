"""Finding wrong labels, beside cleanlab; and choosing rows to label, beside choosing at random."""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import metriclab
from benchmarks.harness import data_folder, environment, load, print_table
from metriclab.data.labels import labelled_rows
from metriclab.evaluation.request import job_of
from metriclab.model.folds import deal

DRAWS = 3
CLEANLAB = """
import sys, numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegressionCV
given = np.load(sys.argv[1])
y, chances = given["y"], np.zeros((len(given["y"]), given["y"].max() + 1))
for fold in range(given["fold"].max() + 1):
    X, held = given[f"X{fold}"], given["fold"] == fold
    fit = LogisticRegressionCV(Cs=4, cv=3, scoring="neg_log_loss", max_iter=200)
    chances[held] = fit.fit(X[~held], y[~held]).predict_proba(X[held])
np.save(sys.argv[2], get_label_quality_scores(y, chances))
"""


def cleanlab_order(python: Path, data) -> np.ndarray:
    """It gets our folds, and in each the columns that MRML learns on."""
    job, rows = job_of(data), labelled_rows(data.codes)
    evidence, fold_of_row, columns = job.evidence(None), np.zeros(len(data), int), {}
    for number, fold in enumerate(deal(data.codes, evidence.units, 0, "review")):
        fold_of_row[fold] = number
        columns[f"X{number}"] = evidence.hiding(fold).columns(job.recipe().columns).values[rows]
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "given.npz"), Path(folder, "found.npy")
        np.savez(given, y=data.codes[rows], fold=fold_of_row[rows], **columns)
        subprocess.run([python, "-W", "ignore", "-c", CLEANLAB, given, found], check=True)
        return rows[np.argsort(np.load(found))]


def wrong_labels_found(python: Path, data, draw: int) -> list[float]:
    rng, codes = np.random.default_rng([draw, 3]), data.codes.copy()
    wrong = rng.choice(labelled_rows(codes), round(0.03 * len(labelled_rows(codes))), replace=False)
    codes[wrong] = (codes[wrong] + rng.integers(1, len(data.classes), len(wrong))) % len(
        data.classes
    )
    noisy = replace(data, codes=codes)
    orders = data.rows_of(metriclab.review(noisy)["id"].tolist()), cleanlab_order(python, noisy)
    return [np.isin(order[: len(wrong)], wrong).mean() for order in orders]


def accuracy_by_choice(data, draw: int) -> list[float]:
    """With 120 and 200 random labels, and with 120 that were asked for, 20 at a time. All are
    scored on the rows that none of them labelled."""
    shuffled = np.random.default_rng([draw, 4]).permutation(labelled_rows(data.codes))
    asked = shuffled[:0]
    while len(asked) < 120:
        shown = replace(data, codes=np.where(np.isin(np.arange(len(data)), asked), data.codes, -1))
        table = metriclab.label_next(shown, min(20, 120 - len(asked)), seed=draw)
        asked = np.r_[asked, data.rows_of(table["id"].tolist())]
    test = data.ids[np.setdiff1d(shuffled[200:], asked)]
    return [
        metriclab.evaluate(data, "mrml", tune=False, split=(data.ids[rows], test))[0].accuracy
        for rows in (shuffled[:120], shuffled[:200], asked)
    ]


def mean_row(name: str, figures: list) -> list[str]:
    return [name, *(f"{100 * value:.1f}" for value in np.mean(figures, axis=0))]


def main(folder: Path) -> None:
    sets = {name: load(folder, name) for name in ("nouns", "cora", "citeseer")}
    python = environment(".cleanlab-venv", ["cleanlab"])
    found = (
        mean_row(name, [wrong_labels_found(python, data, draw) for draw in range(DRAWS)])
        for name, data in sets.items()
    )
    print_table(found, ("Set", "`review`", "cleanlab"))
    scores = {n: [accuracy_by_choice(d, draw) for draw in range(DRAWS)] for n, d in sets.items()}
    rows = [mean_row(name, figures) for name, figures in scores.items()]
    rows.append(mean_row("mean", np.vstack(list(scores.values()))))
    print_table(rows, ("Set", "120 random", "200 random", "120 from `label_next`"))


if __name__ == "__main__":
    main(data_folder(__doc__))
