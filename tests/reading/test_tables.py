"""Tables as they are published: their headers, parts, labels and kinds of column."""

import io
import zipfile
from datetime import date, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

import metriclab
from metriclab import InputError
from metriclab.reading import limits
from tests.reading.rows import NODES, N, kind, lines, notes, size


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "backup" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return {"book.xlsx": file.getvalue()}


def column(read, cells, **options):
    """The features that one column of cells becomes."""
    frame = pd.DataFrame({"id": range(len(cells)), "x": cells, "label": "u"})
    return read(frame.to_csv(index=False), **options).features


ROWS = [("id", "size", "label"), *((f"e{i}", size(i), kind(i)) for i in range(N))]
HEADERLESS = {
    "a name first": lambda i: f"S{i}_X  {size(i)}  {size(i + 1)}  {kind(i)}",
    "words only": lambda i: f"{'ab'[i % 2]},{'cde'[i // 8]},{'fg'[i // 12]},{kind(i)}",
    "a gap first": lambda i: f"{size(i) if i else '?'},{'ab'[i % 2]} x,{size(i + 1)},{kind(i)}",
}


@pytest.mark.parametrize("form", HEADERLESS)
def test_a_first_row_like_the_others_is_data(read, form):
    data = read({"a.data": lines("", HEADERLESS[form])}, roles={"column 4": "label"})
    assert (len(data), len(data.classes)) == (N, 3)


@pytest.mark.parametrize("header", ["country,2019,2020,region", "sample,0,1,region"])
def test_numbers_can_be_titles(read, header):
    assert len(read(lines(header, lambda i: f"c{i},{size(i)},{size(i + 1)},{kind(i)}"))) == N


def test_a_title_may_come_again_as_a_value(read):
    assert list(read("word,part\nrun,verb\nword,noun\nsee,verb\n").ids) == ["run", "word", "see"]


def test_the_header_and_the_separator_can_be_given(read, shape):
    text = "a:b:c\nx:w:z\n1.5:2:u\n2.5:3:v\n"
    assert shape(read(text, separator=":", header=2)) == (2, 2, ["x", "w"], {})
    assert len(read({"a.any": "p:q\nr:s\n"}, separator={"a": ":"}, header=False)) == 2
    with pytest.raises(InputError, match="row 9 is empty"):
        read(text, header=9)
    with pytest.raises(InputError, match="no table 'tabel'"):
        read(text, header={"tabel": 2})


def test_tabs_are_not_second_guessed(read, shape):
    packed = lines("node_id\tfeature\tlabel", lambda i: f"{i}\t{i % 2},0,1,{i // 9}\t{i % 3}")
    assert shape(read({"a.txt": packed})) == (N, 3, [f"feature[{i}]" for i in range(4)], {})
    assert list(read({"a.tsv": "name\nLee, Ann\nBo, Cy\n"}).ids) == ["Lee, Ann", "Bo, Cy"]


@pytest.mark.parametrize("last", ['The 12" disc', 'A 12"'])
def test_stray_quotes_swallow_no_rows(read, last):
    titles = {4: '"Opening', 15: last}
    text = lines("id,size,label,title", lambda i: f"e{i},{size(i)},{kind(i)},{titles.get(i, i)}")
    assert list(read({"a.tsv": text.replace(",", "\t")}).names[[4, 15]]) == ['"Opening', last]
    with pytest.raises(InputError, match="row 6 opens a quote that closes 11 lines"):
        read(text)


def test_a_cell_may_span_lines(read):
    assert len(read('text,label\n"Dear Ann,\nthanks",u\nHello,v\n')) == 2


def test_a_long_preamble_and_a_hidden_sheet_are_passed_over_and_named(read, shape):
    data = read(workbook(items=[(f"Line {i}",) for i in range(60)] + ROWS, backup=ROWS[:9]))
    assert shape(data) == (N, 3, ["size"], {})
    assert "skipped 60 rows" in notes(data) and "'backup' is hidden" in notes(data)


def test_typed_numbers_are_never_parsed_again(read):
    rows = [("a", "b", "label"), (1.125, "3,5", "u"), (2.375, 4.125, "v")]
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    for data in (
        read(workbook(items=rows), decimal=","),
        read(workbook(items=rows)),
        metriclab.load(frame),
    ):
        assert data.features.to_numpy().tolist() == [[1.125, 3.5], [2.375, 4.125]]


def test_what_is_typed_as_text_stays_text_unless_told(read):
    frame = pd.DataFrame({"zip": ["01", "02", "01"], "label": [*"uvu"]})
    files = {"a.parquet": frame.to_parquet()}
    assert list(read(files).features["zip"]) == ["01", "02", "01"]
    assert list(read(files, roles={"zip": "feature"}).features["zip"]) == [1, 2, 1]


