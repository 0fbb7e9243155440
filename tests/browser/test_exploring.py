import io
import os
import signal

import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driver import app_server


def selected(visitor, key):
    return visitor.read(
        key, "c.data.flatMap(t => (t.selectedpoints ?? []).map(i => t.customdata[i])).sort()"
    )


def click_at(visitor, key, x, y):
    """Clicks at a position in the chart's own units."""
    visitor.chart(key).scroll_into_view_if_needed()
    box = visitor.chart(key).bounding_box()
    offset = "(([a, v]) => a._offset + a.l2p(v))"
    left, top = visitor.read(
        key, f"[[c._fullLayout.xaxis, {x}], [c._fullLayout.yaxis, {y}]].map({offset})"
    )
    visitor.page.mouse.move(box["x"] + left, box["y"] + top, steps=3)
    visitor.page.wait_for_timeout(200)
    visitor.page.mouse.click(box["x"] + left, box["y"] + top)
    visitor.settle()


def test_selection_is_linked_and_survives_a_slider(visit):
    visitor = visit("?data=countries")
    page = visitor.page
    click_at(
        visitor, "before", *visitor.read("before", "[c._fullData[0].x[0], c._fullData[0].y[0]]")
    )
    assert len(selected(visitor, "after")) == 1 and selected(visitor, "before") == selected(
        visitor, "after"
    )

    page.get_by_role("textbox", name="Find by name").fill("germany")
    page.keyboard.press("Enter")
    expect(page.get_by_text("After: class europe_central_asia wins")).to_be_visible()

    visitor.chart("after").hover()
    visitor.chart("after").locator("[data-title='Lasso Select']").click()
    box = visitor.chart("after").bounding_box()
    page.mouse.move(box["x"] + 80, box["y"] + 50)
    page.mouse.down()
    for x, y in ((260, 50), (260, 300), (80, 300)):
        page.mouse.move(box["x"] + x, box["y"] + y, steps=5)
    page.mouse.up()
    visitor.settle()
    lassoed = selected(visitor, "before")
    assert 10 < len(lassoed) < 187
    visitor.press("alpha", "End")
    assert selected(visitor, "before") == selected(visitor, "after") == lassoed

    visitor.click("america")
    assert visitor.read("before", "c.data.filter(t => !t.visible).map(t => t.name)") == ["america"]

    visitor.choose("Data set", "C. elegans")
    assert len(visitor.points("after")) == 295 and not selected(visitor, "after")


def test_the_morph_ends_on_the_after_picture(visit):
    visitor = visit("?data=countries")
    visitor.click("Morph", "tab")
    assert visitor.points("morph") == visitor.points("before")
    visitor.chart("morph").get_by_text("To after").click(force=True)
    visitor.page.wait_for_function(
        "document.querySelector('[data-chart=morph]')._fullLayout._currentFrame == '100%'"
    )
    visitor.page.wait_for_timeout(200)
    assert visitor.points("morph") == visitor.points("after")


def test_a_click_on_omega_is_marked_and_answered_on_the_first_screen(visit):
    visitor = visit("transfer?data=planted_tasks&n_constraints=200")
    click_at(visitor, "omega_row", 1, 0)
    box = visitor.page.get_by_text("target and negative: -").first.bounding_box()
    assert box["y"] + box["height"] < 768 and visitor.read("omega_row", "c.layout.shapes.length")
    tasks = visitor.read("omega", "c.layout.xaxis.ticktext")
    click_at(visitor, "omega", 2, 1)
    titles = [visitor.read(f"task_{side}", "c.layout.title.text") for side in (0, 1)]
    assert titles == [f"M of {tasks[1]}", f"M of {tasks[2]}"]


def test_downloads_are_of_what_is_shown(visit):
    visitor = visit("?data=three_relations&preset=paper")
    visitor.click("Export", "tab")

    def download(label):
        with visitor.page.expect_download() as started:
            visitor.page.get_by_role("button", name=label).click()
        return started.value.path().read_bytes()

    earlier = download("Matrix M")
    visitor.slider("lambda").press("Home")
    at_once = download("Matrix M")
    visitor.settle()
    assert earlier != at_once == download("Matrix M")
    drawing = download("Plots as SVG").decode()
    assert all(score in drawing for score in visitor.scores()[:2]) and "<image" not in drawing
    assert Image.open(io.BytesIO(download("Plots as PNG"))).size == (3840, 2160)


def test_compare_fills_its_table_and_a_click_on_the_heat_map_sets_the_sliders(visit):
    visitor = visit("compare?data=three_relations&methods=mrml&methods=lfda&n_constraints=200")
    assert visitor.read("gains", "c.layout.yaxis.ticktext")[2:] == ["MRML", "LFDA"]
    assert visitor.answer().startswith("Euclidean + context, with")
    assert visitor.points("small_lfda") != visitor.points("small_mrml")
    visitor.page.get_by_text("Heat map").click()
    visitor.page.get_by_text("Sweeping").wait_for()
    visitor.page.get_by_role("button", name="Stop").click()
    visitor.page.get_by_text("Resume").wait_for()
    visitor.settle()
    assert visitor.answer().startswith("No verdict")
    visitor.click("Resume")
    assert None not in visitor.read("grid", "c.data[0].z.flat()")
    click_at(visitor, "grid", 1, 3)
    assert visitor.read("grid", "c.layout.shapes.map(s => [s.x0, s.y0])") == [[0.5, 2.5]]
    assert [visitor.slider(n).get_attribute("aria-valuetext") for n in ("alpha", "lambda")] == [
        "0.4",
        "0.1",
    ]


def test_a_deep_link_on_a_fresh_server_then_umap_then_ctrl_c(visit):
    shared = visit("transfer?data=penguins&target=Gentoo&seed=4")
    shared.press("labels", "ArrowRight")
    # Compiling UMAP takes over a minute, and running it uncompiled on these few rows does not.
    with app_server(env=os.environ | {"NUMBA_DISABLE_JIT": "1"}) as server:
        visitor = visit(shared.page.url.split("/", 3)[3], server.url)
        assert visitor.scores() == shared.scores() != visit("transfer?data=penguins").scores()

        visitor.page.get_by_text("UMAP", exact=True).click()
        expect(visitor.page.get_by_text("PCA is shown meanwhile")).to_be_visible()
        visitor.press("labels", "End")  # the slider answers while UMAP is still at work
        assert visitor.scores() != shared.scores()
        flat = visitor.points("before")
        expect(visitor.chart("after").get_by_text("UMAP axis 1")).to_be_visible(timeout=240_000)
        assert len(visitor.points("before")) == 119 and visitor.points("before") != flat
        visitor.settle()
        zoom, settled = visitor.zoom("after"), visitor.points("after")
        visitor.press("lambda 1", "Home")
        assert visitor.points("after") != settled
        assert visitor.read("after", "c._fullLayout.yaxis.range") == pytest.approx(zoom)

        assert (workers := psutil.Process(server.pid).children())
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
        assert not psutil.wait_procs(workers, 10)[1]
