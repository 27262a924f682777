"""Every export can be made from a project in any state."""

from dataclasses import replace
from pathlib import Path

import pytest
from builders import as_upload, bank_of, csv_file, read_text

from mcqlab import InputError, add_bank, add_responses
from mcqlab.examples.responses import simulate_example
from mcqlab.formats.tables import Upload, csv_bytes, xlsx_bytes
from mcqlab.report import bank_with_results, flag_sheets
from mcqlab.report.committee import report_html
from mcqlab.workflows.decisions import Proposal, decide
from mcqlab.workflows.example import open_example
from mcqlab.workflows.exports import project_files
from mcqlab.workflows.findings import get_findings
from mcqlab.workflows.projects import create_project, open_project_file


def raw_answers(bank, people):
    key = csv_file([["item_id", "key"], *([one.item_id, one.key] for one in bank)])
    return Upload("answers.csv", csv_bytes(simulate_example(bank, people))), key


def scores(bank, people):
    answers = simulate_example(bank, people).iloc[:, 2:]
    return (Upload("scores.csv", csv_bytes((answers == [bank[name].key for name in answers]).astype(int))),)


@pytest.mark.parametrize("bank_comes", ["never", "before", "after"])
@pytest.mark.parametrize(("responses", "people"), [(raw_answers, 80), (scores, 80), (raw_answers, 1)])
def test_with_or_without_a_bank(project, example, bank_comes, responses, people):
    bank = example.subset(range(8, 13))
    if bank_comes == "before":
        add_bank(project, as_upload(bank))
    add_responses(project, *responses(bank, people))
    decide(project, Proposal("M11", "revise", "Mind the <key>", present=1))
    if bank_comes == "after":
        add_bank(project, as_upload(bank))
    findings = get_findings(project)
    assert b"Mind the &lt;key&gt;" in report_html(findings)
    assert b"Mind the <key>" in project_files(project)["1/flags.csv"]
    assert xlsx_bytes(flag_sheets(findings) | {"items": bank_with_results(findings)}).startswith(b"PK")
    assert any("very rough" in note for note in findings.administrations[0].analysis.notes) == (people == 1)


def test_the_whole_bank_and_the_project_file_load_back():
    project = open_example()
    decide(project, Proposal("M11", "rekey", "=why", ("C",), 1))
    findings = get_findings(project)
    exported = csv_bytes(bank_with_results(findings))
    add_bank(other := create_project("Other"), Upload("bank.csv", exported))
    again = get_findings(other)
    assert again.decision_table().equals(findings.decision_table())
    assert [replace(one, extra={}) for one in again.bank] == [replace(one, extra={}) for one in findings.bank]
    assert again.bank["M02"].extra["observed_in"] == "1. simulated responses.csv"
    assert project_files(open_project_file(Upload("copy.mcqlab", project.to_bytes()))) == project_files(project)
    with pytest.raises(InputError, match="not an mcqlab project"):
        open_project_file(Upload("other.mcqlab", b"junk" * 100))


def test_the_report_and_flags_from_the_command(cli, example):
    marked = bank_of(*(replace(one, stem=one.stem + " <script>alert(1)</script>") for one in example))
    Path("bank.csv").write_bytes(as_upload(marked).data)
    simulate_example(example).to_csv("answers.csv", index=False)
    for out in ("flags.csv", "report.html"):
        cli("flags", "bank.csv", "--responses", "answers.csv", "--group", "group", "--no-predict", "--out", out)
    flags, report = read_text("flags.csv"), Path("report.html").read_text(encoding="utf-8")
    assert flags.loc[0, ["item_id", "rule"]].tolist() == ["M11", "miskey"]
    assert report.count("<h2>Item ") == flags["item_id"].nunique()
    assert "&lt;script&gt;alert(1)" in report
    assert "<script>alert" not in report
    assert "none set" in report
