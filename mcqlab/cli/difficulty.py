"""Commands that predict difficulty, and fit and test models."""

from pathlib import Path
from typing import Any

import click

import mcqlab
from mcqlab.cli import levels, parameters
from mcqlab.cli.banks import takes_bank
from mcqlab.cli.console import progress_bar, say
from mcqlab.core.items import Bank
from mcqlab.formats.tables import write_table
from mcqlab.ml.difficulty import ROUTES, SCALES, Settings, describe
from mcqlab.ml.difficulty.comparison import METHODS
from mcqlab.ml.encoders import EncoderName

_settings = parameters.together(
    click.option("--target", type=click.Choice(list(SCALES)), help="IRT b or -logit p; b where the bank has it."),
    click.option("--encoder", type=EncoderName.parse, metavar="NAME[@REVISION]", help="Any Hugging Face encoder."),
    click.option("--seed", type=click.IntRange(0, 2**31), default=0),
    click.option("--level", default=0.9, help="The intervals' coverage."),
    click.option("--epochs", type=click.IntRange(1), help="For fine-tuning; the paper's unless given."),
    click.option("--learning-rate", default=1e-5, help="The encoder's, for fine-tuning."),
    click.option("--max-tokens", type=click.IntRange(16), default=4096, help="Per input, for fine-tuning."),
)


@click.command()
@takes_bank
@parameters.out_file()
@parameters.checkpoint
def predict(bank: Bank, out: Path, checkpoint: Path | None) -> None:
    """Write the bank with each item's predicted difficulty, interval and option shares."""
    with progress_bar() as progress:
        predictions = mcqlab.predict(bank, checkpoint, progress=progress)
    write_table(out, {"items": predictions.to_frame()})
    say(f"Predicted on the {predictions.device}. The scale is {predictions.model.scale}; higher is harder.")
    say(*describe.describe_routes(predictions), *describe.caveats(predictions))


@click.command()
@takes_bank
@parameters.out_folder
@click.option("--method", type=click.Choice(["students", "paper", *levels.PRESETS]), default="students")
@click.option("--population", default="", help="Who the test takers were, for the model's card.")
@click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="NAME=VALUE",
    callback=parameters.assignments,
    help="A setting of INDRA, such as beta=0.",
)
@_settings
def train(bank: Bank, out: Path, changes: dict[str, str], **settings: Any) -> None:
    """Fit a model to the items whose statistics, or for INDRA whose levels, are known, and save it."""
    if settings["method"] in levels.PRESETS:
        source = click.get_current_context().get_parameter_source
        shared = ("encoder", "seed", "epochs", "learning_rate", "max_tokens")
        given = {name: settings[name] for name in shared if source(name) == click.core.ParameterSource.COMMANDLINE}
        levels.train_indra(bank, out, settings["method"], given | changes)
        return
    if changes:
        raise click.UsageError("--set applies to INDRA only.")
    with progress_bar() as progress:
        checkpoint = mcqlab.train(bank, Settings(**settings), progress=progress)
    checkpoint.save(out)
    facts = checkpoint.facts
    say(*(f"From {ROUTES[route]}: {describe.describe_route(facts, route)}" for route in facts.routes), *facts.notes)


@click.command()
@takes_bank
@parameters.out_file()
@click.option("--method", "methods", multiple=True, type=click.Choice(list(METHODS)), help="Repeat for several.")
@click.option("--repeats", type=click.IntRange(1), default=1, help="Different splits to average over.")
@_settings
def backtest(bank: Bank, out: Path, methods: tuple[str, ...], repeats: int, **settings: Any) -> None:
    """Measure how well each method predicts items it has not met. By default, all that need no fine-tuning."""
    with progress_bar() as progress:
        result = mcqlab.backtest(bank, methods, Settings(**settings), repeats=repeats, progress=progress)
    write_table(out, {"methods": result.methods.round(4), "held_out": result.held_out.round(4)})
    say(result.verdict, *result.notes)
