"""From a slider's change to the redrawn plot, in Chromium, beside a stock Streamlit page."""

import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.harness import Row, data_folder, print_table, wait_until_idle
from tests.browser.driver import Visitor, app_server, chromium, free_port, running

MOVES = 5
# Resolves with the time from the event until every chart shows new points and a frame has passed.
WATCH = """([selector, event]) => {
    const signs = () => [...document.querySelectorAll(selector)].map(c => c._fullData?.[0]?.x?.[0])
    const old = signs()
    window.took = 0
    addEventListener(event, () => {
        const start = performance.now()
        const poll = () => {
            const now = signs()
            if (now.length == old.length && now.every((x, i) => x !== undefined && x !== old[i]))
                requestAnimationFrame(() => window.took = performance.now() - start)
            else requestAnimationFrame(poll)
        }
        poll()
    }, { once: true, capture: true })
}"""


def stock_server() -> AbstractContextManager:
    """It gets our server settings too, which make it faster than with Streamlit's defaults."""
    port, script = free_port(), Path(__file__).with_name("stock_page.py")
    command = [sys.executable, "-m", "streamlit", "run", script, f"--server.port={port}"]
    return running([*command, "--server.headless=true"], port, cwd=script.parents[1])


def redraw_ms(visitor: Visitor, track: dict, selector: str, event: str) -> float:
    """The median over clicks along a slider's track."""
    times = []
    for move in range(MOVES + 1):
        visitor.page.evaluate(WATCH, [selector, event])
        x = track["x"] + track["width"] * (0.15 + 0.7 * ((0.3 + move * 0.382) % 1))
        visitor.page.mouse.click(x, track["y"] + track["height"] / 2)
        times.append(visitor.page.wait_for_function("window.took").json_value())
        visitor.page.wait_for_timeout(500)
        visitor.settle()
    return statistics.median(times[1:])


def our_redraw_ms(visitor: Visitor, slider: str) -> float:
    return redraw_ms(
        visitor, visitor.slider(slider).bounding_box(), '[data-chart="after"]', "input"
    )


def stock_redraw_ms(browser, url: str, n_points: int) -> float:
    """The faster of SVG and WebGL, from the slider's release."""
    times = []
    for webgl in (False, True):
        visitor = Visitor(browser, f"{url}/?points={n_points}&charts=2&webgl={webgl}")
        visitor.page.wait_for_function("document.querySelectorAll('.js-plotly-plot').length == 2")
        slider, thumb = visitor.page.get_by_test_id("stSlider"), visitor.slider("alpha")
        track = slider.bounding_box() | {key: thumb.bounding_box()[key] for key in ("y", "height")}
        times.append(redraw_ms(visitor, track, ".js-plotly-plot", "pointerup"))
        visitor.page.close()
    return min(times)


def against_stock(browser, name: str, url: str, stock_url: str) -> Row:
    """Each slider in turn, from a fresh tab."""
    visitor = Visitor(browser, url)
    n_points = len(visitor.points("after"))
    sliders = visitor.page.locator(".live-sliders input:visible").evaluate_all(
        "inputs => inputs.map(input => input.ariaLabel)"
    )
    visitor.page.close()
    times = {}
    for slider in sliders:
        visitor = Visitor(browser, url)
        times[slider] = our_redraw_ms(visitor, slider)
        visitor.page.close()
    theirs = stock_redraw_ms(browser, stock_url, n_points)
    ratios = "; ".join(f"{slider} {ms / theirs:.2f}" for slider, ms in times.items())
    return f"Slider to plot, {name}, over a stock page's {theirs:.0f} ms", ratios


def redraws_a_second(visitor: Visitor) -> float:
    page, track = visitor.page, visitor.slider("alpha").bounding_box()
    visitor.read("after", "{ window.redraws = 0; c.on('plotly_react', () => redraws++) }")
    page.mouse.move(track["x"] + 20, track["y"] + 10)
    page.mouse.down()
    started = time.perf_counter()
    while (elapsed := time.perf_counter() - started) < 4:
        page.mouse.move(track["x"] + track["width"] * abs(elapsed % 2 - 1), track["y"] + 10)
    rate = page.evaluate("redraws") / elapsed
    page.mouse.up()
    return rate


def first_plot_seconds(browser, start, path: str) -> float:
    times = []
    for _ in range(3):
        page, started = browser.new_page(), time.perf_counter()
        with start() as server:
            page.goto(server.url + path, wait_until="commit")
            # This looks at every frame; wait_for_selector would look only twice a second.
            page.wait_for_function("document.querySelector('.js-plotly-plot .point')")
            times.append(time.perf_counter() - started)
            page.close()
    return statistics.median(times)


def measure(folder: Path) -> Iterator[Row]:
    cases = {
        "Relational as it opens": "",
        "Transfer as it opens": "transfer",
        "Countries": "?data=countries",
    }
    with chromium() as browser:
        with stock_server() as stock:
            with app_server() as ours:
                wait_until_idle(ours)
                for name, path in cases.items():
                    yield against_stock(browser, name, f"{ours.url}/{path}", stock.url)
                visitor = Visitor(browser, ours.url)
                yield "Redraws a second while α is dragged", f"{redraws_a_second(visitor):.0f}"
                visitor.page.close()
            with app_server(folder.resolve() / "elite_paper") as ours:
                wait_until_idle(ours)
                yield against_stock(browser, "elite_paper", ours.url, stock.url)
        ours = first_plot_seconds(browser, app_server, "/")
        theirs = first_plot_seconds(browser, stock_server, "/?points=187&charts=1")
        yield (
            "Command to first plot, over a stock page's",
            f"{ours / theirs:.2f} of {theirs:.1f} s",
        )


if __name__ == "__main__":
    print_table(measure(data_folder(__doc__)))
