"""One data set in every format, and the limits on each."""

import gzip
import io
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

import metriclab
from metriclab import InputError, Memberships
from metriclab.locations import SAMPLE_FOLDER
from metriclab.reading import limits

FIXTURES = Path(__file__).parents[1] / "fixtures"
COUNTRIES = SAMPLE_FOLDER / "countries"
FRAMES = {
    name: pd.read_csv(COUNTRIES / f"{name}.csv", keep_default_na=False, na_values=[""])
    for name in ("entities", "relations", "memberships")
}


def as_zip(folder):
    return shutil.make_archive(folder / "countries", "zip", SAMPLE_FOLDER, "countries")


def as_parquet(folder):
    for name, frame in FRAMES.items():
        frame.to_parquet(folder / f"{name}.parquet")
    return folder


def as_excel(folder):
    with pd.ExcelWriter(folder / "countries.xlsx") as book:
        for sheet, frame in zip(("Countries", "Borders", "Shared"), FRAMES.values(), strict=True):
            frame.to_excel(book, sheet_name=sheet, index=False, startrow=2, startcol=1)
            book.sheets[sheet]["A1"] = "A title"
    return folder / "countries.xlsx"


def as_sqlite(folder):
    with closing(sqlite3.connect(folder / "countries.db")) as database, database:
        database.executescript("""
            CREATE TABLE country (code PRIMARY KEY, name, income, life, people, area, label);
            CREATE TABLE border (a REFERENCES country, b REFERENCES country (code));
        """)
        insert = database.executemany
        insert("INSERT INTO country VALUES (?, ?, ?, ?, ?, ?, ?)", FRAMES["entities"].to_numpy())
        insert("INSERT INTO border VALUES (?, ?)", FRAMES["relations"].to_numpy()[:, :2])
        for name, rows in FRAMES["memberships"].groupby("relation"):
            database.execute(f"CREATE TABLE {name}_kinds (code PRIMARY KEY)")
            database.execute(
                f"CREATE TABLE {name} (a REFERENCES country, b REFERENCES {name}_kinds)"
            )
            insert(f"INSERT INTO {name} VALUES (?, ?)", rows.to_numpy()[:, :2])
    return folder / "countries.db"


def as_graph(folder):
    graph = nx.MultiGraph()
    graph.add_nodes_from(FRAMES["entities"].set_index("id").to_dict("index").items())
    for source, target, relation in FRAMES["relations"].to_numpy():
        graph.add_edge(source, target, relation=relation)
    for member, group, relation in FRAMES["memberships"].to_numpy():
        graph.add_node(f"group {group}", bipartite=1)
        graph.add_edge(member, f"group {group}", relation=relation)
    return graph


def as_graphml(folder):
    nx.write_graphml(as_graph(folder), folder / "countries.graphml")
    return folder / "countries.graphml"


def as_frames(folder):
    return list(FRAMES.values())


@pytest.mark.parametrize(
    "form", [as_zip, as_parquet, as_excel, as_sqlite, as_graph, as_graphml, as_frames]
)
def test_every_form_of_countries_has_the_same_content(form, tmp_path, content):
    assert content(metriclab.load(form(tmp_path))) == content(metriclab.load(COUNTRIES))


def test_sqlite_excel_and_graphml_score_as_the_csv_form_does(tmp_path):
    sources = [COUNTRIES, *(form(tmp_path) for form in (as_sqlite, as_excel, as_graphml))]
    results = [
        metriclab.evaluate(metriclab.load(path), methods=["context"], tune=False)
        for path in sources
    ]
    csv_form, *others = (result.accuracy for (result,) in results)
    assert csv_form > 0.6
    assert others == [csv_form] * 3


@pytest.mark.parametrize("folder", sorted(SAMPLE_FOLDER.glob("*/")), ids=lambda path: path.name)
def test_every_sample_loads_whole(folder):
    (path,) = (*folder.glob("entities.*"), *folder.glob("tasks.*"))
    expected = pd.read_csv(path).drop(columns=["id", "name", "task", "label"], errors="ignore")
    pd.testing.assert_frame_equal(metriclab.load(folder).features, expected, check_dtype=False)


