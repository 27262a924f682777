"""The accuracy table of docs/figures.md: `python perf/accuracy.py DATA_FOLDER`."""

from pathlib import Path

import click
import pandas as pd

from mcqlab.formats.banks import read_bank
from mcqlab.ml.difficulty import Settings
from mcqlab.ml.difficulty.backtesting import backtest
from mcqlab.ml.difficulty.comparison import METHODS
from mcqlab.ml.encoders import EncoderName

TEXT_ONLY = ("students", "mean", "metadata", "tfidf", "lr", "ft", "paper")
BANKS = {
    "naep_annotated": tuple(METHODS),
    "enem_maths_annotated": tuple(name for name in METHODS if not name.endswith("no-kl")),  # It has no shares.
    "physics_annotated": tuple(METHODS),
    "enem": TEXT_ONLY,
}
# What two CPU cores can fine-tune in about an hour. So small a model needs a higher rate than the paper's.
FINE_TUNING = Settings(
    encoder=EncoderName("google/bert_uncased_L-2_H-128_A-2"), epochs=8, patience=3, learning_rate=1e-4, max_tokens=128
)
FIGURES = ["mse", "r2", "r2_within_subject", "match", "spearman", "kl", "coverage"]


def is_fine_tuned(method: str) -> bool:
    return method.startswith(("ft", "paper"))


def measure(bank_file: Path, method: str, cache: Path | None, repeats: int) -> pd.DataFrame:
    saved = cache / f"{bank_file.stem}-{method}.csv" if cache else None
    if saved and saved.exists():
        return pd.read_csv(saved)
    settings, repeats = (FINE_TUNING, 1) if is_fine_tuned(method) else (Settings(), repeats)
    row = backtest(read_bank(bank_file), [method], settings, repeats=repeats).methods
    if saved:
        saved.parent.mkdir(parents=True, exist_ok=True)
        row.to_csv(saved, index=False)
    return row


def markdown_row(row: pd.Series) -> str:
    cells = {name: "" if pd.isna(row[name]) else f"{row[name]:.3f}" for name in FIGURES}
    cells["r2"] += f" ± {row['r2_sd']:.2f}"
    return f"| `{row['method']}` | {' | '.join(cells.values())} |"


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--bank", "banks", multiple=True, type=click.Choice(list(BANKS)), help="Only these banks.")
@click.option("--method", "methods", multiple=True, type=click.Choice(list(METHODS)), help="Only these methods.")
@click.option("--repeats", default=3, help="Seeds, for the methods that are not fine-tuned.")
@click.option("--cache", type=click.Path(path_type=Path), help="Keep finished rows here, to resume a run.")
def main(data: Path, banks: tuple[str, ...], methods: tuple[str, ...], repeats: int, cache: Path | None) -> None:
    for name in banks or BANKS:
        click.echo(f"\n### {name}\n\n| Method | MSE | R² | R² within subject | MATCH | Spearman | KL | Coverage |")
        click.echo("|---" * 8 + "|")
        for method in BANKS[name]:
            if not methods or method in methods:
                click.echo(markdown_row(measure(data / "banks" / f"{name}.csv", method, cache, repeats).iloc[0]))


if __name__ == "__main__":
    main()
