import re
import socket

import pandas as pd
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import metriclab
from tests.reading.rows import kind, size
from tests.reading.test_databases import database

IMAGE = "![x](http://127.0.0.1:9/a.png)"
TEAMS = ["=1+1", IMAGE]


def upload(visitor, **files):
    payloads = [
        {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": text.encode("cp1252")}
        for name, text in files.items()
    ]
    visitor.page.locator("input[type=file]").set_input_files(payloads)
    visitor.page.get_by_text("Train on this data").wait_for()
    visitor.settle()


def download(visitor, name):
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("button", name=re.compile(f"{name}$")).click()
    return started.value.path()


def test_from_messy_files_to_predictions(visit):
    teams, towns = ["", "", "", "", *TEAMS * 18], ["Köln", "Bonn", "Köln"] * 14
    people = [f"p{i} ;{teams[i]};{160 + 20 * (i % 2) + i % 7},5;{towns[i]};" for i in range(40)]
    visitor = visit("data")
    upload(
        visitor,
        people="\r\n".join(["Staff list 2024", "", "ID;Team;Größe;Stadt;", *people]),
        edges="\n".join(["From,To", *(f"p{i},p{i + 2}" for i in range(38))]),
    )
    visitor.choose("Team", "label")
    visitor.choose("Stadt", "feature")
    visitor.click("Train on this data", "link")
    assert len(visitor.points("after")) == 40 and visitor.scores()[2].startswith("100")

    visitor.click("Predict", "tab")
    predictions = pd.read_csv(download(visitor, "Download predictions"))
    assert predictions["id"].tolist() == ["p0", "p1", "p2", "p3"]
    assert predictions["label"].tolist() == ["'=1+1", IMAGE] * 2

    visitor.click("Export", "tab")
    assert len(pd.read_csv(download(visitor, "Embedding"))) == 40
    assert "Größe" in pd.read_csv(download(visitor, "Matrix M"))["name"].tolist()
    assert "Größe" in metriclab.load_model(download(visitor, "Model")).column_names
    report = visitor.page.context.browser.new_page()
    report.on("request", lambda request: visitor.requests.append(request.url))
    report.set_content(download(visitor, "Report").read_text(encoding="utf-8"))
    expect(report.locator(".js-plotly-plot")).to_have_count(4)
    expect(report.get_by_text(visitor.scores()[2]).first).to_be_visible()
    report.close()

    visitor.page.get_by_role("textbox", name="Find by name").fill("p5")
    visitor.page.keyboard.press("Enter")
    expect(visitor.page.get_by_text(f"After: class {IMAGE} wins")).to_be_visible()
    assert not [url for url in visitor.requests if "a.png" in url]
    assert "data=nouns" in visit("?data=yours").page.url  # another visitor gets the first sample


def test_a_foreign_host_name_is_refused(server):
    with (
        socket.create_connection(("127.0.0.1", int(server.url.split(":")[-1]))) as own,
        pytest.raises(InvalidStatus),
    ):
        connect("ws://rebound.example/_stcore/stream", sock=own).close()


def test_a_database_is_asked_about_drawn_as_text_and_removed(visit):
    odd = '<b>x</b>"] -> {&amp; \\N'
    rows = [(i, i % 4, size(i), size(i + 1), kind(i)) for i in range(24)]
    script = "".join(
        f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, shop REFERENCES '{odd}', a, b, kind);"
        for name in ("film", "book")
    )
    content = database(f"{script} CREATE TABLE '{odd}' (id PRIMARY KEY);", film=rows, book=rows[1:])
    visitor = visit("data")
    payload = {"name": "shop.db", "mimeType": "application/octet-stream", "buffer": content}
    visitor.page.locator("input[type=file]").set_input_files(payload)
    visitor.click("Use this")
    expect(visitor.page.get_by_text("Train on this data")).to_be_visible()
    expect(visitor.page.locator("[data-testid=stGraphVizChart] text", has_text=odd)).to_have_count(
        1
    )
    visitor.click("shop.db")
    expect(visitor.page.get_by_text("In use")).to_contain_text("Nouns")
