"""The tabs that take results away."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from metriclab.arrays import Floats
from metriclab.data.labels import UNKNOWN
from metriclab.data.writing import csv_bytes
from metriclab.evaluation.experiments import predictions
from metriclab.evaluation.model import Model, embedding_table
from metriclab.evaluation.model_file import model_bytes
from metriclab.evaluation.study import Fit, Trial
from metriclab.explore.figures.curves import convergence_figure
from metriclab.explore.figures.matrices import metric_figure, omega_figure
from metriclab.explore.figures.report import html_report, python_snippet
from metriclab.learners.registry import METHODS
from metriclab.ui.panels.explorer import Explorer

MAX_TABLE_ROWS = 10_000


def show_predictions(explorer: Explorer) -> None:
    lab, settings = explorer.lab, explorer.after.side.settings
    if not (lab.data.codes[lab.study.rows(settings)] == UNKNOWN).any():
        st.info(
            "Every row has a label, so there is none to predict. Leave labels blank in your file."
        )
        return
    with st.spinner("Predicting…"):
        table = lab.extras(
            ("predictions", explorer.after.side),
            lambda: predictions(lab.study, *_fit_on_all_labels(explorer), settings),
        )
    _download("Download predictions", "predictions.csv", lambda: csv_bytes(_named(explorer, table)))
    st.caption(
        "Trained on every known label, at the present settings. Confidence is the share of the "
        "votes."
    )
    st.dataframe(_named(explorer, table.head(MAX_TABLE_ROWS)), hide_index=True)


def show_exports(explorer: Explorer) -> None:
    lab, side, fit = explorer.lab, explorer.after.side, explorer.after.fit
    sides = explorer.scored_sides
    snippet = python_snippet(lab.load_call, sides, lab.transfer)
    rows = lab.study.rows(side.settings)

    def report() -> bytes:
        figures = [
            *explorer.figures().values(),
            metric_figure(fit.metric, fit.columns.names, "The matrix M"),
        ]
        if hasattr(fit.learner, "omega_"):
            figures.append(omega_figure(fit.learner.omega_, explorer.task_names, raw=False))
        elif hasattr(fit.learner, "duality_gap_"):
            figures.append(convergence_figure(fit.learner.history_))
        scores = [] if lab.is_unlabelled else [(one, lab.result(one)) for one in sides]
        return html_report(lab.title, scores, figures, snippet).encode()

    def model() -> bytes:
        return model_bytes(
            Model.of(lab.study, side.method, side.settings, _fit_on_all_labels(explorer)[1])
        )

    with st.container(horizontal=True):
        _download(
            "Embedding",
            "embedding.csv",
            lambda: csv_bytes(embedding_table(lab.data, fit.embed(rows), rows)),
        )
        _download("Matrix M", "metric.csv", lambda: _matrix_csv(fit.metric, fit.columns.names))
        if hasattr(fit.learner, "omega_"):
            _download(
                "Matrix Ω",
                "omega.csv",
                lambda: _matrix_csv(fit.learner.omega_, explorer.task_names),
            )
        _download("Report", "report.html", report)
        if not lab.transfer and "rescal" not in side.settings.blocks:
            _download("Model", "model.npz", model)
    st.caption(
        "The tables and the report are those of the plots above, learned with some labels held "
        "out. "
        "The model is trained on every known label, for `metriclab transform`. "
        "This Python gives the accuracies on this page:"
    )
    st.code(snippet, wrap_lines=True)


def _fit_on_all_labels(explorer: Explorer) -> tuple[Trial, Fit]:
    side = explorer.after.side
    trial = explorer.lab.study.trial(side.settings, None)
    return trial, trial.fit(METHODS[side.method], side.settings)


def _named(explorer: Explorer, table: pd.DataFrame) -> pd.DataFrame:
    names = explorer.lab.data.names[table.index]
    return table if (names == table["id"]).all() else table.assign(name=names)


def _matrix_csv(matrix: Floats, names: Sequence[str]) -> bytes:
    table = pd.DataFrame(matrix, columns=names)
    table.insert(0, "name", names, allow_duplicates=True)
    return csv_bytes(table)


def _download(label: str, name: str, content: Callable[[], bytes]) -> None:
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:")
