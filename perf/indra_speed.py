"""INDRA's cost beside its plain encoder: `python perf/indra_speed.py BANK`."""

import sys
import time
from collections.abc import Callable

import torch

from mcqlab import read_bank
from mcqlab.ml.encoders import pretrained
from mcqlab.ml.indra.attention import attend, explain, removal_effects
from mcqlab.ml.indra.checkpoint import shipped_model


def least_seconds(*runs: Callable[[], object]) -> list[float]:
    """The best of three, taken in turn so that a slow spell hits all alike."""
    best = [float("inf")] * len(runs)
    for _ in range(3):
        for index, run in enumerate(runs):
            started = time.perf_counter()
            run()
            best[index] = min(best[index], time.perf_counter() - started)
    return best


if __name__ == "__main__":
    bank, model = read_bank(sys.argv[1]).subset(range(200)), shipped_model()
    encoder, prepared = model.encoder, model.encoder.prepare(bank.items)
    texts, batches = [each.reading.text for each in prepared], encoder.batches(prepared)

    @torch.no_grad()
    def plain() -> None:
        ids = encoder.tokenizer(texts)["input_ids"]
        for batch in batches:
            pretrained.hidden_states(encoder.model, encoder.tokenizer, [ids[index] for index in batch])

    alone, whole, one, removal = least_seconds(
        plain,
        lambda: attend(bank),
        lambda: explain(model, bank.items[0]),
        lambda: removal_effects(model, bank.items[0]),
    )
    print(f"{len(bank)} items: encoder {alone:.2f} s, INDRA {whole:.2f} s ({whole / alone:.2f}x)")
    print(f"One item: attention {one:.2f} s, leaving out each word {removal:.2f} s")
