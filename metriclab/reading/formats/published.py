"""Delimited files whose convention says what each column is: LINQS, Neo4j and TU Dortmund."""

import re
from dataclasses import replace

import pyarrow.compute as pc

from metriclab.reading.formats.delimited import read_delimited
from metriclab.reading.ids import row_ids
from metriclab.reading.options import Options
from metriclab.reading.table import Table, column_with

_NEO4J_TITLE = re.compile(
    r"(?P<name>.*?):(?P<type>\w+)(?P<space>\([^)]*\))?(?P<list>\[\])?(\{.*\})?"
)
_NEO4J_ROLES = {
    "ID": "id",
    "LABEL": "label",
    "START_ID": "source",
    "END_ID": "target",
    "TYPE": "relation",
    "IGNORE": "ignore",
}
_TU_NODE_FILES = {"node_labels": "label", "graph_indicator": "relation", "node_attributes": None}


def read_linqs(content: bytes, suffix: str, name: str, origin: str, options: Options) -> Table:
    """.content holds a paper, its words and its class; .cites the cited paper, then the citing."""
    name = f"{name} cites" if suffix == ".cites" else name
    table = read_delimited(content, suffix, name, origin, options, header=0)
    if len(titles := list(table.columns)) < 2:
        return table
    if suffix == ".content":
        return replace(table, roles={titles[0]: "id", titles[-1]: "label"})
    # The published files cite papers that they do not describe.
    return replace(table, roles={titles[1]: "source", titles[0]: "target"}, unknown_ids="drop")


def with_neo4j_header(table: Table) -> Table:
    """Titles such as personId:ID, born:int and :LABEL declare roles and types."""
    parts = {title: _NEO4J_TITLE.fullmatch(title) for title in table.columns}
    if not any(part and part["type"].upper() in ("ID", "START_ID") for part in parts.values()):
        return table
    columns, roles, words, spaces = {}, {}, set(), {}
    for title, part in parts.items():
        kind = part["type"].upper() if part else ""
        name = part["name"] if part and part["name"] and part["name"] not in parts else title
        name = title if name in columns else name
        cells = table.columns[title]
        columns[name] = pc.replace_substring(cells, ";", "|") if part and part["list"] else cells
        if part and part["space"]:
            spaces[name] = part["space"], ""
        if kind in _NEO4J_ROLES:
            roles[name] = _NEO4J_ROLES[kind]
        elif kind == "STRING":
            words.add(name)
    table = replace(table, columns=columns, roles=roles, words=frozenset(words), references=spaces)
    if (label := column_with(roles, "label")) and len(table.distinct(label)) == 1:
        del roles[label]  # it only says what kind of node the file lists
    return table


def with_neo4j_spaces(tables: list[Table]) -> list[Table]:
    """:START_ID(Film) refers to the file that has :ID(Film)."""
    keys = {t: key for t in tables if (key := column_with(t.roles, "id") or "") in t.references}
    owners = {t.references[key]: (t.name, key) for t, key in keys.items()}

    def resolved(table: Table) -> Table:
        spaces = {c: to for c, to in table.references.items() if to[0].startswith("(")}
        is_plain = table in keys or len(owners) < 2
        references = {} if is_plain else {c: owners[to] for c, to in spaces.items() if to in owners}
        return replace(table, references=references) if spaces else table

    return list(map(resolved, tables))


def with_tu_nodes(tables: list[Table]) -> list[Table]:
    """X_A.txt links nodes by their line, from 1, in X_graph_indicator.txt and X_node_*.txt."""
    by_name = {table.name: table for table in tables}
    stem = next(
        (n[:-2] for n in by_name if n.endswith("_A") and f"{n[:-2]}_graph_indicator" in by_name),
        None,
    )
    if stem is None:
        return tables
    links, graphs = by_name.pop(f"{stem}_A"), by_name[f"{stem}_graph_indicator"]
    columns, roles, origins = {"node": row_ids(len(graphs), 1)}, {"node": "id"}, []
    for part, role in _TU_NODE_FILES.items():
        if (table := by_name.get(f"{stem}_{part}")) is not None and len(table) == len(graphs):
            origins.append(by_name.pop(table.name).origin)
            for place, cells in enumerate(table.columns.values()):
                columns[f"{part}[{place}]" if len(table.columns) > 1 else part] = cells
            roles |= {part: role} if role and part in columns else {}
    nodes = replace(graphs, name=stem, origin=" + ".join(origins), columns=columns, roles=roles)
    ends = dict(zip(links.columns, ("source", "target"), strict=False))
    links = replace(links, roles=ends)
    if (kinds := by_name.get(f"{stem}_edge_labels")) is not None and len(kinds) == len(links):
        cells = pc.binary_join_element_wise("edge", kinds.text(next(iter(kinds.columns))), " ")
        links = replace(
            links,
            origin=f"{links.origin} + {by_name.pop(kinds.name).origin}",
            columns=links.columns | {"edge_labels": cells},
            roles=ends | {"edge_labels": "relation"},
        )
    rest = [t for t in by_name.values() if not t.name.startswith(stem)]
    why = "describes whole graphs or edges, not nodes"
    return [
        nodes,
        links,
        *rest,
        *(Table.unread(t.origin, why) for t in by_name.values() if t not in rest),
    ]
