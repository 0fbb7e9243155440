"""The pages, without a browser."""

from dataclasses import replace

import numpy as np
import pytest

import metriclab
from metriclab.data.labels import UNKNOWN


def shown(result):
    return f"{result.accuracy:.1%} ± {100 * result.std:.1f}"


@pytest.fixture(scope="module")
def unlabelled(teaching):
    return replace(teaching, codes=np.full(len(teaching), UNKNOWN), classes=())


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("relational", {"data": "three_relations", "n_labels": "9", "projection": "Classes"}),
        ("relational", {"data": "three_relations", "holdout": "links", "colour": "right or wrong"}),
        ("relational", {"data": "countries", "holdout": "groups", "step": "Plus context"}),
        ("transfer", {"data": "three_relations", "n_constraints": "50", "sources": "helpful"}),
        ("transfer", {"data": "planted_tasks", "method": "mtml", "n_constraints": "50"}),
    ],
)
def test_every_tab_opens(open_page, name, link):
    page = open_page(name, **link)
    tabs = [tab.label for tab in page.app.tabs]
    assert len(tabs) >= 9
    for place, tab in enumerate(tabs):
        assert len(page.run(tab=tab).app.tabs[place].children) and not page.app.warning, tab


def test_a_link_without_a_situation_and_an_upload_get_plain_folds(open_page, teaching):
    expected = list(map(shown, metriclab.evaluate(teaching, tune=False)))
    for page in (
        open_page("relational", data="three_relations"),
        open_page("relational", teaching),
    ):
        assert list(page.scores.values())[:3] == expected


def test_the_situation_reaches_the_scores(open_page, teaching):
    page = open_page("relational", data="three_relations", holdout="entities", n_labels="14")
    results = metriclab.evaluate(teaching, tune=False, holdout="entities", n_labels=14)
    assert list(page.scores.values())[:3] == list(map(shown, results))
    assert "new rows without links, given 14 labels" in page.text


def test_data_without_labels_shows_link_scores_on_every_page(open_page, unlabelled, capsys):
    common, *_, learned = metriclab.evaluate(unlabelled, tune=False)
    page = open_page("relational", unlabelled)
    assert page.scores["Learned metric, AUC"] == shown(learned)
    assert page.scores["Common neighbours, AUC"] == shown(common)
    exec(page.run(tab="Export").app.code[0].value, {"own": unlabelled})
    assert f"mrml: {shown(learned)}" in capsys.readouterr().out
    table = page.go("compare").app.dataframe[0].value.set_index("Method")
    assert table.loc["Common neighbours", "AUC"] == pytest.approx(100 * common.auc)


def test_data_without_labels_or_links_exports_python_that_runs(open_page, unlabelled):
    bare = replace(unlabelled, relations={})
    names = {"own": bare}
    exec(open_page("relational", bare).run(tab="Export").app.code[0].value, names)
    assert len(names["points"]) == len(bare)


def test_context_gets_no_credit_without_relations(open_page, teaching):
    page = open_page("relational", data="three_relations", without=list(teaching.relations))
    assert list(page.scores) == ["Features", "Learned metric", "Majority class"]


def test_a_links_values_are_used_or_refused_aloud(open_page):
    page = open_page("relational", data="three_relations", seed="123", k="50", alpha="0.33")
    assert [page.link(name) for name in ("seed", "k", "alpha")] == ["123", "50", "0.33"]
    assert not page.app.warning
    page = open_page("relational", data="three_relations", alpha="7", k="many")
    assert "alpha=7 (now 1.0); k=many" in page.app.warning[0].value


def test_a_chosen_data_set_carries_over_and_the_first_one_does_not(open_page):
    page = open_page("relational")
    assert page.go("transfer").link("data") == "lookalike_digits"
    page.go("relational").app.selectbox(key="relational_data").set_value("three_relations")
    assert page.run().go("transfer").link("data") == "three_relations"


@pytest.mark.parametrize(
    ("example", "opening"),
    [
        ("links-teach", "**Yes."),
        ("context", "**Not clearly."),
        ("failure", "**No, it does harm."),
    ],
)
def test_each_example_makes_its_point(open_page, example, opening):
    page = open_page("relational", **{"try": example})
    assert page.answer.startswith(opening) and not page.app.warning
