"""h, the features of an option, from a frozen encoder.

A stem is encoded once, not once for each option. What describes the whole item goes on the key
alone: that marks the key, and a softmax would ignore anything that all options share.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from mcqlab.core.items import Item, Option
from mcqlab.core.words import words
from mcqlab.ml.difficulty.routes import Route
from mcqlab.ml.difficulty.students import Layout
from mcqlab.ml.difficulty.tensors import layout_of
from mcqlab.ml.encoders.frozen import Vector

Vectors = Mapping[str, Vector]
_LEAST_ESTIMATE = 0.01


@dataclass(frozen=True)
class Features:
    """h [N, O, D], and the columns of each named block."""

    h: Tensor
    layout: Layout
    blocks: Mapping[str, slice]

    def take(self, rows: Tensor) -> "Features":
        return Features(self.h[rows], self.layout.take(rows), self.blocks)

    def contrast(self) -> Tensor:
        """The key's features less the distractors' mean [N, D]: logit p is about linear in these."""
        is_key, is_distractor = self.layout.is_key.float(), self.layout.is_distractor.float()
        weights = is_key / is_key.sum(1, keepdim=True) - is_distractor / is_distractor.sum(1, keepdim=True)
        return torch.einsum("no,nod->nd", weights, self.h)


def texts_to_encode(items: Sequence[Item], route: Route) -> list[str]:
    texts = [text for item in items for text in (item.prompt, *(option.text for option in item.options))]
    if "rationales" in route:
        texts += [option.rationale for item in items for option in item.options]
    return texts


def categories(item: Item) -> list[str]:
    return [
        f"{name}: {value.casefold()}" for name, value in (("subject", item.subject), ("grade", item.grade)) if value
    ]


def build_features(items: Sequence[Item], vectors: Vectors, route: Route, known: Sequence[str]) -> Features:
    """`known` lists the subjects and grades that the model has a weight for."""
    blocks = [_item_blocks(item, vectors, route, known) for item in items]
    ends = np.cumsum([values.shape[1] for values in blocks[0].values()]).tolist()
    h = np.zeros((len(items), max(len(item.options) for item in items), ends[-1]), dtype=np.float32)
    for row, (item, parts) in enumerate(zip(items, blocks, strict=True)):
        h[row, : len(item.options)] = np.concatenate(list(parts.values()), axis=1)
    columns = {name: slice(start, end) for name, start, end in zip(blocks[0], [0, *ends], ends, strict=False)}
    return Features(torch.from_numpy(h), layout_of(items), columns)


def estimate_offsets(item: Item) -> list[list[float]]:
    """Per option: the key's estimated log-odds, and a distractor's log share of the wrong answers."""
    shares = [max(option.estimate or 0.0, _LEAST_ESTIMATE) for option in item.options]
    wrong = sum(share for share, option in zip(shares, item.options, strict=True) if not option.is_key)
    logs = [math.log(share / wrong) for share in shares]
    return [[log, 0.0] if option.is_key else [0.0, log] for log, option in zip(logs, item.options, strict=True)]


def _item_blocks(item: Item, vectors: Vectors, route: Route, known: Sequence[str]) -> dict[str, Vector]:
    key = np.array([[option.is_key] for option in item.options], dtype=np.float32)
    prompt, options = vectors[item.prompt], np.array([vectors[option.text] for option in item.options])
    present = categories(item)
    blocks = {
        "key": key,
        "metadata": key * [category in present for category in known],
        "stem": key * prompt,
        "all_options": key * options.mean(0),
        "option": options,
        "option_cues": np.array(_option_cues(item, prompt, options)),
        "item_cues": key * _item_cues(item, vectors),
    }
    if "rationales" in route:
        blocks["rationale"] = key * [vectors[option.rationale] for option in item.options]
        blocks["rationale_cues"] = key * _rationale_cues(item, vectors)
    if "estimates" in route:
        blocks["estimates"] = np.array(estimate_offsets(item))
    return blocks


def _option_cues(item: Item, prompt: Vector, options: Vector) -> list[list[float]]:
    """What test-wise people go by: likeness to the stem and to the other options, length, echoed words."""
    stem_words = set(words(item.prompt))
    likeness = options @ options.T
    to_others = (likeness.sum(1) - likeness.diagonal()) / (len(options) - 1)
    return [
        [
            float(vector @ prompt),
            float(to_other),
            math.log(len(option.text)),
            _word_length(option.text),
            fmean([word in stem_words for word in words(option.text)] or [0]),
        ]
        for option, vector, to_other in zip(item.options, options, to_others, strict=True)
    ]


def _item_cues(item: Item, vectors: Vectors) -> list[float]:
    texts = [option.text for option in item.options]
    return [
        math.log(len(item.prompt)),
        _word_length(item.prompt),
        _word_length(" ".join(texts)),
        fmean(math.log(len(text)) for text in texts),
        math.log1p(sum(word.isdigit() for word in words(item.prompt))),
        fmean(float(vectors[key.text] @ vectors[other.text]) for key in item.keys for other in item.distractors),
        fmean(float(vectors[item.prompt] @ vectors[text]) for text in texts),
    ]


def _rationale_cues(item: Item, vectors: Vectors) -> list[float]:
    def length(options: Sequence[Option]) -> float:
        return fmean(math.log(len(option.rationale)) for option in options)

    likeness = (vectors[key.rationale] @ vectors[other.rationale] for key in item.keys for other in item.distractors)
    return [length(item.keys), length(item.distractors), fmean(map(float, likeness))]


def _word_length(text: str) -> float:
    # Capped, since one long number or formula is no long word.
    return fmean([min(len(word), 12) for word in words(text)] or [1])
