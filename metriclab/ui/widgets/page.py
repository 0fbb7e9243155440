"""What every page is wrapped in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from metriclab.errors import InputError
from metriclab.explore.examples import Example
from metriclab.threads import single_blas_thread
from metriclab.ui.widgets.datasets import greet, lost_work
from metriclab.ui.widgets.heading import follow_example
from metriclab.ui.widgets.live import mark_settled
from metriclab.ui.widgets.state import PageState
from metriclab.ui.widgets.text import code_span, sentence


@contextmanager
def page(name: str, examples: Sequence[Example] = ()) -> Iterator[PageState]:
    """Gives the page its state. Afterwards the link is written and the numbers count as settled."""
    greet()
    state, notice = PageState(name), st.empty()
    follow_example(state, examples)
    with single_blas_thread(), explained():
        yield state
    refused = state.refused()
    if lost := lost_work(state.linked):
        notice.warning(lost)
    elif refused:
        notice.warning(f"This link asks for what is not on offer: {code_span('; '.join(refused))}")
    state.write_link()
    mark_settled()


@contextmanager
def explained() -> Iterator[None]:
    """Data that cannot be learned from gets a sentence in place of what would have been drawn."""
    try:
        yield
    except InputError as error:
        st.warning(sentence(error), icon=":material/info:")
