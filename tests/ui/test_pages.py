"""The pages, without a browser."""

from dataclasses import replace

import numpy as np
import pytest

import metriclab
from metriclab.data.labels import UNKNOWN
from metriclab.ui.workspaces import sample_workspace


def shown(result):
    return f"{result.accuracy:.1%} ± {100 * result.std:.1f}"


@pytest.fixture(scope="module")
def unlabelled(teaching):
    return replace(teaching, codes=np.full(len(teaching), UNKNOWN), classes=())


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("relational", {"n_labels": "9", "projection": "Classes", "preset": "paper"}),
        ("relational", {"holdout": "links", "colour": "right or wrong"}),
        ("relational", {"holdout": "groups", "step": "Plus context", "n_constraints": "0"}),
        ("transfer", {"sources": "helpful"}),
        ("transfer", {"data": "penguins", "method": "mtml", "step": "Target-only RDML"}),
    ],
)
def test_every_tab_opens(open_page, monkeypatch, name, link):
    monkeypatch.setattr("metriclab.explore.situations.CURVE_POINTS", 2)
    page = open_page(name, **{"data": "three_relations", "n_constraints": "50", **link})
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


def test_data_without_relations_is_offered_no_context_alpha_or_transfer(open_page, teaching):
    page = open_page("compare", replace(teaching, relations={}), methods="lfda")
    assert page.app.dataframe[0].value["Method"].tolist() == ["Euclidean", "LFDA"]
    assert "alpha" not in page.app.query_params and "lam" in page.app.query_params
    assert "no relation to borrow from" in page.go("transfer").app.warning[0].value


def test_two_methods_are_compared_on_the_same_columns_at_first(open_page):
    page = open_page("compare", data="three_relations", view="Before and after")
    assert list(page.scores)[:2] == ["Euclidean + context", "MRML"]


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
    ("name", "example", "opening"),
    [
        ("relational", "links-teach", "**Yes."),
        ("relational", "context", "**Not clearly."),
        ("relational", "failure", "**No, it does harm."),
        ("transfer", "one-each", "**Yes."),
        ("transfer", "signs", "**Yes."),
        ("transfer", "failure", "**Not clearly."),
    ],
)
def test_each_example_makes_its_point(open_page, name, example, opening):
    page = open_page(name, **{"try": example})
    assert page.answer.startswith(opening) and not page.app.warning


def test_a_pin_is_named_is_the_yardstick_only_while_shown_and_can_be_removed(open_page):
    page = open_page("relational", data="three_relations", alpha="0.5").press("Pin")
    assert "α (alpha) = 0.5" in page.text and page.scores["Pinned"] == page.scores["Learned metric"]
    page.run(pages={}, link_read=False)  # a reload keeps only the address and the desk
    assert "Pinned" in page.scores and not page.app.warning
    page.app.button_group(key="relational_before").set_value("Features")
    assert "Pinned" not in page.run().scores
    assert page.press("Unpin").app.button_group(key="relational_before").options == [
        "Features",
        "Plus context",
    ]


def test_tuning_goes_on_past_a_click_and_its_score_goes_with_its_settings(open_page):
    page = open_page("relational", data="three_relations", lam="0.001").press("Tune")
    texts, memory = page.app.session_state["pages"]["relational"]
    tuning = memory.get("tuning")
    page.run(tab="Distances")
    if tuning:
        tuning.outcome.result()
    assert "Nested score" in page.run().text and page.link("lam") != "0.001"
    texts["alpha"] = ["1"]
    assert "Nested score" not in page.run().text


def test_a_stopped_comparison_gives_no_verdict_and_stops_nothing_else(open_page):
    page = open_page("compare", data="three_relations", methods="lfda", seed="41")
    texts, memory = page.app.session_state["pages"]["compare"]
    workspace = sample_workspace("three_relations")
    texts["seed"] = ["42"]
    sides = [workspace.experiment(name, seed=42) for name in ("euclidean", "context", "lfda")]
    workspace.result(sides[0])
    memory["stopped"] = tuple(sides)
    assert page.run().answer == "No verdict: the run was stopped after 1 of 3 methods."
    texts["seed"] = ["43"]
    assert len(page.run().app.dataframe[0].value) == 3 and page.answer.startswith("**")


@pytest.mark.parametrize("view", ["Before and after", "Learning curve", "Sweep"])
@pytest.mark.parametrize("holdout", ["entities", "links"])
def test_every_view_of_compare_has_an_answer(open_page, view, holdout):
    link = {"data": "three_relations", "n_constraints": "50", "preset": "paper"}
    page = open_page("compare", view=view, holdout=holdout, **link)
    assert not page.app.warning and ("%" in page.answer or "no curve" in page.answer)


@pytest.mark.parametrize("known", [[0, 1, 2], [0] * 9], ids=["three labels", "one class"])
def test_too_few_labels_to_score_can_still_be_plotted_and_added_to(open_page, teaching, known):
    codes = np.full(len(teaching), UNKNOWN)
    codes[: len(known)] = known
    page = open_page("relational", replace(teaching, codes=codes), n_constraints="50")
    assert page.answer.startswith("There is no score") and not page.app.warning
    assert len(page.run(tab="Review").app.dataframe[0].value) == 20
    assert "No method can be scored" in page.go("compare").app.warning[0].value
    assert "The target 'labels' has" in page.go("transfer").app.warning[0].value


def test_an_upload_of_tasks_is_not_silently_passed_over(open_page, planted):
    assert "Your data has tasks" in open_page("relational", planted, data="three_relations").text


def test_a_relation_that_the_labels_cannot_judge_says_why(open_page):
    table = open_page("relational").run(tab="Which relation helps?").app.dataframe[0].value
    assert table["note"].tolist() == ["joins no two labelled rows"]


@pytest.mark.parametrize("name", ["relational", "compare"])
def test_the_exported_python_gives_the_numbers_of_a_taught_metric(
    open_page, teaching, capsys, name
):
    page = open_page(name, teaching, view="Before and after", after="lfda", n_constraints="50")
    desk = page.app.session_state["desk"]
    desk.keeper(desk.workspace)((metriclab.Judgement("alike", teaching.ids[:2].tolist()),))
    exec(page.run(tab="Export").app.code[0].value, {"own": teaching})
    printed = [line.split(": ")[1] for line in capsys.readouterr().out.splitlines()]
    assert printed == list(page.scores.values())[:-1]
