"""The `mcqlab` command. A command's module, and its heavy libraries, are imported only when it is wanted."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from mcqlab import __version__
from mcqlab.core.errors import InputError, describe_fault

# Each command's module in this package, and its name there.
_COMMANDS = {
    "app": ("dashboard", "app"),
    "example": ("example", "example"),
    "check": ("banks", "check"),
    "annotate": ("annotate", "annotate"),
    "predict": ("difficulty", "predict"),
    "train": ("difficulty", "train"),
    "backtest": ("difficulty", "backtest"),
    "analyze": ("responses", "analyze_command"),
    "flags": ("review", "flags"),
    "project": ("project", "project"),
    "attend": ("levels", "attend"),
    "benchmark": ("benchmarks", "benchmark"),
}


def _collect_garbage_rarely() -> None:
    """Imports make many objects and no garbage. Searching them, then and at exit, takes a sixth of a short command."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name != "app":
            _collect_garbage_rarely()
        # For a misspelt one, click suggests the likest of those that are loaded.
        for wanted in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            module, name = _COMMANDS[wanted]
            self.add_command(getattr(import_module(f"{__name__}.{module}"), name))
        return super().get_command(ctx, cmd_name)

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
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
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
