"""The `mcqlab` command. Commands import the heavy libraries only when they run."""

import io
import os
import sys
from typing import Any

import click

from mcqlab import __version__
from mcqlab.cli import annotate, banks, benchmarks, dashboard, difficulty, levels, responses, review
from mcqlab.errors import InputError, describe_fault


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # On Windows, output to a file or a pipe is in a code page that has no θ.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            if os.environ.get("MCQLAB_DEBUG"):
                raise
            click.echo(f"Error: {describe_fault(error)} Set MCQLAB_DEBUG=1 to see where it happened.", err=True)
            ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def main() -> None:
    """Predict, analyse and review multiple-choice items."""


for _command in (
    dashboard.app,
    banks.check,
    annotate.annotate,
    difficulty.predict,
    difficulty.train,
    difficulty.backtest,
    responses.analyze_command,
    benchmarks.benchmark,
    levels.attend,
    review.flags,
):
    main.add_command(_command)
