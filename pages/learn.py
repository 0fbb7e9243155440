"""How does it work?"""

import streamlit as st

from metriclab.ui.lessons import alpha, ellipse, fitting, teach, transfer, triplet
from metriclab.ui.widgets.page import page

LESSONS = dict(enumerate((ellipse, triplet, alpha, fitting, transfer, teach), start=1))

with page("learn") as state:
    number = state.choice(
        st.sidebar.radio, "lesson", "Lesson", list(LESSONS), 1, resets=None,
        format_func=lambda number: f"{number} · {LESSONS[number].TITLE}",
        help="Each lesson builds on the one before, and opens at its starting values.",
    )  # fmt: skip
    st.title(LESSONS[number].TITLE, anchor=False)
    LESSONS[number].show(state)
