"""Guessed roles and directions, and the options that change them."""

import argparse

import numpy as np
import pandas as pd
import pytest

import metriclab
from metriclab import InputError, Memberships, TaskData
from metriclab.cli import main
from metriclab.data.report import load_report
from metriclab.reading import templates
from metriclab.reading.options import add_reading_options, reading_options

ROWS = np.arange(30)
FILMS = pd.DataFrame(
    {
        "FilmID": ROWS * 7 + 100,
        "Original title": [f"Film {i}" for i in ROWS],
        "imdb_id": ROWS * 13 + 5,
        "studio_id": ROWS % 4,
        "director": [f"Director {i % 5}" for i in ROWS],
        "takings": ROWS**2 + 0.5,
        "genre": np.array(["drama", "comedy"])[ROWS % 2],
    }
)
PEOPLE = "person,age,team\nann,30,red\nbob,41,red\ncy,25,blue\ndi,38,blue\n"


def test_ids_and_names_do_not_become_features():
    data = metriclab.load(FILMS)
    assert list(data.features) == ["director", "takings"]
    assert (data.ids[1], data.names[1], data.classes) == ("107", "Film 1", ("comedy", "drama"))
    assert list(data.relations) == ["studio_id"]
    assert "label: 'genre'" in data.notes[0] and "ignore: 'imdb_id'" in data.notes[0]


@pytest.mark.parametrize("counter", ["", "Unnamed: 0", "patient"])
def test_a_row_counter_is_no_feature(read, counter):
    assert list(read(FILMS[["takings", "genre"]].to_csv(index_label=counter)).features) == [
        "takings"
    ]


def test_in_the_own_format_other_columns_are_features_and_other_tables_are_left_out(read):
    data = read(
        {
            "entities.csv": "id,task,studio_id,label\n1,1,5,u\n2,1,6,v\n3,2,7,\n",
            "relations.csv": "source,target,relation\n1,2,r\n",
            "predictions.csv": "id,label,confidence\n3,u,0.9\n",
            "embedding.csv": "id,x,y\n1,1,2\n2,2,3\n3,3,1\n",
        }
    )
    assert (list(data.features), list(data.relations)) == (["task"], ["r"])
    assert data.labels[2] is None
    assert sum(note.startswith("Left out") for note in data.notes) == 2


def test_any_column_can_be_a_relation_a_category_or_the_task():
    data = metriclab.load(FILMS, roles={"Director": "relation", "studio_id": "category"})
    assert list(data.relations["director"].neighbours(0)) == [5, 10, 15, 20, 25]
    assert data.features["studio_id"].dtype == "category"
    assert len(metriclab.load(FILMS, roles={"director": "task"}).task_names) == 5


def test_a_column_of_ids_can_be_links(read):
    data = read("id,boss,label\na,,u\nb,a,u\nc,a,v\n", roles={"boss": "link"})
    assert dict(data.relations["boss"].adjacency.todok()) == {(1, 0): 1, (2, 0): 1}


def test_files_with_the_same_columns_are_tasks(read):
    red, white = "acid;quality\n7,5;5\n7,25;6\n", "Quality,Acid\n5,6.5\n6,6.25\n"
    data = read({"red.csv": red, "white.csv": white})
    assert isinstance(data, TaskData)
    assert list(data.tasks) == ["red", "red", "white", "white"]
    assert list(data.features["acid"]) == [7.5, 7.25, 6.5, 6.25]
    assert (list(data.ids), data.classes) == (["0", "1", "2", "3"], ("5", "6"))
    with pytest.raises(InputError, match=r"white\.csv, row 3: column 'acid'"):
        read({"red.csv": red, "white.csv": white.replace("6.25", "x")})


def test_other_tables_are_recognised_by_their_ids(read):
    data = read(
        {
            "calls.csv": "caller,callee\nann,bob\nann,cy\n",
            "clubs.csv": "member,club\nann,chess\ndi,chess\ndi,golf\n",
            "people.csv": PEOPLE,
        }
    )
    assert (list(data.features), data.classes) == (["age"], ("blue", "red"))
    assert data.relations["calls"].size == 2
    assert isinstance(data.relations["clubs"], Memberships)


def test_labels_can_come_in_a_table_of_their_own(read):
    data = read({"people.csv": PEOPLE, "known.csv": "person,label\ndi,u\nann,v\n"})
    assert (list(data.labels), list(data.features)) == (["v", None, None, "u"], ["age", "team"])


