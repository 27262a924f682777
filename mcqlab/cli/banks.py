"""Reading a bank on the command line."""

from functools import wraps
from pathlib import Path
from typing import Any

import click

from mcqlab.cli import parameters
from mcqlab.cli.console import say
from mcqlab.core.items import Bank
from mcqlab.core.words import counted
from mcqlab.formats.banks import KEY_FORMATS, KeyFormat, Receipt, parse_bank, read_bank_table
from mcqlab.formats.tables import describe_problems, header_key, write_table

_READING = ("columns", "key_format", "encoding", "sheet", "skip_bad_rows")
reading_options = parameters.together(
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="HEADER=NAME",
        callback=parameters.assignments,
        help="Say what a column is, such as Frage=stem. With no name it only passes through.",
    ),
    click.option("--key-format", type=click.Choice(list(KEY_FORMATS)), help="What the key column holds."),
    click.option("--encoding", help="Needed only for old non-Western files, such as cp1251."),
    click.option("--sheet", help="The workbook's sheet."),
    click.option("--skip-bad-rows", is_flag=True, help="Leave out rows with problems instead of stopping."),
)


def takes_bank(command: parameters.Command) -> parameters.Command:
    """Give a command the BANK argument and its options, and pass it the bank."""

    @parameters.together(
        click.argument("bank", type=parameters.FILE),
        reading_options,
    )
    @wraps(command)
    def with_bank(bank: Path, **arguments: Any) -> None:
        parameters.refuse_overwriting([bank], [arguments["out"]] if arguments["out"] else [])
        reading = {name: arguments.pop(name) for name in _READING}
        command(read_and_report(bank, **reading), **arguments)

    return with_bank


def read_and_report(
    path: Path,
    columns: dict[str, str] | None = None,
    key_format: KeyFormat | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_bad_rows: bool = False,
) -> Bank:
    receipt = parse_bank(read_bank_table(path, encoding=encoding, sheet=sheet), columns, key_format)
    if not skip_bad_rows:
        receipt.require_clean()
    report_receipt(receipt)
    return receipt.bank


def report_receipt(receipt: Receipt) -> None:
    say(f"Read {counted(len(receipt.bank), 'item')} from {receipt.bank.name} ({receipt.read_as}).", *receipt.notes)
    if renamed := [f"{old} as {new}" for old, new in receipt.columns.items() if header_key(old) != header_key(new)]:
        say(f"Columns: {', '.join(renamed)}.")
    if receipt.problems:
        say("Left out:", describe_problems(receipt.bank.name, receipt.problems, most=len(receipt.problems)))


@click.command()
@takes_bank
@parameters.out_file()
def check(bank: Bank, out: Path) -> None:
    """Write a bank as it was understood, with keys as letters."""
    write_table(out, {"items": bank.to_frame()})
