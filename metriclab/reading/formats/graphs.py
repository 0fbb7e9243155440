"""Graphs, through NetworkX: a table of nodes, one of links and one of memberships."""

import io
import re
from typing import Any

import networkx as nx
import pandas as pd

from metriclab.reading.formats.delimited import as_utf8_text
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.formats.pajek import parse_pajek
from metriclab.reading.limits import MAX_GRAPH_BYTES, check_limit
from metriclab.reading.table import Table


def read_graph_file(
    content: bytes, suffix: str, name: str, origin: str, encoding: str | None
) -> list[Table]:
    check_limit(origin, len(content), MAX_GRAPH_BYTES, "bytes", "Save it as CSV tables.")
    if suffix == ".graphml":
        graph = nx.read_graphml(io.BytesIO(content), force_multigraph=True)
    elif suffix == ".gml":
        graph = _gml(as_utf8_text(content, origin, encoding))
    else:
        graph = parse_pajek(as_utf8_text(content, origin, encoding), origin)
    return read_graph(graph, name, origin)


def read_graph(graph: nx.Graph, name: str, origin: str) -> list[Table]:
    """Nodes with `bipartite` = 1 are groups, and an edge to one is a membership."""
    groups = {node for node, side in graph.nodes(data="bipartite") if side in (1, "1")}
    node_defaults, edge_defaults = (graph.graph.get(f"{k}_default", {}) for k in ("node", "edge"))
    nodes = [
        _row({"id": node}, node_defaults | attributes)
        for node, attributes in graph.nodes(data=True)
        if node not in groups
    ]
    links, memberships = [], []
    for source, target, own in graph.edges(data=True):
        attributes = edge_defaults | own
        if (source in groups) == (target in groups):
            links.append(_row({"source": source, "target": target}, attributes))
        else:
            member, group = (target, source) if source in groups else (source, target)
            memberships.append(_row({"id": member, "group": group}, attributes))
    parts = [
        (nodes, f"{name} nodes", "nodes", ["id"]),
        (links, name, "edges", ["source", "target"]),
        (memberships, f"{name} groups", "edges to groups", ["id", "group"]),
    ]
    return [
        read_frame(
            pd.DataFrame(rows, dtype=object),
            table,
            f"{origin}, {part}",
            roles={column: column for column in columns},
            directed=graph.is_directed(),
        )
        for rows, table, part, columns in parts
        if rows
    ]


def _row(keys: dict[str, Any], attributes: dict[str, Any]) -> dict[str, Any]:
    """The keys, then the attributes. One that is named like a key and says more is renamed."""
    return keys | {
        f"own {name}" if name in keys else name: value
        for name, value in attributes.items()
        if name != "bipartite" and not (name in keys and str(keys[name]) == str(value))
    }


def _gml(text: str) -> nx.Graph:
    """GML's `label` names a node if every node has its own; if not, it is a class."""
    # Other programs write repeated edges without declaring a multigraph, as NetworkX demands.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    graph = nx.parse_gml(text, label=None)
    names = nx.get_node_attributes(graph, "label")
    if len(set(names.values())) < len(graph):
        return graph
    for _, attributes in graph.nodes(data=True):
        del attributes["label"]
    return nx.relabel_nodes(graph, names)