@pytest.mark.parametrize(
    "rows", ["1.5,2,'1970-01-02',u\n?,1,?,v\n", "{0 1.5,1 2,2 1970-01-02}\n{0 ?,2 ?,3 v}\n"]
)
def test_arff_dense_or_sparse(read, rows):
    data = read(
        {
            "a.arff": "% Remark\n@RELATION a\n@attribute 'the size'\treal\n@attribute floor{1,2}\n"
            f'@attribute day DATE "yyyy-MM-dd"\n@attribute answer {{u,v}}\n@data\n{rows}'
        },
        roles={"answer": "label"},
    )
    assert data.features.iloc[0].to_dict() == {"the size": 1.5, "floor": "2", "day": 1}
    assert list(data.labels) == ["u", "v"] and np.isnan(data.features["the size"][1])


def test_every_file_that_is_not_read_is_named(read, tmp_path):
    (tmp_path / "old").mkdir()
    for name in ("items.csv", "features.json", "README.txt"):
        (tmp_path / name).write_text(NODES)
    assert "'README.txt', 'features.json', 'old/'" in notes(metriclab.load(tmp_path))
    assert "b.json is not in a format" in notes(read({"a.csv": NODES, "b.json": "{}"}))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in ("items.csv", ".ipynb_checkpoints/items-1.csv", "__MACOSX/items.csv"):
            archive.writestr(name, NODES)
    assert len(read({"a.zip": file.getvalue()})) == N


def test_parts_of_one_table_are_not_tasks(read, content):
    header, *rows = NODES.splitlines()
    parts = {f"part-0000{n}.csv": "\n".join([header, *rows[8 * n : 8 * n + 8]]) for n in range(3)}
    assert content(read(parts)) == content(read(NODES))


@pytest.mark.parametrize("blank", [",", ""])
def test_the_rows_of_a_test_file_are_the_blanks_to_predict(read, shape, blank):
    files = {
        "sample_submission.csv": lines("id,left", lambda i: f"{i},0", range(18, N)),
        "test.csv": lines(
            "id,size,floor" + ",left" * bool(blank),
            lambda i: f"{i},{size(i)},{i % 4}{blank}",
            range(18, N),
        ),
        "train.csv": lines(
            "id,size,floor,left", lambda i: f"{i},{size(i)},{i % 4},{i % 2}", range(18)
        ),
    }
    data = read(files)
    assert shape(data) == (N, 2, ["size", "floor"], {}) and not hasattr(data, "tasks")
    assert list(data.labels[17:]) == ["1"] + [None] * 6


@pytest.mark.parametrize(
    "metadata", [lines("name\tlabel", lambda i: f"n{i}\t{kind(i)}"), lines("", "n{}".format)]
)
def test_vectors_join_their_metadata_row_by_row(read, metadata):
    data = read({"metadata.tsv": metadata, "vectors.tsv": lines("", lambda i: f"{size(i)}\t{i}")})
    assert (data.ids[3], data.features["vectors[1]"][3], len(data)) == ("n3", 3, N)


def test_features_and_labels_in_files_of_their_own(read, shape):
    files = {}
    for split, rows in (("train", range(18)), ("test", range(18, N))):
        files[f"X_{split}.txt"] = lines("", lambda i: f" {size(i)}  {size(i + 1)}", rows)
        files[f"y_{split}.txt"] = lines("", lambda i: f"{i % 3}", rows)
    assert shape(read(files)) == (N, 3, ["X[0]", "X[1]"], {})


def guests(title):
    return lines(f"GuestId,{title},Age,Port", lambda i: f"{i},{i % 2},{size(i)},{'PQR'[i % 3]}")


def test_a_telling_name_outranks_the_last_column(read):
    assert read(guests("Survived")).classes == ("0", "1")


def test_a_label_in_doubt_is_asked_about(read):
    with pytest.raises(InputError, match=r"'Port', 'Stayed'.*'Port': 'label'.*--role Port=label"):
        read(guests("Stayed"))
    assert read(guests("Stayed"), roles={"Stayed": "label"}).classes == ("0", "1")
    assert list(read(guests("Stayed"), labelled=False).features) == ["Stayed", "Age", "Port"]


def test_the_last_of_a_series_of_columns_is_no_label(read):
    assert (
        read(lines("who,w1,w2,w3", lambda i: f"p{i},{i % 2},{i // 12},{i % 3 % 2}")).classes == ()
    )


def test_texts_and_their_classes_without_a_header(read, shape):
    text = lines("", lambda i: f'Go until "the point, or {i} more\t{kind(i)}')
    assert shape(read({"messages": text})) == (N, 3, ["column 1"], {})


def test_na_among_numbered_classes_is_a_gap(read):
    assert list(read("x,label\n1.5,0\n2.5,1\n3.5,NA\n").labels) == ["0", "1", None]


@pytest.mark.parametrize("name", ["entities.csv", "items.csv"])
def test_keys_and_counters_are_no_features(read, shape, name):
    text = lines(
        "id,size,seq,album_id,label", lambda i: f"e{i},{size(i)},{i + 1},{i // 4},{kind(i)}"
    )
    assert shape(read({name: text})) == (N, 3, ["size"], {"album_id": N})


