"""How long a million links take to load, against pandas reading the same file as text."""

import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import metriclab
from benchmarks.harness import Row, print_table

LINKS = 1_000_000
ENTITIES = 100_000
REPEATS = 3


def measure() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    sources, targets = np.char.add("n", rng.integers(ENTITIES, size=(2, LINKS)).astype(str))
    relations = rng.choice(["cites", "follows"], LINKS)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "links.csv")
        links = pd.DataFrame({"source": sources, "target": targets, "relation": relations})
        links.to_csv(path, index=False)
        readers = (lambda: metriclab.load(path), lambda: pd.read_csv(path, dtype=str))
        # In turns, so that a busy spell on the machine slows both.
        seconds = [[timeit.timeit(read, number=1) for read in readers] for _ in range(REPEATS)]
    ours, theirs = np.min(seconds, axis=0)
    measured = f"{ours / theirs:.2f}× ({ours:.2f} s against {theirs:.2f} s)"
    yield "Loading a million links, against pandas.read_csv as text", measured


if __name__ == "__main__":
    print_table(measure())
