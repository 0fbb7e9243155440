"""The wait for t-SNE and UMAP on a server that has just been installed."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.generated import linked
from benchmarks.harness import Row, print_table
from benchmarks.live import our_redraw_ms
from tests.browser.driver import Visitor, app_server, chromium

N_POINTS = 5000
ASKED_AFTER = 90  # seconds from the start
COMPILING_AFTER = 20


def seconds_to_project(visitor: Visitor, name: str) -> float:
    started = time.perf_counter()
    visitor.page.get_by_text(name, exact=True).click()
    for side in ("before", "after"):
        visitor.chart(side).get_by_text(f"{name} axis 1").wait_for()
    return time.perf_counter() - started


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        linked(path := Path(scratch, "data"), N_POINTS)
        nothing_compiled = os.environ | {"NUMBA_CACHE_DIR": str(Path(scratch, "numba"))}
        with app_server(path, env=nothing_compiled) as server:
            started = time.monotonic()
            opening = f"{server.url}/?data=nouns&n_labels=24&holdout=entities"
            visitor = Visitor(browser, opening)
            time.sleep(max(started + COMPILING_AFTER - time.monotonic(), 0))
            busy = our_redraw_ms(visitor, "alpha")
            time.sleep(max(started + ASKED_AFTER - time.monotonic(), 0))
            wait = seconds_to_project(visitor, "UMAP")
            yield f"The first UMAP, asked for {ASKED_AFTER} s after the start", f"{wait:.1f} s"
            visitor.page.close()
            visitor = Visitor(browser, f"{opening}&seed=2")
            ratio = busy / our_redraw_ms(visitor, "alpha")
            yield "Slider to plot while UMAP compiles, over the time afterwards", f"{ratio:.2f}"
            visitor.page.close()
            for name in ("t-SNE", "UMAP"):
                visitor = Visitor(browser, server.url)
                wait = seconds_to_project(visitor, name)
                yield f"{name} of both plots, {N_POINTS:,} points", f"{wait:.1f} s"
                visitor.page.close()


if __name__ == "__main__":
    print_table(measure())
