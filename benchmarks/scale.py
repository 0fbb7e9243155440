"""Time and memory of the command and the page on large generated data."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.generated import linked, tasks, texts
from benchmarks.harness import Row, data_folder, print_table, wait_until_idle
from benchmarks.live import our_redraw_ms
from tests.browser.driver import Visitor, app_server, chromium

SHAPES = {
    "100,000 entities": partial(linked, n=100_000),
    "1,000,000 entities": partial(linked, n=1_000_000),
    "100,000 entities in 4,000 classes": partial(linked, n=100_000, n_classes=4000),
    "100,000 entities with 50 labels": partial(linked, n=100_000, n_labels=50),
    "100,000 texts": partial(texts, n=100_000),
    "100,000 rows in 200 tasks": partial(tasks, n=100_000, n_tasks=200),
}


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float  # at the peak

    def __str__(self) -> str:
        return "{:.0f} s ({:.0f} s of processor time), {:.1f} GB".format(*self)


def command(*arguments: object) -> Cost:
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "metriclab", *map(str, arguments)], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    spent = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, spent, usage.ru_maxrss * 1024 / 1e9)


def written(scratch: str, name: str, write: Callable[[Path], None]) -> Path:
    """Another process writes the data, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1) as elsewhere:
        elsewhere.submit(write, path := Path(scratch, name)).result()
    return path


def measure(folder: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        table, model = (["--out", Path(scratch, name)] for name in ("out.csv", "out.npz"))
        yield "`predict`, elite_paper", str(command("predict", folder / "elite_paper", *table))
        paths = {shape: written(scratch, shape, write) for shape, write in SHAPES.items()}
        for shape, path in paths.items():
            yield f"`predict`, {shape}", str(command("predict", path, *table))
        for shape in list(SHAPES)[:2]:
            yield f"`fit`, {shape}", str(command("fit", paths[shape], *model))
            yield f"`evaluate`, {shape}", str(command("evaluate", paths[shape]))
        with chromium() as browser, app_server(paths["100,000 entities"]) as server:
            wait_until_idle(server)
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
