"""The manual's examples run, and what it points to exists."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from builders import as_upload, bank_of, levelled_bank

import mcqlab
from mcqlab.examples.bank import EXAMPLE_BANK

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "commands.md").read_text("utf-8"), re.DOTALL)


def write_own_files():
    """Simulated ones, under the names that the examples use."""
    bank = bank_of(mcqlab.read_bank("demo/bank.csv"), levelled_bank(60))
    Path("bank.csv").write_bytes(as_upload(bank).data)
    pd.read_csv("demo/responses.csv").rename(columns={"group": "gender"}).to_csv("pilot.csv", index=False)
    Path("demo/analysis").rename("last-year")
    solved = (np.random.default_rng(0).random((6, 120)) < 0.6).astype(int)
    for day, (model, row) in enumerate(zip("vwxyz", solved, strict=False), 1):
        (folder := Path("logs", model)).mkdir(parents=True)
        samples = pd.DataFrame({"doc_id": range(120), "metrics": [["exact_match"]] * 120, "exact_match": row})
        samples.to_json(folder / f"samples_task_2026-01-0{day}T00-00-00.jsonl", orient="records", lines=True)
        (folder / f"results_2026-01-0{day}T00-00-00.json").write_text(json.dumps({"model_name": model}))
    pd.DataFrame({"model": "new", "item_id": range(120), "correct": solved[-1]}).to_csv("new-model.csv", index=False)


def test_the_commands_and_the_python_examples_run(cli, capsys, tiny_encoder):
    on_the_example, with_own_files, on_a_project = blocks("sh")
    for line in (on_the_example + on_a_project).splitlines():
        cli(*shlex.split(line)[1:])
    assert Path("demo/export/1/persons.csv").exists()
    write_own_files()
    for line in with_own_files.splitlines():
        cli(*shlex.split(line)[1:], *(["--encoder", tiny_encoder, "--epochs", 1] if " train " in line else []))
    assert Path("placed/placed.csv").exists()
    assert "M11" in Path("demo/report.html").read_text(encoding="utf-8")
    for block in blocks("python"):
        exec(block, {})
    assert "M11" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_source_files_exist(page):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (page.parent / link).exists()] == []
    named = re.findall(r"\b\w+/[\w/]+\.py\b", text)
    assert [name for name in named if not ((ROOT / name).exists() or (ROOT / "mcqlab" / name).exists())] == []


def test_a_path_stands_wherever_a_bank_does(example):
    assert mcqlab.predict(str(EXAMPLE_BANK)).items.equals(mcqlab.predict(example).items)
    assert mcqlab.flag(EXAMPLE_BANK).equals(mcqlab.flag(example))
