import re

import numpy as np
import pytest
from playwright.sync_api import expect

import metriclab
from tests.browser.driver import app_server, free_port


def test_the_first_screen_makes_its_point_and_is_local(visit, server):
    visitor = visit()
    nouns, situation = metriclab.load_sample("nouns"), {"n_labels": 24, "holdout": "entities"}
    results = metriclab.evaluate(nouns, tune=False, seed=1, **situation)
    assert visitor.scores()[:3] == [f"{r.accuracy:.1%} ± {100 * r.std:.1f}" for r in results]
    assert visitor.answer().startswith(f"Yes. It gets {results[2].accuracy:.0%}")
    assert len(visitor.points("before")) == len(visitor.points("after")) > 400
    areas = [visitor.chart(key).locator(".nsewdrag") for key in ("before", "after")]
    for element in (*areas, visitor.page.locator(".plot-legend"), visitor.slider("constraints")):
        box = element.bounding_box()
        assert box["y"] + box["height"] < 768
    assert min(area.bounding_box()["width"] for area in areas) >= 430
    assert all(url.startswith((server.url, "blob:", "data:")) for url in visitor.requests)

    for size in ({"width": 1024, "height": 768}, {"width": 390, "height": 800}):
        visitor.page.set_viewport_size(size)
        expect(visitor.chart("after")).not_to_have_css("min-height", "375px")
        visitor.settle()
        assert 300 < areas[1].bounding_box()["width"] < size["width"]
    expect(visitor.page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    visitor.page.get_by_test_id("stExpandSidebarButton").click()
    sheet = visitor.page.get_by_test_id("stSidebar").bounding_box()
    assert sheet["y"] > areas[1].bounding_box()["height"] + 100  # a plot fits above the sliders
    visitor.page.set_viewport_size({"width": 1366, "height": 768})

    visitor.click("A failure", "link")
    assert visitor.answer().startswith("No, it does harm") and "three_relations" in visitor.page.url


@pytest.mark.parametrize(
    ("path", "moves"),
    [
        (
            "?data=countries&preset=paper",
            {"alpha": "End", "lambda": "Home", "constraints": "PageUp"},
        ),
        ("", {"alpha": "Home", "labels": "PageUp", "constraints": "Home"}),
        (
            "transfer?data=planted_tasks",
            {"labels": "PageUp", "lambda 1": "Home", "lambda 2": "End", "constraints": "Home"},
        ),
    ],
)
def test_every_slider_changes_the_plot_and_the_numbers(visit, path, moves):
    visitor = visit(path)

    def shown():
        matrix = visitor.read("task_0" if "transfer" in path else "metric", "c.data[0].z")
        return visitor.points("after"), visitor.scores(), matrix

    for name, key in moves.items():
        before = shown()
        visitor.press(name, key)
        assert all(old != new for old, new in zip(before, shown(), strict=True)), name


def test_a_drag_redraws_keeps_the_zoom_and_settles_on_the_numbers_of_its_link(visit):
    visitor = visit("?data=countries&alpha=0.1")
    page, track = visitor.page, visitor.slider("alpha").bounding_box()
    zoom = visitor.zoom("after")
    visitor.read(
        "after",
        """{ window.seen = []; c.on('plotly_react', () => seen.push(
        ['pending' in document.body.dataset, c._fullData.flatMap(t => [...t.x])])) }""",
    )

    page.mouse.move(track["x"] + 28, track["y"] + 10)
    page.mouse.down()
    for step in range(1, 9):
        page.mouse.move(track["x"] + 28 + 12 * step, track["y"] + 10)
        page.wait_for_function(f"seen.length >= {step}")
    pending, pictures = zip(*page.evaluate("seen"), strict=True)
    page.mouse.up()
    visitor.settle()

    assert any(pending) and len({tuple(picture) for picture in pictures}) >= 4
    assert np.corrcoef(pictures).diagonal(1).min() > 0.9  # no mirror, no jump
    assert visitor.read("after", "c._fullLayout.yaxis.range") == pytest.approx(zoom)
    assert "alpha=0.1&" not in page.url
    assert visit(page.url.split("/", 3)[3]).scores() == visitor.scores()


def test_a_vanished_metric_gets_a_sentence_and_the_page_recovers(visit, tmp_path):
    rows = [f"{i},{i % 2 + i / 1000},{'ab'[i % 2]}" for i in range(40)]
    (tmp_path / "entities.csv").write_text("\n".join(["id,x,label", *rows]))
    unlike = [f"{i},{i + 1},unlike" for i in range(39)]
    (tmp_path / "relations.csv").write_text("\n".join(["source,target,relation", *unlike]))
    with app_server(tmp_path, "--base-path", "class/lab") as server:
        visitor = visit("class/lab/?preset=paper&alpha=0", server.url)
        visitor.press("alpha", "End")
        expect(visitor.page.get_by_text("The metric vanished")).to_be_visible()
        assert not visitor.chart("after").count()
        visitor.press("alpha", "Home")
        assert len(visitor.points("after")) == 40 and visitor.scores()[1].startswith("100")


def test_the_page_recovers_from_a_restart_in_mid_drag(visit):
    port = free_port()
    with app_server(port=port) as server:
        visitor = visit("?data=three_relations&preset=paper&seed=3", server.url)
        scores = visitor.scores()
    visitor.slider("alpha").evaluate("i => { i.value = i.max; i.oninput() }")
    with app_server(port=port):
        visitor.settle()
        assert visitor.scores()[0] == scores[0] and visitor.scores()[1] != scores[1]
        assert "alpha=1.0" in visitor.page.url


def test_tune_moves_the_controls_and_settings_add_no_history(visit):
    visitor = visit("?data=three_relations&alpha=1&lam=0.001")
    length = visitor.page.evaluate("history.length")
    visitor.click("Tune")
    expect(visitor.page.get_by_text("Nested score")).to_be_visible()
    assert visitor.slider("lambda").get_attribute("aria-valuetext") in ("20", "1,000")
    expect(visitor.page).not_to_have_url(re.compile("lam=0.001"))
    assert visitor.page.evaluate("history.length") == length
    visitor.page.evaluate("history.back()")
    expect(visitor.page).to_have_url("about:blank")
