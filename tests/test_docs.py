"""The examples in the docs run as they stand."""

import json
import re
import shlex
from pathlib import Path
from unittest.mock import patch

import pytest
from plotly.graph_objects import Figure

from metriclab.cli import main
from metriclab.learners.registry import METHODS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    """Those that use the samples and end by themselves."""
    lines = "".join(blocks(page, "sh")).splitlines()
    return [line for line in lines if re.match(r"metriclab (?!app).*sample_data", line)]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") or commands(p)], ids=lambda p: p.name
)
@patch.dict(METHODS)  # an example registers a method
def test_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    for command in commands(page):
        main(shlex.split(command, comments=True)[1:])


def test_the_notebook_runs_and_shows_something_in_every_cell():
    names = {}
    for cell in json.loads((ROOT / "docs" / "example.ipynb").read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            *steps, last = cell["source"]
            exec("".join(steps), names)
            shown = eval(last, names)
            assert isinstance(shown, tuple | Figure) or "<table" in shown._repr_html_()


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
