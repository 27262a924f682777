"""Commands that build a project, and write out what it holds."""

from pathlib import Path
from typing import Any

import click

from mcqlab.cli import parameters
from mcqlab.cli.banks import reading_options, report_receipt
from mcqlab.cli.console import say
from mcqlab.cli.responses import analysis_options, reading_of_responses
from mcqlab.core.changes import KINDS, Kind
from mcqlab.core.words import counted, listing
from mcqlab.workflows import scripting

_ONLY_LISTED: tuple[Kind, ...] = ("removed", "added", "statistics", "tags")
_project = click.argument("project", type=parameters.FILE)


@click.group()
def project() -> None:
    """Keep a bank and its administrations in one file, on one scale. The dashboard opens the same files."""


@project.command("add-bank")
@_project
@click.argument("bank", type=parameters.FILE)
@reading_options
@click.option("--cosmetic", multiple=True, metavar="ID", help="This item's edit keeps its statistics. Repeat for more.")
@click.option(
    "--overwrite", multiple=True, metavar="ID", help="The file replaces an edit or a rekey made in the project."
)
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
def add_bank(project: Path, bank: Path, **arguments: Any) -> None:
    """Add or update the bank, creating PROJECT if need be. An edited item gets a new version."""
    preview = scripting.add_bank(project, bank, **arguments)
    report_receipt(preview.receipt)
    changes = [] if preview.is_first else preview.plan.changes
    say(*(f"{change.item_id}: {change.what}." for change in changes if change.kind not in _ONLY_LISTED))
    for kind in _ONLY_LISTED:
        if ids := [change.item_id for change in changes if change.kind == kind]:
            say(f"{KINDS[kind].capitalize()}: {listing(ids, 20)}.")
    outcome = "Nothing was saved. Items would be" if arguments["dry_run"] else "Saved. Items"
    say(*preview.notes, f"{outcome}: {preview.plan.summary}.")


@project.command("add-responses")
@_project
@click.argument("responses", type=parameters.FILE)
@click.option("--key", type=parameters.FILE, help="A table of item_id and key, for items that the bank lacks.")
@click.option("--own-keys", is_flag=True, help="Where its key and the bank's differ, score it by its own.")
@click.option("--name", help="The administration's; the file's unless given.")
@click.option("--cut", type=click.FloatRange(0, 1), help="The cut score, as a proportion correct.")
@analysis_options
@reading_of_responses
def add_responses(project: Path, responses: Path, key: Path | None, no_priors: bool, **arguments: Any) -> None:
    """Add an administration, and link it to the bank's scale."""
    added = scripting.add_responses(project, responses, key, priors=not no_priors, **arguments)
    read = added.administration.responses
    say(f"Added {added.administration.title}: {read.choices.people:,} people and {counted(len(read.items), 'item')}.")
    if analysis := added.analysis:
        say(analysis.responses.blank_reading, *analysis.notes, *added.describe_standing())
    else:
        say(*read.notes, added.problem)


@project.command()
@_project
@parameters.out_folder
def export(project: Path, out: Path) -> None:
    """Write the bank, its difficulties, flags and decisions, and each administration's analysis."""
    written = scripting.export_project(project, out)
    say(f"Wrote {listing(dict.fromkeys(path.relative_to(out).parts[0] for path in written), 12)} to {out}.")
