import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import openpyxl
import pandas as pd
import pytest
from builders import HEADER, as_upload, csv_file, read_text, simulated_bank

from mcqlab.examples.bank import EXAMPLE_BANK


def test_check_stops_at_a_bad_row_unless_told_to_skip(cli):
    Path("bank.csv").write_bytes(csv_file([HEADER, ["007", "?", *"wxyz", "b"], ["7", "?", *"wxyz", "E"]]).data)
    assert "bank.csv, row 3: the key 'E'" in cli("check", "bank.csv", "--out", "out.csv", status=2)
    assert not Path("out.csv").exists()
    assert "row 3" in cli("check", "bank.csv", "--out", "out.csv", "--skip-bad-rows")
    assert read_text("out.csv")[["item_id", "key"]].to_numpy().tolist() == [["007", "B"]]


def test_bad_paths(cli):
    assert "cannot be opened" in cli("check", "absent.csv", "--out", "out.csv", status=2)
    assert "must end in" in cli("check", EXAMPLE_BANK, "--out", "out.pdf", status=2)
    cli("check", EXAMPLE_BANK, "--out", "out.csv")
    assert "would overwrite" in cli("check", "out.csv", "--out", "out.csv", status=2)


def test_predict_writes_the_documented_columns_once(cli):
    assert "does not know your test takers" in cli("predict", EXAMPLE_BANK, "--out", "first.csv")
    cli("predict", "first.csv", "--out", "second.csv")
    first = pd.read_csv("first.csv")
    assert {"source", "predicted_difficulty", "predicted_low", "predicted_high", "predicted_p"} <= set(first)
    assert first["predicted_share_e"].notna().sum() == 2
    assert first.equals(pd.read_csv("second.csv"))


def test_train_predict_and_backtest(cli, tiny_encoder):
    Path("bank.csv").write_bytes(as_upload(simulated_bank(30)).data)
    assert "held-out items of bank.csv" in cli("train", "bank.csv", "--out", "model", "--encoder", tiny_encoder)
    assert "−logit p on bank.csv" in cli("predict", "bank.csv", "--out", "out.csv", "--checkpoint", "model")
    cli("backtest", "bank.csv", "--out", "test.csv", "--method", "estimate", "--method", "mean")
    assert list(pd.read_csv("test.csv"))[:7] == ["method", "mse", "r2", "match", "spearman", "kl", "coverage"]


def test_flags_as_a_workbook(cli):
    cli("flags", EXAMPLE_BANK, "--out", "flags.xlsx", "--threshold", "long_key=9")
    book = openpyxl.load_workbook("flags.xlsx")
    header, *rows = book["flags"].values
    assert header[:5] == ("item_id", "rule", "severity", "evidence", "action")
    assert "stem" in header
    assert {"too_hard", "negative_stem"} <= {row[1] for row in rows}
    assert "long_key" not in {row[1] for row in rows}
    assert ("long_key", 9) in [row[:2] for row in book["thresholds"].values]


def test_the_library_and_the_command_start_light():
    code = (
        "import sys, mcqlab.cli; mcqlab.read_bank, mcqlab.flag; group = mcqlab.cli.main; "
        "[group.get_command(None, name).name for name in group.list_commands(None)]; "
        "print({'torch', 'streamlit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_help_prints_in_a_windows_code_page():
    command = [sys.executable, "-m", "mcqlab", "benchmark", "--help"]
    assert b"--short-form" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})


@pytest.mark.parametrize(
    ("error", "words"), [(KeyError("a stem"), "A fault in mcqlab"), (MemoryError(), "out of memory")]
)
def test_a_fault_gives_words_and_no_traceback(cli, monkeypatch, error, words):
    monkeypatch.delenv("MCQLAB_DEBUG")
    monkeypatch.setattr("mcqlab.cli.banks.write_table", Mock(side_effect=error))
    output = cli("check", EXAMPLE_BANK, "--out", "out.csv", status=1)
    assert (words in output, "a stem" in output) == (True, False)


def test_the_example_never_replaces_a_users_bank(cli):
    Path("bank.csv").write_bytes(b"mine")
    assert "of its own" in cli("example", "--out", ".", status=2)
    assert Path("bank.csv").read_bytes() == b"mine"


def test_a_second_analysis_leaves_no_stale_dif_and_a_bank_is_no_responses(cli):
    cli("example", "--out", ".")
    arguments = ("analyze", "responses.csv", "--bank", "bank.csv", "--out", "results")
    cli(*arguments, "--group", "group")
    assert "The scale is that of 32 anchors" in cli(*arguments[:-1], "again", "--anchors", "results/items.csv")
    cli(*arguments)
    assert "dif_delta" not in read_text("results/dif.csv")
    assert "looks like an item bank" in cli("analyze", "bank.csv", "--out", "results", status=2)


def test_a_project_from_a_script(cli):
    cli("example", "--out", "demo")
    assert "There is no project" in cli("project", "export", "work/exam.mcqlab", "--out", "out", status=2)
    cli("project", "add-bank", "work/exam.mcqlab", "demo/responses.csv", status=2)
    assert "Nothing was saved" in cli("project", "add-bank", "work/exam.mcqlab", "demo/bank.csv", "--dry-run")
    assert list(Path("work").iterdir()) == []
    assert "has no key yet" in cli(
        "project", "add-responses", "work/exam.mcqlab", "demo/responses.csv", "--name", "May"
    )
    assert "1. May is tied to the bank" in cli("project", "add-bank", "work/exam.mcqlab", "demo/bank.csv")
    assert "has no item X" in cli(
        "project", "add-bank", "work/exam.mcqlab", "demo/bank.csv", "--cosmetic", "X", status=2
    )
    assert "not from an earlier export" in cli("project", "export", "work/exam.mcqlab", "--out", "demo", status=2)
    cli("project", "export", "work/exam.mcqlab", "--out", "out")
    (stale := Path("out/7/items.csv")).parent.mkdir()
    stale.write_text("of an administration that was removed")
    cli("project", "export", "work/exam.mcqlab", "--out", "out")
    assert not stale.exists()
    cli("analyze", "demo/responses.csv", "--bank", "demo/bank.csv", "--group", "group", "--out", "alone")
    for name in ("items", "options", "persons", "information", "dif"):
        assert Path(f"out/1/{name}.csv").read_bytes() == Path(f"alone/{name}.csv").read_bytes()
