"""Pajek networks. NetworkX gets one section at a time: it misreads any that follow the first."""

import re

import networkx as nx

from metriclab.errors import InputError
from metriclab.phrases import quoted
from metriclab.reading.limits import MAX_GRAPH_NODES, check_limit

_DRAWING = ("x", "y", "shape")
_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


def parse_pajek(text: str, origin: str) -> nx.Graph:
    content = re.sub(r"(?im)^[ \t]*(%|\*network).*", "", text).strip()
    (heading, *vertices), *sections = (
        [line.strip() for line in section.splitlines() if line.strip()]
        for section in re.split(r"\n\s*(?=\*)", content)
    )
    count, *first_mode = map(int, heading.split()[1:])
    check_limit(origin, count, MAX_GRAPH_NODES, "vertices", "Save it as a CSV list of links.")
    graph = _vertices(vertices, count, origin)
    if first_mode:
        nx.set_node_attributes(graph, dict.fromkeys(list(graph)[first_mode[0] :], 1), "bipartite")
    name_of = {str(number): name for number, name in enumerate(graph, start=1)}
    numbered = [f"*Vertices {count}", *(f"{number} {number}" for number in name_of)]
    if any(not section[0].lower().startswith("*edges") and section[1:] for section in sections):
        graph = graph.to_directed()
    for heading, *lines in sections:
        kind = heading.split()[0].lower()
        if kind not in _LINK_SECTIONS:
            raise InputError(
                f"{origin} has a section {quoted(heading)}. Save the network alone, as a .net file."
            )
        if kind.endswith("list"):
            lines = [f"{row[0]} {other}" for row in map(str.split, lines) for other in row[1:]]
        title = re.search(r'"(.+)"', heading) or re.search(r":\s*(\d+)", heading)
        named = {"relation": title[1]} if title else {}
        part = nx.parse_pajek([*numbered, kind, *lines])
        if strangers := sorted(part.nodes - name_of.keys()):
            raise InputError(
                f"{origin} links to vertex {quoted(strangers[0])}. List it under *Vertices."
            )
        edges = (part.to_directed() if graph.is_directed() else part).edges(data=True)
        graph.add_edges_from((name_of[a], name_of[b], own | named) for a, b, own in edges)
    return graph


def _vertices(lines: list[str], count: int, origin: str) -> nx.Graph:
    """The vertices in order, by their names. One without a line is named by its number."""
    line_of = {int(line.split()[0]): line for line in lines if len(line.split()) > 1}
    lines = [line_of.get(number, f"{number} {number}") for number in range(1, count + 1)]
    graph = nx.MultiGraph(nx.parse_pajek([f"*Vertices {count}", *lines]))
    for number, (name, attributes) in enumerate(graph.nodes(data=True), start=1):
        if int(attributes.pop("id")) != number:
            raise InputError(f"{origin} has two vertices named {quoted(name)}. Rename one.")
        for key in _DRAWING:
            attributes.pop(key, None)
    return graph
