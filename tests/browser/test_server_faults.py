"""The real server, killed at the worst moments, out of room, shared by two tabs, and given bad files."""

import sqlite3
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from builders import as_upload
from dashboard import TIMEOUT_MS, Tab
from playwright.sync_api import expect

from mcqlab import add_bank
from mcqlab.examples.bank import EXAMPLE_BANK
from mcqlab.workflows import uploads
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.findings import get_findings
from mcqlab.workflows.projects import create_project

pytestmark = pytest.mark.browser


@pytest.fixture
def small_bank(project, example):
    add_bank(project, as_upload(example.subset(range(3))))


@contextmanager
def killed_before_its_commit(tab, project):
    """A reader keeps the server's transaction from ending, so that the kill lands inside it."""
    with closing(sqlite3.connect(project.path, isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT * FROM settings;")
        yield
        journal = Path(f"{project.path}-journal")
        for _ in range(TIMEOUT_MS // 50):
            if journal.exists():
                break
            tab.page.wait_for_timeout(50)
        tab.server.kill()
        tab.page.goto("about:blank")
        assert journal.exists()
    assert project.rows("PRAGMA integrity_check") == [("ok",)]
    tab.server.start()


def start_decision(tab, action):
    tab.page.get_by_text(action, exact=True).click()
    tab.sees("Save the decision")


def test_the_server_is_killed_during_an_import_a_decision_and_a_job(small_bank, tab, server, project, example):
    uploads.keep_upload(project, as_upload(example))
    tab.open("bank")
    with killed_before_its_commit(tab, project):
        tab.page.get_by_role("button", name="Apply these changes").click()
    assert len(get_bank(project)) == 3
    tab.open("bank")
    tab.click("Apply these changes")
    expect(tab.page.get_by_test_id("stMetric").first).to_contain_text("40")

    tab.go("Review")
    start_decision(tab, "Retire")
    with killed_before_its_commit(tab, project):
        tab.page.get_by_role("button", name="Save the decision").click()
    assert get_findings(project).decisions == {}

    tab.open("difficulty")
    tab.page.get_by_role("button", name="Run inference").click()
    expect(tab.page.get_by_role("button", name="Cancel")).to_be_visible()
    server.kill()
    server.start()
    tab.open("difficulty")
    tab.sees("The last run was interrupted")
    tab.click("Run inference")
    tab.sees("40 predicted from")


def test_two_tabs_share_a_project_until_one_deletes_it(small_bank, browser, tab, server, project):
    other = Tab(browser, server)
    for each, action in ((tab, "Retire"), (other, "Revise")):
        each.open("review?item=M02")
        start_decision(each, action)
    tab.click("Save the decision")
    tab.sees(": retire")
    other.click("Save the decision")
    other.sees(": retire")
    other.sees(": revise")
    tab.click("Undo")
    tab.sees(": revise")
    assert [made.action for made in get_findings(project).decisions["M02"]] == ["retire", "revise"]

    tab.click("Delete")
    tab.click("Remove for good")
    tab.sees("This page needs an item bank")
    other.click("Undo")
    other.sees("This page needs an item bank")
    assert not project.path.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on another process's files is Linux's")
def test_a_full_disk_is_named_and_the_upload_works_once_there_is_room(small_bank, tab, server, project):
    import resource

    def leave_room(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    tab.open("bank")
    leave_room(project.path.stat().st_size)
    tab.upload(EXAMPLE_BANK)
    tab.sees("The disk is full")
    assert len(get_bank(project)) == 3
    leave_room(resource.RLIM_INFINITY)
    tab.upload(EXAMPLE_BANK)
    tab.click("Apply these changes")
    expect(tab.page.get_by_test_id("stMetric").first).to_contain_text("40")


def test_bad_projects_and_checkpoints_are_explained_and_lock_nothing(small_bank, tab, project, tmp_path):
    newer, cut = create_project("Newer"), create_project("Cut")
    with closing(sqlite3.connect(newer.path)) as db:
        db.execute("PRAGMA user_version = 99")
    cut.path.write_bytes(cut.path.read_bytes()[:5000])
    tab.open(f"review?project={newer.path.stem}")
    tab.sees("was saved by a newer mcqlab")
    tab.choose("Project", cut.path.name)
    tab.sees("is damaged")
    tab.choose("Project", "Test")
    tab.go("Models")
    tab.click("Load")
    (checkpoint := tmp_path / "model.zip").write_bytes(b"not a zip")
    tab.upload(checkpoint)
    tab.sees("model.zip is damaged, or is not a zip file")
