"""The first screen of a page: scores on top, the plots, then how to view them."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from metriclab.explore.experiment import Experiment
from metriclab.explore.workspace import Workspace
from metriclab.ui.panels.inspector import search_box
from metriclab.ui.panels.plots import Plots, view_controls
from metriclab.ui.panels.scores import explain_missing_scores, show_scores
from metriclab.ui.widgets.state import PageState

PINNED = "Pinned"


class Overview:
    """`sides` are scored in order. The last is "after"; "before" is picked from the rest."""

    def __init__(
        self,
        state: PageState,
        workspace: Workspace,
        sides: Sequence[Experiment],
        widths: Sequence[float] = (1, 1),
        pins: bool = True,
    ) -> None:
        self._scores = st.container(key="scores", height=96, border=False)
        self.places = st.columns(list(widths))
        self._caption = st.container()
        controls = st.container(horizontal=True, vertical_alignment="bottom")
        *befores, after = sides
        if pins and (pinned := state.memory.get("pinned")):
            # The same splits and the same k, or the two could not be compared.
            befores.append(pinned.but(seed=after.job.seed, k=after.recipe.k))
        titles = [side.title for side in befores]
        with controls:
            before = befores[0]
            if pins:
                title = state.choice(
                    st.selectbox,
                    "before",
                    "Before",
                    titles,
                    titles[0],
                    width=135,
                    help="What the left plot shows.",
                )
                before = befores[titles.index(title)]
                st.button(
                    "Pin",
                    on_click=_pin,
                    args=[state, after],
                    help='Keep the present metric as "before", to compare two settings.',
                )
            view = view_controls(state, workspace.data, is_narrow=len(widths) > 2)
        self._plots = Plots(state, workspace, (before, after), view)
        self.pair, self.scored = self._plots.pair, [*befores, after]
        with controls:
            search_box(self.pair)
        self._plots.draw(self.places)

    def show_numbers(self) -> None:
        """Called once the plots are on their way, since this takes longer."""
        with self._scores:
            show_scores(self.pair.workspace, self.scored)
        with self._caption:
            explain_missing_scores(self.pair.workspace, self.scored)
            self._plots.caption()


def _pin(state: PageState, side: Experiment) -> None:
    state.memory["pinned"] = replace(side, title=PINNED)
    state.set(before=PINNED)
