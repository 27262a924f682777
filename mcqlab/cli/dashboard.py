"""The command that starts the dashboard."""

import os
import runpy
import sys

import click

from mcqlab.core.resources import resource


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--port", type=click.IntRange(1, 65535), help="8501, or the next free one, unless given.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.argument("streamlit_options", nargs=-1, type=click.UNPROCESSED)
def app(port: int | None, no_browser: bool, streamlit_options: tuple[str, ...]) -> None:
    """Start the dashboard, on this machine only. Other options go to `streamlit run`."""
    # Streamlit reads the .streamlit/config.toml that lies beside the script.
    sys.argv = ["streamlit", "run", os.fspath(resource("app.py")), *streamlit_options]
    if port:
        sys.argv.append(f"--server.port={port}")
    if no_browser:
        sys.argv.append("--server.headless=true")
    runpy.run_module("streamlit", run_name="__main__")
