"""The command that flags items."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import mcqlab
from mcqlab.cli import parameters
from mcqlab.cli.banks import takes_bank
from mcqlab.cli.console import progress_bar, say
from mcqlab.cli.responses import analysis_options, read_and_analyze, threshold_option
from mcqlab.core.history import BankHistory
from mcqlab.core.items import Bank
from mcqlab.core.words import counted
from mcqlab.formats.tables import write_file, write_table
from mcqlab.measure.linking import build_scale
from mcqlab.measure.linking.observed import best_statistics
from mcqlab.ml.difficulty import Predictions
from mcqlab.report import flag_sheets
from mcqlab.review import Thresholds
from mcqlab.workflows.gather import gather_findings


@click.command()
@takes_bank
@parameters.out_file(".csv", ".xlsx", ".html")
@click.option("--responses", type=parameters.FILE, help="Responses to these items.")
@parameters.checkpoint
@click.option("--no-predict", is_flag=True, help="Use only the wording and the statistics.")
@threshold_option
@click.option("--information", is_flag=True, help="Also list rarely chosen distractors.")
@click.option("--cut", type=click.FloatRange(0, 1), help="The cut score as a proportion correct, for the report.")
@analysis_options
def flags(
    bank: Bank,
    out: Path,
    responses: Path | None,
    checkpoint: Path | None,
    no_predict: bool,
    thresholds: Thresholds,
    information: bool,
    cut: float | None,
    **settings: Any,
) -> None:
    """Write a row per flag, worst first, with its evidence and item; or, as .html, the committee's report."""
    parameters.refuse_overwriting([responses, settings["anchors"]], [out])
    history = BankHistory.of(bank if responses else Bank(()))
    analysed = [read_and_analyze(responses, None, history, cut=cut, **settings)] if responses else []
    # Anchors that were asked for set the scale, whatever parameters the bank has.
    scale = build_scale(analysed, history.imported_parameters, 0 if settings["anchors"] else None)
    measured = replace(bank, statistics=best_statistics(history, scale)) if responses else bank
    predictions = None if no_predict else _predict_if_useful(measured, checkpoint)
    findings = gather_findings(bank.name, bank, history, scale, predictions, thresholds, information)
    found = findings.flags
    say(*(line for each in scale.administrations.values() if each.link for line in each.describe_standing()))
    if out.suffix.lower() == ".html":
        from mcqlab.report.committee import report_html

        write_file(out, report_html(findings))
    else:
        write_table(out, flag_sheets(findings))
    say(f"{counted(len(found), 'flag')} on {found['item_id'].nunique():,} of {len(bank):,} items.")


def _predict_if_useful(bank: Bank, checkpoint: Path | None) -> Predictions | None:
    """The shipped model flags no item that has statistics of its own."""
    if checkpoint is None and all(map(bank.is_piloted, bank)):
        return None
    with progress_bar() as progress:
        return mcqlab.predict(bank, checkpoint, progress=progress)
