"""Which tasks or relations help my target, and by how much?"""

import streamlit as st

from metriclab.errors import InputError
from metriclab.explore.answers import transfer_answer, transfer_question
from metriclab.explore.examples import FIRST_TASKS, TRANSFER
from metriclab.explore.figures.images import image_shape
from metriclab.explore.figures.style import Figure
from metriclab.explore.transfer_steps import transfer_steps
from metriclab.ui.panels.details import show_details
from metriclab.ui.panels.learning_curve import show_learning_curve
from metriclab.ui.panels.omega_panel import OMEGA_TAB, OmegaPanel
from metriclab.ui.panels.overview import Overview
from metriclab.ui.widgets.datasets import choose_data
from metriclab.ui.widgets.heading import Heading
from metriclab.ui.widgets.live import Values
from metriclab.ui.widgets.page import page
from metriclab.ui.widgets.transfer_controls import transfer_controls

with page("transfer", TRANSFER) as state:
    heading = Heading(state, "Borrow a distance from other tasks", TRANSFER)
    with st.sidebar:
        workspace = choose_data(state, fallback=FIRST_TASKS).for_transfer()
        if not getattr(workspace.job, "candidates", None):
            raise InputError(
                "This data has no other task and no relation to borrow from. Choose a sample in "
                "the sidebar, or give a column the role of task on the Data page."
            )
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
    heading.ask(transfer_question(experiment.job, workspace.relations_are_tasks))

    overview = Overview(state, workspace, transfer_steps(experiment))
    omega = OmegaPanel(state, overview)

    def preview(values: Values) -> dict[str, Figure]:
        figures, embedding = overview.previewed(values)
        return figures | omega.figures(embedding)

    sliders.on_drag(preview)
    overview.show_numbers()
    heading.answer(
        transfer_answer(overview.results)
        if experiment.settings["sources"]
        else "No source is chosen, so there is nothing to borrow. Choose some in the sidebar."
    )
    omega.show_worth()

    tabs = {OMEGA_TAB: omega.show_omega}
    if image_shape(workspace.data.features):
        tabs["As images"] = omega.show_images
    if workspace.relations_are_tasks:
        tabs["Against chance"] = omega.show_chance
    elif experiment.settings["scarce"]:
        tabs["Every task"] = omega.show_per_task
    tabs["Learning curve"] = lambda: show_learning_curve(workspace, overview.steps)
    show_details(overview, tabs, lead=True)
