"""Which data set a visitor is working on."""

import streamlit as st

from metriclab.data.dataset import Dataset, TaskData
from metriclab.explore.examples import FIRST_SAMPLE, OPENING
from metriclab.explore.workspace import Workspace
from metriclab.reading.samples import SAMPLES
from metriclab.ui.widgets.state import PageState, forget_pages
from metriclab.ui.workspaces import sample_workspace, started_with

OWN = "yours"


def current() -> Dataset:
    return _workspace(_current_name()).data


def current_title() -> str:
    return _workspace(_current_name()).title


def adopt(data: Dataset, title: str, load_call: str) -> None:
    """Make an upload the data set of every page that can use it."""
    st.session_state["own_workspace"] = Workspace(data, title, load_call)
    st.session_state["data_name"] = st.session_state["chosen_data"] = OWN
    forget_pages()


def forget_own() -> None:
    """The upload is gone, so every page returns to the data that it had before."""
    if st.session_state.pop("own_workspace", None) is not None:
        st.session_state.pop("data_name", None)
        st.session_state.pop("chosen_data", None)
        forget_pages()


def choose_data(state: PageState, fallback: str = FIRST_SAMPLE, tasks: bool = True) -> Workspace:
    """The data set selector. Changing it resets the page's other settings, and carries over to
    the other pages."""
    own = _own_workspace()
    names = [name for name, sample in SAMPLES.items() if tasks or not sample.has_tasks]
    if own and (tasks or not isinstance(own.data, TaskData)):
        names.insert(0, OWN)
    default = OWN if OWN in names else fallback
    _share_choice(state, names, default)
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
    state.memory["data"] = name
    if name == fallback == FIRST_SAMPLE and state.linked.get("data") != [name]:
        state.suggest(**OPENING)
    if name != OWN:
        st.caption(f"{SAMPLES[name].about} *{SAMPLES[name].credit}*")
    return _workspace(name)


def _share_choice(state: PageState, names: list[str], default: str) -> None:
    """A choice made on this page goes out to the others, and one made there comes in."""
    here, chosen = state.text("data"), st.session_state.get("chosen_data")
    if here in names and here != state.memory.get("data"):
        if chosen or here != default:
            st.session_state["chosen_data"] = here
    elif chosen in names and chosen != (here or default):
        state.restart()
        state.set(data=chosen)


def _own_workspace() -> Workspace | None:
    return st.session_state.get("own_workspace") or next(iter(started_with), None)


def _current_name() -> str:
    return st.session_state.get("data_name", OWN if started_with else FIRST_SAMPLE)


def _workspace(name: str) -> Workspace:
    own = _own_workspace()
    return own if own and name == OWN else sample_workspace(name)
