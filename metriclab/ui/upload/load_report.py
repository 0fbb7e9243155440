"""The load report and the templates, as shown on the Data page."""

import streamlit as st

from metriclab.data.dataset import Dataset
from metriclab.data.report import load_report
from metriclab.reading import templates
from metriclab.ui.widgets.text import code_span

_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 50


def show_load_report(data: Dataset, title: str) -> None:
    report = load_report(data)
    st.subheader("Load report")
    st.markdown(f"In use: {code_span(title)} with {report.summary}.")
    for column, table in zip(st.columns([2, 3]), (report.classes, report.structure), strict=True):
        if len(table):
            column.dataframe(table, hide_index=True, height="auto" if len(table) < 11 else 280)
    st.markdown("**Guessed, filled, dropped or merged**")
    st.text("\n".join(f"• {note}" for note in report.notes) or "Nothing: it was read as it stands.")
    with st.expander("Features and first rows"):
        st.dataframe(report.features, hide_index=True)
        preview = data.features.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].astype(object)
        for name, values in (("label", data.labels), ("name", data.names), ("id", data.ids)):
            preview.insert(0, f"({name})", values[:_PREVIEW_ROWS], allow_duplicates=True)
        st.dataframe(preview.infer_objects(), hide_index=True)


def template_downloads() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Any column names will do. Templates:", width="content")
        for label, content, name in (
            ("Entities and links", templates.relational_zip(), "template.zip"),
            ("Tasks", templates.TASKS_CSV, "tasks.csv"),
        ):
            st.download_button(
                label, content, name, on_click="ignore", type="tertiary", icon=":material/download:"
            )
