"""Several methods on the same splits and the same columns."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metriclab.evaluation.results import LinkResult, Result
from metriclab.explore.answers import advice, has_context, pair_answer
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.curves import gain_figure
from metriclab.explore.figures.scatter import thumbnail_figure
from metriclab.explore.projection import frame, readable_view
from metriclab.explore.score_table import score_table
from metriclab.explore.wheel import WHEEL, wheel_classes, wheel_view
from metriclab.explore.workspace import Workspace
from metriclab.learners.registry import METHODS
from metriclab.phrases import counted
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
        self, state: PageState, workspace: Workspace, experiment: Experiment, sliders: LiveSliders
    ) -> None:
        self.state, self.workspace, self.experiment = state, workspace, experiment
        self.sliders, job = sliders, experiment.job
        self.header = st.container(horizontal=True, vertical_alignment="bottom")
        self.n_splits = len(job.held_out)
        self.baselines = [b for b in job.baselines if b != "context" or has_context(experiment)]
        self.learners = [
            name
            for name in job.methods
            if name not in job.baselines
            and not (job.ranks_links and METHODS[name].learns_from == "labels")
        ]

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

    @contextmanager
    def running(self, run: Hashable) -> Iterator[Callable[[float, str], object] | None]:
        """A progress bar with a Stop button, or None if this `run` was stopped. Streamlit ends the
        work at the bar's next update."""
        memory, place = self.state.memory, self.header.empty()
        if memory.get("stopped") == run:
            place.button("Resume", on_click=memory.pop, args=["stopped", None])
            yield None
            return
        memory.pop("stopped", None)
        with place.container(horizontal=True, vertical_alignment="center", key="running"):
            st.button("Stop", on_click=memory.update, kwargs={"stopped": run})
            bar = st.empty()
        yield bar.progress
        place.empty()

    def show_scores(self) -> str:
        """Returns the answer to the page's question."""
        chosen = self.choose_methods(self.learners)
        sides = [self.side(method) for method in self.affordable(chosen)]
        results: dict[str, Result] = {}
        with st.container(key="details"):
            table, plot = st.columns([3, 2])
            rows = table.empty()
            with self.running(tuple(sides)) as report:
                for turn, side in enumerate(sides):

                    def progress(done: float, turn: int = turn, title: str = side.title) -> None:
                        if report:
                            report((turn + done) / len(sides), f"Scoring {title}…")

                    if report or self.workspace.has_result(side):
                        results[side.title] = self.workspace.result(side, progress)
                        _show_table(rows, results)
            for title, result in results.items():
                if result.error:
                    table.warning(f"{title}: {sentence(result.error)}")
            scored = {title: result for title, result in results.items() if not result.error}
            if scored:
                with plot:
                    chart("gains", gain_figure(list(scored.values())))
                st.caption(_how_scored(next(iter(scored.values()))))
                self._show_thumbnails([result.method for result in scored.values()])
        if len(results) < len(sides):
            return f"No verdict: the run was stopped after {len(results)} of {len(sides)} methods."
        if not (n_baselines := sum(result.method in self.baselines for result in scored.values())):
            return "No verdict: plain distance could not be scored."
        waiting = f" Not yet run: {counted(len(chosen) - len(sides), 'slow method')}."
        return advice(scored, n_baselines) + waiting * (len(sides) < len(chosen))

    def show_pair(self) -> str:
        job = self.experiment.job
        with self.header:
            methods = [
                self.state.choice(
                    st.selectbox,
                    when.lower(),
                    when,
                    [*self.baselines, *self.learners],
                    default,
                    format_func=title_of,
                    width=210,
                    help=f"The method in the {place} plot.",
                )
                for when, default, place in (
                    ("Before", self.baselines[-1], "left"),
                    ("After", job.default_method, "right"),
                )
            ]
        if self.affordable(methods) == methods:
            overview = Overview(
                self.state, self.workspace, [self.side(method) for method in methods], pins=False
            )
            if methods[1] == job.default_method:
                self.sliders.on_drag(overview.preview)
            overview.show_numbers()
            show_details(overview, {})
            return pair_answer(dict(zip(map(title_of, methods), overview.results, strict=True)))
        return ""

    def _show_thumbnails(self, methods: list[str]) -> None:
        plotted, first = self.workspace.plotted(self.experiment.job), None
        # Two principal axes show little of many classes.
        classes = wheel_classes(self.workspace.first_split(self.experiment.job))
        projection = WHEEL if len(classes) > 4 else "PCA"
        corners = self.experiment.job.data.class_names(classes).tolist() * (projection == WHEEL)
        for turn, method in enumerate(methods):
            if turn % THUMBNAILS_A_ROW == 0:
                places = st.columns(THUMBNAILS_A_ROW)
            with places[turn % THUMBNAILS_A_ROW], explained():
                embedding = self.workspace.embedding(self.side(method))
                if projection == WHEEL:
                    picture = wheel_view(embedding, plotted.rows)
                else:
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
                        corners,
                    ),
                )
        st.caption(
            "Each method's embedding on the first split, coloured by class. "
            + (
                "Each point is pulled towards the classes whose labelled rows are nearest."
                if corners
                else "Each is turned to match the first."
            )
        )


def _how_scored(result: Result) -> str:
    what = "How often a hidden link ranks above a pair that is not linked"
    if not isinstance(result, LinkResult):
        what = f"Held-out kNN accuracy, where the majority class scores {result.majority:.1%}"
    return (
        f"{what}; all on the same {result.extent}. ± is the standard deviation. Gain is over the "
        "first row, and may be chance if it is smaller than Noise (half of its 95% interval)."
    )


def _show_table(place: DeltaGenerator, results: dict[str, Result]) -> None:
    table = score_table(results)
    formats = {"±": "%.1f", "Gain": "%+.1f", "Noise": "%.1f", "Fit, ms": "%d"}
    numbers = {
        name: st.column_config.NumberColumn(format=formats.get(name, "%.1f%%"))
        for name in table.columns[1:]
    }
    columns = {"Method": st.column_config.Column(width=135), **numbers}
    place.dataframe(table, hide_index=True, height="content", column_config=columns, placeholder="")
