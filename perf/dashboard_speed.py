"""How fast pages answer in Chromium at real size: `PYTHONPATH=tests python perf/dashboard_speed.py [FOLDER]`.

The large projects are built in FOLDER, or taken from it if they are there.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd
from dashboard import Server, Tab, chromium
from large_responses import write_wide
from playwright.sync_api import Browser
from prediction_speed import copies

from mcqlab import add_bank, add_responses, read_bank
from mcqlab.core.progress import silent
from mcqlab.examples.bank import EXAMPLE_BANK
from mcqlab.formats.tables import Upload, csv_bytes, load
from mcqlab.workflows.predictions import run_prediction
from mcqlab.workflows.projects import create_project, list_projects

READING_MS, REPEATS = 6000, 5
# From the click until the page's last change is painted, once the script has ended and nothing has changed for a
# second. What changes inside a canvas is a table's unseen copy for screen readers, which follows after a fixed delay.
WATCH = """() => { window.timed = new Promise(done => {
  const app = document.querySelector('[data-testid=stApp]');
  let clicked, changed, timer;
  addEventListener('pointerup', event => clicked = event.timeStamp, {capture: true, once: true});
  const watcher = new MutationObserver(changes => {
    if (changes.some(change => change.type !== 'attributes' && !change.target.parentElement?.closest('canvas')
                               && change.target.tagName !== 'CANVAS'))
      requestAnimationFrame(() => setTimeout(() => changed = performance.now()));
    clearTimeout(timer);
    if (clicked && app.dataset.testScriptState === 'notRunning')
      timer = setTimeout(() => { watcher.disconnect(); done(changed - clicked); }, 1000);
  });
  watcher.observe(app, {attributeFilter: ['data-test-script-state']});
  const main = document.querySelector('[data-testid=stMain]');
  watcher.observe(main, {childList: true, characterData: true, subtree: true});
}); }"""


def seconds_after_clicking(tab: Tab, find: Callable[[], object]) -> float:
    box = find().bounding_box()
    tab.page.evaluate(WATCH)
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    return tab.page.evaluate("window.timed") / 1000


def link_to(tab: Tab, page: str) -> object:
    return tab.page.get_by_test_id("stSidebarNav").get_by_role("link", name=page)


def listed_item(tab: Tab, number: int) -> object:
    box = tab.page.get_by_test_id("stSelectbox").filter(has=tab.page.get_by_text("Item", exact=True))
    box.locator("input").click()
    tab.page.wait_for_timeout(700)
    return tab.page.get_by_role("option", selected=False).nth(1 + number % 3)


def build_projects(home: Path) -> None:
    items, people = create_project("10,000 items"), create_project("100,000 people")
    add_bank(items, Upload("bank.csv", csv_bytes(copies(read_bank(EXAMPLE_BANK), 10_000).to_frame())))
    run_prediction(items, silent)
    write_wide(home / "responses.csv", 100_000, 60)
    key = csv_bytes(pd.DataFrame({"item_id": [f"Q{n}" for n in range(60)], "key": "A"}))
    add_responses(people, load(home / "responses.csv"), Upload("key.csv", key))


def plain_tab(browser: Browser, server: Server) -> Tab:
    """The tests' watch on requests would slow each of them, and switch off the browser's cache."""
    tab = Tab(browser, server)
    tab.page.unroute_all()
    return tab


def first_page(browser: Browser, home: Path) -> float:
    tab = plain_tab(browser, server := Server(home))
    started = time.perf_counter()
    with server:
        tab.page.goto(server.url, wait_until="commit")
        tab.page.wait_for_function("document.body?.innerText.includes('Open the example')", polling=30)
        seconds = time.perf_counter() - started
    tab.page.close()
    return seconds


def tour(browser: Browser, home: Path, name: str, pages: tuple[str, ...]) -> None:
    """On a server that has just started, after a few seconds on the Bank page."""
    stem = next(project.path.stem for project, own in list_projects().items() if own == name)
    with Server(home) as server:
        tab = plain_tab(browser, server)
        tab.open(f"bank?project={stem}")
        tab.page.wait_for_timeout(READING_MS)
        visits = [
            {page: seconds_after_clicking(tab, partial(link_to, tab, page)) for page in (*pages, "Bank")}
            for _ in range(1 + REPEATS)
        ]
        for page in visits[0]:
            line = f"{name}, {page}: first {visits[0][page]:.2f} s, again {median(v[page] for v in visits[1:]):.2f} s"
            if page in pages:
                tab.go(page)
                picks = [seconds_after_clicking(tab, partial(listed_item, tab, n)) for n in range(REPEATS)]
                line += f", picking an item {median(picks):.2f} s"
            print(line, flush=True)
        tab.page.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        os.environ["MCQLAB_HOME"] = folder = sys.argv[1] if len(sys.argv) > 1 else scratch
        if not list_projects():
            build_projects(Path(folder))
        for what, home in (("no project", Path(scratch) / "empty"), ("the large projects", Path(folder))):
            seconds = median(first_page(browser, home) for _ in range(REPEATS))
            print(f"The first page, from starting the server, with {what}: {seconds:.2f} s")
        tour(browser, Path(folder), "10,000 items", ("Difficulty", "Review", "Annotate"))
        tour(browser, Path(folder), "100,000 people", ("Responses", "Review"))
