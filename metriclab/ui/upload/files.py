"""A visitor's uploaded files, and how they are read. Held in that visitor's session alone."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from metriclab.data.dataset import Dataset
from metriclab.errors import InputError
from metriclab.reading.assembly import assemble
from metriclab.reading.files import File, read_tables
from metriclab.reading.layout import Layout, choose_layout
from metriclab.reading.options import LINK_ROLES, ROLES, ROLES_FOR_MANY_COLUMNS
from metriclab.reading.table import Table
from metriclab.ui.widgets import datasets
from metriclab.ui.widgets.text import code_span

_ROLES_THAT_SHAPE_LINKS = {"source", "target", "group", "relation", "link"}


@dataclass
class Upload:
    """Outlives the uploader widget, which forgets its files on a page switch."""

    files: list[File]
    options: dict[str, Any] = field(default_factory=dict)  # keywords of `load`
    tables: list[Table] = field(default_factory=list)
    layout: Layout | None = None
    data: Dataset | None = None  # the last that loaded
    error: str | None = None

    @property
    def title(self) -> str:
        first, *others = (file.name for file in self.files)
        return f"{first} + {len(others)} more" if others else first

    def load(self) -> None:
        """Read the files as the options say and, if that works, put the result to use."""
        options = dict(self.options)
        encoding = options.pop("encoding", None)
        self.layout = None
        try:
            self.tables = self.tables or read_tables(self.files, encoding)
            roles, entities = options.pop("roles", None), options.pop("entities", None)
            self.layout = choose_layout(self.tables, roles, entities)
            self.data = assemble(self.layout, **options)
        except InputError as error:
            self.error = str(error)
        else:
            self.error = None
            self.use()

    def use(self) -> None:
        if self.data is not None:
            arguments = [repr([file.name for file in self.files])]
            arguments += [f"{name}={value!r}" for name, value in self.options.items()]
            datasets.adopt(self.data, self.title, f"metriclab.load({', '.join(arguments)})")

    def set_option(self, name: str, value: Any) -> None:
        """An empty value leaves the option to be guessed."""
        if name in ("encoding", "entities"):  # the columns that other options name may be gone
            self.options = {k: v for k, v in self.options.items() if k in ("encoding", "decimal")}
        if name == "encoding":
            self.tables = []
        self.options = {k: v for k, v in (self.options | {name: value}).items() if v}
        self.load()

    def set_role(self, table: Table, column: str, old: str, new: str) -> None:
        earlier, prefix = dict(self.options), f"{table.name}."
        if "label" in (old, new):
            self.options.pop("bins", None)
        if _ROLES_THAT_SHAPE_LINKS & {old, new}:
            self.options.pop("directed", None)
        # The column takes a single role over from another. If it turns the table from entities
        # into links or back, the table's other corrections lapse too.
        for lapsed in (() if new in ROLES_FOR_MANY_COLUMNS else (new,), (*ROLES, *LINK_ROLES)):
            roles = {
                key: role
                for key, role in earlier.get("roles", {}).items()
                if not (key.startswith(prefix) and role in lapsed)
            }
            self.set_option("roles", roles | {prefix + column: new})
            if self.layout is not None:
                return
        st.toast(code_span(self.error))
        self.options = earlier
        self.load()

    def set_direction(self, relation: str, directed: bool) -> None:
        self.set_option("directed", self.options.get("directed", {}) | {relation: directed})


def file_uploader() -> Upload | None:
    """Draw the uploader, and return what this visitor has uploaded."""
    st.file_uploader(
        "A table with a row for each thing, and any lists of links: CSV, TSV, Excel, Parquet, "
        "SQLite, GraphML, GML or Pajek, also zipped",
        accept_multiple_files=True,
        key="uploaded_files",
        on_change=_read_uploaded_files,
        help="Files are kept in memory, for this browser tab only.",
    )
    return st.session_state.get("upload")


def _read_uploaded_files() -> None:
    files = [File(file.name, file.getvalue()) for file in st.session_state.uploaded_files]
    earlier = st.session_state.pop("upload", None)
    if not files:
        return
    is_addition = earlier is not None and all(file in files for file in earlier.files)
    upload = Upload(files, dict(earlier.options) if is_addition else {})
    upload.load()
    if upload.layout is None and upload.options:  # the earlier corrections no longer fit
        upload = Upload(files)
        upload.load()
    st.session_state.upload = upload
