"""Inputs that have broken other tools."""

import tracemalloc

import numpy as np
import pytest

from metriclab import InputError

PEOPLE = "id,x,label\na,1,u\nb,2,u\nc,3,v\nd,4,v\n"


def table(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return {"entities.csv": "\n".join(",".join(map(str, row)) for row in rows)}


def linked(links, header="source,target"):
    return {"entities.csv": PEOPLE, "knows.csv": f"{header}\n{links}"}


def notes(data):
    return "\n".join(data.notes)


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        (["-1", "+1", "0", ""], ["-1", "+1", "0", None]),
        (["1", "1.0", "2.0", "2"], ["1", "1", "2", "2"]),
        (["NA", "none", "EU", "n/a"], ["NA", "none", "EU", None]),
        (["north", "ｎｏｒｔｈ", "x²", "x2"], ["north", "north", "x²", "x2"]),
        (["a", "A", "007", "7"], ["a", "A", "007", "7"]),
        (["=1+1", "<b>x</b>", "![x](a.png)", "x"], ["=1+1", "<b>x</b>", "![x](a.png)", "x"]),
    ],
)
def test_labels_are_ordinary_classes(read, typed, labels):
    assert list(read(table(id="abcd", label=typed)).labels) == labels


def test_ids_and_groups_stay_as_typed_and_distinct(read):
    files = table(id=["NA", "007", "7", "nan"], label="uuvv")
    files["relations.csv"] = "source,target\n007,NA\n"
    files["memberships.csv"] = "id,group\nNA,NA\n7,NA\n007,007\nnan,7\n"
    data = read(files)
    assert list(data.ids) == ["NA", "007", "7", "nan"]
    assert list(data.relations["relations"].neighbours(0)) == [1]
    assert list(data.relations["memberships"].neighbours(0)) == [2]
    assert data.relations["memberships"].matrix.shape == (4, 3)


def test_constant_and_empty_columns_are_listed(read):
    data = read(table(id="abc", same=[5, 5, 5], nothing=[""] * 3, x=[1, 2, 3], label="uuv"))
    assert data.notes == ("Dropped as empty: 'nothing'.", "Dropped as constant: 'same'.")


def test_gaps_are_counted(read):
    data = read(table(id="abcdefg", x=["", "n/a", "inf", "NA", "#DIV/0!", 1, 2], label="uuuvvvv"))
    np.testing.assert_array_equal(data.features["x"], [np.nan] * 5 + [1, 2])
    assert "5 cells blank, n/a or infinite" in notes(data)


def test_a_text_column_of_5000_values_stays_one_column(read):
    data = read(table(town=[f"t{i % 5000}" for i in range(6000)], label="uv" * 3000))
    assert data.features.shape == (6000, 1)
    assert "only the 20 most frequent get a column: 'town'" in notes(data)


def test_links_alone_have_no_features_and_no_labels(read):
    data = read("Source,Target,Weight,Type\nI1 , I2  ,10,chemical\nI2 , I3  ,3,electrical\n")
    assert (list(data.ids), data.features.shape, data.classes) == (["I1", "I2", "I3"], (3, 0), ())
    assert data.relations["chemical"].matrix[0, 1] == 10


def test_odd_links_load_and_are_counted(read):
    data = read(linked("a,a\na,b\na,b\nb,a\nb,c\nc,b\n"))
    assert data.relations["knows"].adjacency.sum() == 4
    assert "1 self-link dropped; 1 repeated link merged; 2 pairs listed both ways" in notes(data)
    assert "no link or shared group: 1 of 4" in notes(data)


def test_weights(read):
    data = read(linked("a,b,2\na,b,3\nb,c,\nc,d,0\n", "source,target,weight"))
    assert dict(data.relations["knows"].matrix.todok()) == {(0, 1): 5, (1, 2): 1}
    assert "1 link of weight 0 dropped; 1 blank weight taken as 1" in notes(data)
    with pytest.raises(InputError, match=r"knows\.csv, row 2: the weight 'much'"):
        read(linked("a,b,much\nb,c,little\n", "source,target,weight"))


def test_empty_and_complete_relations_are_named(read):
    files = linked("a,b\na,c\na,d\nb,c\nb,d\nc,d\n")
    files["empty.csv"] = "source,target\n"
    files["everyone.csv"] = "id,group\na,g\nb,g\nc,g\nd,g\n"
    assert "no one or everyone: 'empty', 'everyone', 'knows'" in notes(read(files))


def test_a_link_to_an_unknown_id_is_never_silently_dropped(read):
    files, named = linked("a,b\nc,zz\n"), "knows.csv, row 3: the id 'zz'"
    with pytest.raises(InputError, match=named):
        read(files)
    dropped, added = (read(files, unknown_ids=choice) for choice in ("drop", "add"))
    assert (len(dropped), dropped.relations["knows"].size) == (4, 1)
    assert (added.ids[-1], added.labels[-1], added.relations["knows"].size) == ("zz", None, 2)
    assert named in notes(dropped) and named in notes(added)


def test_links_find_ids_spelled_otherwise(read):
    files = table(id=["abc", "7"], label="uv") | {"knows.csv": "source,target\nABC,7.0\n"}
    assert read(files).relations["knows"].size == 1


def test_a_repeated_id_is_named(read):
    with pytest.raises(InputError, match=r"entities\.csv, row 4 repeats the id 'a' of .*row 2"):
        read(table(id="aba", label="uvu"))


def test_memory_follows_the_files(read):
    ids = range(50_001)
    files = table(id=ids, label=[i % 2 for i in ids])
    files["knows.csv"] = "source,target\n" + "".join(f"{i},{i + 1}\n" for i in range(10))
    files["club.csv"] = "id,group\n" + "".join(f"{i},big\n" for i in ids[1:])
    tracemalloc.start()
    data = read(files)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data.relations["club"].size == 50_000
    assert peak < 50e6
