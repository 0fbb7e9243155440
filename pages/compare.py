"""Which method should I use?"""

import streamlit as st

from metriclab.data.dataset import TaskData
from metriclab.ui.panels.compare import Comparison
from metriclab.ui.panels.sweeps import show_grid, show_sweep
from metriclab.ui.widgets.datasets import choose_data
from metriclab.ui.widgets.page import page
from metriclab.ui.widgets.relational_controls import relational_controls
from metriclab.ui.widgets.transfer_controls import transfer_controls

VIEWS = ["Scores", "Before and after", "Sweep", "Heat map"]

with page("compare") as state:
    with st.sidebar:
        workspace = choose_data(state)
        controls = (
            transfer_controls if isinstance(workspace.data, TaskData) else relational_controls
        )
        experiment, sliders = controls(state, workspace, every_method=True)
    sliders.on_drag(lambda values: {})

    header = st.container(horizontal=True, vertical_alignment="bottom")
    with header:
        view = state.choice(
            st.segmented_control, "view", "View", VIEWS, VIEWS[0], label_visibility="collapsed"
        )
    comparison = Comparison(state, workspace, experiment, header)
    if view == "Scores":
        comparison.show_scores()
    elif view == "Before and after":
        comparison.show_pair(sliders)
    elif view == "Sweep":
        show_sweep(comparison)
    else:
        show_grid(comparison)
