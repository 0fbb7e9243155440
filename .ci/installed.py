"""Run in a clean environment outside the checkout: the installed command must serve the app."""

import json
import subprocess
import sys
from pathlib import Path

import metriclab
from metriclab.locations import SAMPLE_FOLDER
from tests.browser.driver import Visitor, chromium, free_port, running

assert Path(metriclab.__file__).is_relative_to(sys.prefix), metriclab.__file__
command = Path(sys.executable).with_name("metriclab")

printed = subprocess.check_output(
    [command, "evaluate", SAMPLE_FOLDER / "countries", "--no-tune", "--json"]
)
assert json.loads(printed)[-1]["accuracy"] > 0.8

port = free_port()
with (
    chromium() as browser,
    running([command, "app", "--port", str(port), "--no-browser"], port) as app,
):
    assert Visitor(browser, app.url).answer().startswith("Yes.")
print(f"{sys.prefix}: evaluate and the app work")
