"""The manual's examples run, and what it points to exists."""

import re
import shlex
from pathlib import Path

import pytest

import mcqlab
from mcqlab.examples.bank import EXAMPLE_BANK

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def first_block(language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / "commands.md").read_text("utf-8"), re.DOTALL)[1]


def test_the_commands_and_the_python_example_run(cli, capsys):
    for line in first_block("sh").splitlines():
        cli(*shlex.split(line)[1:])
    assert "M11" in Path("demo/report.html").read_text(encoding="utf-8")
    exec(first_block("python"), {})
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
