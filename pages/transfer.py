"""Which tasks or relations help my target, and by how much?"""

import streamlit as st

from metriclab.explore.figures.images import image_shape
from metriclab.explore.figures.style import Figure
from metriclab.explore.transfer_steps import transfer_steps
from metriclab.ui.panels.details import show_details
from metriclab.ui.panels.omega_panel import OmegaPanel
from metriclab.ui.panels.overview import Overview
from metriclab.ui.widgets.datasets import choose_data
from metriclab.ui.widgets.live import Values
from metriclab.ui.widgets.page import page
from metriclab.ui.widgets.transfer_controls import transfer_controls

with page("transfer") as state:
    with st.sidebar:
        workspace = choose_data(state, fallback="lookalike_digits").for_transfer()
        method = state.choice(
            st.segmented_control,
            "method",
            "Method",
            ["tml", "mtml"],
            "tml",
            format_func=str.upper,
            width="stretch",
            label_visibility="collapsed",
            help="TML helps one target from finished sources. MTML learns all tasks together.",
        )
        experiment, sliders = transfer_controls(state, workspace, method=method)

    overview = Overview(state, workspace, transfer_steps(experiment), widths=(1, 1, 1.1))
    with overview.places[2]:
        omega = OmegaPanel(state, overview)

    def preview(values: Values) -> dict[str, Figure]:
        figures, embedding = overview.previewed(values)
        return {**figures, "omega": omega.figure(embedding)}

    sliders.on_drag(preview)
    overview.show_numbers()
    omega.show_worth()

    tabs = {"Two tasks": omega.show_tasks, "Learning curve": omega.show_curve}
    if image_shape(workspace.data.features):
        tabs = {"As images": omega.show_images, **tabs}
    if workspace.relations_are_tasks:
        tabs = {"Against chance": omega.show_chance, **tabs}
    elif experiment.settings["scarce"]:
        tabs["Every task"] = omega.show_per_task
    show_details(overview, tabs, lead=True)
