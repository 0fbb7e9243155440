"""Several methods on the same splits and the same columns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metriclab.evaluation.results import Result, contenders
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.curves import gain_figure
from metriclab.explore.figures.scatter import thumbnail_figure
from metriclab.explore.projection import frame, readable_view
from metriclab.explore.workspace import Workspace
from metriclab.learners.registry import METHODS
from metriclab.ui.panels.details import show_details
from metriclab.ui.panels.overview import Overview
from metriclab.ui.widgets.live import LiveSliders, chart
from metriclab.ui.widgets.page import explained
from metriclab.ui.widgets.state import PageState
from metriclab.ui.widgets.text import sentence

PATIENCE = 10  # seconds; a method expected to take longer waits to be asked
SECONDS_A_DISTANCE = 5e-9
THUMBNAILS_A_ROW = 4


def title_of(method: str) -> str:
    return METHODS[method].title


class Comparison:
    def __init__(
        self, state: PageState, workspace: Workspace, experiment: Experiment, header: DeltaGenerator
    ) -> None:
        self.state, self.workspace, self.experiment, self.header = (
            state,
            workspace,
            experiment,
            header,
        )
        self.n_splits = len(experiment.job.held_out)
        self.baselines = list(experiment.job.baselines)
        self.learners = [m for m in experiment.job.methods if m not in self.baselines]

    def side(self, method: str) -> Experiment:
        return self.experiment.using(method)

    def choose_methods(self, default: list[str]) -> list[str]:
        chosen = self.state.choices(
            "methods",
            "Methods",
            self.learners,
            default,
            format_func=title_of,
            help="Each slider sets the methods that have its parameter.",
        )
        return [*self.baselines, *chosen]

    def expected_seconds(self, method: str) -> float:
        context = self.workspace.embedding(self.side(self.baselines[-1]))
        rows, columns = len(context.evidence.training_rows), len(context.columns.names)
        voting = SECONDS_A_DISTANCE * rows * len(self.experiment.job.held_out[0])
        return self.n_splits * (METHODS[method].seconds(rows, columns) + voting)

    def affordable(self, methods: list[str], runs: int = 1) -> list[str]:
        """Those that are quick or were asked for. Each of the others gets a notice and a button."""
        asked = self.state.memory.setdefault("asked", set())
        seconds = {
            m: runs * self.expected_seconds(m)
            for m in methods
            if m in self.learners and m not in asked
        }
        slow = {method: total for method, total in seconds.items() if total > PATIENCE}
        if slow:
            listed = ", ".join(
                f"{title_of(method)} (about {total:.0f} s)" for method, total in slow.items()
            )
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(f"Slow on data of this size, so not started: {listed}.")
                st.button("Run anyway", on_click=asked.update, args=[slow])
        return [method for method in methods if method not in slow]

    @property
    def is_stopped(self) -> bool:
        return self.state.memory.get("stopped", False)

    @contextmanager
    def running(self) -> Iterator[Callable[[float, str], object]]:
        """A progress bar with a Stop button. Streamlit ends the work at the bar's next update."""
        place = self.header.empty()
        with place.container(horizontal=True, vertical_alignment="center"):
            label = "Resume" if self.is_stopped else "Stop"
            st.button(
                label, on_click=self.state.memory.update, kwargs={"stopped": not self.is_stopped}
            )
            bar = st.empty()
        yield bar.progress
        if not self.is_stopped:
            place.empty()

    def show_scores(self) -> None:
        methods = self.affordable(self.choose_methods(self.learners))
        results: list[Result] = []
        with st.container(key="details"):
            table, plot = st.columns([3, 2])
            rows = table.empty()
            with self.running() as report:
                for turn, method in enumerate(methods):
                    side = self.side(method)
                    if self.is_stopped and not self.workspace.has_result(side):
                        continue

                    def progress(done: float, turn: int = turn, title: str = side.title) -> None:
                        report((turn + done) / len(methods), f"Scoring {title}…")

                    results.append(self.workspace.result(side, progress))
                    _show_table(rows, results)
            for result in results:
                if result.error:
                    table.warning(f"{title_of(result.method)}: {sentence(result.error)}")
            if scored := [result for result in results if not result.error]:
                with plot:
                    chart("gains", gain_figure(scored))
                st.markdown(_advice(scored))
                st.caption(
                    f"Held-out kNN accuracy over the same {self.n_splits} splits; "
                    f"the majority class scores {scored[0].majority:.1%}. The 95% intervals allow "
                    "for overlapping splits: one that crosses zero is no proof of a gain."
                )
                self._show_thumbnails([result.method for result in scored])

    def show_pair(self, sliders: LiveSliders) -> None:
        job = self.experiment.job
        with self.header:
            methods = [
                self.state.choice(
                    st.selectbox,
                    when.lower(),
                    when,
                    job.methods,
                    default,
                    format_func=title_of,
                    width=210,
                    help=f"The method in the {place} plot.",
                )
                for when, default, place in (
                    ("Before", job.baselines[0], "left"),
                    ("After", job.default_method, "right"),
                )
            ]
        if self.affordable(methods) == methods:
            overview = Overview(
                self.state, self.workspace, [self.side(method) for method in methods], pins=False
            )
            if methods[1] == job.default_method:
                sliders.on_drag(lambda values: overview.pair.preview(**values)[0])
            overview.show_numbers()
            show_details(overview, {})

    def _show_thumbnails(self, methods: list[str]) -> None:
        plotted, first = self.workspace.plotted(self.experiment.job), None
        for turn, method in enumerate(methods):
            if turn % THUMBNAILS_A_ROW == 0:
                places = st.columns(THUMBNAILS_A_ROW)
            with places[turn % THUMBNAILS_A_ROW], explained():
                embedding = self.workspace.embedding(self.side(method))
                columns = embedding.columns.values[plotted.rows]
                picture = frame(readable_view(embedding.points(plotted.rows), columns), first)
                first = picture if first is None else first
                chart(
                    f"small_{method}",
                    thumbnail_figure(
                        picture,
                        plotted.by_class(),
                        plotted.hover,
                        title_of(method),
                    ),
                )
        st.caption(
            "Each method's embedding on the first split, coloured by class and aligned with the "
            "first."
        )


def _advice(results: list[Result]) -> str:
    best, *close = (title_of(result.method) for result in contenders(results))
    if not close:
        return f"**{best}** scores highest" + ", beyond noise" * (len(results) > 1) + "."
    return (
        f"**{best}** scores highest, but not beyond noise against {', '.join(close)}. "
        "Among these, prefer the simplest or the fastest."
    )


def _show_table(place: DeltaGenerator, results: list[Result]) -> None:
    rows: list[dict[str, str]] = []
    for result in results:
        row = {"Method": title_of(result.method), "Accuracy": "failed"}
        if not result.error:
            gain, margin = result.gain_over(results[0])
            row |= {
                "Accuracy": f"{result.accuracy:.1%} ± {100 * result.std:.1f}",
                "Macro-F1": f"{result.macro_f1:.1%}",
                "Against Euclidean": f"{100 * gain:+z.1f} ± {100 * margin:.1f}" if rows else "",
                "Fit time": f"{1000 * result.seconds:,.0f} ms" if result.seconds else "",
            }
        rows.append(row)
    place.dataframe(
        pd.DataFrame(rows).fillna(""),
        hide_index=True,
        height="content",
        column_config={"Method": st.column_config.TextColumn(width=160)},
    )
