"""The first screen of a page: scores on top, the plots, then how to view them."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from metriclab.evaluation.results import Result
from metriclab.explore.before_after import BeforeAfter
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.style import Figure
from metriclab.explore.pins import PINNED, described, pin_of, pinned_beside
from metriclab.explore.workspace import Workspace
from metriclab.model.embedding import Embedding
from metriclab.ui.desk import desk
from metriclab.ui.panels.inspector import search_box
from metriclab.ui.panels.plots import Plots, view_controls
from metriclab.ui.panels.scores import explain_missing_scores, show_scores
from metriclab.ui.widgets.live import Values
from metriclab.ui.widgets.state import PageState
from metriclab.ui.widgets.text import code_span


class Overview:
    """`steps` are scored in order. With `pins`, the user picks the one that each plot shows.

    `actions` is the place under the plots for what can be done with a selection.
    """

    def __init__(
        self,
        state: PageState,
        workspace: Workspace,
        steps: Sequence[Experiment],
        pins: bool = True,
    ) -> None:
        self._state, self.steps, self.scored = state, list(steps), list(steps)
        self._scores = st.container(key="scores", horizontal=True)
        with st.container(key="plots", gap=None):
            self.places = st.columns(2, gap="xsmall")
            legend, self.below = st.container(), st.container()
        self._caption, self.actions = st.container(), st.container()
        controls = st.container(horizontal=True, vertical_alignment="bottom")
        self._pinned = pinned_beside(desk().pinned(state.page, workspace), steps[-1])
        sides = self._pick_sides() if pins else (steps[0], steps[-1])
        for place, when, side in zip(
            self.places, ("Before", "After"), sides * (not pins), strict=False
        ):
            place.subheader(f"{when}: {side.title}", anchor=False)
        with controls:
            view = view_controls(state, workspace, sides[1])
        self._plots = Plots(state, workspace, sides, view)
        self.pair = self._plots.pair
        with controls:
            search_box(self.pair)
            if pins:
                self._pin_buttons()
        self._plots.draw(self.places, legend)

    @property
    def results(self) -> list[Result]:
        return list(map(self.pair.workspace.result, self.steps))

    def preview(self, values: Values) -> dict[str, Figure]:
        return self.previewed(values)[0]

    def previewed(self, values: Values) -> tuple[dict[str, Figure], Embedding]:
        """The sliders are those of the last step, whichever is shown."""
        pair = self.pair
        if pair.experiment != self.steps[-1]:
            sides = pair.experiments[0], self.steps[-1]
            pair = BeforeAfter(pair.workspace, sides, pair.view, pair.memory)
        return pair.preview(**values)

    def show_numbers(self) -> None:
        """Called once the plots are on their way, since this takes longer."""
        workspace = self.pair.workspace
        is_scored = self.pair.experiment.job.is_scored
        if is_scored:
            with self._scores:
                show_scores(workspace, self.scored)
        with self._caption:
            explain_missing_scores(workspace, self.scored * is_scored)
            if self.pair.experiments[0].title == PINNED:
                st.caption(f"Pinned: {code_span(described(self.pair.experiments[0], workspace))}")
            self._plots.caption()

    def _pick_sides(self) -> tuple[Experiment, Experiment]:
        befores, afters = self.steps[:-1], self.steps[1:]
        if self._pinned:
            befores.append(self._pinned)
        before = self._pick(0, "before", "Before", befores, befores[0])
        if before.title == PINNED:
            self.scored.insert(-1, before)
        return before, self._pick(1, "step", "After", afters, afters[-1])

    def _pick(
        self, side: int, name: str, label: str, steps: list[Experiment], default: Experiment
    ) -> Experiment:
        by_title = {step.title: step for step in steps}
        with self.places[side], st.container(key=f"side_{side}"):
            title = self._state.choice(
                st.segmented_control, name, label, list(by_title), default.title
            )
        return by_title[title]

    def _pin_buttons(self) -> None:
        state, keep = self._state, desk().pinner(self._state.page, self.pair.workspace)

        def pin(settings: dict[str, Any] | None) -> None:
            keep(settings)
            state.set(before=PINNED if settings else "")

        hint = 'Keep the present metric as "before", to compare two settings.'
        st.button("Pin", on_click=pin, args=[pin_of(self.steps[-1])], help=hint)
        if self._pinned:
            st.button("Unpin", on_click=pin, args=[None])
