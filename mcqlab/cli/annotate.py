"""The command that asks a language model for rationales and estimates."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import click

from mcqlab import llm
from mcqlab.cli import parameters
from mcqlab.cli.banks import takes_bank
from mcqlab.cli.console import progress_bar, say
from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank
from mcqlab.core.words import counted
from mcqlab.formats.tables import load, write_folder, write_table
from mcqlab.llm import by_hand
from mcqlab.llm.endpoint import ReplyFormat, TokenParameter
from mcqlab.llm.journal import Journal
from mcqlab.llm.run import BATCH_SIZE

_ERRORS_SHOWN = 10


@click.command()
@takes_bank
@parameters.out_file()
@click.option("--model", required=True, help="The server's model, a Hugging Face name, or the chat tool's model.")
@click.option("--population", required=True, help="Who takes the test.")
@click.option("--base-url", help="An OpenAI-compatible server, instead of OpenAI. Its key goes in MCQLAB_API_KEY.")
@click.option("--local", is_flag=True, help="Run the model on this machine.")
@click.option("--prompts", type=parameters.FOLDER, help="Send nothing: write prompts for a chat tool to this folder.")
@click.option("--replies", type=parameters.FILE, multiple=True, help="Send nothing: read a chat tool's replies.")
@click.option("--batch-size", type=click.IntRange(1, 100), help=f"Items per request; {BATCH_SIZE}, or 1 with --local.")
@click.option("--overwrite", is_flag=True, help="Also replace the bank's own rationales and estimates.")
@click.option("--yes", is_flag=True, help="At a terminal, send without asking.")
@click.option("--concurrency", type=click.IntRange(1, 64), default=llm.Endpoint.concurrency)
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=llm.Endpoint.timeout, help="In seconds.")
@click.option("--reply-format", type=click.Choice(get_args(ReplyFormat)), default=llm.Endpoint.reply_format)
@click.option("--max-tokens", type=click.IntRange(1), help="The cap on each reply.")
@click.option("--token-parameter", type=click.Choice(get_args(TokenParameter)), help="The cap's name on this server.")
@click.option("--temperature", type=float, help="Not sent unless given.")
def annotate(
    bank: Bank,
    out: Path,
    model: str,
    population: str,
    base_url: str | None,
    local: bool,
    prompts: Path | None,
    replies: tuple[Path, ...],
    batch_size: int | None,
    overwrite: bool,
    yes: bool,
    **request: Any,
) -> None:
    """Write the bank with rationales and estimates. Replies are kept beside it, so a rerun resumes.

    Exits with status 1 if some items got no usable reply.
    """
    if sum(map(bool, (base_url, local, prompts or replies))) > 1:
        raise InputError("Choose one of --base-url, --local, and --prompts or --replies.")
    journal = Journal(out.with_name(f"{out.name}.replies.jsonl"), model)
    batch_size = batch_size or (1 if local else BATCH_SIZE)
    for path in replies:
        journal.save(by_hand.read_replies(load(path), bank, population, model))
    plan = llm.plan_requests(bank, population, model, journal.annotations, batch_size, overwrite)
    if prompts:
        write_folder(prompts, by_hand.prompt_files(plan))
        say(f"Wrote {counted(len(plan.batches), 'prompt')} to {prompts}. Save the replies, then run with --replies.")
        return
    if plan.batches and not replies:
        backend, destination = _backend(model, base_url, local, request)
        say(plan.describe(destination))
        # On Windows, an empty standard input also calls itself a terminal.
        if not (yes or local) and sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty()):
            click.confirm("Send them?", abort=True, err=True)
        with progress_bar() as progress:
            say(llm.run_plan(plan, backend, journal.save, progress))
    _write(out, journal.result(bank, plan, overwrite))


def _backend(model: str, base_url: str | None, local: bool, request: dict[str, Any]) -> tuple[llm.Backend, str]:
    if local:
        from mcqlab.llm.local import LocalModel

        return LocalModel(model), f"{model} on this machine"
    from mcqlab.llm.server import Server

    endpoint = llm.Endpoint(model, **request)
    endpoint = replace(endpoint, base_url=base_url or endpoint.base_url)
    return Server(endpoint), endpoint.host


def _write(out: Path, result: llm.Annotated) -> None:
    write_table(out, {"items": result.to_frame()})
    say(f"{sum(item.has_estimates for item in result.bank):,} of {len(result.bank):,} items have estimates.")
    if result.errors:
        say(*(f"{item_id}: {cause}" for item_id, cause in list(result.errors.items())[:_ERRORS_SHOWN]))
        say(f"{len(result.errors):,} items have their cause in annotation_error. Run again to ask for just those.")
        sys.exit(1)