@pytest.mark.parametrize(("write", "name"), [(nx.write_gml, "g.gml"), (nx.write_pajek, "g.net")])
def test_gml_and_pajek(write, name, tmp_path):
    graph = nx.DiGraph()
    graph.add_nodes_from((node, {"club": club}) for node, club in zip("abcd", "uuvv", strict=True))
    graph.add_weighted_edges_from([("a", "b", 2.0), ("c", "b", 1.0)])
    write(graph, tmp_path / name)
    data = metriclab.load(tmp_path / name)
    assert (list(data.ids), list(data.labels), data.features.shape[1]) == ([*"abcd"], [*"uuvv"], 0)
    assert dict(data.relations["g"].adjacency.todok()) == {(0, 1): 2, (2, 1): 1}


def test_every_section_of_a_pajek_file_is_read(read):
    text = '*Vertices 3\n1 "a"\n*Arcs :1 "asks"\n1 2\n% remark\n*Edgeslist :2 "knows"\n1 2 3\n'
    data = read({"g.net": text})
    assert list(data.ids) == ["a", "2", "3"]
    found = {name: (links.size, links.directed) for name, links in data.relations.items()}
    assert found == {"asks": (1, True), "knows": (2, False)}
    two_mode = read({"g.net": "*Vertices 3 2\n*Edges\n1 3\n2 3\n"})
    assert (len(two_mode), two_mode.relations["g groups"].size) == (2, 2)
    namesakes = read({"g.net": '*Vertices 2\n1 "a"\n2 "a"\n'})
    assert (list(namesakes.ids), list(namesakes.names)) == (["1", "2"], ["a", "a"])


def test_long_ids_that_pandas_made_floats_still_match():
    people = pd.DataFrame({"id": [10**12, 3], "label": [0, 1]})
    links = pd.DataFrame({"source": [3, 3], "target": [10**12, None]})
    assert metriclab.load({"people": people, "knows": links}).relations["knows"].size == 1


def test_a_sheet_with_merged_cells_and_numbers_typed_as_text(tmp_path):
    book = openpyxl.Workbook()
    for row in [("id", "pay", "height", "label"), (1, "1.925", "1,5", "u"), (2, 980, "1,75", None)]:
        book.active.append(row)
    book.active.merge_cells("D2:D3")
    book.save(tmp_path / "staff.xlsx")
    with pytest.raises(InputError, match=r"row 2: '1\.925' in column 'pay'"):
        metriclab.load(tmp_path / "staff.xlsx")
    data = metriclab.load(tmp_path / "staff.xlsx", decimal=",")
    assert data.features.to_numpy().tolist() == [[1925, 1.5], [980, 1.75]]
    assert (list(data.ids), list(data.labels)) == (["1", "2"], ["u", "u"])


@pytest.mark.parametrize("name", ["staff.ods", "staff.xls"])
def test_libreoffice_workbooks_with_a_title_a_margin_and_merged_cells(name):
    data = metriclab.load(FIXTURES / name)
    assert (list(data.ids), list(data.labels)) == (list("abcd"), list("uuvv"))
    assert data.features.to_numpy().tolist() == [[1, 1], [2.5, 2.5], [3, 0], [4, 4]]
    assert data.relations["knows"].size == 3


@pytest.mark.parametrize("name", ["entities", "tasks", "people"])
@pytest.mark.parametrize("index_name", [None, "position"])
@pytest.mark.parametrize("has_ids", [False, True])
def test_the_index_of_a_data_frame_is_never_a_feature(name, index_name, has_ids):
    frame = pd.DataFrame(
        {"x": np.random.default_rng(0).random(40), "label": [*"a" * 20, *"b" * 20]}
    )
    if name == "tasks":
        frame["task"] = [*"uv"] * 20
    if has_ids:
        frame["id"] = [f"row {number}" for number in range(40)]
    for changed in (frame.sample(frac=1, random_state=0), frame[frame["x"] > 0.2]):
        assert list(metriclab.load({name: changed.rename_axis(index_name)}).features) == ["x"]


