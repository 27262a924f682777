"""Reading and analysing responses on the command line."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import click
import pandas as pd

from mcqlab.cli import parameters
from mcqlab.cli.banks import read_and_report
from mcqlab.cli.console import progress_bar, say
from mcqlab.core.administration import Administration, AnalysisSettings
from mcqlab.core.history import BankHistory
from mcqlab.core.items import Bank
from mcqlab.core.responses import BLANK_READINGS
from mcqlab.core.words import counted
from mcqlab.formats.anchors import anchors_as_text
from mcqlab.formats.responses import read_responses
from mcqlab.formats.responses.options import AnswerFormat
from mcqlab.formats.tables import csv_bytes, write_folder
from mcqlab.measure import irt
from mcqlab.measure.linking import AnalysedAdministration
from mcqlab.report import analysis_files
from mcqlab.review import Thresholds
from mcqlab.workflows.analyses import run_analysis
from mcqlab.workflows.gather import administration_findings


def _thresholds(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> Thresholds:
    pairs = parameters.assignments(context, parameter, values).items()
    return Thresholds.of({name: click.FLOAT(value, parameter, context) for name, value in pairs})


threshold_option = click.option(
    "--threshold", "thresholds", multiple=True, metavar="NAME=VALUE", callback=_thresholds, help="Such as too_hard=0.3."
)
analysis_options = parameters.together(
    click.option(
        "--model", type=click.Choice(list(irt.MODELS), case_sensitive=False), help="By default, by the sample's size."
    ),
    click.option("--no-priors", is_flag=True, help="Plain marginal maximum likelihood."),
    click.option("--group", metavar="COLUMN", help="Test each item for DIF between this column's groups."),
    click.option("--reference", metavar="GROUP", help="The group named 'reference', or the largest, unless given."),
    click.option("--anchors", type=parameters.FILE, help="Fixed parameters: item_id, a, b, c, or mirt's a1, d, g."),
    click.option("--blanks", type=click.Choice(list(BLANK_READINGS)), default="auto"),
    click.option("--answer-format", type=click.Choice(get_args(AnswerFormat)), help="What the answers are written as."),
)
reading_of_responses = parameters.together(
    click.option("--encoding", help="Of the responses; needed only for old non-Western files."),
    click.option("--sheet", help="The workbook's sheet."),
)


def read_and_analyze(
    path: Path,
    key: Path | None,
    history: BankHistory,
    *,
    no_priors: bool,
    anchors: Path | None,
    answer_format: AnswerFormat | None,
    cut: float | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    **settings: Any,
) -> AnalysedAdministration:
    responses = read_responses(
        path,
        key,
        history.bank or None,
        group=settings["group"],
        answer_format=answer_format,
        encoding=encoding,
        sheet=sheet,
    )
    chosen = AnalysisSettings(priors=not no_priors, anchors=anchors_as_text(anchors) if anchors else None, **settings)
    with progress_bar() as progress:
        analysed = run_analysis(Administration.of(responses, history, chosen, cut), progress)
    assert analysed.analysis
    say(f"Read {responses.choices.people:,} people and {len(responses.items):,} items from {path.name}.")
    say(analysed.analysis.responses.blank_reading, *analysed.analysis.notes)
    return analysed


@click.command("analyze")
@click.argument("responses", type=parameters.FILE)
@click.option("--key", type=parameters.FILE, help="A table of item_id and key.")
@click.option("--bank", type=parameters.FILE, help="The item bank, for its keys and options.")
@parameters.out_folder
@analysis_options
@threshold_option
@reading_of_responses
def analyze_command(
    responses: Path, key: Path | None, bank: Path | None, out: Path, thresholds: Thresholds, **settings: Any
) -> None:
    """Classical statistics, key check, DIF and IRT, as CSV files and a summary."""
    history = BankHistory.of(read_and_report(bank) if bank else Bank(()))
    analysed = read_and_analyze(responses, key, history, **settings)
    findings = administration_findings(analysed, history, thresholds)
    files, flags = analysis_files(findings), findings.flags
    if (out / "dif.csv").exists():
        files.setdefault("dif.csv", csv_bytes(pd.DataFrame({"note": ["This analysis compared no groups."]})))
    parameters.refuse_overwriting([responses, key, bank, settings["anchors"]], [out / name for name in files])
    write_folder(out, files)
    flagged = counted(flags["item_id"].nunique(), "item")
    scale = analysed.analysis.scale if analysed.analysis else ""
    say(f"{scale or 'No IRT model'}; {counted(len(flags), 'flag')} on {flagged}.")
