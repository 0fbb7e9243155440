from dataclasses import replace

import numpy as np
import pytest

import metriclab
from metriclab.data.labels import hide
from metriclab.explore.explanation import changes, explain, link_table
from metriclab.explore.figures.curves import parts_figure
from metriclab.explore.finding import Finder
from metriclab.explore.workspace import Workspace


@pytest.mark.parametrize("settings", [{}, {"n_labels": 18}, {"groups": "border"}])
def test_a_row_is_explained_by_the_vote_that_was_scored(countries, settings):
    workspace = Workspace(countries)
    after = workspace.experiment(n_constraints=200, **settings)
    before = after.using("euclidean")
    lists = changes(workspace, before, after)
    assert len(lists["Still wrong"]) and len(lists["Fixed"])
    for table in lists.values():
        for when, side in (("before", before), ("after", after)):
            for row, taken_for in table.get(when, table["class"]).head(12).items():
                if when == "after" or when in table:
                    assert countries.classes[explain(workspace, side, row).winner] == taken_for


def test_a_blank_row_is_explained_by_the_vote_that_predicts_it(teaching):
    blanks = np.arange(0, 300, 10)
    data = replace(teaching, codes=hide(teaching.codes, blanks))
    workspace = Workspace(data)
    few = workspace.experiment(n_labels=6, alpha=0.5)
    winners = [data.classes[explain(workspace, few, row).winner] for row in blanks]
    assert winners == metriclab.predict(data, alpha=0.5, tune=False)["label"].tolist()


def test_links_are_listed_both_ways_and_long_lists_say_how_many_more():
    worm = metriclab.load_sample("celegans")
    table = link_table(worm, worm.ids.tolist().index("AVAL"))
    assert {"to", "from", "with"} <= set(table["direction"])
    longest = table.loc[table["links"].idxmax()]
    assert longest["rows"].endswith(f"and {longest['links'] - 30} more")


@pytest.mark.parametrize("count", [3, 15, 16, 80])
def test_the_bars_of_a_distance_add_up(count):
    shares = np.random.default_rng(0).dirichlet(np.ones(count))
    [bars] = parts_figure(shares, list(map(str, range(count))))["data"]
    assert bars["x"].sum() == pytest.approx(100) and len(bars["x"]) <= 15


def test_the_closest_kind_of_match_wins(teaching):
    names = np.array(["Cote d'Ivoire", "São Tomé", "row 7", "7", "Niger", "Nigeria"] * 50, object)
    ids = np.array([f"{row}" for row in range(300)], object)
    find = Finder(replace(teaching, names=names, ids=ids), np.arange(8))
    found = {text: find(text).tolist() for text in ("7", "Côte", "sao t", "niger", "nig", " ", "(")}
    assert list(found.values()) == [[7], [0, 6], [1, 7], [4], [4, 5], [], []]
    assert find("niger, sao,").tolist() == [1, 4, 7]
