import shutil

import pytest
from streamlit.testing.v1 import AppTest

from metriclab.explore.workspace import Workspace
from metriclab.locations import APP_FOLDER
from metriclab.ui.desk import Desk


class Page:
    """A visitor without a browser."""

    def __init__(self, home, name, own, link):
        self.app = AppTest.from_file(home, default_timeout=120)
        if own is not None:
            self.app.session_state["desk"] = Desk(workspace=Workspace(own, "own", "own"))
        self.go(name, **link)

    def go(self, name, **link):
        self.app.switch_page(f"pages/{name}.py")
        self.app.query_params = link
        return self.run()

    def run(self, **keys):
        for key, value in keys.items():
            self.app.session_state[key] = value
        self.app.run()
        assert not self.app.exception
        return self

    def press(self, label):
        next(button for button in self.app.button if button.label.startswith(label)).click()
        return self.run()

    def link(self, name):
        value = self.app.query_params[name]
        return value if isinstance(value, str) else value[0]

    @property
    def scores(self):
        return {metric.label: metric.value for metric in self.app.metric}

    @property
    def answer(self):
        return self.app.main.markdown[1].value

    @property
    def text(self):
        kinds = "markdown", "caption", "text", "info", "success", "warning"
        return " ".join(one.value for kind in kinds for one in getattr(self.app, kind))


@pytest.fixture(scope="session")
def open_page(tmp_path_factory):
    """Opens a page with a link's values, and with `own` as the visitor's upload."""
    folder = tmp_path_factory.mktemp("app")
    shutil.copytree(APP_FOLDER / "pages", folder / "pages")
    (folder / "home.py").touch()
    return lambda name, own=None, **link: Page(folder / "home.py", name, own, link)
