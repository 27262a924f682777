"""The command that flags items."""

from pathlib import Path

import click

import mcqlab
from mcqlab.bank import Bank
from mcqlab.cli import options
from mcqlab.cli.banks import takes_bank
from mcqlab.cli.console import progress_bar, say
from mcqlab.difficulty import Predictions
from mcqlab.report import flag_sheets, items_with_results
from mcqlab.review import Thresholds, flag
from mcqlab.tables import write_table


def _thresholds(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> Thresholds:
    pairs = options.assignments(context, parameter, values).items()
    return Thresholds.of({name: click.FLOAT(value, parameter, context) for name, value in pairs})


@click.command()
@takes_bank
@options.out_file()
@options.checkpoint
@click.option("--no-predict", is_flag=True, help="Use only the wording and the statistics.")
@click.option(
    "--threshold", "thresholds", multiple=True, metavar="NAME=VALUE", callback=_thresholds, help="Such as too_hard=0.3."
)
@click.option("--information", is_flag=True, help="Also list rarely chosen distractors.")
def flags(
    bank: Bank, out: Path, checkpoint: Path | None, no_predict: bool, thresholds: Thresholds, information: bool
) -> None:
    """Write a row per flag, worst first, with its evidence, a suggested action and the item."""
    predictions = None if no_predict else _predict_if_useful(bank, checkpoint)
    found = flag(bank, predictions, thresholds=thresholds, information=information)
    write_table(out, flag_sheets(found, items_with_results(bank, predictions), thresholds))
    say(f"{len(found):,} flags on {found['item_id'].nunique():,} of {len(bank):,} items.")


def _predict_if_useful(bank: Bank, checkpoint: Path | None) -> Predictions | None:
    """The shipped model flags no item that has statistics of its own."""
    if checkpoint is None and all(item.is_piloted for item in bank):
        return None
    with progress_bar() as progress:
        return mcqlab.predict(bank, checkpoint, progress=progress)
