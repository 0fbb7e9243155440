"""The tabs that take results away."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from metriclab.arrays import Floats
from metriclab.data.labels import UNKNOWN
from metriclab.data.writing import csv_bytes
from metriclab.evaluation.api import predictions
from metriclab.explore.before_after import BeforeAfter
from metriclab.explore.experiment import Experiment
from metriclab.explore.figures.curves import convergence_figure
from metriclab.explore.figures.matrices import metric_figure, omega_figure
from metriclab.explore.figures.report import html_report, python_snippet
from metriclab.model.embedding import Embedding, embedding_table
from metriclab.model.file import model_bytes
from metriclab.model.training import train

MAX_TABLE_ROWS = 10_000


def show_predictions(pair: BeforeAfter) -> None:
    workspace, job = pair.workspace, pair.experiment.job
    if not (workspace.data.codes[job.rows] == UNKNOWN).any():
        st.info(
            "Every row has a label, so there is none to predict. Leave labels blank in your file."
        )
        return
    with st.spinner("Predicting…"):
        table = workspace.extras(
            ("predictions", pair.experiment),
            lambda: predictions(job, _with_all_labels(pair)),
        )
    _download("Download predictions", "predictions.csv", lambda: csv_bytes(_named(pair, table)))
    st.caption(
        "Trained on every known label, at the present settings. Confidence is the share of the "
        "votes."
    )
    st.dataframe(_named(pair, table.head(MAX_TABLE_ROWS)), hide_index=True)


def show_exports(pair: BeforeAfter, sides: Sequence[Experiment]) -> None:
    workspace, after, learner = pair.workspace, pair.after, pair.after.model.learner
    snippet = python_snippet(workspace.load_call, sides, workspace.relations_are_tasks)
    rows = pair.experiment.job.rows

    def report() -> bytes:
        figures = [
            *pair.figures().values(),
            metric_figure(after.model.metric, after.columns.names, "The matrix M"),
        ]
        if hasattr(learner, "omega_"):
            figures.append(omega_figure(learner.omega_, learner.tasks_, raw=False))
        elif hasattr(learner, "duality_gap_"):
            figures.append(convergence_figure(learner.history_))
        scores = [] if workspace.is_unlabelled else [(one, workspace.result(one)) for one in sides]
        return html_report(workspace.title, scores, figures, snippet).encode()

    with st.container(horizontal=True):
        _download(
            "Embedding",
            "embedding.csv",
            lambda: csv_bytes(embedding_table(workspace.data, after.points(rows), rows)),
        )
        _download(
            "Matrix M", "metric.csv", lambda: _matrix_csv(after.model.metric, after.columns.names)
        )
        if hasattr(learner, "omega_"):
            _download(
                "Matrix Ω",
                "omega.csv",
                lambda: _matrix_csv(learner.omega_, learner.tasks_),
            )
        _download("Report", "report.html", report)
        if not workspace.relations_are_tasks and "rescal" not in after.model.recipe.plan.blocks:
            _download("Model", "model.npz", lambda: model_bytes(_with_all_labels(pair).model))
    st.caption(
        "The tables and the report are those of the plots above, learned with some labels held "
        "out. "
        "The model is trained on every known label, for `metriclab transform`. "
        "This Python gives the accuracies on this page:"
    )
    st.code(snippet, wrap_lines=True)


def _with_all_labels(pair: BeforeAfter) -> Embedding:
    return train(pair.experiment.job.evidence(None), pair.experiment.recipe)


def _named(pair: BeforeAfter, table: pd.DataFrame) -> pd.DataFrame:
    names = pair.workspace.data.names[table.index]
    return table if (names == table["id"]).all() else table.assign(name=names)


def _matrix_csv(matrix: Floats, names: Sequence[str]) -> bytes:
    table = pd.DataFrame(matrix, columns=names)
    table.insert(0, "name", names, allow_duplicates=True)
    return csv_bytes(table)


def _download(label: str, name: str, content: Callable[[], bytes]) -> None:
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:")
