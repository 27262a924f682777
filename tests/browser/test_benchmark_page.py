import pytest
from builders import read_text
from playwright.sync_api import expect
from simulation import simulate

pytestmark = pytest.mark.browser


def test_uploaded_results_give_a_curve_and_a_short_form(tab, tmp_path):
    simulate(30, 120)[0].rename(index="<b>model {}".format).rename_axis("model").to_csv(path := tmp_path / "mine.csv")
    tab.open("benchmarks")
    tab.sees("It has little headroom")
    tab.page.get_by_text("Add your own results").click()
    tab.upload(path)
    tab.click("Calibrate")
    tab.sees("Calibrated 30 models on 120 items")
    chart = tab.page.locator(".js-plotly-plot").first
    expect(chart).to_contain_text("Without those solved by all or none")
    assert 20 < chart.evaluate("plot => Math.max(...plot._fullData[1].y)") < 50
    for name, text in (
        ("Side by side", "MathOdyssey"),
        ("Leaderboard", "<b>model"),
        ("Rank stability", "random thirds"),
        ("Items", "No flag"),
    ):
        tab.click(name, "tab")
        tab.sees(text)
    tab.click("Shorter test", "tab")
    assert len(read_text(tab.download("Short form (CSV)"))) == 100
