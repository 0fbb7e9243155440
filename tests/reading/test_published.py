"""Layouts that well-known collections publish, in small copies."""

import bz2
import io
import tarfile

import pytest

from metriclab import InputError, Memberships
from tests.reading.rows import NODES, RING, N, after, kind, lines, notes, size


@pytest.mark.parametrize(
    ("name", "text", "directed"),
    [
        (
            "ring.txt",
            "# Directed graph: ring\n# FromNodeId\tToNodeId\n" + RING.replace(" ", "\t"),
            True,
        ),
        ("out.ring", f"% asym unweighted\n% 24 24 24\n{RING}", True),
        ("ring.tsv", f"% sym unweighted\n{RING}1 0\n", False),
        ("ring.csv", lines("Source,Target,Type", lambda i: f"{i},{after(i)},Directed"), True),
    ],
    ids=["SNAP", "KONECT", "KONECT as tsv", "Gephi"],
)
def test_a_stated_direction_holds(read, name, text, directed):
    links = read({"nodes.csv": NODES, name: text}).relations["ring"]
    assert (links.size, links.directed) == (N, directed)


def test_konects_archive_of_two_modes_holds_memberships(read):
    text, file = lines("% bip unweighted", lambda i: f"{i + 1} {i % 5 + 1}").encode(), io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as tar:
        member = tarfile.TarInfo("clubs/out.clubs")
        member.size = len(text)
        tar.addfile(member, io.BytesIO(text))
    data = read({"download.tar.bz2": bz2.compress(file.getvalue())})
    assert len(data) == N and isinstance(data.relations["clubs"], Memberships)


def test_contacts_after_a_time_are_links_and_ratings_after_an_id_are_not(read, shape):
    contacts = lines("", lambda i: f"{900 + 20 * i} {i % N} {after(i)}", range(240))
    assert shape(read({"nodes.csv": NODES, "tij.csv": contacts}))[3] == {"tij": N}
    ratings = lines("", lambda i: f"{900 + i} {i % N} {i * 5 % N}", range(240))
    assert shape(read({"marks.txt": ratings}))[::3] == (240, {})


def test_a_column_between_the_ends_names_the_relation(read, shape):
    edges = lines("source,metaedge,target", lambda i: f"{i},{kind(i)},{after(i)}")
    assert shape(read({"edges.csv": edges}))[3] == {"blue": 8, "green": 8, "red": 8}


def test_numbered_keys_are_links_and_a_count_is_no_key(read, shape):
    data = read(
        {
            "stations.csv": lines("id,total_lines,label", lambda i: f"{i},{i % 2 + 1},{kind(i)}"),
            "rails.csv": lines("station1,station2,time", lambda i: f"{i},{after(i)},2"),
            "lines.csv": "line,name\n1,Circle\n2,Central\n",
        }
    )
    assert shape(data) == (N, 3, ["total_lines"], {"rails": N})


def test_a_junction_with_one_category_each_gives_the_label(read, shape):
    data = read(
        {
            "film.csv": lines("film_id,size,days", lambda i: f"{i},{size(i)},{i % 4}"),
            "film_category.csv": lines("film_id,category_id", lambda i: f"{i},{i % 3}"),
            "category.csv": lines("category_id,name", lambda i: f"{i},{kind(i)}", range(3)),
        }
    )
    assert (data.labels[1], shape(data)) == ("green", (N, 3, ["size", "days"], {}))


def test_a_parents_postcodes_and_keys_are_no_features(read):
    items = lines("id,maker_id,label", lambda i: f"{i},{i % 8},{kind(i)}")
    makers = lines(
        "id,post,ReportsTo,size", lambda i: f"{i},{i * 811 or 'EC1'},{i % 2},{size(i)}", range(8)
    )
    data = read({"items.csv": items, "makers.csv": makers}, entities="items")
    assert list(data.features) == ["makers.size"]


@pytest.mark.parametrize(
    ("header", "row", "label"),
    [
        ("modularity_class,degree", lambda i: f"{i % 4},{i % 12 * 3}", "modularity_class"),
        ("firm,year", lambda i: f"{kind(i)},{1990 + i // 2}", "firm"),
        ("land,fax", lambda i: f"{kind(i)},{f'fax {i}' * (i < 5)}", "land"),
        ("size,letter", lambda i: f"{size(i)},{i % 12}", "letter"),
    ],
)
def test_a_last_column_is_the_label_only_if_it_holds_classes(read, header, row, label):
    assert read(lines(header, row)).reading["roles"][label] == "label"


def test_a_last_column_of_counts_beside_words_is_asked_about(read):
    with pytest.raises(InputError, match="'guests', 'day'"):
        read(lines("bill,day,guests", lambda i: f"{size(i)},{kind(i)},{i % 5 + 1}"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("orange.tab", lines("hue\tsize\nd\tc\nclass\t", lambda i: f"{kind(i)}\t{size(i)}")),
        ("r.tsv", lines("name\tsize\thue", lambda i: f"{i + 1}\tn{i}\t{size(i)}\t{kind(i)}")),
        ("dos.csv", lines("hue,size", lambda i: f"{kind(i)},{size(i)}").strip() + "\x1a"),
        ("spaces.csv", lines("id size hue", lambda i: f"{i} {size(i)} {kind(i)}")),
        (
            "weka.arff",
            "@relation r\n@attribute size real [0,12]\n@attribute hue {red,green,blue} % seen\n"
            + lines("@data", lambda i: f"{size(i)},{kind(i)} % row {i}"),
        ),
    ],
    ids=lambda value: value[:6],
)
def test_a_table_as_other_programs_save_it(read, shape, name, text):
    assert shape(read({name: text})) == (N, 3, ["size"], {})


