import os
import shutil

import pytest

from tests.browser.driver import Visitor, app_server, chromium, firefox


@pytest.fixture(scope="package")
def browser():
    name, launch = ("firefox-esr", firefox) if os.environ.get("FIREFOX") else ("chromium", chromium)
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"there is no {name} on PATH")
    with launch() as opened:
        yield opened


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with app_server(cwd=tmp_path_factory.mktemp("elsewhere")) as process:
        yield process


@pytest.fixture
def visit(browser, server):
    """Opens a path of the app in a new tab, and waits for it to settle."""
    visitors = []

    def open_page(path="", url=None):
        visitors.append(Visitor(browser, f"{url or server.url}/{path}"))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.close()
