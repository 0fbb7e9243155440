"""The app's entry point: navigation, nothing else."""

import streamlit as st

from metriclab.ui.server.routes import MIDDLEWARE, ROUTES, lifespan
from metriclab.ui.widgets.components import prepare_browser


def main() -> None:
    st.set_page_config("metriclab", "📐", layout="wide", initial_sidebar_state=270)
    prepare_browser()
    pages = [
        st.Page("pages/relational.py", title="Relational", default=True),
        st.Page("pages/transfer.py", title="Transfer"),
        st.Page("pages/compare.py", title="Compare"),
        st.Page("pages/data.py", title="Data"),
        st.Page("pages/learn.py", title="Learn"),
    ]
    st.navigation(pages, position="top").run()


app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
