"""Thirty visitors on one server, on loopback, and the server's memory over many uses.

Thirty browsers would starve the server of the machine's cores, so each visitor here speaks
Streamlit's protocol directly and sends what the page's sliders send.

With `--quick`, the memory is not measured.
"""

import json
import random
import sys
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

import metriclab
from benchmarks.harness import Row, print_table, wait_until_idle
from metriclab.explore.examples import FIRST_SAMPLE, OPENING
from metriclab.reading.samples import SAMPLES
from tests.browser.driver import Visitor, app_server, chromium

N_VISITORS, PAUSE, DURATION = 30, 5, 300
SESSION_LIFETIME = 120  # seconds for which Streamlit keeps a closed tab's session


class Pupil:
    def __init__(self, url: str, socket, sample: str) -> None:
        self.url, self.socket, self.sample, self.revision = url, socket, sample, 0
        self.opening = OPENING if sample == FIRST_SAMPLE else {}
        self.rerun()

    def move(self, rng: random.Random) -> tuple[float, float]:
        """Seconds until the plot, and until the numbers too. One slider goes anywhere."""
        started, moved = time.perf_counter(), rng.choice(self.panel["sliders"])
        places = {slider["name"]: slider["place"] for slider in self.panel["sliders"]}
        places[moved["name"]] = rng.randrange(len(moved["stops"]))
        self.values = {
            slider["name"]: None if slider["texts"][place] == "all" else slider["stops"][place]
            for slider, place in zip(self.panel["sliders"], places.values(), strict=True)
        }
        address = f"{self.url}/metriclab/preview/{self.panel['token']}"
        with urllib.request.urlopen(address, json.dumps(places).encode()) as response:
            assert "after" in json.load(response)
        drawn = time.perf_counter() - started
        self.revision += 1
        self.rerun({"rested": {"places": places, "revision": self.revision}})
        return drawn, time.perf_counter() - started

    def rerun(self, sliders: dict | None = None) -> None:
        request = BackMsg()
        request.rerun_script.query_string = urlencode({"data": self.sample, **self.opening})
        request.rerun_script.page_name = "transfer" if SAMPLES[self.sample].has_tasks else ""
        if sliders:
            request.rerun_script.widget_states.widgets.add(
                id=self.panel_id, json_value=json.dumps(sliders)
            )
        self.socket.send(request.SerializeToString())
        self.scores = []
        while not (reply := ForwardMsg.FromString(self.socket.recv(120))).HasField(
            "script_finished"
        ):
            element = reply.delta.new_element
            assert not element.HasField("exception")
            if element.HasField("metric"):
                self.scores.append(element.metric.body)
            if element.bidi_component.component_name == "metriclab_sliders":
                self.panel_id, self.panel = (
                    element.bidi_component.id,
                    json.loads(element.bidi_component.json),
                )

    def has_own_result(self) -> bool:
        settings = {name: v for name, v in self.opening.items() if name != "projection"}
        data = metriclab.load_sample(self.sample)
        *_, result = metriclab.evaluate(data, tune=False, **settings | self.values)
        if result.error:  # if the metric vanished on the plotted split, there is only a sentence
            return not self.scores or "none" in self.scores
        return f"{result.accuracy:.1%} ± {100 * result.std:.1f}" in self.scores


@contextmanager
def pupil_of(url: str, sample: str) -> Iterator[Pupil]:
    with connect(
        f"ws{url[4:]}/_stcore/stream", max_size=None, proxy=None, ping_interval=None
    ) as socket:
        yield Pupil(url, socket, sample)


def lesson(url: str, samples: list[str], duration: float) -> Iterator[Row]:
    def attend(seat: int) -> tuple[Pupil, list]:
        rng, times = random.Random(seat), []
        time.sleep(PAUSE * seat / N_VISITORS)
        with pupil_of(url, samples[seat % len(samples)]) as pupil:
            end = time.monotonic() + duration
            while time.monotonic() < end:
                times.append(pupil.move(rng))
                time.sleep(max(PAUSE - times[-1][1], 0))
        return pupil, times

    with ThreadPoolExecutor(N_VISITORS) as room:
        pupils, times = zip(*room.map(attend, range(N_VISITORS)), strict=True)
    plots, numbers = (np.concatenate(times) <= 1).mean(axis=0)
    own = sum(pupil.has_own_result() for pupil in pupils)
    where = samples[0] if len(samples) == 1 else f"{len(samples)} samples"
    what = f"{N_VISITORS} visitors for {duration} s on {where}"
    slow = np.percentile(np.concatenate(times)[:, 1], 95)
    yield (
        f"{what}: plots, and settled numbers, within 1 s",
        f"{plots:.1%}, {numbers:.1%} (95% within {slow:.1f} s)",
    )
    yield f"{what}: last result equal to the library's", f"{own} of {N_VISITORS}, no error"


def megabytes(server) -> str:
    return f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f}"


def memory_over_moves(server) -> Iterator[Row]:
    sizes, rng = [], random.Random(0)
    with pupil_of(server.url, "countries") as pupil:
        for _ in range(4):
            for _ in range(500):
                pupil.move(rng)
            sizes.append(megabytes(server))
    yield "Server MB after 500, 1,000, 1,500 and 2,000 moves", ", ".join(sizes)


def memory_over_uploads(server) -> Iterator[Row]:
    sizes = []
    with chromium() as browser:
        for upload in range(50):
            if upload % 10 == 0:
                visitor = Visitor(browser, f"{server.url}/data")
            if not upload:
                before = megabytes(server)
            values = np.random.default_rng(upload).normal(size=(20_000, 20))
            table = pd.DataFrame(values).add_prefix("x").assign(label=values[:, 0] > 0)
            file = {
                "name": "entities.csv",
                "mimeType": "text/csv",
                "buffer": table.to_csv(index=False).encode(),
            }
            visitor.page.locator("input[type=file]").set_input_files(file)
            visitor.page.get_by_text("Train on this data").wait_for()
            visitor.settle()
            visitor.click("entities.csv")  # removes it
            if upload % 10 == 9:
                sizes.append(megabytes(server))
                visitor.page.close()
    time.sleep(SESSION_LIFETIME + 15)
    yield (
        "Server MB at first; after each ten of 50 uploads of 8 MB; after the visitors leave",
        f"{before}; {', '.join(sizes)}; {megabytes(server)}",
    )


def lessons() -> Iterator[Row]:
    with app_server() as server:
        wait_until_idle(server)
        yield from lesson(server.url, list(SAMPLES), DURATION)
        yield from lesson(server.url, [FIRST_SAMPLE], DURATION // 5)


def measure() -> Iterator[Row]:
    yield from lessons()
    for memory in (memory_over_moves, memory_over_uploads):
        with app_server() as server:
            yield from memory(server)


if __name__ == "__main__":
    print_table(lessons() if "--quick" in sys.argv else measure())
