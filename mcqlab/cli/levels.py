"""INDRA on the command line: levels and attention, and training on a `level` column."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import click
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from mcqlab.cli import parameters
from mcqlab.cli.banks import takes_bank
from mcqlab.cli.console import progress_bar, say
from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank
from mcqlab.formats.tables import csv_bytes, write_folder
from mcqlab.ml.indra import LEVELS, PAPER_PRESET, IndraSettings

PRESETS = {"indra": IndraSettings(), "indra-paper": PAPER_PRESET}


@click.command()
@takes_bank
@parameters.out_folder
@parameters.checkpoint
def attend(bank: Bank, out: Path, checkpoint: Path | None) -> None:
    """Predict Easy, Medium or Hard, and write each word's a, b and attention."""
    from mcqlab.ml.indra.attention import attend

    with progress_bar() as progress:
        levels = attend(bank, checkpoint, progress=progress)
    write_folder(
        out,
        {
            "items.csv": csv_bytes(levels.items.round(4)),
            "tokens.csv": csv_bytes(levels.tokens.astype(dict.fromkeys(["a", "b", "attention"], float)).round(5)),
        },
    )
    say(*map(levels.model.describe, levels.items["script"].unique()))


def train_indra(bank: Bank, out: Path, method: str, changes: Mapping[str, Any]) -> None:
    from mcqlab.ml.indra.training import train_levels

    names = [setting.name for setting in fields(IndraSettings)]
    if unknown := [name for name in changes if name not in names]:
        raise InputError(f"'{unknown[0]}' is not a setting of INDRA. Choose from: {', '.join(names)}.")
    try:
        settings = TypeAdapter(IndraSettings).validate_python(asdict(PRESETS[method]) | dict(changes))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"The setting {first['loc'][0]} cannot be '{first['input']}'."
            if first["loc"]
            else str(first["ctx"]["error"])
        ) from error
    with progress_bar() as progress:
        model = train_levels(bank, settings, progress=progress)
    model.save(out)
    for script, scores in model.facts.by_script.items():
        confusion = pd.DataFrame(
            scores.confusion, [f"is {level}" for level in LEVELS], [f"called {level}" for level in LEVELS]
        )
        say(model.facts.describe(script), confusion.to_string())
