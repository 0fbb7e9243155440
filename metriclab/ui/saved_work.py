"""Between a visitor's pages and an analysis file."""

from collections.abc import Callable

import streamlit as st

from metriclab.explore.analysis import Analysis, analysis_bytes
from metriclab.explore.experiment import Experiment
from metriclab.explore.pins import pin_of
from metriclab.explore.workspace import Workspace
from metriclab.ui.desk import desk

OWN = "yours"  # what links call the visitor's own data


def analysis_file(workspace: Workspace, experiment: Experiment) -> Callable[[], bytes]:
    """Every page that shows this data is saved. The function may run outside the script."""
    name, pages, own = st.session_state["data_name"], st.session_state["pages"], desk()

    def content() -> bytes:
        saved = {}
        for page, (_, memory) in pages.items():
            if memory.get("link", {}).get("data") == [name]:
                saved[page] = {"link": memory["link"], "pinned": own.pinned(page, workspace)}
        settings = pin_of(experiment)
        del settings["method"]
        if workspace.relations_are_tasks:
            settings["transfer"] = True
        parts = settings, own.judged(workspace), workspace.title, saved
        return analysis_bytes(Analysis(workspace.data, *parts))

    return content


def restore_pages(analysis: Analysis, workspace: Workspace) -> None:
    """A file that the library wrote has no pages, so its settings stand for the first page's."""
    page = "transfer" if workspace.job.transfer or "transfer" in analysis.settings else "relational"
    link = {name: value for name, value in analysis.settings.items() if value is not None}
    pages: dict[str, tuple[dict, dict]] = {}
    for name, saved in (analysis.pages or {page: {"link": link}}).items():
        texts = {
            setting: list(map(str, value if isinstance(value, list | tuple) else [value])) or [""]
            for setting, value in saved["link"].items()
        }
        desk().pinner(name, workspace)(saved.get("pinned"))
        pages[name] = texts | {"data": [OWN]}, {}
    st.session_state["pages"], st.session_state["link_read"] = pages, True
