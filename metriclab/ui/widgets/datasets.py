"""Which data set a visitor is working on."""

from collections.abc import Mapping, Sequence

import streamlit as st

from metriclab.data.dataset import Dataset, TaskData
from metriclab.explore.analysis import Analysis
from metriclab.explore.examples import FIRST_SAMPLE, OPENING
from metriclab.explore.workspace import Workspace
from metriclab.reading.samples import SAMPLES
from metriclab.ui.desk import desk
from metriclab.ui.saved_work import OWN, restore_pages
from metriclab.ui.widgets.state import PageState, forget_pages
from metriclab.ui.workspaces import sample_workspace, started_analysis, started_with, workspace_of


def current() -> Dataset:
    return _workspace(_current_name()).data


def current_title() -> str:
    return _workspace(_current_name()).title


def adopt(data: Dataset, title: str, load_call: str) -> None:
    """Make an upload the data set of every page that can use it."""
    desk().workspace = Workspace(data, title, load_call)
    st.session_state["data_name"] = st.session_state["chosen_data"] = OWN
    forget_pages()


def open_analysis(analysis: Analysis, name: str) -> None:
    """It takes the place of an upload, and of what the pages showed."""
    workspace = desk().workspace = workspace_of(analysis, name)
    desk().upload = None
    desk().keeper(workspace)(analysis.judgements)
    st.session_state["data_name"] = st.session_state["chosen_data"] = OWN
    restore_pages(analysis, workspace)


def greet() -> None:
    """Called before a session's first page. An analysis that the app was started with is laid out,
    unless a link says what to show."""
    if "pages" not in st.session_state and started_analysis and desk().workspace is None:
        if not desk().has_seen(started_with[0]):
            desk().keeper(started_with[0])(started_analysis[0].judgements)
        if not st.query_params:
            restore_pages(started_analysis[0], started_with[0])


def lost_work(link: Mapping[str, Sequence[str]]) -> str:
    """What a link speaks of that this browser no longer has, or never had."""
    kept = (
        "kept for the browser that brought {0}, until two minutes after its last tab closes or the "
        "app stops, and a link never carries {0}. A saved analysis keeps everything."
    )
    if OWN in link.get("data", ()) and _own_workspace() is None:
        return f"**Your data is not here, so a sample is shown.** An upload is {kept.format('it')}"
    if "edited" in link and not desk().judgements:
        return f"**The judgements are not here.** They are {kept.format('them')}"
    return ""


def forget_own() -> None:
    """The upload is gone, so every page returns to the data that it had before."""
    if desk().workspace is not None:
        desk().workspace = None
        st.session_state.pop("data_name", None)
        st.session_state.pop("chosen_data", None)
        st.query_params.pop("data", None)  # or it would be reported as lost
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
    if own and OWN not in names:
        st.info("Your data has tasks, so it is on the Transfer and Compare pages.")
    if name != OWN:
        st.caption(f"{SAMPLES[name].about} *{SAMPLES[name].credit}*")
    workspace = _workspace(name)
    if state.memory.setdefault("rows", id(workspace)) != id(workspace):  # another tab replaced it
        state.drop("selected", "reviewed_with", "rows")
    if desk().judged(workspace):
        state.mark("edited")
    return workspace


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
    return desk().workspace or next(iter(started_with), None)


def _current_name() -> str:
    return st.session_state.get("data_name", OWN if _own_workspace() else FIRST_SAMPLE)


def _workspace(name: str) -> Workspace:
    own = _own_workspace()
    return (own or sample_workspace(FIRST_SAMPLE)) if name == OWN else sample_workspace(name)
