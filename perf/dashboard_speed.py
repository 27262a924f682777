"""How fast pages answer in Chromium at real size: `PYTHONPATH=tests python perf/dashboard_speed.py`."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from dashboard import Server, Tab, chromium
from large_responses import write_wide
from prediction_speed import copies

from mcqlab import read_bank
from mcqlab.bank import EXAMPLE_BANK
from mcqlab.progress import silent
from mcqlab.project import administrations, create_project, uploads
from mcqlab.project.predicting import run_prediction
from mcqlab.tables import Upload, csv_bytes, load

# Milliseconds from the script starting to run until the page says it has finished.
TIME_NEXT_RUN = """() => { window.timed = new Promise(done => {
  const app = document.querySelector('[data-testid=stApp]'); let started;
  new MutationObserver((_, watcher) => {
    if (app.dataset.testScriptState !== 'notRunning') started ??= performance.now();
    else if (started) { watcher.disconnect(); done(performance.now() - started); }
  }).observe(app, {attributes: true});
}); }"""


def timed(tab: Tab, act: Callable[[], None]) -> str:
    tab.page.evaluate(TIME_NEXT_RUN)
    act()
    seconds = tab.page.evaluate("window.timed") / 1000
    tab.page.wait_for_timeout(1500)
    return f"{seconds:.2f} s"


def fill(home: Path) -> dict[str, str]:
    items, people = create_project("Many items"), create_project("Many people")
    uploads.import_bank(items, Upload("bank.csv", csv_bytes(copies(read_bank(EXAMPLE_BANK), 10_000).to_frame())))
    run_prediction(items, silent)
    write_wide(home / "responses.csv", 100_000, 60)
    key = csv_bytes(pd.DataFrame({"item_id": [f"Q{n}" for n in range(60)], "key": "A"}))
    administrations.import_responses(people, load(home / "responses.csv"), Upload("key.csv", key))
    return {"items": items.path.stem, "people": people.path.stem}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        os.environ["MCQLAB_HOME"] = scratch
        projects, started = fill(Path(scratch)), time.perf_counter()
        with Server(Path(scratch) / "empty") as server:
            tab = Tab(browser, server)
            tab.page.goto(f"{server.url}/bank")
            tab.page.get_by_text("Open the example").first.wait_for()
            print(f"First page, from starting the server: {time.perf_counter() - started:.1f} s")
        with Server(scratch) as server:
            for name, pages, item in (
                ("items", ("Difficulty", "Review"), "4321"),
                ("people", ("Responses", "Review"), "Q33"),
            ):
                tab = Tab(browser, server)
                tab.open(f"bank?project={projects[name]}")
                for visit in ("first visit", "again"):
                    for page in pages:
                        print(f"Many {name}, {page}, {visit}:", timed(tab, lambda tab=tab, page=page: tab.go(page)))
                for number, page in enumerate(pages):
                    tab.go(page)
                    wanted = item[:-1] + str(number)
                    print(
                        f"Many {name}, picking an item on {page}:",
                        timed(tab, lambda tab=tab, w=wanted: tab.choose("Item", w)),
                    )
