"""Controls that show how an upload was read, and correct it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from metriclab.data.dataset import RelationalData
from metriclab.data.relations import Links
from metriclab.data.report import has_many_numeric_classes
from metriclab.phrases import counted
from metriclab.reading.guessing import Roles
from metriclab.reading.layout import Layout
from metriclab.reading.options import LINK_ROLES, ROLES
from metriclab.reading.table import Table
from metriclab.ui.upload.files import Upload
from metriclab.ui.widgets.text import code_span

_MEANINGS = {
    "id": "what links call this row",
    "name": "shown on plots",
    "label": "the class to predict",
    "task": "splits rows into tasks",
    "feature": "describes the row",
    "category": "a feature, as codes",
    "text": "free text; its words count",
    "relation": "same value, so related",
    "link": "the id of another row",
    "ignore": "not used",
    "source": "where a link starts",
    "target": "where a link ends",
    "group": "what the id belongs to",
    "weight": "a link's strength",
}
_LINK_MEANINGS = _MEANINGS | {"id": "an entity's id", "relation": "the kind of link"}
_ENCODINGS = {
    None: "Guess",
    "utf-8": "UTF-8",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
    "mac_roman": "Old Mac",
}
_COLUMNS_SHOWN = 14


def reading_controls(upload: Upload) -> None:
    # Streamlit keeps every callback that it was ever given, so none may refer to the upload.
    st.session_state["on_choice"] = {}
    if upload.error is not None:  # the remedy is often here, so it comes first
        _options(upload)
    if upload.layout is not None:
        st.subheader("What each column is")
        st.caption("Guessed from names and values. A change takes effect at once.")
        _bins(upload)
        _tables(upload, upload.layout)
        _directions(upload)
    if upload.error is None:
        _options(upload)


def _choose(
    label: str,
    key: str,
    choices: Mapping[Any, str],
    value: Any,
    on_choice: Callable[[Any], None],
    **style: Any,
) -> None:
    """A select box that always shows `value`: the upload holds the state, not the widget."""
    values = list(choices)
    st.session_state[key] = values.index(value)  # by place, since None would mean no choice
    st.session_state["on_choice"][key] = on_choice
    st.selectbox(
        label,
        range(len(values)),
        format_func=lambda place: choices[values[place]],
        key=key,
        on_change=lambda: st.session_state["on_choice"][key](values[st.session_state[key]]),
        **style,
    )


def _option(upload: Upload, name: str, label: str, choices: Mapping[Any, str], help: str) -> None:
    on_choice = partial(upload.set_option, name)
    _choose(label, f"reading {name}", choices, upload.options.get(name), on_choice, help=help)


def _tables(upload: Upload, layout: Layout) -> None:
    if len(upload.tables) > 1 or layout.entities is None or "entities" in upload.options:
        guess = "none, only links" if layout.entities is None else layout.entities.origin
        choices: dict[str | None, str] = {
            None: "Guess" if "entities" in upload.options else f"{guess} (guessed)"
        }
        choices |= {table.name: table.origin for table in upload.tables}
        help = "The table with one row for each thing that you want to classify."
        _option(upload, "entities", "Table of entities", choices, help)
    if layout.entities is not None:
        roles = ROLES if "entities" in upload.options else (*ROLES, "source", "target")
        choices = {role: f"{role}: {_MEANINGS[role]}" for role in roles}
        _roles(upload, layout.entities, layout.roles, choices, expanded=True)
    for table, current in layout.others.items():
        choices = {role: f"{role}: {_LINK_MEANINGS[role]}" for role in LINK_ROLES}
        _roles(upload, table, current, choices, expanded=len(layout.others) < 3)


def _roles(
    upload: Upload, table: Table, roles: Roles, choices: Mapping[Any, str], expanded: bool
) -> None:
    with st.expander(f"{code_span(table.origin)} {counted(len(table), 'row')}", expanded=expanded):
        shown = set(sorted(roles, key=lambda column: roles[column] == "feature")[:_COLUMNS_SHOWN])
        if hidden := [column for column in roles if column not in shown]:
            label = f"Show another of the {len(roles):,} columns"
            shown |= set(st.multiselect(label, hidden, key=f"more columns {table.name}"))
        for column in filter(shown.__contains__, roles):
            name, role, examples = st.columns([3, 5, 4], vertical_alignment="center")
            name.text(column)
            with role:
                _choose(
                    f"Role of {code_span(column)}",
                    f"role {table.name}.{column}",
                    choices,
                    roles[column],
                    partial(upload.set_role, table, column, roles[column]),
                    label_visibility="collapsed",
                )
            values = " · ".join(table.sample(column).unique()[:3].to_pylist())
            examples.markdown(code_span(values[:22] + "…" * (len(values) > 22) or "(empty)"))


def _bins(upload: Upload) -> None:
    if "bins" in upload.options or (upload.data and has_many_numeric_classes(upload.data)):
        with st.container(border=True):
            _option(
                upload,
                "bins",
                "The label has many different numbers. Cut it into bins?",
                {None: "No, every number is a class"} | {n: f"{n} bins" for n in range(2, 11)},
                "Each range of values becomes a class, with about the same number of rows.",
            )


def _directions(upload: Upload) -> None:
    relations = upload.data.relations if isinstance(upload.data, RelationalData) else {}
    links = {name: relation for name, relation in relations.items() if isinstance(relation, Links)}
    if not links or upload.error:
        return
    with st.expander("Direction of links", expanded=len(links) < 6):
        for name, relation in links.items():
            _choose(
                f"Direction of {code_span(name)}",
                f"direction {name}",
                {False: "symmetric: a link joins both ends", True: "directed: source to target"},
                relation.directed,
                partial(upload.set_direction, name),
                help="Guessed to be directed if some pairs are listed both ways and others not.",
            )


def _options(upload: Upload) -> None:
    expander = st.expander("Reading options", expanded=upload.error is not None)
    with expander, st.container(horizontal=True):
        _option(
            upload,
            "unknown_ids",
            "Unknown ids",
            {None: "Refuse", "drop": "Drop the links", "add": "Add as entities"},
            "What to do when a link names an id that the table of entities does not have.",
        )
        _option(
            upload,
            "decimal",
            "Decimal mark",
            {None: "Guess", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
            "Needed only where every number in a column reads either way, as 1,234 does.",
        )
        _option(upload, "encoding", "Encoding", _ENCODINGS, "Change it if letters look wrong.")
