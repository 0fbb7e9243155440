import io
import json
import zipfile

import pandas as pd
import pytest

import metriclab
from metriclab import Analysis, Judgement
from metriclab.explore.analysis import analysis_bytes


@pytest.mark.parametrize("sample", ["countries", "celegans", "nouns", "penguins"])
def test_the_data_comes_back_whole(sample):
    data = metriclab.load_sample(sample)
    back = metriclab.load_analysis(io.BytesIO(analysis_bytes(Analysis(data)))).data
    assert (back.digest, back.notes) == (data.digest, data.notes)
    assert json.dumps(back.reading) == json.dumps(data.reading)
    pd.testing.assert_frame_equal(back.features, data.features, check_column_type=False)


def test_it_reopens_with_the_same_numbers_and_says_that_it_holds_the_data(countries, tmp_path):
    judged = [Judgement("alike", ["FRA", "JPN"]), Judgement("label", ["ISL"], "nordic")]
    work = Analysis(countries, {"alpha": 0.6, "without": ("border",), "seed": 3}, judged)
    metriclab.save_analysis(work, path := tmp_path / "work.metriclab")
    again = metriclab.load_analysis(path)
    [one], [other] = (metriclab.evaluate(w.data, "mrml", **w.keywords) for w in (work, again))
    assert one.accuracies.tolist() == other.accuracies.tolist()
    assert b"contains the data" in zipfile.ZipFile(path).read("README.txt")


def changed(content, name, change):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))
    return result


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("analysis.json", lambda text: text.replace(b'"version": 1', b'"version": 9'), "Upgrade"),
        ("analysis.json", lambda text: b"[]", "damaged"),
        ("rows.parquet", lambda content: content[:-40], "damaged"),
        ("relation0.npz", lambda content: b"", "damaged"),
    ],
)
def test_other_files_are_refused(countries, name, change, message):
    with pytest.raises(metriclab.InputError, match=message):
        metriclab.load_analysis(changed(analysis_bytes(Analysis(countries)), name, change))
