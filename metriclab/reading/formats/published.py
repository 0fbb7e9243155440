"""Delimited files whose publisher's convention says what they hold."""

import re
from dataclasses import replace
from functools import partial

import pyarrow.compute as pc

from metriclab.phrases import counted
from metriclab.reading.formats.delimited import decoded, read_delimited
from metriclab.reading.formats.opened import Opened
from metriclab.reading.ids import row_ids
from metriclab.reading.numbers import is_number
from metriclab.reading.table import Table, column_with

LINQS = (".content", ".cites")
KONECT = re.compile(rb"% (sym|asym|bip) ")
_SNAP = re.compile(rb"# (D|Und)irected graph")
_NO_TABLES = {
    "JSON": rb'(\[\s*)?\{\s*"[^"\n]*"\s*:',
    "HTML or XML": rb"(?i)<(\?xml|!doctype|html|table)\b",
    "RDF's Turtle": rb"(#.*\n)*@(prefix|base)\s",
    "LIBSVM's index:value pairs": rb"[-+\d.]+( +\d+:-?\d[-+\d.e]*){2,} *\r?\n",
    "LINQS' key=value records": rb"(NODE|(UN)?DIRECTED)\t\w+\r?\n",
    "a Git LFS pointer": rb"version \S+git-lfs",
}
_RESOURCE = rb"(<[^>\s]*>|_:\S+)[ \t]*"
_TRIPLE = 2 * _RESOURCE + rb"(?:" + _RESOURCE + rb'|".*)\.'
_ORANGE_TYPES = {"c", "continuous", "d", "discrete"}
_ORANGE_ROLES = {"class": "label"} | dict.fromkeys(("meta", "m", "ignore", "i", "weight"), "ignore")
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


def read_text(file: Opened) -> Table:
    content = file.content
    opening = content[:10_000].lstrip(b"\xef\xbb\xbf \t\r\n")
    for kind, start in _NO_TABLES.items():
        if re.match(start, opening) and not file.option("separator"):
            return Table.unread(file.origin, f"holds {kind}, not a table")
    if file.suffix == ".nt" or re.match(rb"(#.*\n)*" + _TRIPLE, opening):
        return _read_n_triples(file)
    if file.suffix in LINQS:
        return _read_linqs(file)
    if konect := KONECT.match(content):
        table = read_delimited(file, header=0, separator=" ")
        ends = ("id", "group") if konect[1] == b"bip" else ("source", "target")
        roles = dict(zip(table.columns, ends, strict=False))
        return replace(table, roles=roles, directed=konect[1] == b"asym")
    if file.suffix == ".dat" and re.match(rb"\d+::", content):  # MovieLens
        file = replace(file, content=content.replace(b"::", b"\t"), suffix=".tsv")
    table = _with_orange_header(_with_neo4j_header(_without_guards(read_delimited(file))))
    snap = _SNAP.match(content)
    return replace(table, directed=snap[1] == b"D") if snap else table


def _without_guards(table: Table) -> Table:
    """In the tables that metriclab writes and reads, `csv_bytes` guards text such as @ann."""
    if not table.named("judgement", "labelasread"):
        return table
    bare = partial(pc.replace_substring_regex, pattern=r"^'(\s*[=+\-@])", replacement=r"\1")
    return replace(table, columns={column: bare(cells) for column, cells in table.columns.items()})


def _with_orange_header(table: Table) -> Table:
    """Below the titles, Orange writes a row of types and a row of roles."""
    if (
        table.separator != "\t"
        or not table.has_header
        or len(table) < 3
        or table.row_numbers[0] != 2
    ):
        return table
    # A row of roles that is all blank has been dropped already.
    has_flags = table.row_numbers[1] == 3
    types = {column: cells[0].as_py() for column, cells in table.columns.items()}
    flags = {c: flag for c in types if has_flags and (flag := table.columns[c][1].as_py())}
    is_typed = _ORANGE_TYPES & {*types.values()} and not any(map(is_number, types.values()))
    if not is_typed or not set(flags.values()) <= _ORANGE_ROLES.keys():
        return table
    return replace(
        table.without_first(1 + has_flags),
        roles={column: _ORANGE_ROLES[flag] for column, flag in flags.items()},
        words=frozenset(column for column, kind in types.items() if kind in ("d", "discrete")),
    )


def _read_n_triples(file: Opened) -> Table:
    """A statement about a literal, such as a name or a year, is no link."""
    found = re.findall(rb"(?m)^[ \t]*" + _TRIPLE, decoded(file).encode())
    links = [b"\t".join(term.strip(b"<>") for term in triple) for triple in found if triple[2]]
    content = b"\n".join([b"source\trelation\ttarget", *links])
    table = read_delimited(replace(file, content=content), header=1, separator="\t")
    note = f"{file.origin}: {counted(len(found) - len(links), 'literal value')} left out."
    return replace(table, notes=(note,) * (len(found) > len(links)))


def _read_linqs(file: Opened) -> Table:
    """.content holds a paper, its words and its class; .cites the cited paper, then the citing."""
    table = read_delimited(file, header=0)
    titles = list(table.columns)
    if file.suffix == ".content":
        return replace(
            table, roles=dict(zip(titles[:1] + titles[-1:], ("id", "label"), strict=False))
        )
    # The published files cite papers that they do not describe.
    roles = dict(zip(titles, ("target", "source"), strict=False))
    return replace(table, name=f"{file.name} cites", roles=roles, unknown_ids="drop")


def _with_neo4j_header(table: Table) -> Table:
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
        roles[label] = "ignore"  # it only says what kind of node the file lists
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
