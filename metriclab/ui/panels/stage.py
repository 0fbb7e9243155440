"""The first screen of a page: scores on top, the plots, then how to view them."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from metriclab.explore.figures.comparison import Side
from metriclab.ui.labs import Lab
from metriclab.ui.panels.explorer import Explorer, view_controls
from metriclab.ui.panels.inspector import search_box
from metriclab.ui.panels.scores import explain_missing_scores, show_scores
from metriclab.ui.widgets.state import PageState

PINNED = "Pinned"


class Stage:
    """`sides` are scored in order. The last is "after"; "before" is picked from the rest."""

    def __init__(
        self,
        state: PageState,
        lab: Lab,
        sides: Sequence[Side],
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
            shared = pinned.settings.but(seed=after.settings.seed, k=after.settings.k)
            befores.append(replace(pinned, settings=shared))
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
            view = view_controls(state, lab)
        self.explorer = Explorer(
            state, lab, view, before, after, [*befores, after], narrow=len(widths) > 2
        )
        with controls:
            search_box(self.explorer)
        self.explorer.draw(self.places)

    def show_numbers(self) -> None:
        """Called once the plots are on their way, since this takes longer."""
        with self._scores:
            show_scores(self.explorer.lab, self.explorer.scored_sides)
        with self._caption:
            explain_missing_scores(self.explorer.lab, self.explorer.scored_sides)
            self.explorer.caption()


def _pin(state: PageState, side: Side) -> None:
    state.memory["pinned"] = replace(side, title=PINNED)
    state.set(before=PINNED)
