import csv
import io
import os

import openpyxl
import pandas as pd
import pytest

from metriclab import InputError
from metriclab.data.writing import csv_bytes, table_bytes, write_atomically


def cells(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode(), newline="")))


@pytest.mark.parametrize("dtype", ["str", "category", object])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-1\n"])
def test_text_cannot_become_a_formula(text, dtype):
    assert cells(pd.DataFrame({text: [text]}, dtype=dtype)) == [[f"'{text}"], [f"'{text}"]]


def test_numbers_and_ordinary_text_stay_as_they_are():
    frame = pd.DataFrame({"label": ["-1", "+1", "007", "a\r=1", None], 2: [-1.5, 0, 1, 2, 3]})
    header, *rows = cells(frame)
    assert header == ["label", "2"]
    assert [row[0] for row in rows] == ["-1", "+1", "007", "a\r=1", ""]
    assert rows[0][1] == "-1.5"


def test_floats_read_back_exactly():
    values = [0.1 + 0.2, -1e-300, 1e22, 1.0, float("nan")]
    text = io.BytesIO(csv_bytes(pd.DataFrame({"id": range(5), "x": values})))
    pd.testing.assert_series_equal(
        pd.read_csv(text, converters={"x": lambda cell: float(cell or "nan")})["x"],
        pd.Series(values, name="x"),
        check_exact=True,
    )


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    write_atomically(path, b"first")
    write_atomically(path, b"second")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match=r"out\.csv: No space"):
        write_atomically(path, b"third")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"second"]


@pytest.mark.parametrize("place", ["absent/out.csv", "."])
def test_a_place_that_cannot_be_written_is_named(tmp_path, place):
    with pytest.raises(InputError, match="Cannot write"):
        write_atomically(tmp_path / place, b"x")


IDS = ["@u7", "007", "=1+1", "{=A1}", "http://a.example", "12345678901234567890", "Zoë"]


def test_a_workbook_holds_ids_exactly_and_as_text():
    content = table_bytes(pd.DataFrame({"=id": IDS, "x": [1.5, None, *range(5)]}), ".XLSX")
    ids, numbers = openpyxl.load_workbook(io.BytesIO(content)).active.columns
    assert [(cell.value, cell.data_type) for cell in ids] == [(t, "s") for t in ["=id", *IDS]]
    assert [cell.value for cell in numbers[1:4]] == [1.5, None, 0]


def test_parquet_holds_ids_exactly_even_beside_a_column_of_the_same_name():
    frame = pd.DataFrame({"id": IDS, 1: range(7), "x": 0.5}).rename(columns={"x": "id"})
    back = pd.read_parquet(io.BytesIO(table_bytes(frame, ".parquet")))
    assert list(back) == ["id", "1", "id.1"] and list(back["id"]) == IDS


def test_csv_tells_excel_its_encoding_where_that_matters():
    assert table_bytes(pd.DataFrame({"id": ["Zoë"]}), ".csv") == "id\r\nZoë\r\n".encode("utf-8-sig")
    assert table_bytes(pd.DataFrame({"id": ["@u7"]}), ".csv") == b"id\r\n'@u7\r\n"


@pytest.mark.parametrize("column", [range(1_048_576), ["x" * 40_000]])
def test_a_table_that_a_sheet_would_cut_short_is_refused(column):
    with pytest.raises(InputError, match=r"\.csv or \.parquet"):
        table_bytes(pd.DataFrame({"x": column}), ".xlsx")