def test_what_gives_the_label_away_is_named(read):
    def row(i):
        return f"{size(i)},{i % 3 + size(i) / 20},{kind(i)}ish,{'ab'[i % 2]},{i % 6},{kind(i)}"

    data = read(lines("size,score,shade,side,album_id,label", row, range(60)))
    assert "read off 'score', 'shade', 'album_id'." in notes(data) and "'ignore'" in notes(data)
    data = read(lines("size,album_id,label", lambda i: f"{size(i)},{i % 6},{kind(i)}", range(60)))
    assert "read off 'album_id'." in notes(data) and "score new rows without links" in notes(data)


DAYS = [date(2024, 2, 1), date(1999, 5, 13), date(2024, 12, 3)]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%Y/%m/%d",
        "%d %B %Y",
        "%b %d, %Y",
        "%d-%b-%y",
        "%Y-%m-%dT01:00:00+01:00",
        "%m/%d/%Y 12:00 AM",
        "%a, %d %b %Y 00:00:00 GMT",
    ],
)
def test_dates_become_days(read, form):
    days = column(read, [*(day.strftime(form) for day in DAYS), "n/a"])["x"]
    np.testing.assert_array_equal(days, [*((day - date(1970, 1, 1)).days for day in DAYS), np.nan])


def test_a_date_that_reads_either_way_or_not_at_all_is_named(read):
    cells = ["01/02/1970", "01/03/1970"]
    with pytest.raises(InputError, match=r"row 2: the date '01/02/1970'.*--dates day-first"):
        column(read, cells)
    assert list(column(read, cells, dates="day-first")["x"]) == [31, 59]
    assert list(column(read, cells, dates="month-first")["x"]) == [1, 2]
    with pytest.raises(InputError, match="row 7: column 'x' holds dates, but '2024-02-31'"):
        column(read, ["2024-02-01"] * 5 + ["2024-02-31"])


@pytest.mark.parametrize(
    "cells",
    [
        ["3:45", "1:02:03"],
        ["PT3M45S", "PT1H2M3S"],
        ["3m 45s", "1h 2m 3s"],
        ["0 days 00:03:45", "1:02:03"],
    ],
)
def test_durations_become_seconds(read, cells):
    assert list(column(read, cells)["x"]) == [225, 3723]


def test_typed_dates_and_durations(read):
    frame = pd.DataFrame(
        {
            "on": pd.to_datetime(["1970-01-02 12:00", None]),
            "took": timedelta(days=1, seconds=5),
            "label": "u",
        }
    )
    rows = [
        tuple(frame),
        (date(1970, 1, 2), timedelta(days=1, seconds=5), "u"),
        (frame["on"][0], timedelta(minutes=1), "u"),
    ]
    assert list(metriclab.load(frame).features.iloc[0]) == [1.5, 86_405]
    assert read(workbook(a=rows)).features.to_numpy().tolist() == [[1, 86_405], [1.5, 60]]


@pytest.mark.parametrize(
    "form", ["[{}, {}, 3]", "[{}  {}\n 3.]", "{};{};3", "{} {} 3", "({},{},3)"]
)
def test_a_list_of_numbers_is_a_vector(read, form):
    features = column(read, [form.format(0.5, "-1e-2"), "", form.format(2.5, 1)])
    assert list(features) == ["x[0]", "x[1]", "x[2]"]
    np.testing.assert_array_equal(features, [[0.5, -0.01, 3], [np.nan] * 3, [2.5, 1, 3]])


def test_typed_lists_are_vectors_or_groups(read, shape):
    frame = pd.DataFrame(
        {
            "v": [np.float32([1, 2.5]), None, np.float32([3, 4])],
            "tags": [["a", "b"], [], ["b"]],
            "label": [*"uvu"],
        }
    )
    for data in (metriclab.load(frame), read({"a.parquet": frame.to_parquet()})):
        assert shape(data) == (3, 2, ["v[0]", "v[1]"], {"tags": 3})


def test_a_short_vector_is_named(read):
    with pytest.raises(InputError, match="row 4: the cell in 'x' should hold 2 numbers"):
        column(read, ["[1.5, 2]", "[1.5, 3]", "[1.5]"])


def test_bars_part_groups_or_links(read):
    text = "id,tags,sees,label\na,x|y,b|c,u\nb,y | z,,u\nc,,a,v\n"
    data = read(text, roles={"tags": "relation", "sees": "link"})
    assert data.relations["tags"].matrix.toarray().tolist() == [[1, 1, 0], [0, 1, 1], [0, 0, 0]]
    assert list(data.relations["sees"].neighbours(0)) == [1, 2]


@pytest.mark.parametrize("title", ["review", "title"])
def test_free_text_in_the_first_column_is_no_id(read, title):
    data = read(lines(f"{title},label", lambda i: f"the one with number {i} was good,{kind(i)}"))
    assert data.features.dtypes.to_dict() == {title: "str"}


def test_limits_count_what_a_table_expands_to(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 4)
    with pytest.raises(InputError, match="unpacked, has 5 columns"):
        column(read, ["[1 2 3 4 5]"] * 2)
    monkeypatch.setattr(limits, "MAX_TERMS", 4)
    with pytest.raises(InputError, match="5 columns once each category has its own"):
        column(read, [*"abcde"])
