"""The uploader, and the list of a visitor's files."""

import io

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from metriclab.errors import InputError
from metriclab.explore.analysis import is_analysis, load_analysis
from metriclab.reading.files import File
from metriclab.reading.formats.dispatch import FORMAT_NAMES
from metriclab.ui.desk import desk
from metriclab.ui.upload.upload import Upload
from metriclab.ui.widgets import datasets
from metriclab.ui.widgets.text import code_span


def file_uploader() -> Upload | None:
    """Draw the uploader and the files, and return what this visitor has uploaded."""
    upload: Upload | None = desk().upload
    st.file_uploader(
        "Add more files, or replace one by a file of the same name"
        if upload
        else f"A table, network or database, in one file or several: {FORMAT_NAMES}; also zipped, "
        "or a saved analysis",
        accept_multiple_files=True,
        key=_uploader_key(),
        on_change=_take_files,
        help="Files are kept in memory, for this browser only.",
    )
    if problem := st.session_state.pop("analysis_problem", None):
        st.error(f"**Not opened.** {code_span(problem)}")
    if upload is None:
        return None
    with st.container(horizontal=True, vertical_alignment="center", key="files"):
        st.caption("Your files:", width="content")
        for file in upload.files:
            st.button(
                code_span(file.name),
                f"remove {file.name}",
                "Remove this file",
                on_click=_remove,
                args=[file.name],
                icon=":material/close:",
                icon_position="right",
            )
        if len(upload.files) > 1:
            names = [file.name for file in upload.files]
            st.button(
                "Remove all", "remove all files", on_click=_remove, args=names, type="tertiary"
            )
    return upload


def _uploader_key() -> str:
    return f"uploader {st.session_state.get('uploads_taken', 0)}"


def _take_files() -> None:
    """Move the files out of the widget and start an empty one, so that they are listed once."""
    taken = st.session_state.get(_uploader_key()) or []
    if not taken:
        return
    st.session_state.uploads_taken = st.session_state.get("uploads_taken", 0) + 1
    files = [File(file.name, file.getvalue()) for file in taken]
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in taken:  # or Streamlit would hold even a removed file until the tab closes
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    if not (saved := [file for file in files if is_analysis(_opened(file))]):
        desk().upload = desk().upload or Upload()
        desk().upload.add(files)
        return
    try:
        if len(files) > 1:
            raise InputError(
                f"{saved[0].name} is an analysis, which holds its data. Give it alone."
            )
        datasets.open_analysis(load_analysis(_opened(saved[0])), saved[0].name)
    except InputError as error:
        st.session_state["analysis_problem"] = str(error)


def _opened(file: File) -> io.BytesIO:
    opened = io.BytesIO(file.content)
    opened.name = file.name
    return opened


def _remove(*names: str) -> None:
    if (upload := desk().upload) is not None:
        upload.remove(*names)
        if not upload.files:
            desk().upload = None
