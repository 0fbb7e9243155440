"""Which tasks or relations help my target, and by how much?"""

import streamlit as st

from metriclab.explore.figures.comparison import Side
from metriclab.explore.figures.style import Figure
from metriclab.ui.panels.details import show_details
from metriclab.ui.panels.omega_panel import OmegaPanel
from metriclab.ui.panels.stage import Stage
from metriclab.ui.widgets.datasets import choose_data
from metriclab.ui.widgets.live import Values
from metriclab.ui.widgets.page import page
from metriclab.ui.widgets.transfer_controls import transfer_controls

with page("transfer") as state:
    with st.sidebar:
        lab = choose_data(state, fallback="optdigits").for_transfer()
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
        settings, sliders = transfer_controls(
            state, lab, scarce=method == "mtml" and not lab.transfer
        )

    sides = [
        Side("Euclidean", lab.study.baseline, settings),
        Side("Target-only RDML", "rdml", settings),
        Side(method.upper(), method, settings),
    ]
    stage = Stage(state, lab, sides, widths=(1, 1, 1.1))
    explorer = stage.explorer
    with stage.places[2]:
        omega = OmegaPanel(state, explorer)

    def preview(values: Values) -> dict[str, Figure]:
        figures, fitted = explorer.preview(settings.but(**values))
        return {**figures, "omega": omega.figure(fitted)}

    sliders.on_drag(preview)
    stage.show_numbers()

    tabs = {"Two tasks": omega.show_tasks, "Learning curve": omega.show_curve}
    if lab.transfer:
        tabs = {"Against chance": omega.show_chance, **tabs}
    elif settings.scarce:
        tabs["Every task"] = omega.show_per_task
    show_details(explorer, tabs, lead=True)
