"""Graphs, through NetworkX: a table of nodes, one of links and one of memberships."""

import io
import re
import warnings
from copy import deepcopy
from typing import Any
from xml.etree import ElementTree

import networkx as nx
import pandas as pd

from metriclab.errors import InputError
from metriclab.phrases import counted, listing, quoted
from metriclab.reading.formats.delimited import decoded
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.formats.opened import Opened
from metriclab.reading.table import Table

Rows = list[dict[str, Any]]

_TYPES = {"boolean", "int", "integer", "long", "float", "double", "string"}
_GML_REAL = re.compile(r'(?i)"[^"]*"|(?<=\s)([+-]?(?:\d+e[+-]?\d+|inf)|nan)(?=[\s\]])')


def read_graph_file(file: Opened) -> list[Table]:
    name, origin = file.name, file.origin
    if file.suffix not in (".graphml", ".gexf", ".gml"):  # two ids and a dict on each line
        graph = nx.parse_edgelist(decoded(file).splitlines(), create_using=nx.MultiDiGraph)
        links = [_row({"source": a, "target": b}, own) for a, b, own in graph.edges(data=True)]
        return graph_tables([], links, [], name, origin, directed=None)
    is_xml = file.suffix != ".gml"
    source = file.content if is_xml else decoded(file)
    try:
        graph = _xml_graph(source) if isinstance(source, bytes) else _gml_graph(source)
    except (nx.NetworkXError, KeyError, ValueError) as error:
        raise InputError(
            f"{origin} holds something that this reader cannot follow ({quoted(str(error))}). "
            "Export its nodes and edges as two CSV files."
        ) from error
    return read_graph(graph, name, origin, typed=is_xml)


def _xml_graph(content: bytes) -> nx.Graph:
    root = ElementTree.fromstring(content)
    is_gexf = root.tag.endswith("gexf")
    _simplify(root, is_gexf)
    file = io.BytesIO(ElementTree.tostring(root))
    with warnings.catch_warnings(action="ignore"):
        return nx.read_gexf(file) if is_gexf else nx.read_graphml(file, force_multigraph=True)


def _gml_graph(text: str) -> nx.Graph:
    """GML's `label` names a node if every node has its own; if not, it is a class."""
    # Other programs write repeated edges without declaring a multigraph, as NetworkX demands.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    # It also fails on igraph's Inf, and reads 1e-05 as 1.
    text = _GML_REAL.sub(lambda m: m[1].upper().replace("E", ".0E") if m[1] else m[0], text)
    graph = nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label=None)
    names = nx.get_node_attributes(graph, "label")
    if len(set(names.values())) < len(graph):
        return graph
    for _, attributes in graph.nodes(data=True):
        del attributes["label"]
    return nx.relabel_nodes(graph, names)


def read_graph(graph: nx.Graph, name: str, origin: str, typed: bool = False) -> list[Table]:
    """Nodes with `bipartite` = 1 are groups, and an edge to one is a membership."""
    mode, groups = _second_mode(graph)
    node_defaults, edge_defaults = (graph.graph.get(f"{k}_default", {}) for k in ("node", "edge"))
    nodes = [
        _row({"id": node}, node_defaults | attributes, without=mode)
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
    tables = graph_tables(nodes, links, memberships, name, origin, graph.is_directed(), typed)
    if unused := sorted({str(key) for node in groups for key in graph.nodes[node]} - {mode}):
        why = f"on {counted(len(groups), 'group node')}"
        tables.append(Table.unread(f"{origin}, {listing(unused)}", why))
    return tables


def graph_tables(
    nodes: Rows,
    links: Rows,
    memberships: Rows,
    name: str,
    origin: str,
    directed: bool | None,
    typed: bool = False,
) -> list[Table]:
    """With `typed`, an attribute that is not typed as a number is text."""
    parts = [
        (nodes, f"{name} nodes", "nodes", ["id"]),
        (links, name, "edges", ["source", "target"]),
        (memberships, f"{name} groups", "edges to groups", ["id", "group"]),
    ]
    tables = []
    for rows, table, part, keys in parts:
        frame = pd.DataFrame(rows, dtype=object)
        words = [c for c in frame if typed and pd.api.types.infer_dtype(frame[c]) == "string"]
        roles = {key: key for key in keys}
        if rows:
            where = f"{origin}, {part}"
            declared = {"roles": roles, "directed": directed, "is_graph": True}
            tables.append(read_frame(frame, table, where, words, **declared))
    return tables


def _second_mode(graph: nx.Graph) -> tuple[str, set[Any]]:
    """The attribute that marks groups, and those nodes. igraph marks them with a true `type`."""
    marked = {node for node, side in graph.nodes(data="type") if side is True}
    if marked and all((a in marked) != (b in marked) for a, b in graph.edges()):
        return "type", marked
    return "bipartite", {node for node, side in graph.nodes(data="bipartite") if side in (1, "1")}


def _row(keys: dict[str, Any], attributes: dict[str, Any], without: str = "") -> dict[str, Any]:
    """The keys, then the attributes. One that is named like a key and says more is renamed."""
    return keys | {
        f"own {name}" if name in keys else name: value
        for name, value in attributes.items()
        if name != without and value is not None and str(keys.get(name, ...)) != str(value)
    }


def _simplify(root: ElementTree.Element, is_gexf: bool) -> None:
    """Rewrite what is valid but beyond NetworkX: other types, mixed edges, and GEXF's times."""
    space = "http://www.gexf.net/1.2draft" if is_gexf else "http://graphml.graphdrawing.org/xmlns"
    own = root.tag.removesuffix("gexf" if is_gexf else "graphml")
    for element in root.iter():
        if element.tag.rpartition("}")[0] == own.removesuffix("}"):
            element.tag = f"{{{space}}}{element.tag.removeprefix(own)}"
        element.text = element.text and element.text.strip()
        if is_gexf:
            for time in ("start", "end"):
                element.attrib.pop(time, None)
    for value in root.iterfind(".//{*}attvalue[@id]"):  # GEXF 1.0
        value.attrib.setdefault("for", value.attrib["id"])
    for key in root.iterfind(".//{*}attribute" if is_gexf else "{*}key"):
        kind, title = ("type", "title") if is_gexf else ("attr.type", "attr.name")
        key.set(kind, key.get(kind, "") if key.get(kind) in _TYPES else "string")
        key.set(title, key.get(title) or key.get("id", ""))
        if is_gexf and key.get(title) == "label":  # NetworkX would put the node's name over it
            key.set(title, "class")
    for holder in root.iterfind(".//{*}attributes"):
        holder.set("mode", "static")
    for holder in root.findall(".//{*}spells/.."):
        holder.remove(holder.findall("{*}spells")[0])
    for graph in root.iterfind("{*}graph"):
        _one_direction(
            graph, *(("defaultedgetype", "type") if is_gexf else ("edgedefault", "directed"))
        )


def _one_direction(graph: ElementTree.Element, default: str, own: str) -> None:
    """Among directed edges, an undirected one becomes an edge each way."""
    usual = graph.get(default, "undirected")
    holder = next(graph.iterfind("{*}edges"), graph)
    edges = holder.findall("{*}edge")
    one_way = [edge.attrib.pop(own, usual) in ("directed", "true") for edge in edges]
    graph.set(default, "directed" if any(one_way) else "undirected")
    for edge, is_one_way in zip(edges, one_way, strict=True):
        edge.attrib.pop("id", None)
        if not is_one_way and graph.get(default) == "directed":
            holder.append(back := deepcopy(edge))
            back.attrib.update(source=edge.attrib["target"], target=edge.attrib["source"])
