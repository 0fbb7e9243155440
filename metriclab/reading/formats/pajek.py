"""Pajek networks, with their partitions and vectors.

NetworkX's reader merges vertices of one name, and misreads every section after the first.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile
from typing import Any

import pandas as pd

from metriclab.errors import InputError
from metriclab.phrases import quoted
from metriclab.reading.formats.delimited import decoded
from metriclab.reading.formats.frames import read_frame
from metriclab.reading.formats.graphs import Rows, graph_tables
from metriclab.reading.formats.opened import Opened
from metriclab.reading.limits import MAX_GRAPH_NODES, check_limit
from metriclab.reading.numbers import is_number
from metriclab.reading.table import Table

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINK_SECTIONS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_DRAWING = {"ic", "bc", "bw", "lc", "la", "lr", "lphi", "fos", "font", "x_fact", "y_fact", "s_size"}
_SHAPES = {"ellipse", "box", "diamond", "triangle", "cross", "empty", "man", "woman"}
_ONLY = "is not the first network, a partition or a vector"


def read_pajek(file: Opened) -> list[Table]:
    """A .clu or .vec file is one column. In a project, the first network's vertices count."""
    name, origin, vertices, links = file.name, file.origin, Rows(), Rows()
    unread, first_mode, is_directed = [], 0, False
    block, title = {".clu": "partition", ".vec": "vector"}.get(file.suffix, "network"), ""
    columns: dict[str, tuple[str, list[str]]] = {}
    for kind, heading, lines in _sections(decoded(file)):
        if kind not in ("vertices", *_LINK_SECTIONS):
            block, title = kind, heading
            if kind not in ("network", "partition", "vector") or (kind == "network" and vertices):
                block = "unread"
                unread.append(Table.unread(f"{origin}, *{kind} {quoted(heading)}", _ONLY))
        elif block in ("partition", "vector"):
            label = re.sub(r"(?i)\.(clu|vec)\b.*", "", title) or block
            label += f" {len(columns) + 1}" * (label in columns)
            columns[label] = block, [word for line in lines for word in line]
        elif block == "network" and kind == "vertices":
            count, first_mode = (*map(int, heading.split()[:2]), 0)[:2]
            check_limit(origin, count, MAX_GRAPH_NODES, "vertices", "Save it as a CSV of links.")
            vertices = _vertices(lines, count)
        elif block == "network":
            named = re.search(r'"(.+)"', heading) or re.search(r":\s*(\d+)", heading)
            about = {"one way": not kind.startswith("edges")} | (
                {"relation": named[1]} if named else {}
            )
            links += [link | about for link in _links(kind, lines, first_mode, len(vertices))]
            is_directed |= bool(lines) and not kind.startswith("edges")
    if not vertices:
        return [_column(column, name, origin) for column in list(columns.values())[:1]] + unread

    for label, (_, values) in columns.items():
        if len(values) in (len(vertices), first_mode):
            for vertex, value in zip(vertices, values, strict=False):
                vertex[label] = value
        else:
            unread.append(Table.unread(f"{origin}, {quoted(label)}", "is for other vertices"))
    pairs, memberships = _by_mode(links, vertices, first_mode, is_directed, origin)
    nodes = vertices[: first_mode or None]
    tables = graph_tables(nodes, pairs, memberships, name, origin, is_directed)
    partitions = frozenset(label for label, (kind, _) in columns.items() if kind == "partition")
    return [replace(tables[0], words=partitions), *tables[1:], *unread]


def _sections(text: str) -> Iterator[tuple[str, str, list[list[str]]]]:
    """Each section's kind, the rest of its heading, and the words of its lines."""
    for section in re.split(r"(?m)^[ \t]*\*", re.sub(r"(?m)^[ \t]*%.*", "", text))[1:]:
        heading, *lines = section.splitlines()
        kind, rest = (*heading.split(maxsplit=1), "")[:2]
        words = [[a or b for a, b in _WORD.findall(line)] for line in lines if line.strip()]
        yield kind.lower(), rest.strip(), words


def _vertices(lines: list[list[str]], count: int) -> Rows:
    """Their names are the ids, unless two are the same: then their numbers are."""
    words_of = {int(number): words for number, *words in lines if words}
    vertices = []
    for number in range(1, count + 1):
        name, *rest = words_of.get(number, [str(number)])
        # After the position and shape come pairs of words, where NetworkX writes attributes.
        rest = list(dropwhile(lambda word: word in _SHAPES or is_number(word), rest))
        pairs = zip(rest[::2], rest[1::2], strict=False)
        vertices.append({"id": name} | {k: v for k, v in pairs if k not in {"id", *_DRAWING}})
    if len({vertex["id"] for vertex in vertices} - {""}) == count:
        return vertices
    return [v | {"id": str(number), "name": v["id"]} for number, v in enumerate(vertices, start=1)]


def _links(
    kind: str, lines: list[list[str]], first_mode: int, count: int
) -> Iterator[dict[str, Any]]:
    if kind == "matrix":  # with two modes, its rows are the first and its columns the second
        width = count - first_mode
        for place, weight in enumerate(word for line in lines for word in line):
            if float(weight):
                ends = place // width + 1, first_mode + place % width + 1
                yield {"ends": ends, "weight": float(weight)}
    elif kind.endswith("list"):
        yield from ({"ends": (source, other)} for source, *others in lines for other in others)
    else:
        for words in lines:
            own: dict[str, Any] = {"relation": words.pop(0)[:-1]} if words[0].endswith(":") else {}
            if words[2:] and is_number(words[2]):
                own["weight"] = float(words[2])
            yield own | {"ends": words[:2]}


def _by_mode(
    links: Rows, vertices: Rows, first_mode: int, is_directed: bool, origin: str
) -> tuple[Rows, Rows]:
    """Links among the first mode, and memberships of the second."""
    number_of = {vertex["id"]: number for number, vertex in enumerate(vertices)}
    number_of |= {str(number + 1): number for number in range(len(vertices))}
    pairs, memberships = [], []
    for link in links:
        ends, one_way = list(map(str, link.pop("ends"))), link.pop("one way")
        if strangers := [end for end in ends if end not in number_of]:
            raise InputError(
                f"{origin} links to vertex {quoted(strangers[0])}. List it under *Vertices."
            )
        numbers = [number_of[end] for end in ends]
        if first_mode and min(numbers) < first_mode <= max(numbers):
            member, group = (vertices[number]["id"] for number in sorted(numbers))
            memberships.append({"id": member, "group": group} | link)
            continue
        source, target = (vertices[number]["id"] for number in numbers)
        pairs.append({"source": source, "target": target} | link)
        if is_directed and not one_way:
            pairs.append({"source": target, "target": source} | link)
    return pairs, memberships


def _column(column: tuple[str, list[str]], name: str, origin: str) -> Table:
    kind, values = column
    title = f"{name} {kind}"
    words = [title] * (kind == "partition")
    return read_frame(pd.DataFrame({title: values}), title, origin, words, has_header=False)
