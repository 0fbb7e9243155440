"""Controls that show how an upload was read, and correct it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from metriclab.data.dataset import RelationalData
from metriclab.data.relations import Links
from metriclab.data.report import has_many_numeric_classes
from metriclab.phrases import counted
from metriclab.reading.files import table_name
from metriclab.reading.options import DATE_ORDERS, ROLES, SIDE_ROLES
from metriclab.reading.schema.schema import Schema
from metriclab.reading.table import Roles, Table, link_ends
from metriclab.ui.upload.upload import Upload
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
    "key": "what other tables call this row",
}
_SIDE_MEANINGS = _MEANINGS | {"id": "an entity's id"}
_LINK_MEANINGS = _SIDE_MEANINGS | {"relation": "the kind of link"}
_SEPARATORS = {
    None: "Guess",
    ",": "Comma",
    ";": "Semicolon",
    "tab": "Tab",
    "|": "Bar",
    "space": "Spaces",
}
_HEADERS = {None: "Guess", 0: "None"} | {row: f"Row {row}" for row in range(1, 201)}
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
    is_faulty = upload.error is not None and not upload.choices
    if is_faulty:  # the remedy is often here, so it comes first
        _options(upload, expanded=True)
    if upload.schema is not None:
        st.subheader("What each column is")
        st.caption("Guessed from names and values. A change takes effect at once.")
    if upload.tables:
        with st.container(horizontal=True):
            _entities(upload)
            _label(upload)
    if upload.schema is not None:
        _bins(upload)
        _tables(upload, upload.schema)
        _directions(upload)
    if not is_faulty:
        _options(upload, expanded=False)


def _choose(
    label: str,
    key: str,
    choices: Mapping[Any, str],
    value: Any,
    on_choice: Callable[[Any], None],
    **style: Any,
) -> None:
    """A select box that always shows `value`: the upload holds the state, not the widget."""
    values, titles = list(choices), list(choices.values())
    st.session_state[key] = values.index(value)  # by place, since None would mean no choice
    st.session_state["on_choice"][key] = lambda place: on_choice(values[place])
    st.selectbox(
        label,
        range(len(values)),
        format_func=titles.__getitem__,
        key=key,
        on_change=lambda: st.session_state["on_choice"][key](st.session_state[key]),
        **style,
    )


def _option(upload: Upload, name: str, label: str, choices: Mapping[Any, str], help: str) -> None:
    on_choice = partial(upload.set_option, name)
    _choose(label, f"reading {name}", choices, upload.options.get(name), on_choice, help=help)


def _entities(upload: Upload) -> None:
    main = upload.schema.entities if upload.schema is not None else None
    tables = [table for table in upload.tables if table.columns]
    if len(tables) > 1 or (main is None and not upload.choices) or "entities" in upload.options:
        guess = "none, only links" if main is None else main.name
        is_open = "entities" in upload.options or upload.schema is None
        choices: dict[str | None, str] = {None: "Guess" if is_open else f"{guess} (guessed)"}
        choices |= {table.name: table.name for table in tables}
        help = "The table with one row for each thing that you want to classify."
        _option(upload, "entities", "Table of entities", choices, help)


def _label(upload: Upload) -> None:
    if upload.schema is None or (main := upload.schema.entities) is None:
        return
    schema = upload.schema
    found = [(t, c, role) for t, roles in schema.roles.items() for c, role in roles.items()]
    tables = {main, *filter(schema.describes_entities, schema.roles)}
    labels = [(table, column) for table, column, role in found if role == "label"]
    columns = [(t, c) for t, c, role in found if t in tables or role in ("label", "group")]
    choices: dict[tuple[Table, str | None], str] = {(main, None): "(no classes)"}
    choices |= {(t, c): c if t is main else f"{t.name}.{c}" for t, c in columns}
    _choose(
        "Column of classes",
        "reading label",
        choices,
        next(iter(labels), (main, None)),
        lambda chosen: upload.set_label(*chosen),
        help="The label: what is to be learned and predicted.",
    )


def _tables(upload: Upload, schema: Schema) -> None:
    if schema.entities is not None:
        roles = ROLES if "entities" in upload.options else (*ROLES, "source", "target")
        choices = {role: f"{role}: {_MEANINGS[role]}" for role in roles}
        _roles(upload, schema.entities, schema.roles[schema.entities], choices, expanded=True)
    for table in sorted(schema.others, key=lambda table: not schema.is_used(table)):
        meanings = _LINK_MEANINGS if link_ends(schema.roles[table]) else _SIDE_MEANINGS
        choices = {role: f"{role}: {meanings[role]}" for role in SIDE_ROLES}
        _roles(upload, table, schema.roles[table], choices, expanded=len(schema.others) < 3)


def _set_role(upload: Upload, table: Table, column: str, old: str, new: str) -> None:
    if error := upload.set_role(table, column, old, new):
        st.toast(code_span(error))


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
                    partial(_set_role, upload, table, column, roles[column]),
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
                partial(upload.set_entry, "directed", name),
                help="Guessed to be directed if some pairs are listed both ways and others not.",
            )


def _options(upload: Upload, expanded: bool) -> None:
    with st.expander("Reading options", expanded=expanded):
        _options_of_all_files(upload)
        _options_of_one_table(upload)


def _options_of_one_table(upload: Upload) -> None:
    names = [table.name for table in upload.tables if table.first_row]
    if not upload.tables:  # they could not be read; "" stands for every table
        names = [*(table_name(file.name) for file in upload.files), ""]
    if not names:
        return
    with st.container(horizontal=True):
        name = names[0]
        if len(names) > 1:
            name = st.selectbox("Table", names, format_func=lambda name: name or "(all)")
        for option, label, choices in (
            ("separator", "Separator", _SEPARATORS),
            ("header", "Header", _HEADERS),
        ):
            value = upload.options.get(option, {}).get(name)
            on_choice = partial(upload.set_entry, option, name)
            _choose(label, f"reading {option}", choices, value, on_choice)


def _options_of_all_files(upload: Upload) -> None:
    with st.container(horizontal=True):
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
    with st.container(horizontal=True):
        orders = {None: "Guess"} | dict(zip(DATE_ORDERS, ("31/12/2024", "12/31/2024"), strict=True))
        _option(upload, "dates", "Dates", orders, "Needed only where all read either way.")
        _option(upload, "encoding", "Encoding", _ENCODINGS, "Change it if letters look wrong.")
