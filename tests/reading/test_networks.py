"""Networks in the forms in which they are published."""

import io
import tarfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

import metriclab
from metriclab import InputError, Links
from tests.reading.rows import NODES, RING, N, after, kind, lines, notes, size

ADJACENCY = nx.to_numpy_array(nx.cycle_graph(N), dtype=int)
VECTORS = np.array([[size(i), size(i + 5), size(i + 9)] for i in range(N)])
CODES = np.arange(N) % 3


def saved(save, *values, **named):
    file = io.BytesIO()
    save(file, *values, **named)
    return file.getvalue()


def written(write, graph):
    return saved(lambda file: write(graph, file))


def ring(header, form):
    return lines(header, lambda i: form.format(i, after(i)))


LINKS = {
    "SNAP": {
        "g.txt": "# Undirected graph, saved: today\n# FromNodeId\tToNodeId\n" + ring("", "{}\t{}")
    },
    "remarks with commas": {"g.edges": "% sym, unweighted\n" + RING},
    "a line of counts": {"g.txt": "24 24\n" + RING},
    "NetworkX's default": {"g.edgelist": ring("", "{} {} {{'weight': 2, 'at': 'a b'}}")},
    "one title twice": {"g.txt": ring("node_id\tnode_id", "{}\t{}")},
    "numbered ends": {"g.csv": ring("numeric_id_1,numeric_id_2", "{},{}")},
    "graph-tool": {"g.csv": ring("# source, target", "{},{}")},
    "a rating and a time": {"g.csv": ring("", "{},{},5,1289241911.7")},
    "more columns": {
        "g.csv": ring("Source,Target,Type,Id,Label,Weight", "{0},{1},Undirected,{0},,1")
    },
    "ids on both sides": {"g.csv": pd.DataFrame(ADJACENCY).to_csv()},
    "a bare square": {"g.dat": lines("", lambda i: " ".join(map(str, ADJACENCY[i])))},
    "Matrix Market": {"g.mtx": saved(mmwrite, sparse.coo_array(ADJACENCY))},
    "one per cent sign": {"g.mtx": saved(mmwrite, sparse.coo_array(ADJACENCY))[1:]},
    "a SciPy matrix": {"g.npz": saved(sparse.save_npz, sparse.csr_array(ADJACENCY))},
    "a square array": {"g.npy": saved(np.save, ADJACENCY)},
}


@pytest.mark.parametrize("form", LINKS)
def test_a_list_of_links_alone_and_beside_its_nodes(read, shape, form):
    assert shape(read(LINKS[form])) == (N, 0, [], {"g": N})
    data = read({"nodes.csv": NODES} | LINKS[form])
    assert shape(data) == (N, 3, ["size"], {"g": N})
    assert list(data.relations["g"].neighbours(0)) == [1, N - 1]


@pytest.mark.parametrize("header", ["", "node label", "node department"])
@pytest.mark.parametrize("name", ["labels.txt", "g.node_labels"])
def test_a_few_values_beside_each_id_are_labels(read, shape, header, name):
    labels = lines(header, lambda i: f"{i} {i % 3}")
    assert shape(read({"g.txt": RING, name: labels})) == (N, 3, [], {"g": N})


def test_bare_files_of_nodes_labels_groups_and_vectors(read, shape):
    files = {
        "edges.csv": ring("", "{},{}"),
        "departments.csv": lines("", lambda i: f"{i},{i % 3}"),
        "group-edges.csv": lines("", lambda i: f"{i // 2},{i % 5}", range(2 * N)),
        "walks.txt": "24 2\n" + lines("", lambda i: f"{i} {size(i)} {size(i + 1)}"),
    }
    assert shape(read(files)) == (N, 3, ["column 2", "column 3"], {"edges": N, "group-edges": 48})


def test_the_id_is_the_column_that_the_links_use(read, shape):
    nodes = lines("id,days,mature,new_id", lambda i: f"{9000 + 7 * i},{size(i)},{i % 2 > 0},{i}")
    data = read({"target.csv": nodes, "edges.csv": ring("from,to", "{},{}")})
    assert shape(data) == (N, 2, ["days"], {"edges": N}) and data.ids[1] == "1"


