"""Processor seconds for each feature through the library, the command and the page.

The arguments are the numbers of generated entities.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import psutil

import metriclab
from benchmarks.generated import linked
from benchmarks.harness import print_table, wait_until_idle
from benchmarks.scale import command
from metriclab.learners.registry import METHODS
from tests.browser.driver import Visitor, app_server, chromium

SIZES = (500, 100_000)
TABS = ("Which relation helps?", "Fixed and broken", "Distances", "Morph", "Export")
PATIENCE = 600_000  # ms

Times = dict[str, float]

RELATIONAL_METHODS = [name for name, method in METHODS.items() if method.learns_from != "tasks"]


def spent(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    started = clock()
    work()
    return clock() - started


def server_time(pid: int) -> float:
    """Of the server and its workers, whether they still run or have ended."""
    server = psutil.Process(pid)
    return sum(sum(process.cpu_times()[:4]) for process in (server, *server.children()))


def through_library(path: Path) -> Times:
    data = metriclab.load(path)
    evaluate, model = partial(metriclab.evaluate, data), metriclab.fit(data, tune=False)
    features = {
        "Read": partial(metriclab.load, path),
        "Score MRML": partial(evaluate, tune=False),
        "Tune and score": evaluate,
        "Compare every method": partial(evaluate, RELATIONAL_METHODS, tune=False),
        "Transfer from relations": partial(evaluate, transfer=True, tune=False),
        "Predict": partial(metriclab.predict, data, tune=False),
        "Fit and save": lambda: metriclab.save_model(
            metriclab.fit(data, tune=False), path.with_suffix(".npz")
        ),
        "Similar rows": partial(model.similar, data, data.ids[0]),
        "Review labels": partial(metriclab.review, data),
        "Transform": partial(model.transform, data),
    }
    return {name: spent(work) for name, work in features.items()}


def through_command(path: Path) -> Times:
    model, table = path.with_suffix(".npz"), path.with_suffix(".csv")
    every = [f"--method={method}" for method in RELATIONAL_METHODS]
    features = {
        "Score MRML": ["evaluate", path, "--no-tune"],
        "Tune and score": ["evaluate", path],
        "Compare every method": ["evaluate", path, "--no-tune", *every],
        "Predict": ["predict", path, "--no-tune", "--out", table],
        "Fit and save": ["fit", path, "--no-tune", "--out", model],
        "Similar rows": ["similar", path, 0, "--model", model],
        "Review labels": ["review", path, "--out", table],
        "Transform": ["transform", model, path, "--out", table],
    }
    return {name: command(*arguments).processor_seconds for name, arguments in features.items()}


def through_page(path: Path) -> Times:
    """One visitor's tour, so a step may reuse what an earlier one computed."""
    with chromium() as browser, app_server(path) as server:
        wait_until_idle(server)
        once = partial(spent, clock=partial(server_time, server.pid))
        visitor = Visitor(browser, f"{server.url}/data")
        page = visitor.page
        page.set_default_timeout(PATIENCE)

        def pick(text: str) -> None:
            page.get_by_text(text, exact=True).click()
            visitor.settle()

        def project(name: str) -> None:
            pick(name)
            visitor.chart("after").get_by_text(f"{name} axis 1").wait_for()

        def tune() -> None:
            visitor.click("Tune")  # it goes on in the background, after the page has settled
            page.get_by_text("Nested score").wait_for()
            visitor.settle()

        def insist(open_view: Callable[[], None]) -> None:
            open_view()
            if page.get_by_text("Run anyway").count():
                visitor.click("Run anyway")

        times = {"Score MRML": once(partial(visitor.click, "Relational", "link"))}
        times["Predict"] = once(partial(visitor.click, "Predict", "tab"))
        times["The slowest other tab"] = max(once(partial(visitor.click, t, "tab")) for t in TABS)
        times |= {name: once(partial(project, name)) for name in ("t-SNE", "UMAP")}
        pick("PCA")
        times["Tune and score"] = once(tune)
        times["Transfer from relations"] = once(partial(visitor.click, "Transfer", "link"))
        times["Compare every method"] = once(
            partial(insist, partial(visitor.click, "Compare", "link"))
        )
        views = ("Sweep", "Heat map")
        return times | {name: once(partial(insist, partial(pick, name))) for name in views}


WAYS = {"library": through_library, "command": through_command, "page": through_page}


def rows(sizes: Sequence[int]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        columns = []
        for size in sizes:
            linked(path := Path(scratch, str(size)), size)
            columns += [way(path) for way in WAYS.values()]
    for name in dict.fromkeys(name for column in columns for name in column):
        yield [name, *(f"{column[name]:.1f}" if name in column else "" for column in columns)]


def main(sizes: Sequence[int] = SIZES) -> None:
    print_table(rows(sizes), ["Feature", *(f"{size:,}: {way}" for size in sizes for way in WAYS)])


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or SIZES)
