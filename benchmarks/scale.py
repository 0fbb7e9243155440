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

from benchmarks.generated import linked
from benchmarks.harness import Row, data_folder, print_table
from benchmarks.live import our_redraw_ms
from tests.browser.driver import Visitor, app_server, chromium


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
        tenth, _ = sets = [Path(scratch, str(n)) for n in (100_000, 1_000_000)]
        with ProcessPoolExecutor(1) as elsewhere:  # a child's peak memory starts at its parent's
            list(elsewhere.map(linked, sets, [int(path.name) for path in sets]))
        predicting = command("predict", folder / "elite_paper", "--out", out.with_suffix(".csv"))
        yield "`predict`, elite_paper", shown(*predicting)
        for name, flags in {
            "predict": ["--out", out.with_suffix(".csv")],
            "fit": ["--out", out.with_suffix(".npz")],
            "evaluate": [],
        }.items():
            figures = (shown(*command(name, path, *flags)) for path in sets)
            yield f"`{name}`, 100,000 and 1,000,000 entities", "; ".join(figures)
        with chromium() as browser, app_server(tenth) as server:
            for path, slider in (("", "alpha"), ("transfer", "lambda 1")):
                visitor = Visitor(browser, f"{server.url}/{path}")
                measured = f"{our_redraw_ms(visitor, slider):.0f} ms"
                yield (
                    f"Slider to plot at 100,000 entities, {path or 'relational'} page",
                    measured,
                )
                visitor.page.close()


if __name__ == "__main__":
    print_table(measure(data_folder(__doc__)))
