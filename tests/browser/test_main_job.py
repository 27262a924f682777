import openpyxl
import pytest
from builders import HEADER, csv_file, read_text
from dashboard import Tab
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


@pytest.mark.slow
@pytest.mark.parametrize(("name", "route"), [("naep", "text alone"), ("naep_annotated", "estimates and rationales")])
def test_a_real_bank_goes_from_upload_to_export(browser, tab, data, name, route):
    tab.open("bank")
    tab.upload(data / "banks" / f"{name}.csv")
    expect(tab.page.get_by_test_id("stMetric").first).to_contain_text("350")
    tab.go("Difficulty")
    tab.click("Run inference")
    tab.page.close()

    tab = Tab(browser, tab.server)
    tab.open("difficulty")
    tab.sees(f"350 predicted from {route}")
    tab.sees("Observed difficulty")
    expect(tab.page.locator(".scatterlayer .point")).to_have_count(1000)
    assert read_text(tab.download("Predictions (CSV)"))["predicted_difficulty"].astype(float).count() == 350
    tab.go("Review")
    flags = read_text(tab.download("Flagged items (CSV)"))
    assert "too_hard" in set(flags["rule"])
    assert openpyxl.load_workbook(tab.download("Flagged items (xlsx)"))["flags"].max_row == len(flags) + 1
    assert tab.outside_requests == []


def test_the_example_from_a_deep_link_survives_a_restart(tab, server):
    tab.open("difficulty")
    tab.click("Open the example")
    tab.click("Run inference")
    tab.sees("40 predicted from")
    tab.choose("Item", "S09")
    tab.go("Review")
    tab.sees("The question turns on 'not'")
    tab.click("Thresholds")
    tab.fill("Key much longer", 9)
    tab.click("Apply")
    server.kill()
    server.start()
    tab.open("review")
    rules = set(read_text(tab.download("Flagged items (CSV)"))["rule"])
    assert "too_hard" in rules
    assert "long_key" not in rules
    tab.click("Delete")
    tab.click("Remove for good")
    tab.sees("This page needs an item bank")


def test_text_stays_text_and_doubt_is_asked_about(tab, tmp_path):
    stem = "2*3*4 costs $5 or $6, x <= 3 <b>bold</b> ![](http://127.0.0.1:9/a.png) [SEP]"
    path = tmp_path / "bank.csv"
    path.write_bytes(csv_file([HEADER, ["007", stem, "2", "4", "1", "3", "2"]]).data)
    tab.open()
    tab.upload(path)
    tab.sees("the other keys do not settle it")
    tab.click("Keys are the option's position")
    tab.go("Review")
    tab.sees(stem)
    tab.sees("B key")

    tab.go("Bank")
    rows = [["7", "New content", "=1+1", "=1+1", "x", "y", "A"], ["8", "?", *"wxyz", "![](http://127.0.0.1:9/b.png)"]]
    path.write_bytes(csv_file([HEADER, *rows]).data)
    tab.upload(path)
    tab.sees("b.png")
    tab.click("Apply these changes")
    tab.has_row("b.png")
    tab.open("review")
    tab.sees("New content")
    cells = [cell for row in openpyxl.load_workbook(tab.download("Flagged items (xlsx)"))["flags"] for cell in row]
    assert [cell.data_type for cell in cells if cell.value == "=1+1"] == ["s", "s"]
