"""New files, read as earlier ones were."""

import json

import numpy as np
import pytest

from metriclab import InputError
from tests.reading.rows import N, after, kind, lines, notes, size


def person(i):
    return f"p{i};{i + 1},5;{i + 1}/02/1970;{'x12'[i % 3]};[{i}.5, 2];club {i % 4};{size(i):.0f}"


HEADER = "Person;Pay;Since;Floor;Style;Club;Score"
OLD = {
    "people.csv": lines(HEADER, person),
    "calls.csv": lines("From,To", lambda i: f"p{i},p{after(i)}") + "p1,p0\np2,p1\n",
    "mails.csv": lines("From,To", lambda i: f"p{i},p{after(i)}"),
}
NEW = "person;pay;since;floor;style;club;remark\nq;1,234;01/03/1970;2;[7, 8];club 1;hello\n"


@pytest.fixture(scope="module")
def old(read):
    return read(OLD, roles={"Score": "label", "Club": "relation", "Floor": "category"}, bins=2)


def test_the_reading_is_json_without_rows_and_gives_the_same_data_again(read, old, content):
    text = json.dumps(old.reading, allow_nan=False)
    assert "p1" not in text and "club 1" not in text
    assert content(read(OLD, like=json.loads(text))) == content(old)


def test_one_unlabelled_row_gets_the_same_columns_and_relations(read, old):
    new = read({"new.csv": NEW}, like=old.reading)
    row = {"Pay": 1.234, "Since": 59, "Floor": "2", "Style[0]": 7, "Style[1]": 8}
    assert new.features.iloc[0].to_dict() == row and list(new.features) == list(old.features)
    directions = {name: relation.directed for name, relation in new.relations.items()}
    assert directions == {"Club": False, "calls": True, "mails": False}
    assert list(new.labels) == [None] and "ignore: 'remark'" in notes(new)


def test_the_bins_keep_their_edges(read, old):
    text = lines(HEADER, lambda i: f"{person(i).rpartition(';')[0]};{[-5, 99, ''][i]}", range(3))
    assert list(read(text, like=old.reading).labels) == [*old.classes, None]


def test_new_rows_link_to_known_ids_and_groups(read, old):
    both = read({"new.csv": NEW, "new_calls.csv": "source,target\nq,P3\n"}, known=old)
    assert list(both.ids) == [*old.ids, "q"] and list(both.labels[:N]) == list(old.labels)
    np.testing.assert_array_equal(both.features["Pay"][:N], old.features["Pay"])
    assert list(both.relations["calls"].neighbours(N)) == [3]
    assert list(both.relations["Club"].neighbours(N)) == list(range(1, N, 4))
    assert read({"mails.csv": "From,To\np0,p9\n"}, known=old).relations["mails"].size == N + 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"new.csv": NEW, "calls.csv": "From,To\nq,zed\n"}, "'zed'.*not in new.csv or the known"),
        ({"new.csv": NEW, "links.csv": "From,To\nq,p1\n"}, "columns of 'calls', 'mails'"),
        ({"new.csv": NEW.replace("1,234", "much")}, "holds numbers, but 'much'"),
        ({"new.csv": NEW.replace("[7, 8]", "[7]")}, "should hold 2 numbers"),
        ({"new.csv": NEW.replace("pay", "wage")}, "lacks 'Pay'"),
        ({"new.csv": "a,b\n1.5,2\n"}, "should have the columns of the earlier data"),
    ],
)
def test_new_files_that_do_not_fit_are_explained(read, old, files, message):
    with pytest.raises(InputError, match=message):
        read(files, known=old)


@pytest.mark.parametrize("new", ["1.5,x,2.5\n", "red,1.5,x,2.5\n"])
def test_a_single_row_without_a_header(read, new):
    text = lines("", lambda i: f"{kind(i)},{size(i)},{'xy'[i % 2]},{size(i + 1)}")
    old = read(text, roles={"column 1": "label"})
    both = read(new, known=old)
    assert (both.ids[-1], list(both.features.iloc[-1])) == (str(N), [1.5, "x", 2.5])


def test_a_new_file_is_the_task_that_it_is_named_after(read):
    old = read({f"{name}.csv": "acid,label\n1.5,u\n2.5,v\n" for name in ("red", "white")})
    assert list(read({"more_white.csv": "acid\n3.5\n"}, known=old).tasks[-2:]) == ["white"] * 2
