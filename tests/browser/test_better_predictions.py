import json
import re

import pytest
from builders import as_upload, changed, read_text, simulated_bank, without
from llm_server import completion, sound_reply

pytestmark = pytest.mark.browser


def test_annotate_waits_for_a_click_and_takes_pasted_replies(tab, chat, tmp_path):
    bank = changed(simulated_bank(10), lambda one: without(one, "estimate", "rationale"))
    (path := tmp_path / "bank.csv").write_bytes(as_upload(bank).data)
    tab.open()
    tab.upload(path)
    tab.go("Annotate")
    tab.fill("Who takes the test?", "Pupils")
    tab.fill("Model", "mock")
    tab.fill("Server address", chat.url)
    tab.click("Save and preview")
    tab.sees("10 items, with their keys, go to 127.0.0.1")
    assert chat.requests == []
    chat.script = [completion("", "length")]
    tab.click("Send 10 items")
    tab.has_row("cut off")

    tab.page.get_by_text("Any chat tool").click()
    tab.settle()
    tab.click("Save and preview")
    question = json.loads(tab.page.get_by_test_id("stCode").inner_text().strip().splitlines()[-1])
    tab.fill("Reply", sound_reply(question))
    tab.click("Read the reply")
    tab.sees("10 of 10 items have estimates")
    assert set(read_text(tab.download("Annotated bank (CSV)"))["annotated_by"]) == {"mock"}


def test_fit_backtest_and_move_a_checkpoint(tab, tmp_path):
    bank = changed(simulated_bank(30), lambda one: without(one, "rationale"))
    (path := tmp_path / "mine.csv").write_bytes(as_upload(bank).data)
    tab.open()
    tab.upload(path)
    tab.go("Models")
    tab.click("Fit to my bank")
    tab.sees("Fitted a model to mine.csv")
    tab.click("Run a backtest")
    tab.sees("On items it had not met, the model explained")
    archive = tab.download("Download")
    tab.click("Remove")
    tab.click("Remove for good")
    tab.click(re.compile(r"\bLoad"))
    tab.upload(archive)
    tab.go("Difficulty")
    tab.click("Run inference")
    tab.sees("held-out items of mine.csv")
    tab.sees("held out of training")
