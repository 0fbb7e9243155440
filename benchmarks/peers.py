"""ITML, LMNN, LSML and LFDA beside metric-learn's, on the same folds and constraint counts.

metric-learn fails on current scikit-learn, so it gets an environment of its own. Each library is
timed in a fresh process that runs this file, with no thread variables set.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import timeit
import warnings
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

ROOT = Path(__file__).resolve().parents[1]
PEER_PACKAGES = ["metric-learn==0.7.0", "scikit-learn==1.7.2"]
FOLDS = 3
BRIEF_SECONDS = 0.3  # a fit this short is timed three times, and the best counts


class Contest(NamedTuple):
    peer_class: str
    folds: dict[str, int]  # how many folds a data set runs, where the peer is too slow for all


CONTESTS = {
    "ITML": Contest("ITML_Supervised", {"digits": 1, "wine quality": 1}),
    "LMNN": Contest("LMNN", {"digits": 0, "wine quality": 0, "generated, wide": 0, "generated": 1}),
    "LSML": Contest("LSML_Supervised", {}),
    "LFDA": Contest("LFDA", {"digits": 0}),  # the peer returns NaN there
}


class Fold(NamedTuple):
    data: str
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


def rows() -> Iterator[list[str]]:
    """How many times faster we are on each data set, and last both sides' mean accuracy."""
    from benchmarks.harness import environment  # the peer's environment cannot import it

    peer_python, data = environment(".peer-venv", PEER_PACKAGES), _folds()
    speedups: dict[str, list[str]] = {name: [] for name in data}
    accuracies = []
    for method, contest in CONTESTS.items():
        folds = [f for name, every in data.items() for f in every[: contest.folds.get(name)]]
        ours = _in_fresh_process(Path(sys.executable), "ours", method, folds)
        theirs = _in_fresh_process(peer_python, "peer", method, folds)
        names = np.array([fold.data for fold in folds])
        means = {  # by data set: (ours, theirs) × (seconds, accuracy)
            name: np.mean([ours[names == name], theirs[names == name]], axis=1) for name in names
        }
        for name, cells in speedups.items():
            cells.append(f"{means[name][1, 0] / means[name][0, 0]:,.1f}" if name in means else "")
        accuracies.append("{:.1%} against {:.1%}".format(*np.mean([*means.values()], axis=0)[:, 1]))
    for name, cells in speedups.items():
        yield ["{} ({:,} × {})".format(name, *data[name][0].X.shape), *cells]
    yield ["Mean accuracy, ours against theirs", *accuracies]


def main() -> None:
    from benchmarks.harness import print_table  # the peer's environment cannot import it

    print_table(rows(), ("Data (rows × features)", *CONTESTS))


def _folds() -> dict[str, list[Fold]]:
    import metriclab  # the peer's environment does not have it

    def sample(name: str) -> tuple[np.ndarray, np.ndarray]:
        data = metriclab.load(ROOT / "sample_data" / name)
        return data.features.select_dtypes("number").to_numpy(), data.codes

    generate = partial(datasets.make_classification, class_sep=2, random_state=0)
    sets = {
        "iris": datasets.load_iris(return_X_y=True),
        "wine": datasets.load_wine(return_X_y=True),
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "penguins": sample("penguins"),
        "C. elegans": sample("celegans"),
        "wine quality": sample("wine_quality"),
        "generated": generate(3000, 10, n_informative=5, n_classes=3),
        "generated, wide": generate(7500, 50, n_informative=15, n_classes=5),
    }
    folds: dict[str, list[Fold]] = {name: [] for name in sets}
    for name, (X, y) in sets.items():
        for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(X, y):
            scaled = StandardScaler().fit(X[train]).transform(X)
            folds[name].append(Fold(name, scaled[train], y[train], scaled[test], y[test]))
    return folds


def _in_fresh_process(python: Path, side: str, method: str, folds: list[Fold]) -> np.ndarray:
    """A row of (seconds, accuracy) for each fold."""
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "folds.pickle")
        path.write_bytes(pickle.dumps([tuple(fold) for fold in folds]))
        subprocess.run([python, __file__, side, method, path], env=environment, check=True)
        return np.load(path.with_suffix(".npy"))


def _work(side: str, method: str, path: str) -> None:
    if side == "peer":
        warnings.simplefilter("ignore")
        learner_class = getattr(import_module("metric_learn"), CONTESTS[method].peer_class)
    else:
        learner_class = getattr(import_module(f"metriclab.learners.{method.lower()}"), method)
    folds = [Fold(*fold) for fold in pickle.loads(Path(path).read_bytes())]
    np.save(Path(path).with_suffix(".npy"), [_score(learner_class(), fold) for fold in folds])


def _score(learner: Any, fold: Fold) -> tuple[float, float]:
    # 20 c² is metric-learn's default count; both LMNNs default to three target neighbours.
    shared = {"n_constraints": 20 * len(set(fold.y)) ** 2, "random_state": 0}
    learner.set_params(**{name: shared[name] for name in shared.keys() & learner.get_params()})
    fit = partial(learner.fit, fold.X, fold.y)
    seconds = timeit.timeit(fit, number=1)
    if seconds < BRIEF_SECONDS:
        seconds = min(seconds, *timeit.repeat(fit, number=1, repeat=2))
    knn = KNeighborsClassifier().fit(learner.transform(fold.X), fold.y)
    return seconds, knn.score(learner.transform(fold.X_test), fold.y_test)


if __name__ == "__main__":
    if sys.argv[1:]:
        _work(*sys.argv[1:])
    else:
        main()
