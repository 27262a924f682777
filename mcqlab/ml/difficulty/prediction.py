"""Predict a bank's difficulties with a checkpoint."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from scipy.special import expit, logit
from torch import Tensor

from mcqlab.core.errors import InputError
from mcqlab.core.items import Bank, Item
from mcqlab.core.progress import Progress, chunks, silent
from mcqlab.core.words import main_script
from mcqlab.formats.banks import as_bank
from mcqlab.formats.tables import Source
from mcqlab.ml.device import best_device, describe_device, in_fitting_batches, to_best_device
from mcqlab.ml.difficulty.checkpoint import Checkpoint, HeadName, shipped_checkpoint
from mcqlab.ml.difficulty.facts import ModelFacts
from mcqlab.ml.difficulty.features import build_features, categories, texts_to_encode
from mcqlab.ml.difficulty.finetune import TunedStudents
from mcqlab.ml.difficulty.results import ItemPrediction, Predictions
from mcqlab.ml.difficulty.routes import ROUTES, Route, best_route
from mcqlab.ml.difficulty.settings import Settings
from mcqlab.ml.difficulty.tensors import layout_of
from mcqlab.ml.encoders.frozen import frozen_encoder

_CHUNK = 512
_TUNED_BATCH = 16

# The option terms of each group of items, under the head that the group is for.
Encode = Callable[[dict[HeadName, list[Item]], Progress], dict[HeadName, Tensor]]


def predict(
    bank: Bank | Source, checkpoint: Checkpoint | str | Path | None = None, *, progress: Progress = silent
) -> Predictions:
    """Each item's difficulty with an interval, and its option shares, by default from the shipped model.

    An item's own statistics are never read.
    """
    bank = as_bank(bank)
    if not isinstance(checkpoint, Checkpoint):
        checkpoint = shipped_checkpoint() if checkpoint is None else Checkpoint.load(checkpoint)
    names = {item.item_id: _head_for(item, checkpoint.facts) for item in bank}
    progress(0, "Loading the encoder")
    encode = _tuned(checkpoint) if checkpoint.encoder_weights else _frozen(checkpoint)
    by_id: dict[str, ItemPrediction] = {}
    for items, report in chunks(progress, bank.items, _CHUNK):
        groups = defaultdict(list)
        for item in items:
            groups[names[item.item_id]].append(item)
        for name, terms in encode(groups, report).items():
            by_id |= _read_out(checkpoint, name, groups[name], terms)
    return Predictions(bank, checkpoint.facts, by_id, describe_device(best_device()))


def cautions(item: Item, facts: ModelFacts, route: Route) -> tuple[str, ...]:
    """Why the model's measured accuracy may not hold for this item."""
    known = facts.routes[route]
    found = []
    if (script := main_script(item.prompt)) not in facts.scripts:
        found.append(f"Unvalidated: the model was not trained on text in {script} script.")
    if "estimates" in route and not facts.shipped and item.annotated_by not in facts.annotators:
        found.append(
            f"Unvalidated: its estimates are by {item.annotated_by or 'an unnamed source'}, "
            "not by the source that the model was fitted on."
        )
    given, trained = categories(item), known.categories
    for kind in ("subject", "grade"):
        if any(name.startswith(kind) for name in trained) and not any(
            name.startswith(kind) and name in trained for name in given
        ):
            found.append(
                f"Unvalidated: the model was not fitted on its {kind} ({getattr(item, kind) or 'none given'})."
            )
    if (mark := known.mark_of(item)) and known.folds[mark] is None:
        found.append("The model was trained on this item, so its prediction flatters the model.")
    return tuple(found)


def _head_for(item: Item, facts: ModelFacts) -> HeadName:
    if (route := best_route(item, facts.routes)) is None:
        needed = " or ".join(ROUTES[route] for route in facts.routes)
        raise InputError(f"This checkpoint predicts from {needed}, which item {item.item_id} lacks. Annotate it first.")
    mark = facts.routes[route].mark_of(item)
    return route, facts.routes[route].folds[mark] if mark else None


def _frozen(checkpoint: Checkpoint) -> Encode:
    encoder = frozen_encoder(checkpoint.facts.encoder)

    def encode(groups: dict[HeadName, list[Item]], progress: Progress) -> dict[HeadName, Tensor]:
        texts = [text for (route, _), items in groups.items() for text in texts_to_encode(items, route)]
        vectors = encoder.embed(texts, progress)
        terms = {}
        for (route, fold), items in groups.items():
            h = build_features(items, vectors, route, checkpoint.facts.routes[route].categories).h
            interaction = checkpoint.heads[route, fold].interaction
            if h.shape[-1] != interaction.output.out_features:
                raise InputError(f"This checkpoint's weights do not fit its encoder, {encoder.name.name}.")
            terms[route, fold] = interaction.option_terms(h)
        return terms

    return encode


def _tuned(checkpoint: Checkpoint) -> Encode:
    facts = checkpoint.facts
    ((name, head),) = checkpoint.heads.items()
    settings = Settings("paper", facts.encoder, max_tokens=facts.max_tokens or Settings.max_tokens)
    model = TunedStudents(settings, name[0])
    try:
        model.reader.model.load_state_dict(checkpoint.encoder_weights)
        model.head.load_state_dict(head.state_dict())
    except RuntimeError as error:
        raise InputError(f"This checkpoint's weights do not fit its encoder, {facts.encoder.name}.") from error
    to_best_device(model).eval().requires_grad_(False)

    def encode(groups: dict[HeadName, list[Item]], progress: Progress) -> dict[HeadName, Tensor]:
        rows: list[Tensor] = []
        for items, report in chunks(progress, groups[name], _TUNED_BATCH):
            report(0, "Reading the items")
            for terms in in_fitting_batches(model.option_terms, items):
                rows += terms.cpu().unbind()
        return {name: torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)}

    return encode


def _read_out(
    checkpoint: Checkpoint, name: HeadName, items: Sequence[Item], terms: Tensor
) -> dict[str, ItemPrediction]:
    route, fold = name
    head, known = checkpoint.heads[name], checkpoint.facts.routes[route]
    difficulties, shares = head(terms, layout_of(items))
    logit_width = known.half_width / float(head.prediction.line[1])
    predictions = {}
    for item, difficulty, row, item_terms in zip(items, difficulties.tolist(), shares.tolist(), terms, strict=True):
        p = sum(share for share, option in zip(row, item.options, strict=False) if option.is_key)
        p_low, p_high = (float(expit(logit(p) + shift)) for shift in (-logit_width, logit_width))
        predictions[item.item_id] = ItemPrediction(
            route=route,
            difficulty=difficulty,
            low=difficulty - known.half_width,
            high=difficulty + known.half_width,
            p=p if known.predicts_shares else None,
            p_low=p_low if known.predicts_shares else None,
            p_high=p_high if known.predicts_shares else None,
            shares=tuple(row[: len(item.options)]) if known.predicts_shares else None,
            in_training=known.mark_of(item) is not None,
            fold=fold,
            cautions=cautions(item, checkpoint.facts, route),
            terms=tuple(map(tuple, item_terms[: len(item.options)].tolist())),
        )
    return predictions