def test_sparse_matrices_follow_the_rows_of_the_table():
    people = pd.DataFrame({"x": [1.5, 2.5, 3.5], "label": [*"uuv"]}, index=[*"cab"])
    knows, clubs = sparse.eye_array(3, k=1), sparse.csr_array([[1, 0], [0, 1], [1, 0]])
    data = metriclab.load({"people": people, "knows": knows, "clubs": clubs})
    assert list(data.ids) == ["c", "a", "b"]
    assert list(data.relations["knows"].neighbours(0)) == [1]
    assert isinstance(data.relations["clubs"], Memberships)
    assert len(metriclab.load(knows)) == 3
    with pytest.raises(InputError, match="4 rows, but there are 3 entities"):
        metriclab.load([people, sparse.eye_array(4, k=1)])


@pytest.fixture
def company(tmp_path):
    """A database that is still open, with its rows in the write-ahead log."""
    with closing(sqlite3.connect(tmp_path / "company.sqlite")) as database:
        database.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE team (n INTEGER PRIMARY KEY, name);
            CREATE TABLE "staff""; --" (
                n INTEGER PRIMARY KEY, pay, boss REFERENCES "staff""; --", team REFERENCES team);
            CREATE VIEW loop AS WITH c(x) AS (SELECT 1 UNION ALL SELECT x FROM c) SELECT x FROM c;
            INSERT INTO team VALUES (1, 'sales'), (2, 'design');
            INSERT INTO "staff""; --" VALUES (1, 5.5, NULL, 1), (2, 4.5, 1, 1), (3, 3.5, 1, 2);
        """)
        yield tmp_path / "company.sqlite"


def test_foreign_keys_become_relations_or_the_label(company):
    before = company.read_bytes()
    data = metriclab.load(company)
    assert list(data.features) == ["pay"]
    assert dict(data.relations["boss"].adjacency.todok()) == {(1, 0): 1, (2, 0): 1}
    assert list(data.relations["team"].neighbours(0)) == [1]
    assert list(metriclab.load(company, roles={"team": "label"}).labels) == [
        "sales",
        "sales",
        "design",
    ]
    assert list(metriclab.load(company, entities="team").names) == ["sales", "design"]
    assert company.read_bytes() == before


@pytest.mark.parametrize(
    "suffix", ["xlsx", "parquet", "graphml", "gml", "zip", "csv.gz", "pkl", "db"]
)
def test_a_damaged_or_unknown_file_is_named(read, suffix):
    with pytest.raises(
        InputError, match=f"data.{suffix} (is damaged|is not in a format|does not look)"
    ):
        read({f"data.{suffix}": b"\x80\x04not what it says"})


def test_a_missing_path_or_an_empty_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot open .*absent\.csv"):
        metriclab.load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="holds no data file"):
        metriclab.load(tmp_path)


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def test_bombs_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1000)
    zeros = b"0" * 2_000_000
    bombs = {
        "a.zip": zipped("a.csv", zeros),
        "a.xlsx": zipped("xl/sharedStrings.xml", zeros),
        "a.csv.gz": gzip.compress(zeros),
        "nested.zip": zipped("a.csv.gz", gzip.compress(zeros)),
    }
    for name, bomb in bombs.items():
        with pytest.raises(InputError, match=f"{name} unpacks to more than"):
            read({name: bomb})


def test_a_cell_in_a_sheets_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ100000"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="70,200,000 cells; the limit"):
        metriclab.load(tmp_path / "far.xlsx")


def test_an_opendocument_sheet_is_measured_to_its_last_filled_cell(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 53)
    with pytest.raises(InputError, match="has 54 cells; the limit"):  # A1:F9
        metriclab.load(FIXTURES / "staff.ods")


def test_too_many_rows_columns_or_relations_are_refused(read, monkeypatch):
    with pytest.raises(InputError, match="20,001 columns; the limit is 20,000"):
        read("x," * limits.MAX_COLUMNS + "y\n")
    with pytest.raises(InputError, match="501 relations; the limit is 500"):
        read("source,target,relation\n" + "".join(f"a,b,r{i}\n" for i in range(501)))
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    with pytest.raises(InputError, match="rows; the limit is 10"):
        read("x,label\n" + "1,a\n" * 20)
