"""Hand a file's content to the reader of its format."""

import re
from pathlib import Path

from metriclab.reading.formats import matrices, sqlite
from metriclab.reading.formats.delimited import as_utf8_text
from metriclab.reading.formats.frames import read_parquet
from metriclab.reading.formats.published import KONECT, LINQS, read_text
from metriclab.reading.limits import MAX_GRAPH_BYTES, UnpackingAllowance, check_limit
from metriclab.reading.options import Options
from metriclab.reading.table import Table

_DELIMITED = (
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat"),
    *(".edges", ".edgelist", ".nodes", ".labels", ".node_labels", ".triples"),
)
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PAJEK = (".net", ".paj", ".pajek", ".clu", ".vec")
_GRAPHS = (".graphml", ".gexf", ".gml", *_PAJEK)
_PARQUET = (".parquet", ".pq")
SUFFIXES = (
    *(*_DELIMITED, *LINQS, *_WORKBOOKS, *_GRAPHS, *_PARQUET),
    *(".sqlite", ".sqlite3", ".db", ".arff", ".mtx", ".npy", ".npz"),
)
FORMAT_NAMES = (
    "CSV, TSV, Excel, Parquet, SQLite, ARFF, GraphML, GEXF, GML, Pajek, Matrix Market or NumPy"
)
_NETWORKX_EDGE = re.compile(rb"(?m)\A(#.*\n)*\S+ \S+ \{.*\}\r?$")


def read_format(
    content: bytes,
    suffix: str,
    name: str,
    origin: str,
    options: Options,
    allowance: UnpackingAllowance,
    log: Path | bytes | None,
) -> list[Table] | None:
    """None if the format is not known. Libraries that are slow to import wait until needed."""
    if content.startswith(sqlite.SIGNATURE):
        return sqlite.read_database(content, origin, log)
    if suffix in _WORKBOOKS:
        from metriclab.reading.formats.excel import read_workbook

        return read_workbook(content, name, origin, allowance, options)
    if suffix in _GRAPHS or (suffix in _DELIMITED and _NETWORKX_EDGE.match(content[:10_000])):
        return _read_graph_file(content, suffix, name, origin, options.encoding)
    if suffix in _PARQUET:
        return [read_parquet(content, name, origin, allowance)]
    if suffix == ".npz":
        return matrices.read_npz(content, name, origin, allowance)
    if suffix == ".npy":
        return [matrices.read_npy(content, name, origin)]
    if suffix == ".mtx":
        return [matrices.read_matrix_market(content, name, origin)]
    if suffix == ".arff":
        from metriclab.reading.formats.arff import read_arff

        return [read_arff(as_utf8_text(content, origin, options.encoding), name, origin)]
    is_text = suffix in (*_DELIMITED, *LINQS, "") or KONECT.match(content)
    if is_text or options.for_table("separator", name, origin):
        return [read_text(content, suffix, name, origin, options)]
    return None


def _read_graph_file(
    content: bytes, suffix: str, name: str, origin: str, encoding: str | None
) -> list[Table]:
    from metriclab.reading.formats import graphs, pajek

    check_limit(origin, len(content), MAX_GRAPH_BYTES, "bytes", "Save it as CSV tables.")
    if suffix in (".graphml", ".gexf"):
        return graphs.read_xml_graph(content, name, origin)
    text = as_utf8_text(content, origin, encoding)
    if suffix in _PAJEK:
        return pajek.read_pajek(text, suffix, name, origin)
    return (graphs.read_gml if suffix == ".gml" else graphs.read_edgelist)(text, name, origin)
