"""A real server, and a real browser on it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[1]
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
TIMEOUT_MS = int(os.environ.get("BROWSER_TIMEOUT_MS", "120000"))
expect.set_options(timeout=TIMEOUT_MS)


class Server:
    def __init__(self, home, command=(sys.executable, "-m", "mcqlab", "app"), **environment):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.home, self.command, self.environment = Path(home), command, environment
        self.log = self.home / "server.log"

    def start(self):
        self.home.mkdir(parents=True, exist_ok=True)
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, f"--server.port={self.port}", "--server.headless=true"],
                cwd=self.home,
                env=os.environ | {"MCQLAB_HOME": str(self.home)} | self.environment,
                stdout=log,
                stderr=log,
            )
        for _ in range(1200):
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return self
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.05)
        raise TimeoutError("the server did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *error):
        self.kill()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


class Tab:
    """What a user does. Requests to anywhere but the server are stopped and recorded."""

    def __init__(self, browser, server, width=1440, height=1000, **options):
        self.server, self.outside_requests = server, []
        self.page = browser.new_page(viewport={"width": width, "height": height}, **options)
        self.page.set_default_timeout(TIMEOUT_MS)
        self.page.route(lambda url: not url.startswith(server.url), self._refuse)

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def open(self, path=""):
        self.page.goto(f"{self.server.url}/{path}")
        expect(self.page.get_by_test_id("stMain").get_by_role("heading").first).to_be_visible()
        self.settle()

    def settle(self):
        self.page.wait_for_timeout(300)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def go(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        expect(self.page.get_by_role("heading", name=title).first).to_be_visible()
        self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).last.click()
        self.settle()

    def upload(self, *paths, label=""):
        self.page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").first.set_input_files(paths)
        self.page.wait_for_timeout(500)
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_test_id("stSelectbox").filter(has=self.page.get_by_text(label, exact=True)).last
        box.locator("input").click()
        box.locator("input").fill(option)
        self.page.get_by_role("option").filter(has_text=option).first.click()
        self.settle()

    def fill(self, label, text):
        field = self.page.get_by_label(label).and_(self.page.locator("input, textarea")).last
        field.fill(str(text))
        field.blur()
        self.settle()

    def tick(self, row, x):
        """A check box in the page's first table that has any, `x` pixels from its left edge."""
        table = self.page.locator(".stForm [data-testid=stDataFrame]").first
        table.scroll_into_view_if_needed()
        box = table.bounding_box()
        self.page.mouse.move(*(place := (box["x"] + x, box["y"] + 33 * (row + 1.5))))
        self.page.wait_for_timeout(300)
        self.page.mouse.click(*place)
        self.page.wait_for_timeout(500)

    def propose_rekey(self, option):
        self.page.get_by_text("Rekey", exact=True).click()
        self.page.get_by_test_id("stMultiSelect").first.locator("input").click()
        self.page.get_by_role("option", name=option).click()
        self.page.keyboard.press("Escape")

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).last.click()
        path = self.server.home / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()
        self.settle()

    def has_row(self, text):
        expect(self.page.locator("[role=gridcell]").filter(has_text=text).first).to_be_attached()

    def screenshot(self, path):
        self.page.wait_for_timeout(1200)
        self.page.screenshot(path=path)
