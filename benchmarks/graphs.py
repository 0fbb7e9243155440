"""MRML beside two graph neural networks, on the same splits, in accuracy and processor time."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import metriclab
from benchmarks.harness import data_folder, environment, load, print_table, shown_rows
from metriclab.data.dataset import RelationalData
from metriclab.data.labels import hide

PACKAGES = ["torch==2.13.0", "torch_geometric==2.8.1"]
N_SPLITS = 5
CASES = (  # the labels are a count for each class, or a share
    ("cora", 20),
    ("citeseer", 20),
    ("cora", 0.6),
    ("citeseer", 0.6),
    ("chameleon", 0.6),
    ("minesweeper", 0.6),
)
HEADER = ("Set", "Labels", "GCN", "GraphSAGE", "MRML, untuned", "MRML, tuned", "`predict`, untuned")


def network_runs(python: Path, data: RelationalData, splits: list[np.ndarray]) -> list[list]:
    """For each network, each split's accuracy and seconds."""
    links = sum(relation.adjacency for relation in data.relations.values())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.npz")
        np.savez(
            path,
            features=data.features.to_numpy(np.float32),
            links=np.array((links + links.T).nonzero(), np.int64),
            labels=data.codes.astype(np.int64),
            shown=splits,
        )
        printed = subprocess.check_output([python, Path(__file__).with_name("networks.py"), path])
    return list(json.loads(printed).values())


@threadpool_limits.wrap(1)
def our_run(data: RelationalData, shown: np.ndarray, seed: int, tune: bool) -> tuple[float, float]:
    """The time covers all from the raw features to the answers."""
    split, started = (data.ids[shown], data.ids[~shown]), time.process_time()
    [result] = metriclab.evaluate(data, "mrml", tune=tune, split=split, seed=seed)
    return result.accuracy, time.process_time() - started


@threadpool_limits.wrap(1)
def predict_seconds(data: RelationalData, shown: np.ndarray) -> float:
    """`predict` also calibrates its confidence, which takes up to ten more fits."""
    blanked = replace(data, codes=hide(data.codes, np.flatnonzero(~shown)))
    started = time.process_time()
    metriclab.predict(blanked, tune=False)
    return time.process_time() - started


def rows(folder: Path) -> Iterator[list[str]]:
    python = environment(".network-venv", PACKAGES)
    for name, labels in CASES:
        data = load(folder, name)
        splits = [shown_rows(data.codes, labels, seed) for seed in range(N_SPLITS)]
        runs = network_runs(python, data, splits)
        for tune in (False, True):
            runs.append([our_run(data, shown, seed, tune) for seed, shown in enumerate(splits)])
        cells = [f"{100 * right:.1f} ({seconds:.2f} s)" for right, seconds in np.mean(runs, axis=1)]
        cells.append(f"{predict_seconds(data, splits[0]):.1f} s")
        yield [name, f"{labels:.0%}" if labels < 1 else f"{labels} a class", *cells]


def main(folder: Path) -> None:
    print_table(rows(folder), HEADER)


if __name__ == "__main__":
    main(data_folder(__doc__))
