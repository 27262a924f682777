import os

import pytest
from dashboard import CHROMIUM, Server, Tab, chromium


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH or in CHROMIUM")
    with chromium() as running:
        yield running


@pytest.fixture
def server(home):
    with Server(home) as running:
        yield running
    assert "Traceback" not in running.log.read_text(), running.log.read_text()


@pytest.fixture
def tab(browser, server):
    opened = Tab(browser, server)
    yield opened
    opened.page.close()
    assert opened.outside_requests == []
