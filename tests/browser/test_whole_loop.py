import pytest
from builders import read_text
from playwright.sync_api import expect

from mcqlab import add_responses
from mcqlab.examples.bank import EXAMPLE_BANK
from mcqlab.examples.responses import simulate_example
from mcqlab.formats.tables import load
from mcqlab.workflows.administrations import list_administrations
from mcqlab.workflows.example import open_example

pytestmark = pytest.mark.browser


def test_a_miskey_is_found_rekeyed_exported_and_remembered(browser, tab, server, example, tmp_path):
    simulate_example(example).to_csv(answers := tmp_path / "answers.csv", index=False)
    tab.open()
    tab.upload(EXAMPLE_BANK)
    tab.go("Difficulty")
    tab.click("Run inference")
    tab.sees("Predicted 40 of 40")
    tab.go("Responses")
    tab.upload(answers)
    tab.sees("a blank counts as wrong")
    tab.click("Whole test", "tab")
    tab.fill("Cut score", 60)
    tab.sees("Cut 60%")
    tab.go("Review")
    tab.sees("option C is the likely one")
    tab.propose_rekey("C 8")
    tab.sees("would rise to the cut score")
    tab.fill("Note", "It is the median.")
    tab.click("Save the decision")
    tab.sees("C key")
    exported = read_text(tab.download("Flagged items (CSV)")).query("item_id == 'M11'")
    assert "miskey" not in set(exported["rule"])
    assert set(exported["decision_note"]) == {"It is the median."}

    report = browser.new_page(offline=True)
    report.goto(tab.download("Committee report").as_uri())
    expect(report.get_by_text("rekey from A to C")).to_be_visible()
    expect(report.get_by_text("Cut 60%")).to_be_visible()

    server.kill()
    server.start()
    tab.open("review?item=M11")
    tab.sees("rekey from A to C in 1. answers.csv, future administrations. It is the median.")
    tab.choose("Item", "M18")
    tab.sees("Like M03 (1.00)")
    tab.go("Pretest")
    tab.sees("No prediction is blended in")


def test_responses_need_no_bank(tab, data):
    tab.open("responses")
    tab.upload(data / "responses" / "sat12.csv")
    tab.sees("Give a key file")
    tab.upload(data / "responses" / "sat12_key.csv", label="Key file")
    tab.sees("option 3 is the likely one")
    tab.click("Settings")
    tab.choose("Model", "3PL")
    tab.click("Apply")
    tab.sees("The 3PL model converged")
    tab.page.keyboard.press("Escape")
    tab.go("Review")
    assert read_text(tab.download("Flagged items (CSV)"))["item_id"][0] == "Item.32"


def test_a_double_click_removes_one_administration_and_a_refused_file_stays_out(tab, example, tmp_path):
    simulate_example(example, 50).to_csv(answers := tmp_path / "second.csv", index=False)
    project = open_example()
    add_responses(project, load(answers))
    tab.open("responses")
    tab.page.get_by_text("Add another administration").click()
    tab.upload(answers)
    tab.sees("already in the project")
    tab.click("Remove")
    tab.sees("The administration 2. second.csv")
    tab.page.get_by_role("button", name="Remove for good").dblclick(delay=120)
    expect(tab.page.get_by_test_id("stMetric").first).to_contain_text("600")
    tab.settle()
    assert list(list_administrations(project)) == [1]
