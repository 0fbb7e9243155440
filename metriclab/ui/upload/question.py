"""A question that the files leave open: the choices, each with a preview."""

import pandas as pd
import streamlit as st

from metriclab.phrases import counted
from metriclab.reading.doubt import Choice
from metriclab.reading.table import as_text
from metriclab.ui.upload.upload import Upload
from metriclab.ui.widgets.text import code_span

_ROWS, _COLUMNS, _CHOICES = 5, 12, 20


def ask(upload: Upload) -> None:
    choices = upload.choices[:_CHOICES]
    is_label = "label" in choices[0].options.get("roles", {}).values()
    with st.container(border=True):
        st.subheader("One question first")
        st.text(upload.error)
        options, preview = st.columns([1, 3])
        place = options.radio(
            "Your answer",
            range(len(choices)),
            format_func=[code_span(choice.title) for choice in choices].__getitem__,
            key=f"answer to {upload.error}",
            label_visibility="collapsed",
        )
        with preview:
            _preview(choices[place], is_label)
        with st.container(horizontal=True):
            if st.button("Use this", "answer", type="primary"):
                upload.answer(choices[place])
                st.rerun()
            if is_label and st.button("There are no classes", "no label"):
                upload.set_label(choices[0].table, None)
                st.rerun()


def _preview(choice: Choice, as_classes: bool) -> None:
    table = choice.table
    if as_classes:
        counts = table.text(choice.title).to_pandas().replace("", "(blank)").value_counts()
        st.caption(f"{code_span(choice.title)} has {counted(len(counts), 'value')}.")
        st.dataframe({"value": counts.index[:8], "rows": counts.array[:8]}, hide_index=True)
        return
    st.caption(f"{code_span(table.origin)} has {counted(len(table), 'row')}. The first:")
    columns = choice.columns or list(table.columns)[:_COLUMNS]
    rows = {column: as_text(table.columns[column][:_ROWS]).to_pylist() for column in columns}
    st.dataframe(pd.DataFrame(rows), hide_index=True)
