"""The top of a page: its title, question and answer, and links to settings that make a point."""

from collections.abc import Sequence

import streamlit as st

from metriclab.explore.examples import Example
from metriclab.ui.widgets.state import PageState


class Heading:
    """The answer comes last, so its place is kept."""

    def __init__(self, state: PageState, title: str, examples: Sequence[Example] = ()) -> None:
        with st.container(key="heading", gap=None):
            self.beside = st.container(horizontal=True, vertical_alignment="center", key="examples")
            with self.beside:
                st.title(title, anchor=False, width="content")
                st.space("stretch")
                if examples:
                    _link_to(state, examples)
            self._question, self._answer = st.container(key="question"), st.container(key="answer")

    def ask(self, question: str) -> None:
        self._question.markdown(question)

    def answer(self, answer: str) -> None:
        self._answer.markdown(answer)


def _link_to(state: PageState, examples: Sequence[Example]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", width="content"):
        st.caption("Try this:", width="content")
        for one in examples:
            page, query = f"pages/{state.page}.py", {"try": one.name}
            st.page_link(page, label=one.label, help=one.point, query_params=query)


def follow_example(state: PageState, examples: Sequence[Example]) -> None:
    for example in examples:
        if st.query_params.get("try") == example.name:
            del st.query_params["try"]
            state.restart(**example.settings)
