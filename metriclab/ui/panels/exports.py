"""The tabs that take results away."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from metriclab.arrays import Floats
from metriclab.data.labels import UNKNOWN
from metriclab.data.writing import table_bytes
from metriclab.evaluation.fitting import Fitting
from metriclab.evaluation.transfer import TaskJob
from metriclab.explore.analysis import SUFFIX
from metriclab.explore.before_after import BeforeAfter
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.curves import convergence_figure, reliability_figure
from metriclab.explore.figures.matrices import metric_figure, omega_figure
from metriclab.explore.figures.report import html_report, python_snippet
from metriclab.model.embedding import embedding_table
from metriclab.model.file import model_bytes
from metriclab.model.predictions import expectation
from metriclab.phrases import counted
from metriclab.solvers.omega import correlation_form
from metriclab.ui.saved_work import analysis_file
from metriclab.ui.widgets.live import chart, slide_buttons

MAX_TABLE_ROWS = 10_000


def show_predictions(pair: BeforeAfter) -> None:
    workspace, fitting = pair.workspace, _fitting(pair, every_task=True)
    if not (pair.data.codes == UNKNOWN).any():
        st.info(
            "Every row has a label in the file, so there is none to predict. To get predictions, "
            "upload a table in which some labels are blank."
        )
        return
    with st.spinner("Predicting…"):
        table = workspace.extras(("predictions", fitting), fitting.predictions)
    st.markdown(f"**{counted(len(table), 'blank label')}.** {expectation(table)}")
    with st.container(horizontal=True, vertical_alignment="center"):
        suffix = format_choice("predictions")
        _download(
            "Download predictions",
            f"predictions{suffix}",
            lambda: table_bytes(_named(pair, table), suffix),
        )
    listed, checked = st.columns([3, 2])
    with listed:
        st.dataframe(_named(pair, table.head(MAX_TABLE_ROWS)), hide_index=True)
        cut = f"The first {MAX_TABLE_ROWS:,} are shown; the download has all. "
        numbered = "Your table has no ids, so `id` counts its rows from 0, below the header. "
        st.caption(
            cut * (len(table) > MAX_TABLE_ROWS)
            + numbered * bool(workspace.data.reading.get("numbered"))
            + "Trained on every known label, at the present settings. Confidence is the "
            "probability that the label is right."
        )
    if parts := [part for part in table.attrs["parts"] if part["curve"]]:
        with checked:
            chart("reliability", reliability_figure(parts))
            st.caption("Held-out rows by quartile of confidence. On the diagonal, it is exact.")


def show_exports(pair: BeforeAfter, sides: Sequence[Experiment]) -> None:
    workspace, after, learner = pair.workspace, pair.after, pair.after.model.learner
    snippet = python_snippet(workspace.load_call, sides, workspace.relations_are_tasks)
    data, rows = workspace.data, pair.experiment.job.rows

    def report() -> bytes:
        figures = list(pair.figures(titled=True).values())
        if after.model.is_linear:
            figures.append(metric_figure(after.model.metric, after.columns.names, "The matrix M"))
        if hasattr(learner, "omega_"):
            figures.append(omega_figure(learner.omega_, learner.tasks_, raw=False))
        elif hasattr(learner, "duality_gap_"):
            figures.append(convergence_figure(learner.history_))
        scores = [(one, workspace.result(one)) for one in sides if one.job.is_scored]
        return html_report(workspace.title, scores, figures, snippet).encode()

    tables = {"Embedding": ("embedding", lambda: embedding_table(data, after.points(rows), rows))}
    if after.model.is_linear:
        tables["Matrix M"] = "metric", lambda: _matrix(after.model.metric, after.columns.names)
    if hasattr(learner, "omega_"):
        correlations = correlation_form(learner.omega_)
        tables["Ω as correlations"] = (
            "omega_correlations",
            lambda: _matrix(correlations, learner.tasks_),
        )
        tables["Raw Ω"] = "omega_raw", lambda: _matrix(learner.omega_, learner.tasks_)
    with st.container(horizontal=True, vertical_alignment="center"):
        suffix = format_choice("exports")
        for label, (name, table) in tables.items():
            _download(label, name + suffix, partial(_table_file, table, suffix))
        slide_buttons(pair.slide())
        _download("Report", "report.html", report)
        hint = "One file to go on from later: the data, settings, pin and judgements."
        saved = analysis_file(workspace, sides[-1])
        _download("Analysis, with the data", f"analysis{SUFFIX}", saved, hint)
        has_file = after.model.is_linear and "rescal" not in after.model.recipe.plan.blocks
        if has_file and not workspace.relations_are_tasks:
            _download("Model", "model.npz", lambda: model_bytes(_fitting(pair).model()))
    st.caption(
        "The tables and the report hold the metric that is plotted above. The model is trained "
        "afresh with no label held out, for `metriclab predict` and `transform`. "
        "This Python gives the numbers on this page:"
    )
    st.code(snippet, wrap_lines=True)


def _fitting(pair: BeforeAfter, every_task: bool = False) -> Fitting:
    """The present recipe on every known label, whatever the page holds out to score it."""
    job = pair.experiment.on_all_labels.job
    if every_task and isinstance(job, TaskJob):
        has_all = job.source_names == job.candidates
        job = job.but(target=None, sources=None) if has_all else job
    return Fitting(job, pair.experiment.recipe)


def format_choice(key: str) -> str:
    return st.segmented_control(
        "Format",
        [".csv", ".xlsx", ".parquet"],
        default=".csv",
        required=True,
        key=f"format_{key}",
        label_visibility="collapsed",
    )


def _named(pair: BeforeAfter, table: pd.DataFrame) -> pd.DataFrame:
    names = pair.workspace.data.names[table.index]
    return table if (names == table["id"]).all() else table.assign(name=names)


def _matrix(matrix: Floats, names: Sequence[str]) -> pd.DataFrame:
    table = pd.DataFrame(matrix, columns=names)
    table.insert(0, "name", names, allow_duplicates=True)
    return table


def _table_file(table: Callable[[], pd.DataFrame], suffix: str) -> bytes:
    return table_bytes(table(), suffix)


def _download(label: str, name: str, content: Callable[[], bytes], hint: str | None = None) -> None:
    st.download_button(
        label, content, name, help=hint, on_click="ignore", icon=":material/download:"
    )
