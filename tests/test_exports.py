"""Every export can be made from a project in any state."""

import pytest
from builders import as_upload, csv_file

from mcqlab.examples.responses import simulate_example
from mcqlab.formats.tables import Upload, csv_bytes, xlsx_bytes
from mcqlab.project import administrations, reviewing, uploads
from mcqlab.report import analysis_files, bank_with_results, flag_sheets
from mcqlab.report.committee import report_html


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
        uploads.import_bank(project, as_upload(bank))
    administrations.import_responses(project, *responses(bank, people))
    reviewing.decide(project, "M11", "revise", "Mind the <key>")
    if bank_comes == "after":
        uploads.import_bank(project, as_upload(bank))
    findings = reviewing.current_findings(project)
    assert b"Mind the &lt;key&gt;" in report_html(findings)
    assert b"Mind the <key>" in analysis_files(findings, findings.analysis)["flags.csv"]
    assert xlsx_bytes(flag_sheets(findings) | {"items": bank_with_results(findings)}).startswith(b"PK")
    assert any("very rough" in note for note in findings.analysis.notes) == (people == 1)