def test_movielens_double_colons(read):
    movies = lines("", lambda i: f"{i}::Film {i}::{kind(i)}|{kind(i + 1)}")
    assert read({"movies.dat": movies}).names[3] == "Film 3"


def test_igraphs_numbers_in_gml(read):
    text = 'graph [ node [ id 0 a 1e-05 b "x 1e5 y" ] node [ id 1 a -Inf ] node [ id 2 a 2 ] ]'
    data = read({"g.gml": text}, labelled=False)
    assert list(data.features["a"].dropna()) == [1e-5, 2] and data.features["b"][0] == "x 1e5 y"


def test_one_neo4j_label_is_no_class(read):
    assert not read(lines(":ID,size:float,:LABEL", lambda i: f"n{i},{size(i)},Actor")).classes


@pytest.mark.parametrize(
    "ends", ["SOURCE_PAGE,TARGET_PAGE", "node_id_start,node_id_end", "user1,user2"]
)
def test_two_titles_that_differ_by_an_end_are_links(read, shape, ends):
    links = lines(f"{ends},day,size", lambda i: f"p{i},p{after(i)},{i % 5},{size(i)}")
    assert shape(read(links)) == (N, 0, [], {"table": N})


def test_two_measures_named_like_ends_are_features(read):
    data = read(
        lines(
            "src_bytes,dst_bytes,size,flag", lambda i: f"{i * 2},{after(i) * 2},{size(i)},{kind(i)}"
        )
    )
    assert list(data.features) == ["src_bytes", "dst_bytes", "size"]


def test_rows_of_many_lengths_are_named_and_not_read(read):
    groups = lines("", lambda i: " ".join(map(str, range(i, i + 2 + i % 5))))
    data = read({"ring.txt": RING, "groups.txt": groups})
    assert list(data.relations) == ["ring"] and "groups.txt has no header" in notes(data)


def test_two_files_of_labels_for_the_same_nodes_are_not_stacked(read, shape):
    labels = lines("", lambda i: f"{i} {i % 3}")
    files = {"ring.txt": RING, "category.txt": labels, "labels.txt": labels}
    assert shape(read(files)) == (N, 3, [], {"ring": N})


def test_a_table_of_keys_outranks_its_lookup(read):
    products = lines("product_id,aisle_id,shelf_id", lambda i: f"{i},{i % N},{i % 5}", range(90))
    assert (
        len(
            read(
                {
                    "products.csv": products,
                    "aisles.csv": lines("aisle_id,aisle", lambda i: f"{i},a{i}"),
                }
            )
        )
        == 90
    )


def test_a_genre_may_have_many_classes_and_a_surname_is_no_relation(read, shape):
    songs = lines(
        "Surname,explicit,track_genre", lambda i: f"s{i % 70},{i % 2 > 0},g{i % 60}", range(180)
    )
    assert shape(read(songs)) == (180, 60, ["Surname", "explicit"], {})


@pytest.mark.parametrize(
    ("name", "text"),
    [("ring.net", RING), ("ring.txt", RING.replace(" ", "\t", 3))],
    ids=["Pajek's ending", "tabs and spaces"],
)
def test_bare_links_however_they_are_spaced_and_named(read, shape, name, text):
    assert shape(read({name: text})) == (N, 0, [], {"ring": N})


def test_pandas_index_is_no_tables_key(read, shape):
    films = lines(",film_id,size,label", lambda i: f"{i},{i + 1},{size(i)},{kind(i)}")
    cast = lines(",actor_id,film_id", lambda i: f"{i},{i % 7},{i // 2 + 1}", range(2 * N))
    data = read({"film.csv": films, "cast.csv": cast})
    assert (data.ids[0], shape(data)) == ("1", (N, 3, ["size"], {"cast": 2 * N}))


def test_ordinary_rows_are_not_taken_for_oranges_types_or_rs_names(read):
    songs = lines("Songs\n\nkey\tsize\tlabel", lambda i: f"{'cd'[i % 2]}\t{size(i)}\t{kind(i)}")
    assert len(read({"songs.tsv": songs})) == N
    with pytest.raises(InputError, match="more cells than the header"):
        read({"t.tsv": lines("a\tb\tc", lambda i: f"{i % 2}\t{i}\t{size(i)}\t{kind(i)}")})


@pytest.mark.parametrize("name", ["graph.nt", "graph.txt"])
def test_n_triples_give_links_and_no_entity_for_a_literal(read, name):
    lines = [
        '<x:a> <x:name> "A, the first"@en .',
        "<x:a> <x:knows> <x:b> .",
        "_:c <x:knows> <x:b>.",
    ]
    data = read({name: "\n".join(["# people", *lines])})
    assert sorted(data.ids) == ["_:c", "x:a", "x:b"] and data.relations["x:knows"].size == 2
    assert any("1 literal value" in note for note in data.notes)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("DIRECTED\tcites\nNO_FEATURES\n1\tpaper:1\t|\tpaper:2\n2\tpaper:3\t|\tpaper:2\n", "LINQS"),
        ('{"a":1,"label":"x"}\n{"a":2,"label":"y"}\n', "JSON"),
        ("1 1:0.5 3:0.1\n0 1:0.2 2:0.7\n", "LIBSVM"),
        ("<!DOCTYPE html>\n<p>Not found</p>\n", "HTML"),
    ],
)
def test_text_that_is_no_table_is_named_and_not_read(read, text, kind):
    with pytest.raises(InputError, match=kind):
        read({"data.tab": text})
