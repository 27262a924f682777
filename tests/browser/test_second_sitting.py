"""A project in its second year."""

import zipfile

import pytest
from builders import as_upload
from playwright.sync_api import expect
from sittings import BANK, as_file, edited, scores, sitting, upload

from mcqlab import add_responses
from mcqlab.workflows.administrations import get_administrations
from mcqlab.workflows.annotations import get_bank
from mcqlab.workflows.decisions import Proposal, decide, get_decisions

pytestmark = pytest.mark.browser


@pytest.fixture
def two_years(project):
    """In the second, Q9 has leaked, and A is right for Q10."""
    upload(project)
    add_responses(project, as_file(sitting(range(20), 600), "2025.csv"), cut=0.6)
    later = sitting(range(8, 30), 600, 1, mean=0.5, shifts={"Q9": -1.5}, keys={"Q10": "A"})
    add_responses(project, as_file(later, "2026.csv"))


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_an_upload_is_previewed_applied_and_undone_and_an_item_is_edited(two_years, tab, project, tmp_path):
    before = scores(project)
    (path := tmp_path / "v2.csv").write_bytes(
        as_upload(edited(BANK, "Q1", stem="What is NOT of market number 1?", key="A")).data
    )
    tab.open("bank")
    tab.upload(path)
    tab.sees("v2.csv: 1 with a new key, 29 the same")
    tab.has_row("stem, key from B to A")
    assert get_bank(project)["Q1"].key == "B"
    tab.click("Apply these changes")
    tab.sees("Against the bank before it")
    assert get_bank(project)["Q1"].key == "A"
    tab.click("History", "tab")
    tab.click("Undo the last upload")
    tab.page.get_by_role("button", name="Undo it").dblclick(delay=120)
    tab.sees("bank.csv (")
    tab.click("Edit an item", "tab")
    tab.fill("Stem", "What of rivers?")
    tab.click("Save as a new version")
    tab.sees("Changed from version 1: stem.")
    assert ([one.stem for one in get_bank(project)], scores(project)) == (
        ["What of rivers?", *(one.stem for one in BANK.items[1:])],
        before,
    )


def test_a_file_with_an_older_key_undoes_no_rekey_and_a_past_sitting_can_keep_it(two_years, tab, project, tmp_path):
    decide(project, Proposal("Q1", "rekey", keys=("D",)))
    (path := tmp_path / "v2.csv").write_bytes(as_upload(edited(BANK, "Q1", stem="What of market number one?")).data)
    tab.open("bank")
    tab.upload(path)
    tab.click("Apply these changes")
    tab.sees("would undo a rekey made in the project: Q1")
    tab.click("Discard this file")
    past = sitting(range(5), seed=5)
    past.loc[len(past)] = ["KEY", *"ABCDA"]
    past.to_csv(path := tmp_path / "2024.csv", index=False)
    tab.go("Responses")
    tab.page.get_by_text("Add another administration").click()
    tab.upload(path)
    tab.click("Score it by its own key")
    tab.sees("These keep their own key, which is not the bank's: Q1.")
    assert get_bank(project)["Q1"].key == "D"


def test_an_edit_of_an_item_that_has_changed_meanwhile_is_handed_back(two_years, tab, project):
    tab.open("bank")
    tab.click("Edit an item", "tab")
    tab.fill("Stem", "What of rivers?")
    upload(project, edited(BANK, "Q0", stem=(stem := BANK["Q0"].stem + " Say.")))
    tab.click("Save as a new version")
    tab.sees("your edit was not saved")
    tab.sees("What of rivers?")
    assert get_bank(project)["Q0"].stem == stem


def test_selecting_an_administration_changes_no_export_and_anchors_can_be_ticked(two_years, tab, project):
    exports = []
    for name in ("2025.csv", "2026.csv"):
        tab.open("responses")
        tab.choose("Administration", name)
        tab.sees("This administration sets the bank's scale." if name == "2025.csv" else "it has drifted): Q9")
        tab.go("Pretest")
        tables = [tab.download("Difficulties (CSV)").read_bytes()]
        tab.go("Review")
        tables += [tab.download(f"{label} (CSV)").read_bytes() for label in ("Flagged items", "All items")]
        exports.append((tables, unzipped(tab.download("Everything (zip)"))))
    assert exports[0] == exports[1]
    tab.go("Responses")
    tab.click("Scale", "tab")
    expect(tab.page.locator(".scatterlayer .point")).to_have_count(12)
    tab.tick(row=0, x=50)
    tab.click("Link through the ticked items")
    tab.sees("through 11 anchors")


def test_a_rekey_names_what_it_touches_and_a_double_click_undoes_one_decision(two_years, tab, project):
    before = scores(project)
    decide(project, Proposal("Q10", "revise"))
    tab.open("review?item=Q10")
    tab.propose_rekey("A river 10")
    tab.sees("of 600 scores change. No cut score is set.")
    tab.sees("Left as they are: 1. 2025.csv.")
    tab.click("Save the decision")
    tab.sees("rekey from C to A in 2. 2026.csv, future administrations")
    assert [scores(project)[number] == before[number] for number in (1, 2)] == [True, False]
    tab.click("Undo")
    tab.sees("Scores go back to what they were in 2. 2026.csv.")
    tab.page.get_by_role("button", name="Undo it").dblclick(delay=120)
    tab.sees("C key")
    assert (scores(project), [made.action for made in get_decisions(project)["Q10"]]) == (before, ["revise"])


def test_a_refused_setting_goes_nowhere_and_a_project_is_renamed(two_years, tab, project):
    add_responses(project, as_file(sitting(seed=2).assign(group=["x", ""] * 40), "odd.csv"))
    before = [each.settings for each in get_administrations(project).values()]
    tab.open("responses")
    tab.click("Settings")
    tab.choose("Model", "3PL")
    tab.choose("Groups to compare", "group")
    tab.click("Apply")
    tab.sees("A group column needs 2 to 12 groups")
    tab.page.keyboard.press("Escape")
    tab.choose("Administration", "2025.csv")
    tab.sees("The 2PL model converged")
    assert [each.settings for each in get_administrations(project).values()] == before
    tab.click("Rename")
    tab.fill("New name", "History 101")
    tab.click("Save the name")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    assert project.name == "History 101"
