"""Options that several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from mcqlab.core.errors import InputError

Command = Callable[..., Any]
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def out_file(*suffixes: str) -> Callable[[Command], Command]:
    """Checked before the work starts, not after it."""
    suffixes = suffixes or (".csv", ".xlsx")

    def check(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
        if path.suffix.lower() not in suffixes:
            raise click.BadParameter(f"its name must end in {' or '.join(suffixes)}")
        return path

    return click.option("--out", required=True, type=FILE, callback=check, help=f"A {' or '.join(suffixes)} file.")


def _check_folder(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
    if path.suffix.lower() in (".csv", ".xlsx"):
        raise click.BadParameter("this command writes a folder, not one file")
    return path


out_folder = click.option("--out", required=True, type=FOLDER, callback=_check_folder, help="The folder to write.")
checkpoint = click.option("--checkpoint", type=FOLDER, help="A folder from `train`, instead of the shipped model.")


def assignments(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    if bad := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"'{bad[0]}' must look like {parameter.metavar}")
    return {name: value for name, _, value in (text.rpartition("=") for text in values)}


def refuse_overwriting(inputs: Sequence[Path | None], outputs: Sequence[Path]) -> None:
    """An output has renamed columns and no skipped rows, so it is no substitute for the original."""
    for source in (path for path in inputs if path and path.exists()):
        if any(output.exists() and output.samefile(source) for output in outputs):
            raise InputError(f"The output would overwrite {source}. Give --out another name.")
