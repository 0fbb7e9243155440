"""Remakes the README's picture: `python -m docs.screenshot`."""

from pathlib import Path

from tests.browser.driver import Visitor, app_server, chromium

with chromium() as browser, app_server() as server:
    Visitor(browser, server.url).page.screenshot(path=Path(__file__).with_name("app.png"))
