"""The command that flags items."""

from pathlib import Path
from typing import Any

import click

import mcqlab
from mcqlab.cli import parameters
from mcqlab.cli.banks import takes_bank
from mcqlab.cli.console import progress_bar, say
from mcqlab.cli.responses import analysis_options, read_and_analyze
from mcqlab.core.items import Bank
from mcqlab.core.words import counted
from mcqlab.formats.tables import write_file, write_table
from mcqlab.measure.analysis.observed import with_observations
from mcqlab.measure.blending import estimate_difficulties
from mcqlab.ml.difficulty import Predictions
from mcqlab.report import Findings, flag_sheets
from mcqlab.review import Thresholds, flag


@click.command()
@takes_bank
@parameters.out_file(".csv", ".xlsx", ".html")
@click.option("--responses", type=parameters.FILE, help="Responses to these items.")
@parameters.checkpoint
@click.option("--no-predict", is_flag=True, help="Use only the wording and the statistics.")
@parameters.thresholds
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
    analysis = read_and_analyze(responses, None, bank, **settings) if responses else None
    observed = with_observations(bank, analysis) if analysis else bank
    predictions = None if no_predict else _predict_if_useful(observed, checkpoint)
    is_blended = analysis and predictions and predictions.fitted_to_bank
    estimates = (
        estimate_difficulties(observed, bank, [analysis.responses], predictions) if analysis and is_blended else None
    )
    found = flag(bank, predictions, analysis, estimates=estimates, thresholds=thresholds, information=information)
    findings = Findings(bank.name, bank, found, thresholds, predictions, analysis, estimates, cut=cut)
    if out.suffix.lower() == ".html":
        from mcqlab.report.committee import report_html

        write_file(out, report_html(findings))
    else:
        write_table(out, flag_sheets(findings))
    say(f"{counted(len(found), 'flag')} on {found['item_id'].nunique():,} of {len(bank):,} items.")


def _predict_if_useful(bank: Bank, checkpoint: Path | None) -> Predictions | None:
    """The shipped model flags no item that has statistics of its own."""
    if checkpoint is None and all(item.is_piloted for item in bank):
        return None
    with progress_bar() as progress:
        return mcqlab.predict(bank, checkpoint, progress=progress)
