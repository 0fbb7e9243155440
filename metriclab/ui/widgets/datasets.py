"""Which data set a visitor is working on."""

import streamlit as st

from metriclab.data.dataset import Dataset, TaskData
from metriclab.explore.workspace import Workspace
from metriclab.reading.samples import SAMPLES
from metriclab.ui.widgets.state import PageState, forget_pages
from metriclab.ui.workspaces import FIRST_SAMPLE, sample_workspace, started_with

OWN = "yours"


def current() -> Dataset:
    return _workspace(_current_name()).data


def current_title() -> str:
    return _workspace(_current_name()).title


def adopt(data: Dataset, title: str, load_call: str) -> None:
    """Make an upload the data set of every page that can use it."""
    st.session_state["own_workspace"] = Workspace(data, title, load_call)
    st.session_state["data_name"] = OWN
    forget_pages()


def forget_own() -> None:
    """The upload is gone, so every page returns to the data that it had before."""
    if st.session_state.pop("own_workspace", None) is not None:
        st.session_state.pop("data_name", None)
        forget_pages()


def choose_data(state: PageState, fallback: str = FIRST_SAMPLE, tasks: bool = True) -> Workspace:
    """The data set selector. Changing it resets the page's other settings."""
    own = _own_workspace()
    names = [name for name, sample in SAMPLES.items() if tasks or not sample.has_tasks]
    if own and (tasks or not isinstance(own.data, TaskData)):
        names.insert(0, OWN)
    last = st.session_state.get("data_name")
    default = (
        OWN if OWN in names else last if last in names and fallback == FIRST_SAMPLE else fallback
    )
    name = state.choice(
        st.selectbox,
        "data",
        "Data set",
        names,
        default,
        resets=None,
        format_func=lambda n: f"Your data: {own.title}" if own and n == OWN else SAMPLES[n].title,
        help="A sample, or your own files from the Data page.",
    )
    st.session_state["data_name"] = name
    if name != OWN:
        st.caption(f"{SAMPLES[name].about} *{SAMPLES[name].credit}*")
    return _workspace(name)


def _own_workspace() -> Workspace | None:
    return st.session_state.get("own_workspace") or next(iter(started_with), None)


def _current_name() -> str:
    return st.session_state.get("data_name", OWN if started_with else FIRST_SAMPLE)


def _workspace(name: str) -> Workspace:
    own = _own_workspace()
    return own if own and name == OWN else sample_workspace(name)
