"""What every page is wrapped in."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from metriclab.errors import InputError
from metriclab.threads import single_blas_thread
from metriclab.ui.widgets.live import mark_settled
from metriclab.ui.widgets.state import PageState
from metriclab.ui.widgets.text import sentence


@contextmanager
def page(name: str) -> Iterator[PageState]:
    """Gives the page its state. Afterwards the link is written and the numbers count as settled."""
    state = PageState(name)
    with single_blas_thread(), explained():
        yield state
    state.write_link()
    mark_settled()


@contextmanager
def explained() -> Iterator[None]:
    """Data that cannot be learned from gets a sentence in place of what would have been drawn."""
    try:
        yield
    except InputError as error:
        st.warning(sentence(error), icon=":material/info:")
