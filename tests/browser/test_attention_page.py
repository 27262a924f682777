import pytest
from playwright.sync_api import expect

from mcqlab.core.words import WORD

pytestmark = pytest.mark.browser


def test_english_hindi_and_kannada_items_are_shaded_by_whole_words(tab, example):
    tab.open("attention")
    tab.click("Open the example")
    tab.sees("Always answering Medium")
    for item_id, script in (("S07", "Latin"), ("M20", "Devanagari"), ("S20", "Kannada")):
        tab.choose("Item", item_id)
        tab.sees(f"in {script} script")
        words = WORD.findall(example[item_id].stem)[:4]
        expect(
            tab.page.get_by_test_id("stMain").get_by_test_id("stHtml").filter(has_text="Scale").first.locator(".word")
        ).to_contain_text(words)
        expect(tab.page.locator(".js-plotly-plot .xtick")).to_contain_text(words)
    tab.page.get_by_text("Type an item instead").click()
    tab.fill("Stem", "Is <img src=http://127.0.0.1:9/a.png> text?")
    tab.fill("Options, one to a line", "yes\nno")
    tab.click("Show")
    expect(tab.page.get_by_test_id("stHtml").filter(has_text="Is <img src=")).to_have_count(4)
    tab.click("Give every item a level")
    tab.sees("of 40 items a level")
    tab.go("Bank")
    expect(tab.page.locator("[role=columnheader]").filter(has_text="predicted_level")).to_be_attached()
