"""The TML paper's curves: accuracy at 5 to 20% of the target's labels, over 10 repeats."""

import argparse
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

import metriclab
from benchmarks.harness import load, print_table

SETS = ("wine_quality", "ocr_letters", "usps")
SHARES = (0.05, 0.10, 0.15, 0.20)
METHODS = ("euclidean", "itml", "rdml", "ldml", "tml")


def curve(folder: Path, name: str, target: str, preset: str) -> np.ndarray:
    """A row for each share of labels, a column for each method."""
    data = load(folder, name)
    counts = [round(share * np.sum(data.tasks == target)) for share in SHARES]
    rows = [
        metriclab.evaluate(data, METHODS, preset, tune=False, target=target, n_labels=count)
        for count in counts
    ]
    return 100 * np.array([[result.accuracy for result in row] for row in rows])


def main(folder: Path, preset: str = "auto", each_task: bool = False) -> None:
    rows = []
    for name in SETS:
        targets = load(folder, name).task_names
        curves = Parallel(-1)(delayed(curve)(folder, name, target, preset) for target in targets)
        shown = dict(zip(targets, curves, strict=True)) if each_task else {}
        for task, accuracies in (shown | {"mean": np.mean(curves, axis=0)}).items():
            for share, row in zip(SHARES, accuracies, strict=True):
                rows.append([name, task, f"{share:.0%}", *(f"{value:.1f}" for value in row)])
    print_table(rows, ("Set", "Target", "Labels", "Euclidean", "ITML", "RDML", "L-DML", "TML"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ocr_letters and usps")
    parser.add_argument(
        "--preset",
        choices=("auto", "paper"),
        default="auto",
        help="paper keeps every pixel, and is much slower",
    )
    parser.add_argument("--each-task", action="store_true", help="print each target's curve too")
    main(**vars(parser.parse_args()))
