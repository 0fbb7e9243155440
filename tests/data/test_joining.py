import pandas as pd
import pytest

import metriclab
from metriclab.data.joining import is_placeholder, join, joined_rows


def people(ids, sizes, towns, labels):
    return pd.DataFrame({"id": [*ids], "size": sizes, "town": towns, "label": labels})


def pairs(text, columns=("source", "target")):
    return pd.DataFrame([pair.split("-") for pair in text.split()], columns=columns)


@pytest.fixture
def old():
    return metriclab.load(
        {
            "entities": people("abc", [1.5, 2.5, 3.5], ["York", "Bath", "York"], [*"uuv"]),
            "knows": pairs("a-b b-c"),
            "clubs": pairs("a-golf b-polo b-golf", ("id", "group")),
        }
    )


def test_new_rows_follow_and_old_ids_in_links_stay_as_they_were(old):
    tables = {
        "entities": people("dc", [4.5, 9.5], ["york", "Hull"], [None, "w"]),
        "knows": pairs("d-a b-c"),
        "clubs": pairs("d-polo d-chess", ("id", "group")),
    }
    new = metriclab.load(tables, unknown_ids="add")
    both = join(old, new)
    assert list(both.ids) == [*"abcd"] and list(both.labels) == ["u", "u", "w", None]
    assert both.features.to_dict("list") == {
        "size": [1.5, 2.5, 9.5, 4.5],
        "town": ["York", "Bath", "Hull", "York"],
    }
    assert dict(both.relations["knows"].matrix.todok()) == {(0, 1): 1, (1, 2): 1, (3, 0): 1}
    assert both.relations["clubs"].group_names == ("golf", "polo", "chess")
    assert list(both.relations["clubs"].neighbours(3)) == [1]
    assert list(joined_rows(old, new)[~is_placeholder(new)]) == [3, 2]


def test_rows_without_ids_replace_nothing():
    frame = pd.DataFrame({"size": [1.5, 2.5], "label": [*"uv"]})
    both = join(metriclab.load(frame), metriclab.load(frame[:1]))
    assert list(both.ids) == ["0", "1", "2"] and list(both.labels) == [*"uvu"]


def test_tasks_join_by_name():
    old = pd.DataFrame({"task": [*"st"], "size": [1.5, 2.5], "label": [*"uv"]})
    both = join(metriclab.load(old), metriclab.load(old[1:].reset_index(drop=True)))
    assert list(both.tasks) == [*"stt"]
    with pytest.raises(metriclab.InputError, match="Only one of the two"):
        join(both, metriclab.load(old.drop(columns="task")))
