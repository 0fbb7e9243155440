"""The Transfer page, without a browser."""

import pytest

import metriclab

PLANTED = {"data": "planted_tasks", "n_constraints": "50"}


def test_an_edited_omega_in_a_link_gives_the_librarys_score(open_page, planted):
    entries = {"positive": 0.0, "negative": 0.0, "unrelated": 0.9}
    link = {f"omega {name}": str(value) for name, value in entries.items()}
    page = open_page("transfer", omega="edited", n_labels="4", ratio="1", **PLANTED, **link)
    [result] = metriclab.evaluate(
        planted, "tml_labels", tune=False, omega=entries, n_labels=4, ratio=1, n_constraints=50
    )
    assert page.scores["TML, your Ω"].startswith(f"{result.accuracy:.1%}")
    assert f"edited **{result.accuracy:.1%}**" in page.text


def test_omega_stays_while_the_plot_shows_a_step_without_one(open_page):
    page = open_page("transfer", step="Target-only RDML", **PLANTED)
    assert page.link("step") == "Target-only RDML" and "With Ω learned" in page.text


def test_without_sources_there_is_no_omega_to_set_and_nothing_to_tune_on(open_page):
    page = open_page("transfer", sources="", **PLANTED)
    assert "TML, labels only" in page.scores and "With Ω" not in page.text
    assert "Tune" not in [button.label for button in page.app.button]


def test_relations_get_labels_enough_for_a_triplet(open_page):
    page = open_page(
        "transfer", data="countries", n_labels="4", n_constraints="50", sources="border"
    )
    assert page.link("n_labels") == "7" and "TML" in page.scores


@pytest.mark.parametrize("tab", ["Metric", "Selection", "Export"])
def test_a_forest_has_its_tabs(open_page, tab):
    link = {"view": "Before and after", "after": "forest", "data": "penguins", "n_labels": "40"}
    page = open_page("compare", **link)
    page.app.session_state["pages"]["compare"][1].update(selected=[0], shown_selection=[0])
    page.run(tab=tab)
    [opened] = [one for one in page.app.tabs if one.label == tab]
    assert len(opened.children) and not page.app.warning
