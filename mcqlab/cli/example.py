"""The command that writes files to try the others on."""

from pathlib import Path

import click

from mcqlab.cli import parameters
from mcqlab.cli.console import say
from mcqlab.core.errors import InputError
from mcqlab.examples.bank import EXAMPLE_BANK
from mcqlab.examples.responses import example_responses_csv
from mcqlab.formats.tables import read_folder, write_folder


@click.command()
@parameters.out_folder
def example(out: Path) -> None:
    """Write 40 model-written items, and 600 simulated responses to them."""
    files = {"bank.csv": EXAMPLE_BANK.read_bytes(), "responses.csv": example_responses_csv()}
    if others := [name for name, data in read_folder(out, files).items() if data != files[name]]:
        raise InputError(f"{out} has a {others[0]} of its own. Give --out another folder.")
    write_folder(out, files)
    say(f"Wrote bank.csv (model-written) and responses.csv (simulated) to {out}.")
