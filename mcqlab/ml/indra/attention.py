"""A bank's predicted levels, and one item's attention in full."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from mcqlab.core.items import Bank, Item
from mcqlab.core.progress import Progress, chunks, silent, steps
from mcqlab.core.words import main_script
from mcqlab.formats.banks import as_bank
from mcqlab.formats.tables import Source
from mcqlab.ml.device import in_fitting_batches
from mcqlab.ml.indra.checkpoint import LevelModel, shipped_model
from mcqlab.ml.indra.encoding import Prepared
from mcqlab.ml.indra.facts import LEVELS
from mcqlab.ml.indra.layer import Attended, kernels, word_graph
from mcqlab.ml.indra.results import Explanation, Levels
from mcqlab.ml.indra.training import level_logits

_CHUNK = 1024


def attend(bank: Bank | Source, model: LevelModel | str | Path | None = None, *, progress: Progress = silent) -> Levels:
    """Each item's level and each word's a, b and attention received, by default from the shipped model."""
    bank = as_bank(bank)
    if not isinstance(model, LevelModel):
        model = shipped_model() if model is None else LevelModel.load(model)
    rows, tokens = {}, {}
    for items, report in chunks(progress, bank.items, _CHUNK):
        prepared = model.encoder.prepare(items)
        for index, attended in _attended(model, prepared, report):
            rows[items[index].item_id] = _item_row(model, items[index], prepared[index], attended)
            tokens[items[index].item_id] = _word_columns(prepared[index], attended)
    in_order = [tokens[item_id] for item_id in bank.by_id]
    ids = np.repeat(list(bank.by_id), [len(own["token"]) for own in in_order])
    columns = {name: np.concatenate([own[name] for own in in_order]) for name in in_order[0]}
    return Levels(pd.DataFrame(map(rows.get, bank.by_id)), pd.DataFrame({"item_id": ids} | columns), model.facts)


@torch.no_grad()
def explain(model: LevelModel, item: Item) -> Explanation:
    (prepared,) = model.encoder.prepare([item])
    (words,) = in_fitting_batches(model.encoder, [prepared])
    attended = _one(model.indra(words), 0, len(prepared.roles))
    return Explanation(
        item=_item_row(model, item, prepared, attended),
        text=prepared.reading.text,
        spans=prepared.reading.spans,
        words=pd.DataFrame(_word_columns(prepared, attended)).assign(
            start=[word.start for word in prepared.reading.words]
        ),
        attention=np.stack([step.numpy() for step in attended.attention]),
        graph=word_graph(words, model.facts.settings)[0].cpu().numpy(),
        kernels={name: values[0].cpu().numpy() for name, values in kernels(words, model.facts.settings).items()},
    )


def removal_effects(model: LevelModel, item: Item) -> np.ndarray:
    """For each word, how much it adds to P(Hard) - P(Easy): the item is read again without it."""
    (whole,) = model.encoder.prepare([item])
    shorter = [_without_word(whole, index) for index in range(len(whole.roles))] if len(whole.roles) > 1 else [whole]
    logits = torch.tensor(level_logits(model.encoder, model.indra, [whole, *shorter]), dtype=torch.float32)
    chances = model.indra.probabilities(logits.to(model.indra.calibration.device)).cpu().numpy()
    hardness = chances[:, -1] - chances[:, 0]
    return np.asarray(hardness[0] - hardness[1:])


def _without_word(prepared: Prepared, index: int) -> Prepared:
    owners, others = prepared.reading.word_of_token, torch.arange(len(prepared.roles)) != index
    kept = owners != index
    tokens = np.array(prepared.reading.token_ids)[kept].tolist()
    reading = replace(prepared.reading, token_ids=tokens, word_of_token=(owners - (owners > index))[kept])
    squares = (table[others][:, others] for table in (prepared.distances, prepared.links))
    return Prepared(reading, prepared.roles[others], prepared.a_prior[others], *squares)


@torch.no_grad()
def _attended(model: LevelModel, prepared: Sequence[Prepared], progress: Progress) -> Iterator[tuple[int, Attended]]:
    def run(batch: Sequence[int]) -> list[tuple[int, Attended]]:
        attended = model.indra(model.encoder([prepared[index] for index in batch]))
        return [(index, _one(attended, row, len(prepared[index].roles))) for row, index in enumerate(batch)]

    for batch, report in steps(progress, model.encoder.batches(prepared)):
        report(0, "Reading the items")
        for part in in_fitting_batches(run, batch):
            yield from part


def _one(attended: Attended, row: int, size: int) -> Attended:
    attention = [step[row, :size, :size].cpu() for step in attended.attention]
    return Attended(attended.logits[row], attended.a[row, :size].cpu(), attended.b[row, :size].cpu(), attention)


def _item_row(model: LevelModel, item: Item, prepared: Prepared, attended: Attended) -> dict[str, object]:
    """The level is chosen as in training, with the three weighed equally, so it need not be the likeliest one."""
    script = main_script(item.prompt)
    is_given = model.facts.gives_level(script)
    chances = model.indra.probabilities(attended.logits).tolist() if is_given else [np.nan] * len(LEVELS)
    return {
        "item_id": item.item_id,
        "predicted_level": LEVELS[int(attended.logits.argmax())] if is_given else "",
        **{f"p_{level.lower()}": chance for level, chance in zip(LEVELS, chances, strict=True)},
        "script": script,
        "is_cut": prepared.reading.is_cut,
        "note": "" if is_given else f"Withheld: no shown skill in {script} script.",
    }


def _word_columns(prepared: Prepared, attended: Attended) -> dict[str, np.ndarray]:
    words = prepared.reading.words
    parts = [word.part if word.role < 2 else f"option_{word.part.lower()}" for word in words]
    texts = {"part": np.array(parts, object), "token": np.array([word.text for word in words], object)}
    return texts | {
        "a": attended.a.numpy(),
        "b": attended.b.numpy(),
        "attention": attended.attention[-1].mean(0).numpy(),
    }
