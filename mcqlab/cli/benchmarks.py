"""The command that calibrates an LLM benchmark."""

from pathlib import Path

import click
import pandas as pd

from mcqlab.benchmarks import ENGINES, Engine, calibrate_benchmark, read_results, short_form
from mcqlab.benchmarks.files import benchmark_files, load_benchmark
from mcqlab.cli import parameters
from mcqlab.cli.console import progress_bar, say
from mcqlab.core.words import counted, listing
from mcqlab.formats.tables import csv_bytes, write_folder

_SHORT_FORM = "short_form.csv"


@click.command()
@click.argument("results", nargs=-1, required=True, type=click.Path(path_type=Path))
@parameters.out_folder
@click.option("--engine", type=click.Choice(list(ENGINES)), default="em")
@click.option("--metric", help="Where the logs have several.")
@click.option("--filter", "answer_filter", help="Where lm-evaluation-harness logs have several.")
@click.option("--short-form", "size", type=click.IntRange(1), help="Also write so many items, for estimating accuracy.")
@click.option("--range", "abilities", type=(float, float), help="Choose them for information between two θ instead.")
@click.option(
    "--place-on", type=parameters.FOLDER, help="Only place these models on an earlier output, or on gsm8k and so on."
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0)
def benchmark(
    results: tuple[Path, ...],
    out: Path,
    engine: Engine,
    metric: str | None,
    answer_filter: str | None,
    size: int | None,
    abilities: tuple[float, float] | None,
    place_on: Path | None,
    seed: int,
) -> None:
    """Test information, a leaderboard, rank stability and flagged items, from tables or logs of results."""
    read = read_results(results, metric, answer_filter)
    say(f"Read {counted(len(read.scores), 'model')} and {read.scores.shape[1]:,} items.")
    if place_on:
        placed = short_form.place_models(load_benchmark(place_on), read.scores).round(4)
        say(placed.to_string(index=False, max_rows=20))
        files = {"placed.csv": csv_bytes(placed)}
    else:
        with progress_bar() as progress:
            fitted = calibrate_benchmark(read, engine, seed=seed, progress=progress)
        say(fitted.summary.verdict, *fitted.summary.notes)
        files = benchmark_files(fitted)
        if size:
            files[_SHORT_FORM] = _short_form(fitted.items, size, abilities, seed)
        elif (out / _SHORT_FORM).exists():
            say(f"{_SHORT_FORM} is left as it was, and belongs to an earlier calibration.")
    parameters.refuse_overwriting(results, [out / name for name in files])
    write_folder(out, files)
    say(f"Wrote {listing(files, 6)} to {out}.")


def _short_form(items: pd.DataFrame, size: int, abilities: tuple[float, float] | None, seed: int) -> bytes:
    form = (
        short_form.informative_form(items, size, *abilities)
        if abilities
        else short_form.stratified_form(items, size, seed)
    )
    say(f"The short form has {len(form):,} of the {len(items):,} items.")
    return csv_bytes(form.round(5))
