"""Hand a file's content to the reader of its format."""

import re

from metriclab.reading.formats import matrices, sqlite
from metriclab.reading.formats.arff import read_arff
from metriclab.reading.formats.frames import read_parquet
from metriclab.reading.formats.opened import Opened
from metriclab.reading.formats.published import KONECT, LINQS, read_text
from metriclab.reading.limits import MAX_GRAPH_BYTES, check_limit
from metriclab.reading.table import Table

_DELIMITED = (
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat"),
    *(".edges", ".edgelist", ".nodes", ".labels", ".node_labels", ".triples", ".nt"),
)
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PAJEK = (".net", ".paj", ".pajek", ".clu", ".vec")
_GRAPHS = (".graphml", ".gexf", ".gml", *_PAJEK)
_ONE_TABLE = {
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".arff": read_arff,
    ".mtx": matrices.read_matrix_market,
    ".npy": matrices.read_npy,
}
SUFFIXES = (
    *_DELIMITED,
    *LINQS,
    *_WORKBOOKS,
    *_GRAPHS,
    *_ONE_TABLE,
    ".npz",
    ".sqlite",
    ".sqlite3",
    ".db",
)
FORMAT_NAMES = (
    "CSV, TSV, Excel, Parquet, SQLite, ARFF, GraphML, GEXF, GML, Pajek, Matrix Market or NumPy"
)
_NETWORKX_EDGE = re.compile(rb"(?m)\A(#.*\n)*\S+ \S+ \{.*\}\r?$")


def read_format(file: Opened) -> list[Table] | None:
    """None if the format is not known. Libraries that are slow to import wait until needed."""
    content, suffix = file.content, file.suffix
    if suffix == ".net" and b"*" not in content:  # a bare list of links
        return [read_text(file)]
    if content.startswith(sqlite.SIGNATURE):
        return sqlite.read_database(file)
    if suffix in _WORKBOOKS:
        from metriclab.reading.formats.excel import read_workbook

        return read_workbook(file)
    if suffix in _GRAPHS or (suffix in _DELIMITED and _NETWORKX_EDGE.match(content[:10_000])):
        from metriclab.reading.formats import graphs, pajek

        check_limit(file.origin, len(content), MAX_GRAPH_BYTES, "bytes", "Save it as CSV tables.")
        return pajek.read_pajek(file) if suffix in _PAJEK else graphs.read_graph_file(file)
    if suffix == ".npz":
        return matrices.read_npz(file)
    is_text = suffix in (*_DELIMITED, *LINQS, "") or KONECT.match(content)
    read = _ONE_TABLE.get(suffix, read_text if is_text or file.option("separator") else None)
    return None if read is None else [read(file)]
