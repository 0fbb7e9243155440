"""From an upload to a download: judge, ask, review and keep."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import app_server
from tests.browser.test_exploring import click_at
from tests.browser.test_upload import download, upload

WORDS = {"bird": "feathered wings nest sings", "fish": "scaly fins river swims"}


def creatures():
    """The label of c0 is wrong, and the last ten are blank."""
    rng, kinds = np.random.default_rng(0), ["bird", "fish"] * 30
    texts = [
        f"number {n} " + " ".join(rng.choice(WORDS[k].split(), 3)) for n, k in enumerate(kinds)
    ]
    table = {"id": [f"c{n}" for n in range(60)], "about": texts, "weight": rng.normal(size=60)}
    links = {"source": table["id"][:-2], "target": table["id"][2:]}
    labels = ["fish", *kinds[1:50], *[""] * 10]
    files = {"entities": table | {"label": labels}, "relations": links}
    return {name: pd.DataFrame(columns).to_csv(index=False) for name, columns in files.items()}


def find(visitor, text):
    visitor.page.get_by_role("textbox", name="Find by name").fill(text)
    visitor.page.keyboard.press("Enter")
    visitor.settle()


def test_an_upload_is_taught_asked_reviewed_kept_and_reopened(visit, tmp_path):
    visitor = visit("data")
    page = visitor.page
    upload(visitor, **creatures())
    visitor.click("Train on this data", "link")
    untaught = visitor.points("after")

    find(visitor, "c2, c4")
    visitor.click("Not alike")
    assert visitor.points("after") != untaught
    find(visitor, "c6")
    expect(page.get_by_text("Most like this")).to_be_visible()
    page.get_by_text("Suggest links for this row").click()
    expect(page.get_by_text("Counting common neighbours")).to_be_visible()
    page.get_by_role("combobox", name="Of class").fill("bat")
    page.keyboard.press("Enter")
    expect(page.locator(".plot-legend").get_by_text("bat")).to_be_visible()
    visitor.settle()

    visitor.click("Review", "tab")
    grid = page.locator(".st-key-review_editor .dvn-scroller").first
    expect(page.locator(".st-key-review_editor td").first).to_have_text("c0")
    grid.click(position={"x": 20, "y": 52})
    for column, key in enumerate(("ArrowRight", "ArrowRight", "ArrowRight", "Enter")):
        # The grid takes the focus some frames late, and until then the keys would change the tab.
        expect(page.locator(".st-key-review_editor td").nth(column)).to_be_focused()
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Judgements (3)")).to_be_visible()
    visitor.settle()
    corrected = pd.read_csv(download(visitor, "Download corrected table")).set_index("id")
    assert corrected.loc[["c0", "c6"], "label"].tolist() == ["bird", "bat"]

    scores = visitor.scores()
    page.reload()
    visitor.settle()
    assert visitor.scores() == scores
    visitor.click("Judgements (3)")
    judged = download(visitor, "Download judgements").read_text().split()
    assert judged[1:] == ["unlike,c2,c4", "label,c6,bat", "label,c0,bird"]
    page.keyboard.press("Escape")
    visitor.click("Pin")
    visitor.click("Export", "tab")
    saved = download(visitor, "Analysis, with the data").rename(tmp_path / "work.metriclab")
    scores = visitor.scores()

    other = visit(page.url.split("/")[-1])  # the same link, in another browser
    expect(other.page.get_by_text("Your data is not here")).to_be_visible()
    other.click("Data", "link")
    other.page.locator("input[type=file]").set_input_files(saved)
    other.click("Go on with it", "link")
    assert other.scores() == scores
    other.click("Undo")
    other.click("Judgements (2)")
    payload = {"name": "j.csv", "mimeType": "text/csv", "buffer": "\n".join(judged).encode()}
    other.page.locator("input[type=file]").set_input_files(payload)
    expect(other.page.get_by_role("button", name="Judgements (3)")).to_be_visible()

    with app_server(saved) as server:
        assert visit(url=server.url).scores() == scores


def test_a_student_teaches_a_metric_by_hand(visit):
    visitor = visit("learn?lesson=6")
    for _ in range(12):
        colours = visitor.page.get_by_text("The marked points are").inner_text()[:-1].split()
        name = "Alike" if colours[-1] == colours[-3] else "Not alike"
        visitor.page.get_by_role("button", name=name, exact=True).click()
        visitor.settle()
    before, taught = (int(score[:-1]) for score in visitor.scores())
    assert taught > before + 20
    visitor.page.keyboard.down("Shift")
    click_at(
        visitor, "taught", *visitor.read("taught", "[0, 1].map(i => c._fullData[0]['xy'[i]][7])")
    )
    expect(visitor.page.get_by_text("3 selected")).to_be_visible()
