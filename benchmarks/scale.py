"""Time and memory of the command and the page on large generated data."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import Row, data_folder, print_table
from benchmarks.live import our_redraw_ms
from tests.browser.driver import Visitor, app_server, chromium

N_CLASSES = 5


def generate(folder: Path, n: int) -> None:
    """20 features, five links an entity, ten huge groups, and a fifth of the labels blank."""
    rng = np.random.default_rng(n)
    codes = np.arange(n) % N_CLASSES
    features = rng.normal(size=(n, 20)) + 0.3 * rng.normal(size=(N_CLASSES, 20))[codes]
    labels = pd.Series(np.array(list("abcde"))[codes]).mask(rng.permutation(n) < n // 5)
    sources, targets = rng.integers(n, size=(2, 5 * n))
    targets = np.where(rng.random(5 * n) < 0.3, targets - codes[targets] + codes[sources], targets)
    groups = np.where(rng.random(n) < 0.2, codes, rng.integers(10, size=n))
    tables = {
        "entities": {
            "id": np.arange(n),
            **{f"x{i}": x.round(4) for i, x in enumerate(features.T)},
            "label": labels,
        },
        "relations": {"source": sources, "target": targets, "relation": pa.repeat("link", 5 * n)},
        "memberships": {"id": np.arange(n), "group": groups, "relation": pa.repeat("club", n)},
    }
    folder.mkdir()
    for name, columns in tables.items():
        csv.write_csv(pa.table(columns), folder / f"{name}.csv")


def command(*arguments: object) -> np.ndarray:
    """Seconds and peak GB of one run."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "metriclab", *map(str, arguments)], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return np.array([time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9])


def measure(folder: Path) -> Iterator[Row]:
    shown = "{:.0f} s, {:.1f} GB".format
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        tenth, _, whole = sets = [Path(scratch, str(n)) for n in (100_000, 200_000, 1_000_000)]
        with ProcessPoolExecutor(1) as elsewhere:  # a child's peak memory starts at its parent's
            list(elsewhere.map(generate, sets, [int(path.name) for path in sets]))
        seconds = command("predict", folder / "elite_paper", "--out", out)[0]
        yield "`predict` with tuning, elite_paper", f"{seconds:.1f} s", "≤ 10 s"
        fits = [command("fit", path, "--out", out) for path in sets]
        yield "`fit`, 1,000,000 entities and 5,000,000 links", shown(*fits[2]), "≤ 60 s, 4 GB"
        yield "`fit`, 200,000 entities", shown(*fits[1]), "≤ 1.5 GB"
        scores = [command("evaluate", path) for path in (tenth, whole)]
        for name, (small, large) in {"fit": fits[::2], "evaluate": scores}.items():
            growth = "{:.1f}× time, {:.1f}× memory".format(*large / small)
            yield (
                f"`{name}`, from 100,000 to 1,000,000 entities",
                f"{growth} (to {shown(*large)})",
                "≤ 12×",
            )
        predicting = command("predict", whole, "--out", out)
        yield "`predict`, 200,000 blank labels, exact neighbours", shown(*predicting), "≤ 300 s"
        with chromium() as browser, app_server(tenth) as server:
            for path, slider in (("", "alpha"), ("transfer", "lambda 1")):
                visitor = Visitor(browser, f"{server.url}/{path}")
                measured = f"{our_redraw_ms(visitor, slider):.0f} ms"
                yield (
                    f"Slider to plot at 100,000 entities, {path or 'relational'} page",
                    measured,
                    "≤ 1 s",
                )
                visitor.page.close()


if __name__ == "__main__":
    print_table(measure(data_folder(__doc__)))
