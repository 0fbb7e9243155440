"""Seconds for each feature through the library, the command and the page, on generated data."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import metriclab
from benchmarks.harness import print_table
from benchmarks.scale import command, generate
from metriclab.learners.registry import METHODS
from tests.browser.driver import Visitor, app_server, chromium

SIZES = (500, 100_000)
TABS = ("Which relation helps?", "Fixed and broken", "Distances", "Morph", "Export")
PATIENCE = 600_000  # ms

Times = dict[str, float]

RELATIONAL_METHODS = [name for name, method in METHODS.items() if method.learns_from != "tasks"]


def once(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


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
        "Fit": partial(metriclab.fit, data, tune=False),
        "Transform": partial(model.transform, data),
    }
    return {name: once(work) for name, work in features.items()}


def through_command(path: Path) -> Times:
    model, table = path.with_suffix(".npz"), path.with_suffix(".csv")
    every = [f"--method={method}" for method in RELATIONAL_METHODS]
    features = {
        "Score MRML": ["evaluate", path, "--no-tune"],
        "Tune and score": ["evaluate", path],
        "Compare every method": ["evaluate", path, "--no-tune", *every],
        "Predict": ["predict", path, "--no-tune", "--out", table],
        "Fit": ["fit", path, "--no-tune", "--out", model],
        "Transform": ["transform", model, path, "--out", table],
    }
    return {name: command(*arguments)[0] for name, arguments in features.items()}


def through_page(path: Path) -> Times:
    """One visitor's tour, so a step may reuse what an earlier one computed."""
    with chromium() as browser, app_server(path) as server:
        visitor = Visitor(browser, f"{server.url}/data")
        page = visitor.page
        page.set_default_timeout(PATIENCE)

        def pick(text: str) -> None:
            page.get_by_text(text, exact=True).click()
            visitor.settle()

        def project(name: str) -> None:
            pick(name)
            visitor.chart("after").get_by_text(f"{name} axis 1").wait_for()

        def insist(open_view: Callable[[], None]) -> None:
            open_view()
            if page.get_by_text("Run anyway").count():
                visitor.click("Run anyway")

        times = {"Score MRML": once(partial(visitor.click, "Relational", "link"))}
        times["Predict"] = once(partial(visitor.click, "Predict", "tab"))
        times["The slowest other tab"] = max(once(partial(visitor.click, t, "tab")) for t in TABS)
        times |= {name: once(partial(project, name)) for name in ("t-SNE", "UMAP")}
        pick("PCA")
        times["Tune and score"] = once(partial(visitor.click, "Tune"))
        times["Transfer from relations"] = once(partial(visitor.click, "Transfer", "link"))
        times["Compare every method"] = once(
            partial(insist, partial(visitor.click, "Compare", "link"))
        )
        views = ("Sweep", "Heat map")
        return times | {name: once(partial(insist, partial(pick, name))) for name in views}


WAYS = {"library": through_library, "command": through_command, "page": through_page}


def rows() -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        columns = []
        for size in SIZES:
            generate(path := Path(scratch, str(size)), size)
            columns += [way(path) for way in WAYS.values()]
    for name in dict.fromkeys(name for column in columns for name in column):
        yield [name, *(f"{column[name]:.2f}" if name in column else "" for column in columns)]


def main() -> None:
    print_table(rows(), ["Feature", *(f"{size:,}: {way}" for size in SIZES for way in WAYS)])


if __name__ == "__main__":
    main()
