"""A project as files. Nothing in them depends on what a page has selected."""

import pandas as pd

from mcqlab.formats.tables import csv_bytes
from mcqlab.report import analysis_files, bank_with_results, difficulty_table, flag_sheets
from mcqlab.store import Project
from mcqlab.workflows.banks import get_history
from mcqlab.workflows.decisions import get_decisions
from mcqlab.workflows.findings import get_findings, get_scaled_difficulties, get_thresholds
from mcqlab.workflows.gather import administration_findings
from mcqlab.workflows.scale import get_analysed


def administration_files(project: Project, number: int) -> dict[str, bytes]:
    """What `mcqlab analyze` writes, on the bank's scale where it is linked."""
    analysed = get_analysed(project, number)
    return analysis_files(
        administration_findings(analysed, get_history(project), get_thresholds(project), get_decisions(project))
    )


def project_files(project: Project) -> dict[str, bytes]:
    """By path. Each administration's are in a folder named after its number."""
    findings = get_findings(project)
    rows = [
        (
            each.administration.number,
            each.administration.responses.name,
            each.administration.responses.choices.people,
            len(each.administration.columns),
            each.administration.cut,
            each.standing,
            each.problem,
        )
        for each in findings.administrations
    ]
    tables = {
        "bank": bank_with_results(findings),
        "difficulties": difficulty_table(get_scaled_difficulties(project), get_history(project)),
        "decisions": findings.decision_table(),
        "flags": flag_sheets(findings.without_information())["flags"],
        "administrations": pd.DataFrame(rows, columns=["number", "name", "people", "items", "cut", "scale", "problem"]),
    }
    files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    for number in (each.administration.number for each in findings.administrations if each.analysis):
        files |= {f"{number}/{name}": data for name, data in administration_files(project, number).items()}
    return files
