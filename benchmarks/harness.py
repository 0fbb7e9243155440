"""What the benchmarks share."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import psutil

import metriclab
from metriclab.data.dataset import Dataset
from metriclab.reading.samples import SAMPLES

Row = tuple[str, str]  # what, and its figure
HEADER = ("What", "Measured")


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median of processor time, after a run to warm up."""
    times = []
    for _ in range(repeats + 1):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return statistics.median(times[1:])


def wait_until_idle(server: subprocess.Popen) -> None:
    """Until a fresh server has prepared UMAP, so that figures do not depend on numba's cache."""
    process = psutil.Process(server.pid)

    def spent() -> float:
        return sum(child.cpu_times().user for child in process.children())

    earlier = 0.0
    while not earlier or spent() - earlier > 0.02:
        earlier = spent()
        time.sleep(2)


def data_folder(purpose: str | None) -> Path:
    parser = argparse.ArgumentParser(description=purpose)
    parser.add_argument("folder", type=Path, help="holds a folder for each benchmark data set")
    return parser.parse_args().folder


def load(folder: Path, name: str) -> Dataset:
    return metriclab.load_sample(name) if name in SAMPLES else metriclab.load(folder / name)


def shown_rows(codes: np.ndarray, labels: float, seed: int) -> np.ndarray:
    """A random choice of so many rows of each class, or of that share of each, as a mask."""
    rng, shown = np.random.default_rng(seed), np.zeros(len(codes), bool)
    for code in range(codes.max() + 1):
        members = rng.permutation(np.flatnonzero(codes == code))
        shown[members[: round(labels * len(members) if labels < 1 else labels)]] = True
    return shown


def environment(name: str, packages: Sequence[str]) -> Path:
    """The Python of a virtual environment beside the source, for a rival that we do not ship."""
    folder = Path(__file__).resolve().parents[1] / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def print_table(rows: Iterable[Sequence[str]], header: Sequence[str] = HEADER) -> None:
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
