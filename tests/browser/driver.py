"""Starting the app and driving it in a browser. The benchmarks use this too."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

TIMEOUT = 60_000  # ms
SETTLED = """() =>
    document.querySelector('[data-testid=stApp]')?.dataset.testScriptState == 'notRunning'
    && !('pending' in document.body.dataset)
    && !document.querySelector('[data-testid=stSkeleton]')
    && document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
    && [...document.querySelectorAll('[data-chart]')].every(c => c.data && !c.drawing)"""

expect.set_options(timeout=TIMEOUT)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, port, **options):
    """A server process, stopped as Ctrl-C would stop it."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    process.url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(3000):
            assert process.poll() is None, "the server stopped"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(15)
        finally:
            process.kill()


def app_server(*arguments, port=None, **options):
    port = port or free_port()
    command = [sys.executable, "-m", "metriclab", "app", *map(str, arguments)]
    return running([*command, "--port", str(port), "--no-browser"], port, **options)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser
        browser.close()


@contextmanager
def firefox():
    """Debian's Firefox, which Playwright drives through WebDriver BiDi."""
    with sync_playwright() as playwright:
        path = shutil.which("firefox-esr")
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        yield browser
        browser.close()


class Visitor:
    """One browser tab. `page` is Playwright's."""

    def __init__(self, browser, url, size=(1366, 768), theme="light"):
        viewport = {"width": size[0], "height": size[1]}
        self.page = browser.new_page(viewport=viewport, color_scheme=theme)
        self.page.set_default_timeout(TIMEOUT)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.settle()

    def settle(self):
        """Wait until nothing has been running or pending for a moment."""
        while True:
            self.page.wait_for_function(SETTLED)
            self.page.wait_for_timeout(250)
            if self.page.evaluate(f"!!({SETTLED})()"):
                break
        assert not self.errors
        assert not self.page.locator("[data-testid=stException]").count()

    def slider(self, name):
        return self.page.get_by_role("slider", name=name)

    def press(self, name, *keys):
        for key in keys:
            self.slider(name).press(key)
        self.settle()

    def choose(self, label, option):
        """Pick from a select box."""
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def chart(self, key):
        return self.page.locator(f'[data-chart="{key}"]')

    def read(self, key, expression):
        """A JavaScript expression of the chart `c`."""
        return self.chart(key).evaluate(f"c => {expression}")

    def zoom(self, key):
        """Drags a box over a plot, and returns the range of y that it then shows."""
        self.chart(key).evaluate("c => c.scrollIntoView({ block: 'center' })")
        box, mouse = self.chart(key).locator(".nsewdrag").bounding_box(), self.page.mouse
        mouse.move(box["x"] + 60, box["y"] + 60)
        mouse.down()
        mouse.move(box["x"] + 220, box["y"] + 190, steps=4)
        mouse.up()
        low, high = self.read(key, "c._fullLayout.yaxis.range")
        assert high - low < 2
        return [low, high]

    def points(self, key):
        """The x of each marker."""
        return self.read(key, "c._fullData.filter(t => t.mode == 'markers').flatMap(t => [...t.x])")

    def scores(self):
        return self.page.locator(".st-key-scores [data-testid=stMetricValue]").all_inner_texts()

    def answer(self):
        return self.page.locator(".st-key-answer").inner_text().strip()