def test_feature_numbers_are_not_entities(read, shape):
    files = {
        "edges.csv": ring("id_1,id_2", "{},{}"),
        "features.csv": lines(
            "node_id,feature_id,value", lambda i: f"{i // 2},{i % 5},1", range(48)
        ),
        "target.csv": lines("id,name,ml_target", lambda i: f"{i},n{i},{i % 2}"),
    }
    data = read(files)
    assert shape(data) == (N, 2, [], {"edges": N, "features": 48})
    assert not isinstance(data.relations["features"], Links)


@pytest.mark.parametrize("form", ["e{0}\t{2}\te{1}", "e{0}\te{1}\t{2}", "0{0}\t{2}\t0{1}"])
def test_triples_in_several_files(read, shape, form):
    def triples(rows):
        return lines("", lambda i: form.format(i, after(i), ["likes", "owes"][i % 2]), rows)

    files = {"train.txt": triples(range(18)), "test.txt": triples(range(18, N))}
    assert shape(read(files)) == (N, 0, [], {"likes": 12, "owes": 12})


def test_negative_links_are_a_relation_of_their_own(read):
    data = read({"trust.csv": "source,target,weight\na,b,2\nb,c,-3\n"})
    weights = {name: dict(links.matrix.todok()) for name, links in data.relations.items()}
    assert weights == {"trust": {(0, 1): 2}, "trust (negative)": {(1, 2): 3}}


