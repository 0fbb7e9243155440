"""A drawing of the tables and how they join."""

from collections.abc import Iterator

import streamlit as st

from metriclab.phrases import counted
from metriclab.reading.schema.schema import Schema
from metriclab.reading.table import Table, column_with, link_ends

_MOST_TABLES = 40
_GREY = "#8a8f98"
_STYLES = {
    "entities": 'fillcolor="#2563c9" fontcolor="white" color="#2563c9"',
    "not used": f'style="rounded,dashed" color="{_GREY}" fontcolor="{_GREY}"',
}


def draw_tables(schema: Schema) -> None:
    if len(schema.roles) > 1:
        st.subheader("How the tables join")
        st.graphviz_chart(diagram(schema))
        st.caption(
            "An arrow leads from a column to the table that it refers to. Dashed means not used."
        )


def diagram(schema: Schema) -> str:
    """In Graphviz's language."""
    tables = sorted(schema.roles, key=lambda table: not schema.is_used(table))[:_MOST_TABLES]
    lines = [
        'rankdir="LR" bgcolor="transparent" nodesep=0.15 ranksep=0.3',
        'node [shape="box" style="rounded,filled" fillcolor="#dbe7fb" color="#2563c9"',
        'fontname="Helvetica" fontsize=11 margin="0.14,0.05"]',
        f'edge [color="{_GREY}" fontcolor="{_GREY}" fontname="Helvetica" fontsize=10]',
    ]
    for number, table in enumerate(tables):
        part = _part(schema, table)
        text = _quoted(table.name, f"{counted(len(table), 'row')}, {part}")
        lines.append(f"{number} [label={text} {_STYLES.get(part, '')}]")
        for column, parent in _arrows(schema, table):
            if parent in tables:
                is_used = part != "not used" and schema.roles[table].get(column) != "ignore"
                style = "" if is_used else 'style="dashed"'
                lines.append(
                    f"{number} -> {tables.index(parent)} [label={_quoted(column)} {style}]"
                )
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _part(schema: Schema, table: Table) -> str:
    roles = set(schema.roles[table].values())
    if table is schema.entities:
        return "entities"
    if link_ends(schema.roles[table]):
        return "links" if "target" in roles else "memberships"
    if table in schema.class_lookups or ("label" in roles and schema.is_used(table)):
        return "classes"
    if not schema.is_used(table):
        return "not used"
    return "features" if roles & {"feature", "category", "text"} else "groups"


def _arrows(schema: Schema, table: Table) -> Iterator[tuple[str, Table]]:
    roles, references = schema.roles[table], schema.references.get(table, {})
    yield from (
        (column, found[0]) for column in references if (found := schema.lookup(table, column))
    )
    if schema.entities is None or table is schema.entities or not schema.is_used(table):
        return
    ends = [column for role in ("source", "target", "id") if (column := column_with(roles, role))]
    if ends or schema.describes_entities(table):
        yield from (
            (end, schema.entities) for end in ends or ["row by row"] if end not in references
        )


def _quoted(*lines: str) -> str:
    """Users' names as plain text, which can open no attribute, entity or escape."""
    short = (" ".join(line.split()) if len(line) < 40 else f"{line[:38]}…" for line in lines)
    safe = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in short)
    return '"' + "\\n".join(safe) + '"'
