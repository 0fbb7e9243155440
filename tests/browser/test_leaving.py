"""What a visitor leaves behind on the server."""

import os
import sys
import time

from tests.browser.driver import free_port, running
from tests.browser.test_upload import upload

# The app, leaving a file for each data set that it lets go of.
WATCHED_APP = """
import weakref
from pathlib import Path
from metriclab import cli
from metriclab.ui.server import memory
from metriclab.ui.widgets import datasets

def adopt(data, *rest, adopt=datasets.adopt):
    weakref.finalize(data, Path(data.features.columns[0]).touch)
    adopt(data, *rest)

datasets.adopt, memory.TIDY_SECONDS = adopt, 0.3
cli.main()
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_uploads_are_released_and_a_sweep_ends_with_its_tab(visit, tmp_path):
    port = free_port()
    command = [sys.executable, "-c", WATCHED_APP, "app", "--port", str(port), "--no-browser"]
    brief = os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}
    with running(command, port, cwd=tmp_path, env=brief) as server:
        visitor = visit("data", server.url)
        rows = "".join(f"{i % 7}.5,{i * i % 31}.5,{'ab'[i % 2]}\n" for i in range(3000))
        upload(visitor, entities=f"first,x,label\n{rows}")
        visitor.click("entities.csv")
        upload(visitor, entities=f"second,y,label\n{rows}")

        visitor.page.get_by_role("link", name="Compare").click()
        visitor.page.get_by_text("Heat map").click()
        visitor.page.get_by_text("Sweeping").wait_for()
        eventually((tmp_path / "first").exists)
        assert not (tmp_path / "second").exists()
        visitor.page.close()
        eventually((tmp_path / "second").exists)  # which a sweep that ran on would prevent
        assert len(visit("?data=countries", server.url).points("after")) == 187
