"""Tables that refer to one another, with declared keys or as plain files."""

import io
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import metriclab
from metriclab import InputError
from metriclab.reading.files import files_read
from tests.reading.rows import KINDS, NODES, N, after, kind, lines, notes, size

MUSIC = """
    CREATE TABLE genre (id INTEGER PRIMARY KEY, description TEXT);
    CREATE TABLE artist (id INTEGER PRIMARY KEY, name TEXT, born INT);
    CREATE TABLE album (id INTEGER PRIMARY KEY, title TEXT, year INT, artist_id REFERENCES artist);
    CREATE TABLE track (
        id INTEGER PRIMARY KEY, name TEXT, minutes REAL, price REAL,
        album_id REFERENCES album, genre_id REFERENCES GENRE (ID));
    CREATE TABLE playlist (id INTEGER PRIMARY KEY, plays INT, mood TEXT);
    CREATE TABLE playlist_track (
        playlist_id REFERENCES playlist, track_id REFERENCES track,
        PRIMARY KEY (playlist_id, track_id));
    CREATE TABLE format (id INTEGER PRIMARY KEY, name TEXT);
"""
ROWS = {
    "genre": list(enumerate(KINDS, start=1)),
    "artist": [(i, f"A{i}", 1950 + i) for i in (1, 2)],
    "album": [(i, f"B{i}", 2000 + i, 1 + i % 2) for i in range(1, 5)],
    "track": [(i + 1, f"T{i}", size(i), 0.99 + i % 2, 1 + i // 6, 1 + i % 3) for i in range(N)],
    "playlist": [(1, 10, "calm"), (2, 20, "loud"), (3, 60, "loud")],
    "playlist_track": [(p, t) for p in (1, 2, 3) for t in range(1, N + 1, p + 1)],
    "format": [(1, "tape"), (2, "disc")],
}
FEATURES = ["minutes", "price", "album.year", "playlist.plays", "playlist.mood", "artist.born"]
RELATIONS = {"album_id": N, "artist_id": N, "playlist_track": 26}


def database(script, **rows):
    with closing(sqlite3.connect(":memory:")) as opened:
        opened.executescript(script)
        for table, values in rows.items():
            marks = ", ".join("?" * len(values[0]))
            opened.executemany(f"INSERT INTO {table} VALUES ({marks})", values)
        opened.commit()
        return opened.serialize()


def as_csv_files(content):
    with closing(sqlite3.connect(":memory:")) as opened:
        opened.deserialize(content)
        frames = {name: pd.read_sql(f"SELECT * FROM {name}", opened) for name in ROWS}
    return {f"{name}.csv": frame.to_csv(index=False) for name, frame in frames.items()}


FORMS = {"sqlite": {"music.db": database(MUSIC, **ROWS)}}
FORMS["csv"] = as_csv_files(FORMS["sqlite"]["music.db"])


@pytest.mark.parametrize("form", FORMS)
def test_keys_are_followed_through_two_steps_and_across_a_junction(read, shape, form):
    data = read(FORMS[form])
    assert shape(data) == (N, 3, FEATURES, RELATIONS)
    assert list(data.labels[:3]) == list(KINDS)
    assert list(data.features.iloc[0])[2:] == [2001, 30, "loud", 1952]
    assert np.isnan(data.features["playlist.plays"][1])
    assert list(data.relations["artist_id"].neighbours(0)) == [*range(1, 6), *range(12, 18)]
    assert "Left out" in notes(data) and "format" in notes(data)


@pytest.mark.parametrize("form", FORMS)
def test_one_role_changes_one_column(read, shape, form):
    assert shape(read(FORMS[form], roles={"genre.id": "ignore"}))[:2] == (N, 3)
    data = read(FORMS[form], roles={"album.artist_id": "ignore", "album.year": "category"})
    assert list(data.relations) == ["album_id", "playlist_track"]
    assert data.features["album.year"].dtype == "category" and "artist.born" not in data.features


def test_the_label_can_be_in_a_parent_table(read):
    data = read(FORMS["sqlite"], entities="track", roles={"album.artist_id": "label"})
    assert (data.labels[0], data.labels[6]) == ("A2", "A1")
    assert "artist.born" not in data.features and "genre_id" in data.relations
    with pytest.raises(InputError, match=r"several rows in .*playlist"):
        read(FORMS["sqlite"], entities="track", roles={"playlist.mood": "label"})


def test_a_key_named_like_a_label_does_not_silently_outrank_the_last_column(read):
    files = {
        "films.csv": lines("id,type_id,size,hit", lambda i: f"{i},{i % 3},{size(i)},{i % 2}"),
        "types.csv": "id,name\n0,short\n1,long\n2,serial\n",
    }
    with pytest.raises(InputError, match="'type_id', 'hit'"):
        read(files)


@pytest.mark.parametrize("form", FORMS)
def test_a_lookups_text_as_the_label_does_not_come_back_as_a_relation(read, content, form):
    data = read(FORMS[form], entities="track", roles={"genre.description": "label"})
    assert content(data) == content(read(FORMS[form]))


def test_a_new_row_has_what_is_known_of_its_parent(read):
    old = read(FORMS["sqlite"])
    data = read("id,minutes,price,album_id,genre_id\n99,1.5,2,2,3\n", known=old)
    assert (data.labels[-1], data.features["artist.born"].iloc[-1]) == ("blue", 1951)
    assert N in data.relations["artist_id"].neighbours(18)


def test_a_key_of_two_columns_is_one_relation(read, shape):
    content = database(
        """CREATE TABLE room (site INT, no INT, area REAL, PRIMARY KEY (site, no));
        CREATE TABLE person (id INTEGER PRIMARY KEY, site INT, no INT, label TEXT,
            FOREIGN KEY (site, no) REFERENCES room);""",
        room=[(site, no, 10 * site + no) for site in (1, 2) for no in (1, 2)],
        person=[(i, 1 + i % 2, 1 + i // 12, kind(i)) for i in range(N)],
    )
    data = read({"a.db": content})
    assert shape(data) == (N, 3, ["room.area"], {"site+no": N})
    assert list(data.features["room.area"][11:13]) == [21, 12]
    assert read("id,site,no\n50,2,2\n", known=data).features["room.area"].iloc[-1] == 22


def test_two_keys_to_one_table_bring_its_columns_twice(read):
    content = database(
        """CREATE TABLE team (id INTEGER PRIMARY KEY, budget REAL);
        CREATE TABLE game (id INTEGER PRIMARY KEY, home REFERENCES team, away REFERENCES team,
            crowd REAL, outcome TEXT);""",
        team=[(i, 10 * i) for i in range(4)],
        game=[(i, i % 4, (i + 1) % 4, size(i), kind(i)) for i in range(N)],
    )
    assert read({"a.db": content}).features.iloc[1, 1:].to_dict() == {
        "home.budget": 10,
        "away.budget": 20,
    }


def test_declared_types_and_generated_columns_hold_and_views_are_named(read):
    content = database(
        """CREATE TABLE item (id INTEGER PRIMARY KEY, mass REAL, zip TEXT, sold DATE,
            label TEXT GENERATED ALWAYS AS (iif(id % 2, 'odd', 'even')));
        CREATE VIEW heavy AS SELECT * FROM item;""",
        item=[
            (i, 1.125 + i, "K1A" if i == 3 else f"{10000 + i % 9}", "1970-01-03") for i in range(N)
        ],
    )
    data = read({"a.db": content}, decimal=",")
    assert list(data.features.iloc[0]) == [1.125, "10000", 2]
    assert data.classes == ("even", "odd") and "'heavy' is a view" in notes(data)


def test_the_newest_rows_are_read_from_the_log_on_disk_in_a_zip_or_uploaded(read, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as opened:
        opened.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (x, label);")
        opened.executescript("INSERT INTO t VALUES (1.5, 'u'), (2.5, 'v');")
        opened.executescript(
            "PRAGMA cache_size = 1; BEGIN; INSERT INTO t VALUES (zeroblob(1e5), 1);"
        )
        files, packed = {p.name: p.read_bytes() for p in tmp_path.iterdir()}, io.BytesIO()
        assert len(metriclab.load(tmp_path)) == 2
        assert tmp_path / "a.db-wal" in files_read(tmp_path / "a.db")
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    assert len(read(files)) == len(read({"a.zip": packed.getvalue()})) == 2


UNRELATED = {
    "its own key": lines("id,maker", lambda i: f"{i},m{i % 4}", range(10)),
    "its own named key": lines("order_id,quantity", lambda i: f"{i},{1 + i % 20}"),
    "counts": lines("day,rain", lambda i: f"{1 + i % 7},{i % 3}"),
    "ratings": lines("stars,votes,month", lambda i: f"{1 + i % 5},{i % 9},{1 + i % 12}"),
}


@pytest.mark.parametrize("table", UNRELATED)
def test_small_numbers_that_overlap_the_ids_are_no_link(read, shape, table):
    data = read({"items.csv": NODES, "other.csv": UNRELATED[table]})
    assert shape(data) == (N, 3, ["size"], {}) and "Left out other.csv" in notes(data)


def test_numbers_that_range_over_the_ids_are_asked_about(read, shape):
    files = {"items.csv": NODES, "pairs.csv": lines("p,q", lambda i: f"{i},{after(i)}")}
    with pytest.raises(InputError, match=r"only happen to overlap.*--role pairs\.p=source"):
        read(files)
    assert shape(read(files, roles={"pairs.p": "source", "pairs.q": "target"}))[3] == {"pairs": N}
    assert shape(read(files, roles={"pairs.p": "ignore", "pairs.q": "ignore"}))[3] == {}


def test_sparse_numbers_among_the_ids_are_links(read, shape):
    items = lines("id,size,label", lambda i: f"{7 * i},{size(i)},{kind(i)}")
    pairs = lines("p,q", lambda i: f"{7 * i},{7 * after(i)}")
    assert shape(read({"items.csv": items, "pairs.csv": pairs}))[3] == {"pairs": N}


def test_films_with_genres_ratings_and_further_ids(read, shape):
    files = {
        "movies.csv": lines("movieId,title,genres", lambda i: f"{i},F{i},{kind(i)}|{kind(i // 2)}"),
        "links.csv": lines(
            "movieId,imdbId,tmdbId", lambda i: f"{i},{114709 + 3 * i},{(5 * i) % 97}"
        ),
        "ratings.csv": lines(
            "userId,movieId,rating,timestamp",
            lambda i: f"{i % 7},{i // 2},3.5,{10**9 + i}",
            range(48),
        ),
    }
    data = read(files, entities="movies")
    assert shape(data) == (N, 0, [], {"genres": 40, "ratings": 48})
    assert data.relations["genres"].group_names == ("blue", "green", "red")


def test_more_columns_come_from_a_table_with_the_same_ids_but_not_from_our_own_output(read, shape):
    files = {
        "items.csv": NODES,
        "sizes.csv": lines("id,width,depth", lambda i: f"{i},{size(i)},{i % 2}", range(N)[::-1]),
        "embedding.csv": lines("id,name,dim_1,dim_2", lambda i: f"{i},{i},{i % 3},0.5"),
    }
    data = read(files)
    assert shape(data) == (N, 3, ["size", "width", "depth"], {})
    assert list(data.features["width"]) == list(data.features["size"])


def test_a_column_of_managers_is_links(read):
    frame = pd.DataFrame({"id": range(N), "ReportsTo": [None, *np.arange(1, N) // 4], "label": "u"})
    data = read(frame.to_csv(index=False))
    assert list(data.relations["ReportsTo"].neighbours(9)) == [2]


def test_a_join_that_is_not_guessed_can_be_given(read):
    files = {
        "items.csv": lines("id,place,label", lambda i: f"{i},{i % 2},{kind(i)}"),
        "shelves.csv": "n,height\n0,1.5\n1,2.5\n",
    }
    data = read(files, roles={"place": "relation", "shelves.n": "key"})
    assert list(data.features["shelves.height"][:2]) == [1.5, 2.5]


def test_two_tables_that_could_be_the_entities_are_asked_about(read):
    files = {
        f"{name}.csv": lines(
            f"{name}_id,{name}_x,{name}_z", lambda i: f"{i},{size(i)},{size(i + 1)}"
        )
        for name in ("shop", "film")
    }
    with pytest.raises(InputError, match=r"'shop', 'film'.*entities='shop'.*--entities shop"):
        read(files)
    assert list(read(files, entities="film").features) == ["film_x", "film_z"]
    assert len(read(files, roles={"film_z": "label"}, bins=2).classes) == 2


def test_a_part_of_a_composite_key_leads_on_to_its_own_table(read):
    with closing(sqlite3.connect(":memory:")) as shops:
        shops.executescript("""
            CREATE TABLE region (code TEXT PRIMARY KEY, wealth REAL);
            CREATE TABLE shop (region TEXT REFERENCES region, no INT, PRIMARY KEY (region, no));
            CREATE TABLE sale (id INTEGER PRIMARY KEY, region TEXT, no INT, label TEXT,
                FOREIGN KEY (region, no) REFERENCES shop);
            INSERT INTO region VALUES ('N', 1.5), ('S', 2.5);
            INSERT INTO shop VALUES ('N', 1), ('N', 2), ('S', 1);
            INSERT INTO sale VALUES (1, 'N', 1, 'a'), (2, 'S', 1, 'b'), (3, 'N', 2, 'a');
        """)
        data = read({"shops.db": shops.serialize()}, entities="sale")
    assert data.features["region.wealth"].tolist() == [1.5, 2.5, 1.5]
