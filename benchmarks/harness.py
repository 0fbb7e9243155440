"""What the benchmarks share."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import metriclab
from metriclab.data.dataset import Dataset
from metriclab.reading.samples import SAMPLES

Row = tuple[str, str, str]  # what, measured, target
HEADER = ("What", "Measured", "Target")


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median, after a run to warm up."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def data_folder(purpose: str | None) -> Path:
    parser = argparse.ArgumentParser(description=purpose)
    parser.add_argument("folder", type=Path, help="holds a folder for each benchmark data set")
    return parser.parse_args().folder


def load(folder: Path, name: str) -> Dataset:
    return metriclab.load_sample(name) if name in SAMPLES else metriclab.load(folder / name)


def print_table(rows: Iterable[Sequence[str]], header: Sequence[str] = HEADER) -> None:
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