def test_a_lone_table_can_be_declared_links(read):
    data = read("p,q,r,s\n1,2,3,4\n2,5,6,7\n", roles={"p": "source", "q": "target"})
    assert (list(data.ids), data.relations["table"].size) == (["1", "2", "5"], 2)


@pytest.mark.parametrize(
    ("links", "directed"),
    [("ann,bob", False), ("ann,bob\nbob,ann", False), ("ann,bob\nbob,ann\ncy,di", True)],
)
def test_direction_is_guessed_and_can_be_changed(read, links, directed):
    files = {"people.csv": PEOPLE, "asks.csv": f"From,To\n{links}\n"}
    assert read(files).relations["asks"].directed == directed
    assert read(files, directed={"asks": not directed}).relations["asks"].directed != directed


def test_a_label_of_many_numbers_gets_an_offer_to_bin_it():
    roles = {"takings": "label"}
    assert "'bins'" in metriclab.load(FILMS, roles=roles).notes[-1]
    data = metriclab.load(FILMS, roles=roles, bins=3)
    assert data.classes == ("0.5 to 81.5", "100.5 to 361.5", "400.5 to 841.5")
    assert list(np.bincount(data.codes)) == [10, 10, 10]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roles": {"gnere": "label"}}, "no column 'gnere'.*'genre'"),
        ({"roles": {"genre": "answer"}}, "cannot have the role 'answer'"),
        ({"roles": {"genre": "label", "director": "label"}}, "both have the role 'label'"),
        ({"roles": {"genre": "task", "director": "relation"}}, "tasks or relations, not both"),
        ({"directed": {"studio_id": True}}, "not a relation of links"),
        ({"entities": "actors"}, "no table 'actors'"),
        ({"bins": 3}, "'genre' does not hold numbers"),
        ({"bins": 1}, "from 2 to"),
    ],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        metriclab.load(FILMS, **options)


def test_the_command_has_the_same_options():
    parser = argparse.ArgumentParser()
    add_reading_options(parser)
    assert reading_options(parser.parse_args([])) == {}
    line = "--role a=b=label --directed r --symmetric s --bins 3 --unknown-ids add"
    assert reading_options(parser.parse_args(line.split())) == {
        "roles": {"a=b": "label"},
        "directed": {"r": True, "s": False},
        "bins": 3,
        "unknown_ids": "add",
    }


def test_the_templates_load_and_the_report_counts_them(read):
    report = load_report(read({"template.zip": templates.relational_zip()}))
    assert report.summary == "11 entities (10 labelled), 2 features, 2 classes, 2 relations"
    assert report.classes.to_numpy().tolist() == [["research", 5], ["sales", 5]]
    assert report.structure.to_numpy().tolist() == [
        ["same_project", "memberships", 7],
        ["works_with", "symmetric links", 8],
    ]
    assert "north" in str(load_report(read({"tasks.csv": templates.TASKS_CSV})))


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_the_command_takes_several_paths_with_their_options_and_writes_ids_exactly(
    tmp_path, suffix
):
    people = "".join(f"@u{i}:{i % 2}.{i}:{'ab'[i % 2] * (i > 0)}\n" for i in range(20))
    (tmp_path / "people.log").write_text(f"a:b:c\nid:size:label\n{people}")
    (tmp_path / "calls.csv").write_text("@u0,@u2\n@u3,@u5\n")
    paths, out = [str(path) for path in tmp_path.iterdir()], tmp_path / f"out{suffix}"
    options = "--separator people=: --header people=2 --header calls=none --no-tune"
    main(["predict", *paths, *options.split(), "--out", str(out)])
    table = pd.read_excel(out, engine="calamine") if suffix == ".xlsx" else pd.read_parquet(out)
    assert table[["id", "label"]].to_numpy().tolist() == [["@u0", "a"]]


def test_the_last_of_several_flags_is_not_taken_for_the_label(read):
    rows = "".join(f"{n * 7 % 23}.5,{n % 2},{n % 3 % 2}\n" for n in range(30))
    with pytest.raises(metriclab.InputError, match="several could hold the classes"):
        read("age,smoker,active\n" + rows)
    guessed = read("age,smoker,sex\n" + rows.replace("0\n", "f\n").replace("1\n", "m\n"))
    assert any("'sex' is a guess" in note for note in guessed.notes)


def test_a_series_is_a_column():
    labels = pd.Series(list("abab"), name="kind")
    X = pd.DataFrame({"size": [1.5, 4.5, 2.5, 6.5], "age": [7, 3, 9, 4]})
    for y in (labels, labels.values):
        assert list(metriclab.load({"X": X.to_numpy(), "y": y}).labels) == list("abab")
