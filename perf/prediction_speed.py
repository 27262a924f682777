"""Prediction's speed: `python perf/prediction_speed.py BANK [--peer-python P] [--scale]`.

P is a Python with sentence-transformers, which encodes one input per option in float32: the plain way.
"""

import json
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
from measure import run_command

from mcqlab import predict, read_bank
from mcqlab.core.items import Bank
from mcqlab.ml.encoders import MINILM
from mcqlab.ml.encoders.frozen import frozen_encoder

PLAIN_WAY = """
import json, sys, time
from sentence_transformers import SentenceTransformer
model, texts = SentenceTransformer(sys.argv[1]), json.load(sys.stdin)
model.encode(["warm"])
started = time.perf_counter()
model.encode(texts)
print(time.perf_counter() - started)
"""


def seconds_to_predict(bank: Bank) -> float:
    started = time.perf_counter()
    predict(bank)
    return time.perf_counter() - started


def copies(bank: Bank, count: int) -> Bank:
    """Every stem differs, so each is encoded; options recur, as they do in a real bank."""
    items = (bank.items[number % len(bank)] for number in range(count))
    return Bank(tuple(replace(item, item_id=str(n), stem=f"{n}. {item.stem}") for n, item in enumerate(items)))


@click.command()
@click.argument("path", type=click.Path(exists=True))
@click.option("--peer-python")
@click.option("--scale", multiple=True, type=int, help="Also run the command on a bank of so many items.")
def main(path: str, peer_python: str | None, scale: tuple[int, ...]) -> None:
    bank = read_bank(path)
    if peer_python:
        frozen_encoder(MINILM).embed(["warm"])
        ours, again = seconds_to_predict(bank), seconds_to_predict(bank)
        texts = [f"{item.prompt} {option.text} {option.rationale}" for item in bank for option in item.options]
        plain = float(
            subprocess.check_output([peer_python, "-c", PLAIN_WAY, MINILM.name], input=json.dumps(texts), text=True)
        )
        click.echo(
            f"{len(bank)} items: {ours:.1f} s, again {again:.2f} s; the plain way {plain:.1f} s ({plain / ours:.1f}x)"
        )
    with tempfile.TemporaryDirectory() as scratch:
        for count in scale:
            copies(bank, count).to_frame().to_csv(source := Path(scratch) / "bank.csv", index=False)
            click.echo(
                f"The command on {count:,} items: {run_command('predict', source, '--out', Path(scratch) / 'out.csv')}"
            )


if __name__ == "__main__":
    main()
