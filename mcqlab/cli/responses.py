"""Reading and analysing responses on the command line."""

from pathlib import Path
from typing import Any, get_args

import click
import pandas as pd

from mcqlab.cli import parameters
from mcqlab.cli.banks import read_and_report
from mcqlab.cli.console import progress_bar, say
from mcqlab.core.items import Bank
from mcqlab.core.responses import BLANK_READINGS
from mcqlab.core.words import counted
from mcqlab.formats.responses import read_responses
from mcqlab.formats.responses.labels import AnswerFormat
from mcqlab.formats.tables import csv_bytes, write_folder
from mcqlab.measure import irt
from mcqlab.measure.analysis import Analysis, analyze
from mcqlab.report import Findings, analysis_files
from mcqlab.review import Thresholds, flag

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


def read_and_analyze(
    path: Path,
    key: Path | None,
    bank: Bank | None,
    *,
    no_priors: bool,
    answer_format: AnswerFormat | None,
    encoding: str | None = None,
    sheet: str | None = None,
    **settings: Any,
) -> Analysis:
    responses = read_responses(
        path, key, bank, group=settings["group"], answer_format=answer_format, encoding=encoding, sheet=sheet
    )
    with progress_bar() as progress:
        analysis = analyze(responses, priors=not no_priors, progress=progress, **settings)
    say(f"Read {len(analysis.persons):,} people and {len(analysis.items):,} items from {path.name}.")
    say(analysis.responses.blank_reading, *analysis.notes)
    return analysis


@click.command("analyze")
@click.argument("responses", type=parameters.FILE)
@click.option("--key", type=parameters.FILE, help="A table of item_id and key.")
@click.option("--bank", type=parameters.FILE, help="The item bank, for its keys and options.")
@parameters.out_folder
@analysis_options
@parameters.thresholds
@click.option("--encoding", help="Of the responses; needed only for old non-Western files.")
@click.option("--sheet", help="The workbook's sheet.")
def analyze_command(
    responses: Path, key: Path | None, bank: Path | None, out: Path, thresholds: Thresholds, **settings: Any
) -> None:
    """Classical statistics, key check, DIF and IRT, as CSV files and a summary."""
    items = read_and_report(bank) if bank else None
    analysis = read_and_analyze(responses, key, items, **settings)
    flags = flag(analysis=analysis, thresholds=thresholds)
    files = analysis_files(Findings(responses.name, items or Bank(()), flags, thresholds, analysis=analysis), analysis)
    if (out / "dif.csv").exists():
        files.setdefault("dif.csv", csv_bytes(pd.DataFrame({"note": ["This analysis compared no groups."]})))
    parameters.refuse_overwriting([responses, key, bank, settings["anchors"]], [out / name for name in files])
    write_folder(out, files)
    flagged = counted(flags["item_id"].nunique(), "item")
    say(f"{analysis.scale or 'No IRT model'}; {counted(len(flags), 'flag')} on {flagged}.")