@pytest.mark.parametrize(("returned", "directed"), [(1, False), (N - 1, False), (N // 2, True)])
def test_one_stray_row_does_not_flip_the_direction(read, returned, directed):
    back = lines("", lambda i: f"{after(i)} {i}", range(returned))
    assert read({"g.txt": RING + back}).relations["g"].directed == directed


@pytest.mark.parametrize(("back", "weight"), [(2, 2), (3, 5)])
def test_weights_listed_both_ways_add_up_unless_they_mirror_each_other(read, back, weight):
    links = read(f"source,target,weight\na,b,2\nb,a,{back}\n").relations["table"]
    assert links.adjacency.toarray().tolist() == [[0, weight], [weight, 0]]


def test_the_linqs_pair_in_a_tar_archive(read, shape):
    files = {
        "web/web.content": lines("", lambda i: f"{90 + i}\t{i % 2}\t{i // 20}\t{kind(i)}"),
        "web/web.cites": lines("", lambda i: f"{90 + i}\t{90 + after(i)}") + "90\tghost\n",
        "web/README": "About",
    }
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    data = read({"web.tgz": file.getvalue()})
    assert shape(data) == (N, 3, ["column 2", "column 3"], {"web cites": N})
    assert data.relations["web cites"].matrix[1, 0] == 1  # the second paper cites the first
    assert "'ghost'" in notes(data) and "web/README" in notes(data)


def test_the_files_of_a_tu_data_set(read, shape):
    files = {
        "T_A.txt": lines("", lambda i: f"{i + 1}, {after(i) + 1}"),
        "T_graph_indicator.txt": lines("", lambda i: f"{i // 12 + 1}"),
        "T_graph_labels.txt": "1\n-1\n",
        "T_node_labels.txt": lines("", lambda i: f"{i % 3}"),
    }
    data = read(files)
    assert shape(data) == (N, 3, [], {"T_A": N, "graph_indicator": N})
    assert "T_graph_labels.txt" in notes(data)


@pytest.mark.parametrize(("film", "actor", "prefix"), [("(Film)", "(Actor)", ""), ("", "", "a")])
def test_neo4j_headers_with_two_kinds_of_node(read, shape, film, actor, prefix):
    files = {
        "films.csv": lines(
            f"film:ID{film},size:float,zip:string,:LABEL",
            lambda i: f"{i},{size(i)},{i % 2},{kind(i)}",
        ),
        "actors.csv": lines(
            f"actor:ID{actor},age:int,:LABEL", lambda i: f"{prefix}{i},{30 + i},Actor", range(5)
        ),
        "roles.csv": lines(
            f":START_ID{actor},part,:END_ID{film},:TYPE", lambda i: f"{prefix}{i % 5},x,{i},ACTS"
        ),
        "sequels.csv": ring(f":START_ID{film},:END_ID{film},:TYPE", "{},{},AFTER"),
    }
    data = read(files)
    assert shape(data) == (N, 3, ["size", "zip", "actors.age"], {"ACTS": N, "AFTER": N})
    assert data.features["zip"].dtype == "category" and data.features["actors.age"][6] == 31


def drawn():
    graph = nx.cycle_graph(N)
    for i in graph:
        colour = dict(zip("rgb", 255 * (np.arange(3) == i % 3), strict=True))
        own = {"label": f"n{i}", "mass": size(i), "party": kind(i), "x": size(i), "y": i % 2 + 0.5}
        graph.add_node(i, **own, size=10.0 + i % 3, **{k: int(v) for k, v in colour.items()})
    return graph


@pytest.mark.parametrize(
    ("write", "name"), [(nx.write_graphml, "g.graphml"), (nx.write_gexf, "g.gexf")]
)
def test_drawing_attributes_are_neither_features_nor_labels(read, shape, write, name):
    data = read({name: written(write, drawn())})
    assert shape(data) == (N, 3, ["mass"], {"g": N})
    assert data.names[1] == "n1" and "'r', 'g', 'b'" in notes(data)


def test_gephis_tables_of_nodes_and_edges(read, shape):
    nodes = lines(
        "Id,Label,mass,modularity_class,x,y,size",
        lambda i: f"{i},n{i},{size(i)},{i % 3},{size(i)},1.5,{i % 2}",
    )
    files = {"nodes.csv": nodes, "edges.csv": ring("Source,Target", "{},{}")}
    assert shape(read(files)) == (N, 3, ["mass"], {"edges": N})


def test_the_value_of_a_gml_node_is_its_class(read):
    nodes = lines("", lambda i: f'node [ id {i} label "é{i}" value {i % 3} source "{i % 2}dir" ]')
    data = read({"g.gml": f"graph [\n{nodes} edge [ source 0 target 1 ] ]"})
    assert (data.classes, data.ids[0]) == (("0", "1", "2"), "é0")


VALID = {
    "g.graphml": """<graphml><key id="p" for="node" attr.name="v" attr.type="vector_float"/>
        <key id="d" for="node"/><graph edgedefault="undirected">
        <node id="a"><data key="p">1.0, 2.0</data></node><node id="b"/><node id="c"/>
        <edge source="a" target="b"/><edge source="b" target="c" directed="true"/>
        </graph></graphml>""",
    "g.gexf": """<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz">
        <graph mode="dynamic" timeformat="dateTime"><attributes class="node">
        <attribute id="0" title="v" type="listdouble"/></attributes><nodes>
        <node id="a" start="2020-01-01T00:00:00"><viz:size value="2"/><attvalues>
        <attvalue for="0" value="[1.0, 2.0]"/></attvalues></node>
        <node id="b"/><node id="c"/></nodes>
        <edges><edge id="0" source="a" target="b"/>
        <edge id="1" source="b" target="c" type="directed"/></edges></graph></gexf>""",
}


@pytest.mark.parametrize("name", VALID)
def test_a_valid_graph_with_rare_types_and_mixed_edges_is_read(read, name):
    data = read({name: VALID[name]})
    assert data.features.iloc[0].to_dict() == {"v[0]": 1, "v[1]": 2}
    assert set(data.relations["g"].adjacency.todok().keys()) == {(0, 1), (1, 0), (1, 2)}


def test_a_valid_graph_that_cannot_be_read_is_not_called_damaged(read):
    with pytest.raises(InputError, match=r"cannot follow.*hyperedges"):
        read({"g.graphml": "<graphml><graph><hyperedge/></graph></graphml>"})


def test_pajek_partitions_and_vectors_in_a_project_or_beside_the_network(read, shape):
    network = '*Vertices 4\n1 "a b" 0.1 0.2 0.5 ic Red\n*Edges\n1 2\n3 4 2.5 c Blue\n'
    partition, vector = "*Vertices 4\n1\n1\n2\n2\n", "*Vertices 4\n0.5\n2\n1\n3\n"
    project = (
        f"*Network g\n{network}*Partition side\n{partition}*Vector mass\n{vector}*Cluster c\n1\n"
    )
    data = read({"g.paj": project})
    assert shape(data) == (4, 2, ["mass"], {"g": 2}) and "*cluster 'c'" in notes(data)
    apart = read({"g.net": network, "g.clu": partition, "g.vec": vector})
    assert shape(apart) == (4, 2, ["g vector"], {"g": 2}) and apart.ids[0] == "a b"


def test_a_two_mode_matrix_has_a_row_a_person_and_a_column_a_group(read):
    data = read({"g.net": '*Vertices 5 3\n4 "chess"\n5 "choir"\n*Matrix\n1 0\n1 1\n0 1\n'})
    groups = data.relations["g groups"]
    assert groups.group_names == ("chess", "choir")
    assert groups.matrix.toarray().tolist() == [[1, 0], [1, 1], [0, 1]]


def compressed(prefix, array):
    matrix = sparse.csr_array(array)
    return {prefix + part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


ARRAYS = {
    "sparse parts": compressed("adj_", ADJACENCY)
    | compressed("attr_", VECTORS)
    | {"labels": CODES, "class_names": np.array(list("uvw")), "idx_to_node": np.array({0: "a"})},
    "pairs and masks": {
        "node_features": VECTORS,
        "node_labels": CODES,
        "edges": np.argwhere(np.triu(ADJACENCY)),
        "train_masks": np.ones((10, N), bool),
    },
    "x and y": {"x": VECTORS, "y": np.eye(3)[CODES], "edge_index": np.argwhere(ADJACENCY).T},
}


@pytest.mark.parametrize("form", ARRAYS)
def test_a_bundle_of_arrays(read, form):
    data = read({"g.npz": saved(np.savez, **ARRAYS[form])})
    np.testing.assert_array_equal(data.features, VECTORS)
    np.testing.assert_array_equal(data.codes, CODES)
    assert [links.size for links in data.relations.values()] == [N]


def test_arrays_in_files_or_in_memory_follow_the_rows_of_the_table(read, shape):
    data = read({"nodes.csv": NODES, "words.npy": saved(np.save, VECTORS)})
    assert shape(data) == (N, 3, ["size", "words[0]", "words[1]", "words[2]"], {})
    assert shape(metriclab.load({"X": VECTORS, "y": CODES})) == (N, 3, ["X[0]", "X[1]", "X[2]"], {})


def test_an_array_is_never_unpickled_or_trusted_for_its_size(read):
    with pytest.raises(InputError, match="pickled"):
        read({"a.npy": saved(np.save, np.array([{}]))})
    huge = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    with pytest.raises(InputError, match="the limit is"):
        read({"a.npy": saved(np.lib.format.write_array_header_1_0, huge)})
    with pytest.raises(InputError, match="the limit is"):
        read({"a.mtx": "%%MatrixMarket matrix coordinate real general\n9999999 9999999 0\n"})


@pytest.mark.parametrize(
    "text",
    ["Ann Bo\nBo Cy\nCy Di\nDi Bo\nEd Cy\nFi Ed\n", "n0 n1\nn2 n3\nn3 n4\nn4 n5\nn5 n2\nn2 n4\n"],
)
def test_a_bare_list_of_names_keeps_its_first_link(read, shape, text):
    assert shape(read({"g.txt": text})) == (6, 0, [], {"g": 6})


def test_two_bare_lists_are_not_stacked(read, shape):
    files = {"nodes.csv": lines("", str), "groups.csv": "1\n2\n3\n", "edges.txt": RING}
    assert shape(read(files)) == (N, 0, [], {"edges": N})


def test_the_index_of_a_filtered_frame_of_links_is_no_end(shape):
    people = pd.DataFrame({"person": [f"p{i}" for i in range(N)], "label": CODES})
    calls = pd.DataFrame({"a": people["person"], "b": np.roll(people["person"], 1)})[CODES > 0]
    clubs = pd.DataFrame({"person": [*people["person"]] * 2, "club": [*"uvw"] * 16})[5:]
    assert shape(metriclab.load({"calls": calls}))[3] == {"calls": 16}
    data = metriclab.load({"people": people, "calls": calls, "clubs": clubs})
    assert shape(data) == (N, 3, [], {"calls": 16, "clubs": N})
