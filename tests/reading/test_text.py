"""Delimited files as people really save them."""

import csv
import gzip
import io
import re

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from metriclab import InputError

CLEAN = """\
id,name,income,height,label
a,Zoë,1925,1.5,north
b,José,10620,1.75,south
c,Ann,980,2.25,north
d,Åke,1234567,1.5,south
"""
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons and decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1925", "1.925").replace("10620", "10.620"),
    "thousands spaces": EUROPEAN.replace("1234567", "1\u00a0234\u00a0567"),
    "thousands commas": CLEAN.replace("1925", '"1,925"'),
    "currency": CLEAN.replace("1925", '"$1,925.00"').replace("980", "$980"),
    "units": re.sub(r"(\.\d+),", r"\1m,", CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "title": "Staff, 2024\n\n" + EUROPEAN,
    "padded title": "Staff,,,,\nExported by,Ann,,,\n,,,,\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\nb", "\n\n,,,,\n  \nb") + "\n\n",
    "stray spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",Ann", ', "Ann"'),
    "letter case": CLEAN.replace("id,name", "ID,Name").replace("label", "LABEL")[:-6] + "South\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("h\n", "h,\n"),
    "totals": CLEAN + "Total,,1248092,7,\n",
    "remark below": CLEAN + "\nSource: payroll\n",
}
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize("saved", SAVED)
def test_a_messy_file_gives_the_clean_result(read, content, saved):
    assert content(read(SAVED[saved])) == content(read(CLEAN))


def test_the_clean_file_is_read_as_typed(read):
    data = read({"staff.CSV.gz": gzip.compress(CLEAN.encode())})
    assert list(data.names) == ["Zoë", "José", "Ann", "Åke"]
    assert data.features.to_dict("list") == {
        "income": [1925, 10620, 980, 1234567],
        "height": [1.5, 1.75, 2.25, 1.5],
    }
    assert data.notes == ()


def test_apostrophes_are_not_quotes(read):
    assert list(read("id;name;x\n1;a;1\n2;b,c;2\n3;\"d';,'e\";3\n").names) == ["a", "b,c", "d';,'e"]


def test_another_encoding_can_be_named(read):
    cyrillic = "id,label\n1,север\n2,юг\n".encode("cp1251")
    assert read(cyrillic, encoding="cp1251").classes == ("север", "юг")
    with pytest.raises(InputError, match=r"table\.csv cannot be read as 'utf-8'"):
        read(cyrillic, encoding="utf-8")


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_a_number_that_reads_either_way_is_asked_about(read, cell, point, comma):
    text = f"id;x;label\na;5;u\nb;{cell};v\n"
    with pytest.raises(InputError, match=f"row 3: '{cell}' in column 'x'.*decimal mark"):
        read(text)
    assert read(text, decimal=".").features["x"][1] == point
    assert read(text, decimal=",").features["x"][1] == comma


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("980", "about 980"), "row 4: column 'income' holds numbers.*'about 980'"),
        (CLEAN.replace("980", "3 million"), "row 4: column 'income'"),
        ("Title\n\n" + CLEAN.replace("980", "9x0"), "row 6: column 'income'"),
        (CLEAN.replace("Ann", "Lee, Ann"), "row 4 has more cells than the header"),
        (CLEAN.replace("2.25,north", '2.25,"north'), "row 4 opens a quote"),
        (CLEAN.replace("Ann", '"Ann'), "row 4 opens a quote"),
        (CLEAN.replace("height", "income"), "2 columns named 'income'"),
        (CLEAN.replace("c,Ann", ",Ann"), "row 4: 'id' is blank"),
        ("source,target\na,b\nLee, Ann,b\n", "row 3 has more cells than the header"),
        ("id,x,label\n", "no rows"),
        ("", "is empty"),
        (bytes(range(256)), "does not look like text"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(read, text, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read(text)


def test_a_file_without_a_header_keeps_its_first_row(read):
    data = read("5.1,3.5,setosa\n4.9,3.0,setosa\n6.3,3.3,virginica\n5.8,2.7,virginica\n")
    assert data.features.shape == (4, 2)
    assert data.classes == ("setosa", "virginica")


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_a_bare_edge_list(read, separator):
    links = "1 2\n2 3\n3 4\n4 1\n".replace(" ", separator)
    data = read({"graph.txt": "# Nodes: 4 Edges: 4\n" + links})
    assert (len(data), data.relations["graph"].size) == (4, 4)


def test_a_list_of_links_without_a_header_does_not_lose_its_first(read):
    with pytest.raises(InputError, match=r"links\.csv starts with a link"):
        read({"staff.csv": CLEAN, "links.csv": "a,b\nc,d\n"})


words = st.text("abcéß ,;\"'\t|=.", max_size=8).map(lambda text: f"w{text}x")


@quick
@given(
    rows=st.lists(st.tuples(words, st.integers(-(10**9), 10**9)), min_size=3, max_size=8),
    separator=st.sampled_from(",;\t"),
    decimal_comma=st.booleans(),
    thousands=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from(["", "Quarterly report\n\n"]),
)
def test_any_way_of_saving_gives_the_same_values(
    read, rows, separator, decimal_comma, thousands, encoding, line_end, title
):
    marks = str.maketrans(".,", ",." if decimal_comma else ".,")
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=line_end)
    writer.writerow(["id", "name", "amount", "label"])
    for place, (name, cents) in enumerate(rows):
        amount = format(cents / 100, ",.2f" if thousands else ".2f").translate(marks)
        writer.writerow([f"0{place}", name, amount, "uv"[place % 2]])
    data = read((title + file.getvalue()).encode(encoding))
    assert list(data.ids) == [f"0{place}" for place in range(len(rows))]
    assert list(data.names) == [name for name, _ in rows]
    assert list(data.features["amount"]) == [cents / 100 for _, cents in rows]


cells = st.sampled_from(["", "1", "2", "1,5", "-1", "a", "b", "n/a", '"', "inf", "Total", " "])
titles = st.sampled_from(["id", "label", "source", "target", "weight", "group", "task", "x", ""])
tables = st.builds(
    lambda header, rows, separator: "\n".join(map(separator.join, [header, *rows])),
    st.lists(titles, max_size=4, unique=True),
    st.lists(st.lists(cells, max_size=4), max_size=5),
    st.sampled_from(",;"),
)


@settings(quick, max_examples=200)
@given(st.lists(tables, min_size=1, max_size=2))
@example(["source,target"])
def test_any_tables_give_a_sound_data_set_or_a_message(read, texts):
    try:
        data = read({f"{place}.csv": text for place, text in enumerate(texts)})
    except InputError as error:
        assert "damaged" not in str(error)
        return
    assert len(data.features) == len(data.codes) == len(data.names) == len(data) > 0
    assert not np.isinf(data.features.select_dtypes("number").to_numpy(float)).any()
    for relation in getattr(data, "relations", {}).values():
        assert relation.matrix.shape[0] == len(data)
