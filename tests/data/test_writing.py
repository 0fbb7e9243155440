import csv
import io
import os

import pandas as pd
import pytest

from metriclab import InputError
from metriclab.data.writing import csv_bytes, write_atomically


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
